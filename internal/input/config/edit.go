package config

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An edit is an override on its way into the tree. It copies what it changes, so that scenarios
// can share the rest.
type edit struct {
	source string // what errors call it
	line   int    // the negative line number by which its nodes are known to come from it
	value  *yaml.Node
	hits   int // how many places it has changed
}

func newEdit(source string, line int, text string) (*edit, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, syntaxError(source, []byte(text), err)
	}
	if len(document.Content) == 0 {
		return nil, Invalidf(source, "the value is missing; give one, or null to remove the key")
	}
	value, err := expand(source, document.Content[0])
	if err != nil {
		return nil, err
	}
	setLine(value, line)
	return &edit{source: source, line: line, value: value}, nil
}

func setLine(n *yaml.Node, line int) {
	n.Line = line
	for _, child := range n.Content {
		setLine(child, line)
	}
}

// apply returns the node, which is at path, with the value put at keys below it.
func (e *edit) apply(n *yaml.Node, path string, keys []string) (*yaml.Node, error) {
	if len(keys) == 0 {
		e.hits++
		return e.value, nil
	}
	if isNull(e.value) && keys[0] != "*" && indexOf(n, keys[0]) < 0 {
		return n, nil
	}
	out := *n
	out.Content = slices.Clone(n.Content)
	places, err := e.places(&out, path, keys[0])
	if err != nil {
		return nil, err
	}
	for _, i := range slices.Backward(places) {
		switch remove := len(keys) == 1 && isNull(e.value); {
		case remove && out.Kind == yaml.MappingNode:
			e.hits++
			out.Content = slices.Delete(out.Content, i-1, i+1)
		case remove:
			e.hits++
			out.Content = slices.Delete(out.Content, i, i+1)
		default:
			if out.Content[i], err = e.apply(out.Content[i], join(path, keys[0]), keys[1:]); err != nil {
				return nil, err
			}
		}
	}
	return &out, nil
}

// places returns where in a node's content a key points. It adds a key that a mapping lacks.
func (e *edit) places(n *yaml.Node, path, key string) ([]int, error) {
	i := indexOf(n, key)
	switch {
	case key == "" || strings.ContainsAny(key, "[]"):
		return nil, Invalidf(e.source, "the path is malformed; write it like nodes.0.policy")
	case i >= 0:
		return []int{i}, nil
	case n.Kind == yaml.SequenceNode && key == "*":
		every := make([]int, len(n.Content))
		for i := range every {
			every[i] = i
		}
		return every, nil
	case n.Kind == yaml.SequenceNode:
		return nil, Invalidf(e.source, "%s is a list with no entry %q; use an index from 0 to %d, or * for every entry",
			path, key, len(n.Content)-1)
	case n.Kind != yaml.MappingNode && !isNull(n):
		return nil, Invalidf(e.source, "%s is a single value, with no %q in it; set it as a whole",
			cmp.Or(path, "the scenario"), key)
	}
	n.Kind, n.Tag = yaml.MappingNode, "!!map"
	n.Content = append(n.Content,
		&yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: e.line}, &yaml.Node{Kind: yaml.MappingNode, Line: e.line})
	return []int{len(n.Content) - 1}, nil
}
