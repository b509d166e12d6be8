// Package config reads scenarios.
//
// A [Scenario] is a file as written, with any overrides. Resolving it checks it against the known
// policies and schemes, fills in the defaults and reports every mistake at once, each with its line.
//
// Viper is not used for this: it folds the case of keys, reads 2.9 cores as 2, and forgets lines.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// A Scenario is a parsed scenario file that has not been checked yet. It never changes.
type Scenario struct {
	file string
	root *yaml.Node
	// overrides has what errors call each override or inlined file. The nodes of the i-th have the line -1-i.
	overrides []string
	// find is set by WithFiles.
	find func(file string) string
	// notices are about the files that have been written out.
	notices []string
}

// Load reads a scenario in YAML or JSON.
func Load(path string) (*Scenario, error) {
	text, err := readFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, Invalidf(path,
			"cannot read the scenario: %v; check the path, or write one with \"gridweave init\"", failure.Err)
	} else if err != nil {
		return nil, Invalidf(path, "%v", err)
	}
	return Parse(path, text)
}

// Parse reads a scenario from text. Errors name the given path, and the scenario's own paths are
// relative to it.
func Parse(path string, text []byte) (*Scenario, error) {
	root, err := parseDocument(path, text)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return nil, Invalidf(path, "the scenario is empty; it needs nodes and workloads")
	}
	return &Scenario{file: path, root: root}, nil
}

func at(file string, line int) string { return file + ":" + strconv.Itoa(line) }

// place names where a node came from: a line of the file, or an override.
func (s *Scenario) place(n *yaml.Node) string {
	if n.Line < 0 {
		return s.overrides[-1-n.Line]
	}
	return at(s.file, n.Line)
}

// locate turns a path that is relative to the scenario into one that is relative to the working directory.
func (s *Scenario) locate(path string) string {
	if s.find != nil {
		return s.find(path)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.file), path)
}

// WithFiles returns the scenario with its input files looked for elsewhere: find is given a path as
// the scenario has it, and returns where that file is.
func (s *Scenario) WithFiles(find func(file string) string) *Scenario {
	return &Scenario{s.file, s.root, s.overrides, find, s.notices}
}

// Place names where the value at a path was given: a line of the file, or an override.
func (s *Scenario) Place(path string) string {
	n, _ := nearest(s.root, path)
	return s.place(n)
}

// Set returns the scenario with one value changed, as in Set("nodes.0.policy", "easy"). A number in
// the path is a list entry and * is every entry. The value is YAML, and null removes the key.
func (s *Scenario) Set(path, value string) (*Scenario, error) {
	return s.SetFrom(fmt.Sprintf("--set %s=%s", path, value), path, value)
}

// SetFrom is Set for a value whose errors are to name the given source, such as a flag.
func (s *Scenario) SetFrom(source, path, value string) (*Scenario, error) {
	edit, err := newEdit(source, -1-len(s.overrides), value)
	if err != nil {
		return nil, err
	}
	root, err := edit.apply(s.root, "", splitPath(path))
	if err != nil {
		return nil, err
	}
	if edit.hits == 0 {
		return nil, Invalidf(source, "the scenario has nothing at %s, so this would change nothing; check the path", path)
	}
	return &Scenario{s.file, root, append(slices.Clip(s.overrides), source), s.find, s.notices}, nil
}
