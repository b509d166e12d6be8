package script

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/gridweave/gridweave/clock"
)

// A builtin is a function of the vocabulary, which is all that a script can use beyond Starlark's own built-ins.
type builtin func(*interpreter, call) (starlark.Value, error)

// vocabulary is a function, since a variable would depend on itself by way of the errors that list the builtins.
func vocabulary() map[string]builtin {
	return map[string]builtin{
		"param": (*interpreter).param, "broker_at": (*interpreter).brokerAt,
		"sum": sum, "round": round, "range": boundedRange, meterName: meterPass,

		"queue": ofNode((*agent).queue), "move": ofNode((*agent).move), "hold": ofNode((*agent).hold),
		"reject": ofNode((*agent).reject), "forecast": ofNode((*agent).forecast),

		"send": ofActor((*actor).send), "send_once": ofActor((*actor).sendOnce), "reply_timeout": ofActor((*actor).replyTimeout),
		"after": ofActor((*actor).after), "every": ofActor((*actor).every), "decide": ofActor((*actor).decide),
		"now": ofActor((*actor).now), "count": ofActor((*actor).count),
		"all_nodes": ofActor((*actor).allNodes), "all_brokers": ofActor((*actor).allBrokers),
	}
}

func builtinNames() []string { return append(slices.Sorted(maps.Keys(vocabulary())), "math", "random") }

func (in *interpreter) bindBuiltins() starlark.StringDict {
	builtins, functions := in.bind(vocabulary()), in.bind(mathFunctions)
	functions["inf"] = starlark.Float(math.Inf(1))
	builtins["math"] = &starlarkstruct.Module{Name: "math", Members: functions}
	builtins["random"] = &starlarkstruct.Module{Name: "random", Members: in.bind(randomFunctions)}
	return builtins
}

func (in *interpreter) bind(builtins map[string]builtin) starlark.StringDict {
	bound := starlark.StringDict{}
	for name, w := range builtins {
		bound[name] = newBuiltin(name, func(c call) (starlark.Value, error) { return w(in, c) })
	}
	return bound
}

// ofActor makes a builtin of what needs a running handler.
func ofActor(do func(*actor, call) (starlark.Value, error)) builtin {
	return func(in *interpreter, c call) (starlark.Value, error) {
		if in.actor == nil {
			return nil, errors.New("no node or broker is acting yet; call this from a handler, such as on_start")
		}
		return do(in.actor, c)
	}
}

// ofNode makes a builtin of what only a node can do.
func ofNode(do func(*agent, call) (starlark.Value, error)) builtin {
	return ofActor(func(a *actor, c call) (starlark.Value, error) {
		if a.agent == nil {
			return nil, errors.New("a broker has no jobs and no queue; send a message to a node, and let that do it")
		}
		return do(a.agent, c)
	})
}

// A call is the arguments that a script has given to a builtin or a method.
type call struct {
	name     string
	args     starlark.Tuple
	keywords []starlark.Tuple
}

// An argumentError is an error about the arguments, which already names the builtin.
type argumentError struct{ error }

func (c call) unpack(pairs ...any) error {
	if err := starlark.UnpackArgs(c.name, c.args, c.keywords, pairs...); err != nil {
		return argumentError{err}
	}
	return nil
}

// splitAt returns the call with at most so many positional arguments, and the rest of them.
func (c call) splitAt(count int) (first call, rest starlark.Tuple) {
	count = min(count, len(c.args))
	return call{c.name, c.args[:count], c.keywords}, c.args[count:]
}

// newBuiltin makes a Starlark function whose errors begin with its name.
func newBuiltin(name string, do func(call) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(
		_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, keywords []starlark.Tuple,
	) (starlark.Value, error) {
		value, err := do(call{name, args, keywords})
		if _, named := errors.AsType[argumentError](err); err != nil && !named {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return value, err
	})
}

// A number is an argument that may be an int or a float.
type number float64

// Unpack implements [starlark.Unpacker].
func (n *number) Unpack(v starlark.Value) error {
	x, ok := starlark.AsFloat(v)
	if !ok {
		return fmt.Errorf("got %s, want a number", v.Type())
	}
	*n = number(x)
	return nil
}

// toDuration rounds seconds to microseconds. A span longer than any input is Forever.
func toDuration(v starlark.Value) (clock.Duration, error) {
	seconds, ok := starlark.AsFloat(v)
	switch {
	case !ok || !(seconds >= 0):
		return 0, fmt.Errorf("%v is no span of time; give 0 or more seconds", v)
	case seconds > clock.MaxInput.Seconds():
		return clock.Forever, nil
	}
	return clock.Duration(math.Round(float64(seconds * float64(clock.Second)))), nil
}

// inSeconds gives infinity for Never and Forever.
func inSeconds[T clock.Time | clock.Duration](t T) starlark.Float {
	if clock.Time(t) >= clock.Never {
		return starlark.Float(math.Inf(1))
	}
	return starlark.Float(clock.Duration(t).Seconds())
}

// oneOrMany returns a value of some type as a list of one, or else the elements of a collection of such values.
func oneOrMany[T starlark.Value](v starlark.Value, want string) ([]T, error) {
	if one, ok := v.(T); ok {
		return []T{one}, nil
	}
	collection, ok := v.(starlark.Iterable)
	if !ok {
		return nil, fmt.Errorf("got %s, want %s, or a list of them", v.Type(), want)
	}
	many := make([]T, 0, min(max(starlark.Len(v), 0), 1024))
	elements := collection.Iterate()
	defer elements.Done()
	for element := starlark.Value(nil); elements.Next(&element); {
		one, ok := element.(T)
		if !ok {
			return nil, fmt.Errorf("got a list that holds %s, want %s", element.Type(), want)
		}
		many = append(many, one)
	}
	return many, nil
}

// opaque has the methods of a Starlark value that is true, cannot be hashed, and has nothing to freeze.
type opaque struct{}

func (opaque) Freeze()              {}
func (opaque) Truth() starlark.Bool { return true }
func (opaque) Hash() (uint32, error) {
	return 0, errors.New("this cannot be a key of a dict; use a job, a node, a number or a string")
}
