package config

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Aliases can make a small file stand for a vast or endless tree.
const (
	maxAliasedValues = 2_000_000
	maxDepth         = 64
)

// expand returns a copy of a tree with its aliases and merge keys written out, so that an override
// changes only the place that it names.
func expand(file string, root *yaml.Node) (*yaml.Node, error) {
	e := expander{file: file, budget: maxAliasedValues}
	return e.copy(root, 0, false), e.err
}

type expander struct {
	file   string
	budget int
	err    error
}

func (e *expander) copy(n *yaml.Node, depth int, aliased bool) *yaml.Node {
	if aliased {
		e.budget--
	}
	if e.err == nil && (e.budget < 0 || depth > maxDepth) {
		e.err = Invalidf(at(e.file, n.Line), "the values here are nested more than %d deep, or aliases repeat more than %d; "+
			"flatten them, and look for an alias that includes itself", maxDepth, maxAliasedValues)
	}
	switch {
	case e.err != nil:
		return n
	case n.Kind == yaml.AliasNode:
		return e.copy(n.Alias, depth+1, true)
	}
	out := &yaml.Node{Kind: n.Kind, Tag: n.ShortTag(), Value: n.Value, Line: n.Line}
	for _, child := range n.Content {
		out.Content = append(out.Content, e.copy(child, depth+1, aliased))
	}
	if out.Kind == yaml.MappingNode {
		merge(out)
	}
	return out
}

// merge replaces "<<: *base" with those of the base's keys that the mapping lacks.
func merge(mapping *yaml.Node) {
	notMapping := func(n *yaml.Node) bool { return n.Kind != yaml.MappingNode }
	for i := 0; i < len(mapping.Content); i += 2 {
		bases := mapping.Content[i+1 : i+2]
		if bases[0].Kind == yaml.SequenceNode {
			bases = bases[0].Content
		}
		if mapping.Content[i].Tag != "!!merge" || slices.ContainsFunc(bases, notMapping) {
			continue
		}
		bases = slices.Clone(bases)
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
		for _, base := range bases {
			for pair := range slices.Chunk(base.Content, 2) {
				if indexOf(mapping, pair[0].Value) < 0 {
					mapping.Content = append(mapping.Content, pair...)
				}
			}
		}
		return
	}
}

// emptyBlock stands in for an absent block, at the place of another node.
func emptyBlock(at *yaml.Node) *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Line: at.Line} }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// indexOf returns the place in a node's content of the value with a key or list index, or -1.
func indexOf(n *yaml.Node, key string) int {
	if n.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.Content) {
			return i
		}
		return -1
	}
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

// nearest returns the node at a path or, if there is none, its nearest ancestor.
func nearest(n *yaml.Node, path string) (_ *yaml.Node, found bool) {
	for _, key := range splitPath(path) {
		i := indexOf(n, key)
		if i < 0 {
			return n, false
		}
		n = n.Content[i]
	}
	return n, true
}

func splitPath(path string) []string { return strings.Split(path, ".") }

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func entry(path string, i int) string { return join(path, strconv.Itoa(i)) }

// with returns a copy of a block with a key set, or removed if the value is nil.
func with(block *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	out := *block
	out.Content = slices.Clone(block.Content)
	switch i := indexOf(block, key); {
	case i >= 0 && value == nil:
		out.Content = slices.Delete(out.Content, i-1, i+1)
	case i >= 0:
		out.Content[i] = value
	case value != nil:
		out.Content = append(out.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: value.Line}, value)
	}
	return &out
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func numberNode(x float64) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(x, 'f', -1, 64)}
}

func blockOf(pairs ...pair) *yaml.Node {
	block := &yaml.Node{Kind: yaml.MappingNode}
	for _, p := range pairs {
		block = with(block, p.key, p.value)
	}
	return block
}

type pair struct {
	key   string
	value *yaml.Node
}
