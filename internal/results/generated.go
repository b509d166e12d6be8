package results

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/shutdown"
)

// listFile names the files that a report has put in a subfolder. Users may add their own there, and
// those are never removed.
const listFile = ".generated"

var reportFolders = []string{FiguresFolder, TablesFolder}

// generated sorts what a report's subfolder holds into the report's own files and the rest.
func generated(dir string) (ours, others []string) {
	list, _ := os.ReadFile(filepath.Join(dir, listFile)) // with no list, nothing is ours
	listed := append(strings.Fields(string(list)), browserFiles...)
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if name := e.Name(); e.Type().IsRegular() && (name == listFile || slices.Contains(listed, name)) {
			ours = append(ours, name)
		} else {
			others = append(others, name)
		}
	}
	return ours, others
}

func removeGenerated(dir string) error {
	ours, _ := generated(dir)
	for _, name := range slices.Backward(ours) { // the list goes last
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	_ = os.Remove(dir) // fails, rightly, if it holds more
	return nil
}

// WriteReport replaces the folder's report. The maps hold the files of its two subfolders, by name.
func (s *Stored) WriteReport(page []byte, figures, tables map[string][]byte) error {
	return shutdown.Hold(func() error {
		for i, files := range []map[string][]byte{figures, tables} {
			if err := writeGenerated(s.Path(reportFolders[i]), files); err != nil {
				return err
			}
		}
		return replaceFile(s.Path(ReportFile), page)
	})
}

func writeGenerated(dir string, files map[string][]byte) error {
	if err := removeGenerated(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	names := slices.Sorted(maps.Keys(files))
	err := os.WriteFile(filepath.Join(dir, listFile), []byte(strings.Join(names, "\n")+"\n"), 0o666)
	for i := 0; i < len(names) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, names[i]), files[names[i]], 0o666)
	}
	return err
}

// replaceFile writes a file in one step, so that a failure never leaves a part of the text under its name.
func replaceFile(path string, text []byte) error {
	staging, err := os.MkdirTemp(filepath.Dir(path), stagingPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	draft := filepath.Join(staging, filepath.Base(path))
	if err := os.WriteFile(draft, text, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
