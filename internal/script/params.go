package script

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

// parameters are those that a script declares, with the values that the scenario gives.
type parameters struct {
	given    config.Params
	scenario config.Block
	declared []string
}

func newParameters(given config.Params, scenario config.Block) parameters {
	return parameters{given: given, scenario: scenario, declared: []string{}}
}

var parameterName = regexp.MustCompile(`^\w+$`)

func (in *interpreter) param(c call) (starlark.Value, error) {
	var name string
	var usual, seconds starlark.Value
	if err := c.unpack("name", &name, "default?", &usual, "seconds?", &seconds); err != nil {
		return nil, err
	}
	switch {
	case in.handlers != handlers{}: // They are known once the top level has run.
		return nil, errors.New("declare parameters at the top of the script, outside any handler")
	case !parameterName.MatchString(name):
		return nil, fmt.Errorf("%q is no name for a parameter; use letters, digits and underscores", name)
	case (usual == nil) == (seconds == nil):
		return nil, errors.New(`give one default, as in param("margin", 0.25) or param("period", seconds = 60)`)
	}
	params := &in.program.params
	// The check has declared every name, so the shards, which run the same top level, only read the list.
	if !slices.Contains(params.declared, name) {
		params.declared = append(params.declared, name)
	}
	if seconds != nil {
		return params.duration(name, seconds)
	}
	return params.value(name, usual)
}

func (p *parameters) duration(name string, usual starlark.Value) (starlark.Value, error) {
	d, err := toDuration(usual)
	if text, isGiven := p.given[name]; isGiven && err == nil {
		d, err = config.ParseValue[clock.Duration](text)
		err = p.locate(name, err)
	}
	return inSeconds(d), err
}

// value returns the scenario's value, read as the type of the default, or else the default.
func (p *parameters) value(name string, usual starlark.Value) (starlark.Value, error) {
	text, isGiven := p.given[name]
	var value starlark.Value
	var err error
	switch usual.(type) {
	case starlark.Float:
		value, err = config.ParseValue[starlark.Float](text)
	case starlark.Bool:
		value, err = config.ParseValue[starlark.Bool](text)
	case starlark.String:
		value, err = config.ParseValue[starlark.String](text)
	case starlark.Int:
		var whole int64
		whole, err = config.ParseValue[int64](text)
		value = starlark.MakeInt64(whole)
		if err != nil {
			err = fmt.Errorf("%w, or give the parameter a default with a point or in seconds", err)
		}
	default:
		return nil, fmt.Errorf("the default is a %s; make it a number, a string, True or False", usual.Type())
	}
	if !isGiven {
		return usual, nil
	}
	return value, p.locate(name, err)
}

func (p *parameters) locate(name string, err error) error {
	if err == nil {
		return nil
	}
	return p.scenario.Errorf("params."+name, "%v", err)
}

// unused lists the parameters that the scenario gives and the script does not declare. They may be meant for another
// script in a comparison.
func (p *parameters) unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.given)), func(name string) bool { return slices.Contains(p.declared, name) })
}

// checkSpelling refuses an unused parameter that is spelt nearly like one which has been left at its default.
func (p *parameters) checkSpelling() error {
	unset := slices.DeleteFunc(slices.Clone(p.declared), func(name string) bool { return p.given[name] != "" })
	var mistakes []error
	for _, name := range p.unused() {
		if meant := misspelt(name, unset); meant != "" {
			mistakes = append(mistakes, p.scenario.Errorf("params."+name, "the script has no such parameter; did you mean %q?", meant))
		}
	}
	return errors.Join(mistakes...)
}

// misspelt returns the one of some names that a name is likely to stand for, or "".
func misspelt(name string, names []string) string {
	const shortest = 4 // Any two shorter names look alike, so those must have the same letters.
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(strings.ToLower(text)))) }
	meant := config.Closest(name, names)
	if len(meant) < shortest && !slices.Equal(letters(name), letters(meant)) {
		return ""
	}
	return meant
}
