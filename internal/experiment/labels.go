package experiment

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gridweave/gridweave/internal/input/config"
)

// Labels holds what tables and figures call an axis, by its path, and a value or a scheme, by PATH=VALUE.
// No run depends on them.
type Labels map[string]string

// Axis returns the label of an axis, or else its path.
func (l Labels) Axis(a Axis) string { return cmp.Or(l[a.Path], a.Path) }

// Value returns the label of one of an axis's values, or else that value.
func (l Labels) Value(a Axis, index int) string {
	return cmp.Or(l[a.nameOf(index)], a.Values[index])
}

// Scheme returns the label of one of a comparison's schemes, or else the scheme as it was written.
func (l Labels) Scheme(scheme string) string { return cmp.Or(l[schemesPath+"="+scheme], scheme) }

// Setting names a value where no heading names its axis. A scheme, or a value with a label, stands alone.
func (l Labels) Setting(a Axis, index int) string {
	if a.choosesScheme() || l[a.nameOf(index)] != "" {
		return l.Value(a, index)
	}
	return l.Axis(a) + " = " + a.Values[index]
}

const labelSeparator = " as "

// A labelRequest is NAME as TEXT, as a user wrote it.
type labelRequest struct {
	source string // what to call it in errors
	text   string
}

func labelFlags(texts []string) (requests []labelRequest) {
	for _, text := range texts {
		requests = append(requests, labelRequest{"--label " + text, text})
	}
	return requests
}

func (r labelRequest) split() (name, label string) {
	name, label, _ = strings.Cut(r.text, labelSeparator)
	return strings.TrimSpace(name), strings.TrimSpace(label)
}

// key returns the key in Labels of what the request names, or "" if the axes have no such thing.
func (r labelRequest) key(axes Axes) string {
	name, _ := r.split()
	if axes.Find(name) >= 0 {
		return name
	}
	if axis, index := axes.FindValue(name); axis >= 0 {
		return axes[axis].nameOf(index)
	}
	return ""
}

// with returns these labels and the requested ones. Of two for the same thing, the later one holds.
func (l Labels) with(axes Axes, requests []labelRequest) (Labels, error) {
	all, sources := Labels{}, map[string]string{}
	maps.Copy(all, l)
	for _, r := range requests {
		name, label := r.split()
		key := r.key(axes)
		switch {
		case name == "" || label == "":
			return nil, config.Invalidf(r.source,
				`write a name, "as" and its label, like "subgrid:radius=2 as Wide subgrids" or "nodes.0.count as Nodes"`)
		case !utf8.ValidString(label) || strings.ContainsFunc(label, unicode.IsControl):
			return nil, config.Invalidf(r.source, "a label is one line of UTF-8 text; remove any tab or line break")
		case key == "":
			return nil, config.Invalidf(r.source, "there is no %s to label; use one of %s", name, shortList(axes.names()))
		case axes.Find(name) < 0 && key != name && axes.countWith(name) > 1:
			return nil, config.Invalidf(r.source, "several paths have the value %s; name one, as in %s", name, key)
		}
		all[key] = label
		sources[key] = r.source
	}
	return all, all.checkDistinct(axes, sources)
}

// checkDistinct refuses labels under which two values of an axis could not be told apart.
func (l Labels) checkDistinct(axes Axes, sources map[string]string) error {
	for _, a := range axes {
		seen := map[string]int{}
		for i := range a.Values {
			label := l.Value(a, i)
			if first, ok := seen[label]; ok {
				return config.Invalidf(cmp.Or(sources[a.nameOf(i)], sources[a.nameOf(first)]),
					"%s and %s would both be called %s; give one another label", a.Values[first], a.Values[i], label)
			}
			seen[label] = i
		}
	}
	return nil
}

// Requests returns the texts that give these labels, sorted.
func (l Labels) Requests() (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(l)) {
		texts = append(texts, name+labelSeparator+l[name])
	}
	return texts
}

// names lists what can be labelled, other than single values of a path.
func (axes Axes) names() (names []string) {
	for _, a := range axes {
		if a.choosesScheme() {
			names = append(names, a.Values...)
		}
	}
	return append(names, axes.paths()...)
}

// countWith returns how many of the axes have a value.
func (axes Axes) countWith(value string) (count int) {
	for _, a := range axes {
		if slices.Contains(a.Values, value) {
			count++
		}
	}
	return count
}

// labelledAxes returns a sweep's axes, or a comparison's schemes as one axis.
func (o *Outcome) labelledAxes() Axes {
	if o.Kind == SweepKind {
		return o.Axes
	}
	schemes := Axis{Path: schemesPath}
	for _, f := range o.Settings {
		schemes.Values = append(schemes.Values, f.Label)
	}
	return Axes{schemes}
}

// Relabel adds to the outcome's labels, given the texts of --label.
func (o *Outcome) Relabel(texts []string) (err error) {
	o.Labels, err = o.Labels.with(o.labelledAxes(), labelFlags(texts))
	return err
}

// Glossary returns a sentence that says what the labels stand for, or "" if there are none. A reader needs it because
// the verdict and the notices name things as the scenario does.
func (o *Outcome) Glossary() string {
	var entries []string
	add := func(label, name string) {
		if label != name {
			entries = append(entries, `"`+label+`" is `+name)
		}
	}
	for _, a := range o.labelledAxes() {
		add(o.Labels.Axis(a), a.Path)
		for i, value := range a.Values {
			if a.choosesScheme() {
				add(o.Labels.Value(a, i), value)
			} else if label, ok := o.Labels[a.nameOf(i)]; ok {
				add(label, a.nameOf(i))
			}
		}
	}
	if entries == nil {
		return ""
	}
	return strings.Join(entries, "; ") + "."
}
