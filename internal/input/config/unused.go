package config

import (
	"reflect"
	"slices"
)

// An UnusedKey is a key that a scenario gives, and that has no effect under the chosen scheme or policy.
type UnusedKey struct {
	Path      string
	IsDefault bool // whether its value is the one that it would have if it were left out
	IsOwn     bool // whether the scheme has the key, and ignores it only because of its other settings
}

// UnusedKeys lists the unused keys under brokering, and then those of the nodes' policies.
func (r *Resolved) UnusedKeys() (unused []UnusedKey) {
	b := &r.Brokering
	own := settingsFields(b.Scheme.Settings)
	costs := settingsFields(&b.Costs)
	for i := range costs {
		costs[i].key = join("costs", costs[i].key)
	}
	for _, f := range slices.Concat(settingsFields(b), costs, own, b.Scheme.dormant) {
		path := join("brokering", f.key)
		if _, given := nearest(r.scenario.root, path); given && f.key != "kind" && f.key != "costs" && !b.Uses(f.key) {
			isOwn := slices.ContainsFunc(own, func(g field) bool { return g.key == f.key })
			unused = append(unused, UnusedKey{Path: path, IsDefault: f.hasDefaultValue(), IsOwn: isOwn})
		}
	}
	for i := range r.Nodes {
		for _, f := range r.Nodes[i].Policy.dormant {
			unused = append(unused, UnusedKey{Path: join(entry("nodes", i), f.key), IsDefault: f.hasDefaultValue()})
		}
	}
	return unused
}

func (f field) hasDefaultValue() bool {
	value, err := parseScalar(f.value.Type(), f.tag.Get("default"))
	return err == nil && reflect.DeepEqual(value.Interface(), f.value.Interface())
}
