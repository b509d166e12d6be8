package config

import "go.yaml.in/yaml/v3"

// An InlineFile is a platform or an edge list.
type InlineFile struct {
	File string // as the scenario gives it
	Path string // from the working directory
}

// Inlined returns the scenario with its platforms and its edge list written out.
func (s *Scenario) Inlined() (*Scenario, error) { return s.inline() }

// InlineFiles lists the files that [Scenario.Inlined] would write out.
func (s *Scenario) InlineFiles() (files []InlineFile) {
	add := func(block *yaml.Node, key string) {
		if name, ok := nearest(block, key); ok && name.Kind == yaml.ScalarNode && !isNull(name) {
			files = append(files, InlineFile{File: name.Value, Path: s.locate(name.Value)})
		}
	}
	if list, ok := nearest(s.root, "nodes"); ok {
		for _, entry := range list.Content {
			add(entry, "platform")
		}
	}
	add(s.root, "topology.file")
	return files
}

// AsGiven is [Scenario.YAML] with nothing written out.
func (s *Scenario) AsGiven() ([]byte, error) { return marshal(s.root) }
