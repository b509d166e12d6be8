package experiment

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/config"
)

// maxRuns is the most runs that a sweep may have.
const maxRuns = 1_000_000

// An Axis is one varied path of a scenario, or a list of schemes.
type Axis struct {
	Path   string   `json:"path"`
	Values []string `json:"values"` // as YAML, or the schemes as they were written

	source  string   // what to call it in errors
	schemes []scheme // by value; nil unless it is a list of schemes
}

// ParseAxis reads PATH=v1,v2. A value is YAML, or a range such as 0.1..0.9:0.2 or 1..64:x2.
func ParseAxis(source, text string) (Axis, error) {
	path, list, ok := strings.Cut(text, "=")
	a := Axis{Path: strings.TrimSpace(path), source: source}
	var document yaml.Node
	if !ok || a.Path == "" || yaml.Unmarshal([]byte("["+list+"]"), &document) != nil ||
		len(document.Content[0].Content) == 0 {
		return a, config.Invalidf(source,
			"write a path and its values, like migration.delay=0,30s,10m or workloads.0.load=0.1..0.9:0.2")
	}
	if first, _, _ := strings.Cut(a.Path, "."); first == "seed" || first == "sweep" {
		return a, config.Invalidf(source, "%s cannot be varied; --seeds N runs N seeds, and --seed sets the first", first)
	}
	for _, item := range document.Content[0].Content {
		values, err := expand(source, item)
		if err != nil {
			return a, err
		}
		a.Values = append(a.Values, values...)
	}
	if slices.Equal(a.Values, []string{"null"}) {
		return a, config.Invalidf(source, "null alone changes nothing between the cells; add a value, or use --set")
	}
	sorted := slices.Sorted(slices.Values(a.Values))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return a, config.Invalidf(source, "%s is listed twice; remove one (a decimal takes a point, not a comma)", sorted[i])
		}
	}
	return a, nil
}

// String returns the axis in the form that ParseAxis reads.
func (a Axis) String() string { return a.Path + "=" + strings.Join(a.Values, ",") }

// nameOf returns PATH=VALUE.
func (a Axis) nameOf(index int) string { return a.Path + "=" + a.Values[index] }

// choosesScheme goes by the path, which is all that a stored outcome has.
func (a Axis) choosesScheme() bool { return a.Path == kindPath || a.Path == schemesPath }

// mainPath returns the path that every value of the axis sets.
func (a Axis) mainPath() string {
	if a.schemes != nil {
		return kindPath
	}
	return a.Path
}

// settingPaths returns the paths that some of the axis's schemes set.
func (a Axis) settingPaths() (paths []string) {
	for _, s := range a.schemes {
		for _, setting := range s.settings {
			paths = append(paths, setting.path())
		}
	}
	return paths
}

// overwrites returns the path of an earlier axis if some value of this one can overwrite it or a part of it, and
// otherwise "".
func (a Axis) overwrites(earlier Axis) string {
	varied := earlier.mainPath()
	clashes := func(setting string) bool {
		// A scheme's policy is meant to go on top of any varied nodes, so only a part of the brokering counts.
		changesPart := strings.HasPrefix(setting, varied+".") && strings.HasPrefix(varied, "brokering")
		return covers(setting, varied) || changesPart
	}
	if covers(a.mainPath(), varied) || slices.ContainsFunc(a.settingPaths(), clashes) {
		return varied
	}
	return ""
}

// apply returns the scenario with one of the axis's values.
func (a Axis) apply(scenario *config.Scenario, index int) (_ *config.Scenario, err error) {
	if a.schemes != nil {
		return a.schemes[index].apply(scenario)
	}
	if a.Values[index] == "null" {
		// Null removes a key, which may be absent already. Setting it first gives null something to remove.
		if scenario, err = scenario.SetFrom(a.source, a.Path, "0"); err != nil {
			return nil, err
		}
	}
	return scenario.SetFrom(a.source, a.Path, a.Values[index])
}

const rangeEnd = `(\d{1,18}(?:\.\d{1,9})?)(\pL[\pL/]*)?`

var (
	rangeLike  = regexp.MustCompile(`^[\d.]*\d\pL*\s*\.\.[^/]`)
	validRange = regexp.MustCompile(`^` + rangeEnd + `\s*\.\.\s*` + rangeEnd + `(?::(x?)` + rangeEnd + `)?$`)
)

// expand returns the values of one item of a list. It counts a range in exact decimals, so that 0.1 + 0.2 is 0.3.
func expand(source string, item *yaml.Node) (values []string, err error) {
	if item.Kind != yaml.ScalarNode || item.Style != 0 || !rangeLike.MatchString(item.Value) {
		text, err := yaml.Marshal(item)
		return []string{strings.TrimSpace(string(text))}, err
	}
	parts := validRange.FindStringSubmatch(item.Value)
	if parts == nil {
		return nil, config.Invalidf(source,
			"%s is not a range; write it like 1..8, 0.1..0.9:0.2, 0s..60s:20s or 1..64:x2", item.Value)
	}
	number := func(i int) *big.Rat {
		n, _ := new(big.Rat).SetString(cmp.Or(parts[i], "1"))
		return n
	}
	at, last := number(1), number(3)
	step := number(6)
	firstUnit, unit, stepUnit := parts[2], parts[4], parts[7]
	hasStep, times := parts[6] != "", parts[5] != ""
	switch {
	case firstUnit != unit && (firstUnit != "" || at.Sign() != 0),
		stepUnit != "" && (times || stepUnit != unit),
		hasStep && !times && stepUnit != unit:
		return nil, config.Invalidf(source,
			"the range %s mixes units; give both ends and the step in one, as in 0s..600s:120s", item.Value)
	case at.Cmp(last) > 0 || step.Sign() == 0 || times && (at.Sign() == 0 || step.Cmp(big.NewRat(1, 1)) <= 0):
		return nil, config.Invalidf(source,
			"the range %s never gets to its end; begin with the lower one, and give a step that rises", item.Value)
	}
	for ; at.Cmp(last) <= 0 && len(values) <= maxRuns; at = advance(at, step, times) {
		values = append(values, strings.TrimSuffix(strings.TrimRight(at.FloatString(9), "0"), ".")+unit)
	}
	if len(values) == 1 && number(1).Cmp(last) < 0 {
		return nil, config.Invalidf(source,
			"the range %s holds only its first value; give a smaller step, as in 0.1..0.9:0.2", item.Value)
	}
	return values, nil
}

func advance(at, step *big.Rat, times bool) *big.Rat {
	if !times {
		return at.Add(at, step)
	}
	at, _ = at.SetString(at.Mul(at, step).FloatString(9)) // rounded, or the digits would grow without end
	return at
}

// Axes span a grid of cells, which are numbered with the last axis running fastest.
type Axes []Axis

// Cells returns the number of cells, or maxRuns + 1 if there are more than maxRuns.
func (axes Axes) Cells() int {
	cells := 1
	for _, a := range axes {
		cells = min(cells*len(a.Values), maxRuns+1)
	}
	return cells
}

// Index returns which of an axis's values a cell has.
func (axes Axes) Index(cell, axis int) int {
	return cell / axes[axis+1:].Cells() % len(axes[axis].Values)
}

// With returns the cell that differs from another only in having that value of an axis.
func (axes Axes) With(cell, axis, index int) int {
	return cell + (index-axes.Index(cell, axis))*axes[axis+1:].Cells()
}

// Find returns the axis of a path, or -1.
func (axes Axes) Find(path string) int {
	return slices.IndexFunc(axes, func(a Axis) bool { return a.Path == path })
}

// FindValue returns the axis and the index of PATH=VALUE, or of a value alone in the first axis that has it.
// A scheme's path may be written as brokering or as brokering.kind. Both results are -1 if there is no such value.
func (axes Axes) FindValue(name string) (axis, index int) {
	path, value, _ := strings.Cut(name, "=")
	for i, a := range axes {
		wanted := name
		if path == a.Path || a.choosesScheme() && (Axis{Path: path}).choosesScheme() {
			wanted = value
		}
		if index := slices.Index(a.Values, wanted); index >= 0 {
			return i, index
		}
	}
	return -1, -1
}

// schemeAxis returns the axis that lists schemes or kinds, or -1.
func (axes Axes) schemeAxis() int {
	return slices.IndexFunc(axes, func(a Axis) bool { return a.mainPath() == kindPath })
}

// withSchemesLast returns a copy in which any list of schemes comes last. A scenario's block cannot say where the list
// stands among the paths, and the block that is stored must give the same order of cells.
func (axes Axes) withSchemesLast() Axes {
	var paths, lists Axes
	for _, a := range axes {
		if a.schemes == nil {
			paths = append(paths, a)
		} else {
			lists = append(lists, a)
		}
	}
	return append(paths, lists...)
}

func (axes Axes) paths() (paths []string) {
	for _, a := range axes {
		paths = append(paths, a.Path)
	}
	return paths
}

func (axes Axes) values(cell int) (values []string) {
	for i, a := range axes {
		values = append(values, a.Values[axes.Index(cell, i)])
	}
	return values
}

func (axes Axes) label(cell int) string {
	parts := axes.values(cell)
	for i, a := range axes {
		parts[i] = a.Path + "=" + parts[i]
	}
	return strings.Join(parts, " ")
}

// apply returns a cell's scenario.
func (axes Axes) apply(scenario *config.Scenario, cell int) (_ *config.Scenario, err error) {
	for i, a := range axes {
		if scenario, err = a.apply(scenario, axes.Index(cell, i)); err != nil {
			return nil, err
		}
	}
	return scenario, nil
}

// scheme returns a cell's entry in the list of schemes, or nil if there is no such list.
func (axes Axes) scheme(cell int) *scheme {
	for i, a := range axes {
		if a.schemes != nil {
			return &a.schemes[axes.Index(cell, i)]
		}
	}
	return nil
}
