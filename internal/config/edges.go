package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/sheet"
)

// inlineEdges adds the rows of a topology's file to its links.
func (s *Scenario) inlineEdges(topology *yaml.Node) (*yaml.Node, error) {
	file, err := s.open(topology, "file")
	if file == nil {
		return topology, err
	}
	defer file.Close()
	rows, err := sheet.Rows(file)
	var list edgeList
	if len(rows) > 0 {
		list = newEdgeList(rows)
	}
	if err == nil && len(list.rows) == 0 {
		err = errors.New("the edge list is empty; write two nodes on each line")
	}
	if err != nil {
		return topology, Invalidf(file.Name(), "%v", err)
	}
	links := &yaml.Node{Kind: yaml.SequenceNode, Line: topology.Line}
	if own, ok := nearest(topology, "links"); ok && own.Kind == yaml.SequenceNode {
		links.Content = slices.Clone(own.Content)
	} else if ok && !isNull(own) {
		return with(topology, "file", nil), nil // the decoder reports it
	}
	seen := map[edge]bool{}
	for _, row := range list.rows {
		e, err := list.read(row.Text)
		if err != nil {
			return topology, Invalidf(at(file.Name(), row.Line), "%v; write two nodes, and then a latency such as 5ms and a bandwidth such as 1Gbit/s if you like", err)
		}
		// Many lists give each link in both directions.
		if !seen[e] {
			links.Content = append(links.Content, s.from(at(file.Name(), row.Line), e.node()))
		}
		seen[e], seen[edge{e.b, e.a, e.latency, e.bandwidth}] = true, true
	}
	if indexOf(topology, "kind") < 0 {
		topology = with(topology, "kind", s.from(file.Name(), textNode("links")))
	}
	return with(with(topology, "file", nil), "links", links), nil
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

type edgeList struct {
	rows      []sheet.Row
	separator sheet.Separator
	columns   [4]int    // of the two ends, the latency and the bandwidth; -1 if absent
	units     [4]string // that their headers give
	width     int
}

var edgeHeaders = [4][]string{
	{"from", "source", "src", "a", "node1", "nodea"}, {"to", "target", "dst", "destination", "b", "node2", "nodeb"}, {"latency", "delay"}, {"bandwidth"},
}

// newEdgeList looks for a header below any title.
func newEdgeList(rows []sheet.Row) edgeList {
	for i, row := range rows[:min(len(rows), 10)] {
		l := edgeList{rows: rows[i+1:], separator: sheet.SeparatorOf(row.Text), columns: [4]int{-1, -1, -1, -1}}
		cells, _ := l.separator.Split(row.Text, nil)
		for k, cell := range cells {
			name, unit, _ := strings.Cut(strings.NewReplacer("[", "(", "latency_", "latency(").Replace(cell), "(")
			if role := slices.IndexFunc(edgeHeaders[:], func(names []string) bool { return slices.Contains(names, sheet.Name(name)) }); role >= 0 {
				l.columns[role], l.units[role] = k, strings.Trim(unit, ")] ")
			}
		}
		// "a b" is more likely a link than a header.
		if l.width = len(cells); min(l.columns[0], l.columns[1]) >= 0 && (len(cells[l.columns[0]]) > 1 || max(l.columns[2], l.columns[3]) >= 0) {
			return l
		}
	}
	return edgeList{rows: rows, separator: sheet.SeparatorOf(rows[0].Text), columns: [4]int{0, 1, 2, 3}, width: 4}
}

func (l *edgeList) read(line string) (edge, error) {
	cells, err := l.separator.Split(strings.TrimSuffix(strings.TrimSpace(line), "{}"), nil) // as NetworkX ends a line
	if err != nil {
		return edge{}, err
	}
	var values [4]string
	for role, i := range l.columns {
		if i >= 0 && i < len(cells) {
			values[role] = cells[i]
		}
		if x, err := sheet.Number(values[role]); role >= 2 && err == nil {
			if l.units[role] == "" {
				return edge{}, fmt.Errorf("%s has no unit, and no header such as \"latency (ms)\" gives one", values[role])
			}
			values[role] = fmt.Sprint(x, l.units[role])
		}
	}
	if values[0] == "" || values[1] == "" || strings.Join(cells[min(l.width, len(cells)):], "") != "" {
		return edge{}, errors.New("the row lacks a node, or has too many cells")
	}
	if d, err := sheet.Duration(values[2], 1); err == nil {
		values[2] = d.String()
	}
	return edge{values[0], values[1], values[2], values[3]}, nil
}
