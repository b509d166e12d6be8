package config

import (
	"errors"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/network"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// fileKeys are the keys of a topology that describe its file, and go when that is written out.
var fileKeys = []string{"rename", "delimiter", "round_trip"}

// A networkFile is a topology's file on its way into the scenario.
type networkFile struct {
	*network.Network
	scenario *Scenario // the one that is being written out
	name     string    // as the scenario gives it
	path     string
	// own has what the topology itself says. The decoder reports any mistakes in that later.
	own Topology
}

// inlineNetwork writes the topology's file out as links and vertices, and as the nodes for which "sites: all" stands.
func (s *Scenario) inlineNetwork() error {
	topology, ok := nearest(s.root, "topology")
	if !ok {
		return nil
	}
	f, err := s.readNetwork(topology)
	if f == nil {
		return err
	}
	for _, notice := range f.Notices {
		f.notify(notice)
	}
	if err := f.inlineSites(); err != nil {
		return err
	}
	ends, err := f.findEnds()
	if err != nil {
		return err
	}
	if indexOf(topology, "kind") < 0 {
		topology = with(topology, "kind", s.markSource(f.path, textNode("links")))
	}
	for _, key := range append([]string{"file"}, fileKeys...) {
		topology = with(topology, key, nil)
	}
	topology = extended(topology, "vertices", func(own []*yaml.Node) []*yaml.Node { return f.vertices(own, ends) })
	topology = extended(topology, "links", func(own []*yaml.Node) []*yaml.Node { return f.links(own, ends) })
	s.root = with(s.root, "topology", topology)
	return nil
}

// readNetwork returns nil if the topology has no file.
func (s *Scenario) readNetwork(topology *yaml.Node) (*networkFile, error) {
	file, err := s.open(topology, "file")
	if err != nil {
		return nil, err
	}
	if file == nil {
		return nil, s.refuseFileKeys(topology)
	}
	defer file.Close()
	f := &networkFile{scenario: s, name: topology.Content[indexOf(topology, "file")].Value, path: file.Name()}
	options, err := f.readKeys(topology)
	if err != nil {
		return nil, err
	}
	f.Network, err = network.Read(file, options)
	if failure, ok := errors.AsType[*network.Error](err); ok {
		return nil, Invalidf(at(f.path, failure.Line), "%v", err)
	} else if err != nil {
		return nil, Invalidf(f.path, "%v", err)
	}
	return f, nil
}

func (s *Scenario) refuseFileKeys(topology *yaml.Node) error {
	for _, key := range fileKeys {
		if value, ok := nearest(topology, key); ok {
			return Invalidf(s.place(value)+": topology."+key,
				"this key is for an edge list or another network's file; remove it, or give a file")
		}
	}
	return nil
}

// readKeys reads those of the topology's keys that are needed before the scenario is decoded.
func (f *networkFile) readKeys(topology *yaml.Node) (*network.Options, error) {
	strict := decoder{scenario: f.scenario, failed: map[string]bool{}}
	lenient := decoder{scenario: f.scenario, failed: map[string]bool{}}
	for _, field := range fieldsOf(reflect.ValueOf(&f.own).Elem()) {
		switch value, given := nearest(topology, field.key); {
		case given && slices.Contains(fileKeys, field.key):
			strict.decode(textOf(value), join("topology", field.key), field.tag, field.value)
		case given && (field.key == "vertices" || field.key == "links"):
			lenient.decode(value, field.key, field.tag, field.value)
		}
	}
	options := &network.Options{
		Layout:      sheet.Layout{Rename: f.own.Rename, Delimiter: f.own.Delimiter},
		RoundTrip:   f.own.RoundTrip != nil && *f.own.RoundTrip,
		Coordinates: map[string]network.Coordinates{},
	}
	for _, v := range f.own.Vertices {
		if v.Latitude != nil && v.Longitude != nil {
			options.Coordinates[v.Name] = network.Coordinates{Latitude: *v.Latitude, Longitude: *v.Longitude}
		}
	}
	return options, strict.err()
}

// textOf returns any value as a text, even one that is null.
func textOf(n *yaml.Node) *yaml.Node {
	text := textNode(asText(n).Value)
	text.Line = n.Line
	return text
}

// extended returns a block in which a list has been given further entries.
func extended(block *yaml.Node, key string, extend func(own []*yaml.Node) []*yaml.Node) *yaml.Node {
	var entries []*yaml.Node
	if own, ok := nearest(block, key); ok && own.Kind == yaml.SequenceNode {
		entries = slices.Clone(own.Content)
	} else if ok && !isNull(own) {
		return block // the decoder reports that it is not a list
	}
	entries = extend(entries)
	if len(entries) == 0 {
		return block
	}
	return with(block, key, &yaml.Node{Kind: yaml.SequenceNode, Line: block.Line, Content: entries})
}

// mark makes errors about a tree name a line of the file.
func (f *networkFile) mark(line int, n *yaml.Node) *yaml.Node {
	return f.scenario.markSource(at(f.path, line), n)
}

func (f *networkFile) notify(text string) {
	f.scenario.notices = append(f.scenario.notices, f.name+": "+text)
}

// note gives a notice about some vertices or links, if there are any.
func (f *networkFile) note(format, noun string, names []string) {
	if len(names) > 0 {
		f.notify(network.Notice(format, noun, names))
	}
}
