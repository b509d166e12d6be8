package config

import (
	"errors"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"
)

// inline returns the scenario with its platforms and its network's file written out as nodes and links. The
// scenario that is stored with the results, or sent to a worker, then needs neither file.
func (s *Scenario) inline() (*Scenario, error) {
	out := &Scenario{s.file, s.root, slices.Clone(s.overrides), s.find, slices.Clone(s.notices)}
	if s.root.Kind != yaml.MappingNode {
		return s, nil
	}
	var mistakes []error
	if list, ok := nearest(s.root, "nodes"); ok && list.Kind == yaml.SequenceNode {
		groups := &yaml.Node{Kind: yaml.SequenceNode, Line: list.Line}
		for _, entry := range list.Content {
			entries, err := out.inlinePlatform(entry)
			groups.Content = append(groups.Content, entries...)
			mistakes = append(mistakes, err)
		}
		out.root = with(out.root, "nodes", groups)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err // the network cannot be matched with nodes that are not known
	}
	return out, out.inlineNetwork()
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
		return nil, Invalidf(s.place(block.Content[i]),
			"cannot read %s: %v; correct the path, which is relative to the scenario", path, errors.Unwrap(err))
	}
	return file, nil
}

// markSource marks a tree as coming from a place outside the scenario's file, so that errors name that place.
func (s *Scenario) markSource(place string, n *yaml.Node) *yaml.Node {
	setLine(n, -1-len(s.overrides))
	s.overrides = append(s.overrides, place)
	return n
}
