package script

import (
	"errors"
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/internal/input/config"
)

// This file refuses names that cannot be right. They would otherwise fail only when their line is reached, which may be
// late in a long run, or change the results without failing.

// fieldRemedies are for what a writer of Python expects to find.
var fieldRemedies = map[string]string{
	"sort": "use x = sorted(x)", "reverse": "use x = reversed(x)", "copy": "use list(x) or dict(x)",
	"running": "a node has free_cores, demand, waiting and held", "queue": "call queue(job), or read the node's waiting",
	"run_time": "a job's true run time is hidden, so use its estimate", "id": "a job has a name, and a node a name and a number",
}

func (u *usage) checkSpelling() error {
	return errors.Join(slices.Concat(u.mistakes, u.unknownFields(), u.unsentKinds())...)
}

// unknownFields finds each name after a dot that no value can have.
func (u *usage) unknownFields() (mistakes []error) {
	if u.spreads {
		return nil
	}
	known := slices.Concat(
		slices.Sorted(maps.Keys(u.given)), nodeFields, brokerFields, jobFields, forecastFields, messageFields, timerFields,
		starlark.String("").AttrNames(), starlark.Bytes("").AttrNames(), new(starlark.List).AttrNames(),
		new(starlark.Dict).AttrNames(), new(starlark.Set).AttrNames(),
	)
	for _, dot := range u.dots {
		name, where := dot.Name.Name, dot.Name.NamePos.String()
		module, members := moduleOf(dot)
		switch {
		case members != nil && !slices.Contains(members, name):
			mistakes = append(mistakes, config.Invalidf(where, "%s has no %q; %s", module, name, config.Suggest(name, members)))
		case members == nil && !slices.Contains(known, name):
			mistakes = append(mistakes, config.Invalidf(where, "nothing has a field %q; %s", name, fieldRemedy(name, known)))
		}
	}
	return mistakes
}

// moduleOf returns no members unless a dot follows math or random.
func moduleOf(dot *syntax.DotExpr) (name string, members []string) {
	name = builtinName(dot.X)
	switch name {
	case "math":
		return name, append(slices.Sorted(maps.Keys(mathFunctions)), "inf")
	case "random":
		return name, slices.Sorted(maps.Keys(randomFunctions))
	}
	return "", nil
}

func fieldRemedy(name string, known []string) string {
	switch {
	case fieldRemedies[name] != "":
		return fieldRemedies[name]
	case config.Closest(name, known) != "":
		return config.Suggest(name, known)
	}
	return "\"What an actor knows\" in docs/scripts.md lists those of nodes and jobs, and any other must be set in a state or sent"
}

// unsentKinds finds each kind that the script tests for, and has nowhere else. Every kind that is sent is written out.
func (u *usage) unsentKinds() (mistakes []error) {
	if u.given["kind"] {
		return nil // The script has kinds of its own.
	}
	others := maps.Clone(u.texts)
	for _, kind := range u.testedKinds {
		others[kind.Value.(string)]--
	}
	for _, kind := range u.testedKinds {
		name := kind.Value.(string)
		if others[name] > 0 {
			continue
		}
		remedy := "send it, or remove the test"
		if len(u.sentKinds) > 0 {
			remedy = config.Suggest(name, slices.Sorted(maps.Keys(u.sentKinds)))
		}
		mistakes = append(mistakes, config.Invalidf(kind.TokenPos.String(), "nothing sends a message of the kind %q; %s", name, remedy))
	}
	return mistakes
}
