package script

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/internal/input/config"
)

// freeze makes a file's globals constant, since all the actors of a shard see them. It refuses an inner function that
// refers to itself, because Starlark would overflow Go's stack in freezing that.
func freeze(globals starlark.StringDict) error {
	finder := cycleFinder{seen: map[starlark.Value]bool{}}
	for _, name := range globals.Keys() {
		if f := finder.find(globals[name], nil); f != nil {
			return config.Invalidf(place(f.Position()), "the inner function %s refers to itself, and so cannot be kept in "+
				"the global %s; define it at the top level", f.Name(), name)
		}
	}
	globals.Freeze()
	return nil
}

type cycleFinder struct {
	seen map[starlark.Value]bool // the lists, dicts and sets, which Starlark freezes only once
}

// find returns a function that can reach itself through nothing but functions and tuples, or nil. Path has the
// functions that have led to the value in that way.
func (c cycleFinder) find(value starlark.Value, path []*starlark.Function) *starlark.Function {
	var parts []starlark.Value
	switch v := value.(type) {
	case *starlark.Function:
		if slices.Contains(path, v) {
			return v
		}
		path = append(path, v)
		parts = capturedBy(v)
	case starlark.Tuple:
		parts = v
	case *starlark.Builtin:
		parts = append(parts, v.Receiver())
	case *starlark.List, *starlark.Set, *starlark.Dict:
		if c.seen[v] {
			return nil
		}
		c.seen[v] = true
		path = nil
		parts = slices.Collect(starlark.Elements(v.(starlark.Iterable)))
		if dict, ok := v.(*starlark.Dict); ok {
			parts = slices.Concat(dict.Items()...)
		}
	}
	for _, part := range parts {
		if f := c.find(part, path); f != nil {
			return f
		}
	}
	return nil
}

func capturedBy(f *starlark.Function) (values []starlark.Value) {
	for i := range f.NumFreeVars() {
		_, value := f.FreeVar(i)
		values = append(values, value)
	}
	for i := range f.NumParams() {
		values = append(values, f.ParamDefault(i))
	}
	return values
}
