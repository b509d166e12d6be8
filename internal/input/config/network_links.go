package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/network"
)

// linkEnds knows what the names at the ends of links stand for.
type linkEnds struct {
	nodes  *resolver
	relays map[string]bool
}

// node returns the name of the node or group that a name stands for, if any. A number stands for a node last of all.
func (e *linkEnds) node(name string) (_ string, found bool) {
	if _, found := e.nodes.byName[name]; found || e.relays[name] {
		return name, found
	}
	if id, ok := e.nodes.nodeNumbered(name); ok {
		return e.nodes.Names[id], true
	}
	return name, false
}

// pair is the same for all the ways of writing a link's two ends.
func (e *linkEnds) pair(a, b string) [2]string {
	a, _ = e.node(a)
	b, _ = e.node(b)
	return [2]string{min(a, b), max(a, b)}
}

// findEnds decides which vertices of the file are relays.
func (f *networkFile) findEnds() (*linkEnds, error) {
	var entries []*yaml.Node
	if list, ok := nearest(f.scenario.root, "nodes"); ok && list.Kind == yaml.SequenceNode {
		entries = list.Content
	}
	e := &linkEnds{f.scenario.nameNodes(entries), map[string]bool{}}
	if e.nodes.byName == nil {
		return e, nil // the decoder reports what is wrong with the nodes
	}
	for _, v := range f.own.Vertices {
		_, isNode := e.nodes.byName[v.Name]
		e.relays[v.Name] = !isNode
	}
	neighbours := f.neighbours()
	var relays, unlinked []string
	hasNode := false
	for _, v := range f.Vertices {
		_, isNode := e.nodes.byName[v.Name]
		if f.IsEdgeList { // only an edge list may give nodes by their numbers
			_, isNode = e.node(v.Name)
		}
		switch {
		case isNode:
			hasNode = true
		case len(neighbours[v.Name]) == 0:
			unlinked = append(unlinked, v.Name)
		case f.IsEdgeList && len(neighbours[v.Name]) == 1:
			// It would relay nothing, and is most likely a typo. The resolver reports that there is no such node.
		default:
			e.relays[v.Name] = true
			relays = append(relays, v.Name)
		}
	}
	if !hasNode {
		return nil, Invalidf(at(f.path, f.Vertices[0].Line), "there is no node %q, nor one for any other vertex of the file; "+
			"name the nodes as the file does, or give an entry of nodes \"sites: all\"", f.Vertices[0].Name)
	}
	f.note("there is no node at %s, where traffic is only relayed", "vertex", relays)
	f.note("there is neither a node nor a link at %s, which the network does without", "vertex", unlinked)
	return e, nil
}

// neighbours returns the names to which each name is linked, by the file or by the scenario.
func (f *networkFile) neighbours() map[string][]string {
	const enough = 2
	neighbours := map[string][]string{}
	join := func(a, b string) {
		if len(neighbours[a]) < enough && !slices.Contains(neighbours[a], b) {
			neighbours[a] = append(neighbours[a], b)
		}
	}
	for _, l := range f.Links {
		join(l.From, l.To)
		join(l.To, l.From)
	}
	for _, l := range f.own.Links {
		if len(l.Between) == 2 {
			join(l.Between[0], l.Between[1])
			join(l.Between[1], l.Between[0])
		}
	}
	return neighbours
}

// vertices adds the file's relays, and its nodes that have coordinates, to the scenario's own vertices.
func (f *networkFile) vertices(own []*yaml.Node, ends *linkEnds) []*yaml.Node {
	listed := map[string]int{}
	for i, v := range slices.Backward(f.own.Vertices) {
		listed[v.Name] = i
	}
	for _, v := range f.Vertices {
		_, isNode := ends.nodes.byName[v.Name]
		if !ends.relays[v.Name] && (!isNode || v.Coordinates == nil) {
			continue
		}
		vertex := blockOf(pair{"name", textNode(v.Name)})
		if c := v.Coordinates; c != nil {
			vertex = with(with(vertex, "latitude", numberNode(c.Latitude)), "longitude", numberNode(c.Longitude))
		}
		vertex = f.mark(v.Line, vertex)
		switch i, isListed := listed[v.Name]; {
		case !isListed:
			own = append(own, vertex)
		case own[i].Kind == yaml.MappingNode:
			own[i] = overlay(vertex, own[i])
		default:
			own[i] = vertex
		}
	}
	return own
}

// links adds the file's links to the scenario's own. Where both have a pair, the scenario's values hold.
func (f *networkFile) links(own []*yaml.Node, ends *linkEnds) []*yaml.Node {
	listed := map[[2]string]int{}
	for i, l := range slices.Backward(f.own.Links) {
		if len(l.Between) == 2 {
			listed[ends.pair(l.Between[0], l.Between[1])] = i
		}
	}
	lacking := map[string][]string{}
	for _, l := range f.Links {
		link := f.mark(l.Line, linkNode(l))
		if i, isListed := listed[ends.pair(l.From, l.To)]; isListed {
			link = overlay(link, own[i])
			own[i] = link
		} else {
			own = append(own, link)
		}
		for _, key := range []string{"latency", "bandwidth"} {
			if indexOf(link, key) < 0 {
				lacking[key] = append(lacking[key], l.Name())
			}
		}
	}
	// An edge list that has no column for an amount is plainly meant to take the default.
	if !f.IsEdgeList || slices.ContainsFunc(f.Links, func(l network.Link) bool { return l.Latency > 0 }) {
		f.note("topology.latency is used for %s, whose latency is not known; too low a value makes short cuts",
			"link", lacking["latency"])
	}
	if !f.IsEdgeList || slices.ContainsFunc(f.Links, func(l network.Link) bool { return l.Bandwidth > 0 }) {
		f.note("topology.bandwidth is used for %s, whose bandwidth is not known", "link", lacking["bandwidth"])
	}
	return own
}

// linkNode leaves out what is not known, so that the topology's defaults act.
func linkNode(l network.Link) *yaml.Node {
	link := blockOf(pair{"between", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{textNode(l.From), textNode(l.To)}}})
	if l.Latency > 0 {
		link = with(link, "latency", textNode(l.Latency.String()))
	}
	if l.Bandwidth > 0 {
		link = with(link, "bandwidth", textNode(l.Bandwidth.String()))
	}
	if l.Delay != nil {
		link = with(link, "delay", textNode(l.Delay.String()))
	}
	return link
}
