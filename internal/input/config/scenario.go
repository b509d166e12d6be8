// Package config reads scenarios.
//
// A [Scenario] is a file as written, with any overrides. Resolving it checks it against the known
// policies and schemes, fills in the defaults and reports every mistake at once, each with its line.
//
// Viper is not used for this: it folds the case of keys, reads 2.9 cores as 2, and forgets lines.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A Scenario is a parsed scenario file that has not been checked yet. It never changes.
type Scenario struct {
	file string
	root *yaml.Node
	// overrides has what errors call each override or inlined file. The nodes of the i-th have the line -1-i.
	overrides []string
	// find is set by WithFiles.
	find func(file string) string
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

func readFile(path string) ([]byte, error) {
	const mostMebibytes = 256
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := sheet.Decode(file)
	if err != nil {
		return nil, err
	}
	return sheet.ReadAll(text, mostMebibytes)
}

// Parse reads a scenario from text. Errors name the given path, and the scenario's own paths are
// relative to it.
func Parse(path string, text []byte) (*Scenario, error) {
	// An invalid byte at the very start may be UTF-16's byte-order mark, which the YAML decoder understands.
	if i := bytes.IndexRune(text, utf8.RuneError); i > 0 && !utf8.Valid(text) {
		line := 1 + bytes.Count(text[:i], []byte("\n"))
		return nil, Invalidf(at(path, line), "a character here is not UTF-8; save the file as UTF-8")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(respellJSON(text)))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, Invalidf(path, "the scenario is empty; it needs nodes and workloads")
	} else if err != nil {
		return nil, syntaxError(path, err)
	}
	for {
		var another yaml.Node
		if err := decoder.Decode(&another); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(path, err)
		}
		if !isNull(another.Content[0]) {
			return nil, Invalidf(at(path, another.Line), "a second document begins here; keep one scenario in a file")
		}
	}
	root, err := expand(path, document.Content[0])
	return &Scenario{file: path, root: root}, err
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// respellJSON rewrites the strings of a JSON text, since YAML lacks some of JSON's escapes. It moves
// nothing to another line.
func respellJSON(text []byte) []byte {
	plain := bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !json.Valid(plain) {
		return text
	}
	return jsonString.ReplaceAllFunc(plain, func(quoted []byte) []byte {
		var s string
		_ = json.Unmarshal(quoted, &s) // the text is valid
		return strconv.AppendQuote(nil, s)
	})
}

var yamlMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?(?s:(.*))`)

func syntaxError(path string, err error) error {
	place, message := path, err.Error()
	if parts := yamlMessage.FindStringSubmatch(message); parts != nil {
		message = parts[2]
		if parts[1] != "" {
			place += ":" + parts[1]
		}
	}
	return Invalidf(place,
		"not valid YAML or JSON: %s; check the brackets, the quotes and the indentation (spaces, not tabs)", message)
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
	return &Scenario{s.file, s.root, s.overrides, find}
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
	return &Scenario{s.file, root, append(slices.Clip(s.overrides), source), s.find}, nil
}
