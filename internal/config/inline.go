package config

import (
	"errors"
	"os"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// inline returns the scenario with its platforms and its edge list written out as nodes and links. The scenario
// that is stored with the results, or sent to a worker, then needs neither file.
func (s *Scenario) inline() (*Scenario, error) {
	out := &Scenario{s.file, s.root, slices.Clone(s.overrides), s.find}
	if s.root.Kind != yaml.MappingNode {
		return s, nil
	}
	var mistakes []error
	if list, ok := nearest(s.root, "nodes"); ok && list.Kind == yaml.SequenceNode {
		groups := &yaml.Node{Kind: yaml.SequenceNode, Line: list.Line}
		for _, entry := range list.Content {
			entries, err := out.inlinePlatform(entry)
			groups.Content, mistakes = append(groups.Content, entries...), append(mistakes, err)
		}
		out.root = with(out.root, "nodes", groups)
	}
	if topology, ok := nearest(s.root, "topology"); ok {
		topology, err := out.inlineEdges(topology)
		out.root, mistakes = with(out.root, "topology", topology), append(mistakes, err)
	}
	return out, errors.Join(mistakes...)
}

// open opens the file that a block names under a key. It returns nil if there is none.
func (s *Scenario) open(block *yaml.Node, key string) (*os.File, error) {
	i := indexOf(block, key)
	if block.Kind != yaml.MappingNode || i < 0 || block.Content[i].Kind != yaml.ScalarNode || isNull(block.Content[i]) {
		return nil, nil
	}
	path := s.locate(block.Content[i].Value)
	file, err := os.Open(path)
	if err != nil {
		return nil, Invalidf(s.place(block.Content[i]), "cannot read %s: %v; correct the path, which is relative to the scenario", path, errors.Unwrap(err))
	}
	return file, nil
}

// from marks a tree as coming from a place outside the scenario's file.
func (s *Scenario) from(place string, n *yaml.Node) *yaml.Node {
	mark(n, -1-len(s.overrides))
	s.overrides = append(s.overrides, place)
	return n
}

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
