package config

import "go.yaml.in/yaml/v3"

// An InlineFile is a platform or a network's file.
type InlineFile struct {
	File string // as the scenario gives it
	Path string // from the working directory
}

// Inlined returns the scenario with its platforms and its network's file written out.
func (s *Scenario) Inlined() (*Scenario, error) { return s.inline() }

// Notices returns the notices about the files that [Scenario.Inlined] has written out, which its text does not have.
func (s *Scenario) Notices() []string { return s.notices }

// WithNotices returns the scenario with the notices that its text has lost.
func (s *Scenario) WithNotices(notices []string) *Scenario {
	return &Scenario{s.file, s.root, s.overrides, s.find, notices}
}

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
