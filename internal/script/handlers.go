package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/internal/input/config"
)

// A handler is one of the functions that a script may define for the simulator to call.
type handler int

const (
	onStart handler = iota
	onSubmit
	onArrival
	onUndelivered
	onMessage
	onEnd
	onLoadChange
	onReturn
	onBrokerStart
	onBrokerMessage
	onBrokerReturn
	placeBrokers
	handlerCount
)

var (
	handlerNames = [handlerCount]string{
		"on_start", "on_submit", "on_arrival", "on_undelivered", "on_message", "on_end", "on_load_change", "on_return",
		"on_broker_start", "on_broker_message", "on_broker_return", "place_brokers",
	}
	handlerParameters = [handlerCount][]string{
		onStart: {"node"}, onSubmit: {"node", "job"}, onArrival: {"node", "job"}, onUndelivered: {"node", "job", "to"},
		onMessage: {"node", "message"}, onEnd: {"node", "job"}, onLoadChange: {"node"}, onReturn: {"node"},
		onBrokerStart: {"broker"}, onBrokerMessage: {"broker", "message"}, onBrokerReturn: {"broker"}, placeBrokers: {"nodes"},
	}
)

func (h handler) String() string {
	return handlerNames[h] + "(" + strings.Join(handlerParameters[h], ", ") + ")"
}

// handlers has nil for each that the script does not define.
type handlers [handlerCount]*starlark.Function

func handlersOf(globals starlark.StringDict) (all handlers) {
	for h, name := range handlerNames {
		all[h], _ = globals[name].(*starlark.Function)
	}
	return all
}

// checkHandlers refuses a handler that would never be called or cannot be, and notes whether the script has brokers.
func (p *Program) checkHandlers(globals starlark.StringDict) error {
	var mistakes []error
	for _, name := range globals.Keys() {
		function, isFunction := globals[name].(*starlark.Function)
		switch h := handler(slices.Index(handlerNames[:], name)); {
		case h >= 0 && !isFunction:
			mistakes = append(mistakes, config.Invalidf(p.main, "%s is not a function; write \"def %v:\"", name, h))
		case h >= 0 && !takes(function, len(handlerParameters[h])):
			mistakes = append(mistakes, config.Invalidf(place(function.Position()),
				"%s has the wrong number of parameters; write \"def %v:\"", name, h))
		case h < 0 && isFunction && p.usage.mentions[name] == 1:
			mistakes = append(mistakes, p.checkUncalled(name, function))
		case h < 0 && isFunction && strings.HasPrefix(name, "on_"):
			p.noteLookalike(name, function, globals)
		}
	}
	defined := handlersOf(globals)
	p.placesBrokers = defined[placeBrokers] != nil
	p.hasBrokers = p.placesBrokers || defined[onBrokerStart] != nil || defined[onBrokerMessage] != nil
	if err := errors.Join(mistakes...); err != nil || defined != (handlers{}) {
		return err
	}
	return config.Invalidf(p.main, "the script defines no handler; begin with \"def %v:\"", onSubmit)
}

func takes(f *starlark.Function, arguments int) bool {
	positional := f.NumParams() - f.NumKwonlyParams()
	if f.HasKwargs() {
		positional--
	}
	if f.HasVarargs() {
		positional--
	}
	for i := arguments; i < positional; i++ {
		if f.ParamDefault(i) == nil {
			return false
		}
	}
	return positional >= arguments || f.HasVarargs()
}

// checkUncalled refuses a function that nothing calls if it looks like a handler, and otherwise gives a notice.
func (p *Program) checkUncalled(name string, f *starlark.Function) error {
	where, names := place(f.Position()), handlerNames[:]
	switch {
	case strings.Contains(name, "timer"):
		return config.Invalidf(where, "nothing calls %s; a timer calls the function that it is given, as in after(60, %[1]s)", name)
	case slices.Contains(names, "on_"+name):
		return config.Invalidf(where, "%s is no handler, and nothing calls it; did you mean %q?", name, "on_"+name)
	case strings.HasPrefix(strings.ToLower(name), "on_") || config.Closest(name, names) != "":
		return config.Invalidf(where, "%s is no handler, and nothing calls it; %s", name, config.Suggest(name, names))
	}
	p.notices = append(p.notices, fmt.Sprintf("%s: %s is no handler, and nothing calls it", where, name))
	return nil
}

// noteLookalike tells of a function that the script calls itself, but whose name is nearly that of a missing handler.
func (p *Program) noteLookalike(name string, f *starlark.Function, globals starlark.StringDict) {
	if meant := config.Closest(name, handlerNames[:]); meant != "" && !globals.Has(meant) {
		p.notices = append(p.notices, fmt.Sprintf("%s: %s is no handler, so only the script calls it; "+
			"if you meant %s, correct it, and otherwise give it another name", place(f.Position()), name, meant))
	}
}

// noteUnloadedHandlers tells of a handler in a loaded file that the main file neither loads nor replaces.
func (p *Program) noteUnloadedHandlers(modules map[string]starlark.StringDict) {
	for _, input := range p.inputs {
		for h, f := range handlersOf(modules[input.File]) {
			if name := handlerNames[h]; f != nil && !modules[p.main].Has(name) {
				p.notices = append(p.notices, fmt.Sprintf("%s: %s is not used as a handler, since %s does not name it in its load",
					place(f.Position()), name, p.main))
			}
		}
	}
}
