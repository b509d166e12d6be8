package script

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/results"
)

const maxSourceMebibytes = 16

// A source is one file of a script.
type source struct {
	input results.Input
	text  []byte // in UTF-8
}

// sources reads a script's files from where the scenario finds them.
type sources struct {
	scenario config.Block
	main     string
}

func (s sources) readMain() (*source, error) {
	path := s.scenario.Locate(s.main)
	main, err := readSource(s.main, path, os.Open)
	if err != nil {
		return nil, s.scenario.Errorf("file", "cannot read %s: %v; name a script, by a path relative to the scenario", path, err)
	}
	return main, nil
}

// readLoaded reads a file that the scenario calls name, and that lies at a relative path in the main script's folder.
func (s sources) readLoaded(name, relative string) (*source, error) {
	path, folder := s.scenario.Locate(name), filepath.Dir(s.scenario.Locate(s.main))
	if path != filepath.Join(folder, relative) {
		return readSource(name, path, os.Open) // A worker or a replay has found it by its hash.
	}
	// A link must not lead out of the folder.
	return readSource(name, path, func(string) (*os.File, error) { return os.OpenInRoot(folder, relative) })
}

func readSource(name, path string, open func(string) (*os.File, error)) (*source, error) {
	file, err := open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	stored, err := sheet.ReadAll(file, maxSourceMebibytes)
	if err != nil {
		return nil, withoutPath(err)
	}
	decoded, err := sheet.Decode(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	text, err := sheet.ReadAll(decoded, maxSourceMebibytes)
	if err != nil {
		return nil, err
	}
	if before, _, found := bytes.Cut(text, []byte{0}); found { // Starlark would take it for the end of the file.
		return nil, fmt.Errorf("line %d has a NUL character, so this is not plain text", 1+bytes.Count(before, []byte("\n")))
	}
	absolute, err := filepath.Abs(path)
	return &source{results.KeptInput(name, absolute, stored), text}, err
}

func withoutPath(err error) error { return cmp.Or(errors.Unwrap(err), err) }
