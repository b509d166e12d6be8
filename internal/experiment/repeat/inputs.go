package repeat

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// Scenario returns a folder's scenario, with each input file found by its hash: where it was, or in or
// beside the folder, or anywhere under the data folders.
func Scenario(stored *results.Stored, data []string) (*config.Scenario, error) {
	scenario, err := config.Load(stored.Path(results.ScenarioFile))
	if err != nil {
		return nil, err
	}
	s, found := searcher{data: data, hashes: map[string]string{}}, map[string]string{}
	var mistakes []error
	for _, input := range stored.Run.Inputs {
		found[input.File], err = s.find(stored, input)
		mistakes = append(mistakes, err)
	}
	return scenario.WithFiles(func(file string) string {
		if path, ok := found[file]; ok {
			return path
		}
		return stored.Path(file)
	}), errors.Join(mistakes...)
}

// A searcher finds input files by their hashes.
type searcher struct {
	data   []string          // the data folders that are yet to be listed
	files  []string          // under the data folders; nil until they are needed
	hashes map[string]string // by path; "" for a file that cannot be read
}

func (s *searcher) hash(path string) string {
	if _, known := s.hashes[path]; !known {
		s.hashes[path], _ = results.HashFile(path)
	}
	return s.hashes[path]
}

func (s *searcher) find(stored *results.Stored, input results.Input) (string, error) {
	name := input.File[strings.LastIndexAny(input.File, `/\`)+1:] // it may have been written on Windows
	matches := func(path string) bool { return s.hash(path) == input.SHA256 }
	usual := []string{
		input.Path, stored.Path(input.File), stored.Path(name), stored.Path(filepath.Join("..", name)), input.File,
	}
	if input.Copy != "" {
		usual = slices.Insert(usual, 0, stored.Path(input.Copy))
	}
	if i := slices.IndexFunc(usual, matches); i >= 0 {
		return usual[i], nil
	}
	if err := s.list(); err != nil {
		return "", err
	}
	// A file of the same name is likeliest, and spares hashing the rest.
	namesakes := slices.DeleteFunc(slices.Clone(s.files), func(path string) bool { return filepath.Base(path) != name })
	candidates := slices.Concat(namesakes, s.files)
	if i := slices.IndexFunc(candidates, matches); i >= 0 {
		return candidates[i], nil
	}
	for _, path := range slices.Concat(usual, namesakes) {
		if other := s.hash(path); other != "" {
			return "", config.Invalidf(path, "this is not the file that the run read: its SHA-256 begins %.16s, not %.16s; "+
				"name a folder that has the original with --data", other, input.SHA256)
		}
	}
	return "", config.Invalidf(input.File, "the run read this file (SHA-256 %s), and it is not at %s or under any --data; "+
		"name a folder that has it with --data", input.SHA256, input.Path)
}

func (s *searcher) list() error {
	for _, root := range s.data {
		resolved, err := filepath.EvalSymlinks(root)
		if err != nil {
			return config.Invalidf("--data "+root, "cannot read this: %v; name a folder of traces", errors.Unwrap(err))
		}
		// What cannot be read is passed over, and the file is then reported as missing.
		_ = filepath.WalkDir(resolved, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				s.files = append(s.files, path)
			}
			return nil
		})
	}
	s.data = nil
	return nil
}
