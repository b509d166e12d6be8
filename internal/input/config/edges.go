package config

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// inlineEdges adds the rows of a topology's file to its links.
func (s *Scenario) inlineEdges(topology *yaml.Node) (*yaml.Node, error) {
	file, err := s.open(topology, "file")
	if err != nil {
		return topology, err
	}
	if file != nil {
		defer file.Close()
	}
	layout, err := s.edgeLayout(topology, file != nil)
	if file == nil || err != nil {
		return topology, err
	}
	topology = with(with(topology, "rename", nil), "delimiter", nil)
	rows, err := sheet.Rows(file)
	if err != nil {
		return topology, Invalidf(file.Name(), "%v", err)
	}
	list, err := newEdgeList(rows, layout)
	if err != nil {
		return topology, Invalidf(file.Name(), "%v", err)
	}
	links := &yaml.Node{Kind: yaml.SequenceNode, Line: topology.Line}
	if own, ok := nearest(topology, "links"); ok && own.Kind == yaml.SequenceNode {
		links.Content = slices.Clone(own.Content)
	} else if ok && !isNull(own) {
		return with(topology, "file", nil), nil // the decoder reports that links is not a list
	}
	seen := map[edge]bool{}
	for _, row := range list.rows {
		e, err := list.read(row.Text)
		if err != nil {
			return topology, Invalidf(at(file.Name(), row.Line), "%v", err)
		}
		// Many lists give each link in both directions.
		if !seen[e] {
			links.Content = append(links.Content, s.markSource(at(file.Name(), row.Line), e.node()))
		}
		seen[e] = true
		seen[edge{e.b, e.a, e.latency, e.bandwidth}] = true
	}
	if indexOf(topology, "kind") < 0 {
		topology = with(topology, "kind", s.markSource(file.Name(), textNode("links")))
	}
	return with(with(topology, "file", nil), "links", links), nil
}

// edgeLayout reads the keys that describe the edge list, which are needed before the scenario is decoded.
func (s *Scenario) edgeLayout(topology *yaml.Node, hasFile bool) (*sheet.Layout, error) {
	var t Topology
	for _, f := range fieldsOf(reflect.ValueOf(&t).Elem()) {
		i := indexOf(topology, f.key)
		if i < 0 || f.key != "rename" && f.key != "delimiter" {
			continue
		}
		place := s.place(topology.Content[i]) + ": topology." + f.key
		if !hasFile {
			return nil, Invalidf(place, "this key is for an edge list; remove it, or give a file")
		}
		if err := setScalar(f.value, asText(topology.Content[i]).Value, f.tag); err != nil {
			return nil, Invalidf(place, "%v", err)
		}
	}
	return &sheet.Layout{Rename: t.Rename, Delimiter: t.Delimiter}, nil
}

type edge struct{ a, b, latency, bandwidth string }

func (e edge) node() *yaml.Node {
	link := blockOf(pair{"between", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{textNode(e.a), textNode(e.b)}}})
	if e.latency != "" {
		link = with(link, "latency", textNode(e.latency))
	}
	if e.bandwidth != "" {
		link = with(link, "bandwidth", textNode(e.bandwidth))
	}
	return link
}
