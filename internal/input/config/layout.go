package config

import (
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// Renames gives the name by which to read a column of a table, by its header in the file.
type Renames map[string]string

// UnmarshalText reads a block of YAML.
func (r *Renames) UnmarshalText(text []byte) error {
	var names map[string]string
	if yaml.Unmarshal(text, &names) != nil || slices.Contains(slices.Collect(maps.Values(names)), "") {
		return errors.New("give each header of the file once, with the name to read it by, as in {gpus_wanted: cores}")
	}
	*r = names
	return nil
}

// withRenamesAsText returns a tree in which each block of [Renames] is its own text. The decoder knows only blocks
// with fixed keys, and leaves a text to the type that reads it.
func withRenamesAsText(root *yaml.Node) *yaml.Node {
	for _, path := range []string{"workloads.*.rename", "nodes.*.carbon.rename", "nodes.*.electricity_price.rename"} {
		root = withTextAt(root, splitPath(path))
	}
	return root
}

func withTextAt(n *yaml.Node, keys []string) *yaml.Node {
	switch {
	case len(keys) == 0:
		return asText(n)
	case keys[0] == "*" && n.Kind == yaml.SequenceNode:
		list := *n
		list.Content = slices.Clone(n.Content)
		for i, item := range list.Content {
			list.Content[i] = withTextAt(item, keys[1:])
		}
		return &list
	}
	if i := indexOf(n, keys[0]); i >= 0 {
		return with(n, keys[0], withTextAt(n.Content[i], keys[1:]))
	}
	return n
}

func asText(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.ScalarNode {
		return n
	}
	text, _ := marshal(n) // it has been parsed, and the reader refuses what is not whole
	out := textNode(string(text))
	out.Line = n.Line
	return out
}

// Layout returns what the workload says about its table.
func (w *Workload) Layout() sheet.Layout {
	return sheet.Layout{Rename: w.Rename, Delimiter: w.Delimiter, DateFormat: w.DateFormat, TimeZone: w.TimeZone}
}

// Layout returns what the series says about its table.
func (s *Series) Layout() sheet.Layout {
	return sheet.Layout{Rename: s.Rename, Delimiter: s.Delimiter, DateFormat: s.DateFormat, TimeZone: s.TimeZone}
}
