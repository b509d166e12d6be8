package results

import (
	"encoding/json"
	"os"
	"path/filepath"
)

const (
	storeFolder = "runs"
	storeMarker = "README.txt"
	storeNote   = "Gridweave keeps a sweep's finished runs here, by a hash of their inputs and the build.\n" +
		"The column \"run\" of runs.csv gives each one's name.\n"
)

// A Store keeps a sweep's finished runs, each under a key. It outlives a sweep that is stopped.
type Store[Record any] struct {
	dir string
}

func hasStore(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, storeFolder, storeMarker))
	return err == nil && string(text) == storeNote
}

// FillSweep is [Fill] for a folder with a store. It also goes on in a folder whose sweep is
// unfinished, or has only runs that the new one includes.
func FillSweep[Record any](dir string, replace bool, includes func(key string) bool, write func(Files, Store[Record]) error) error {
	return fill(&folder{dir: dir, replace: replace || Continues(dir, includes), keepStore: true}, func(f *folder) error {
		// The store appears with its marker or not at all.
		if draft := filepath.Join(f.staging, storeFolder); !hasStore(dir) {
			err := os.Mkdir(draft, 0o777)
			if err == nil {
				err = os.WriteFile(filepath.Join(draft, storeMarker), []byte(storeNote), 0o666)
			}
			if err == nil {
				err = os.Rename(draft, filepath.Join(dir, storeFolder))
			}
			if err != nil {
				return err
			}
		}
		return write(f, Store[Record]{filepath.Join(dir, storeFolder)})
	})
}

// Continues reports whether a sweep that includes those runs would go on in a folder and lose nothing.
func Continues(dir string, includes func(key string) bool) bool {
	old := &Stored{Dir: dir}
	if !hasStore(dir) || old.Has(SummaryFile) {
		return false
	}
	all := true
	return !old.Has(RunsFile) || old.Each(RunsFile, func(r *Reader) { all = all && includes(r.Text("run")) }) == nil && all
}

// Load returns nil unless the run is there, and whole.
func (s Store[Record]) Load(key string) *Record {
	text, err := os.ReadFile(s.Folder(key) + ".json")
	if record := new(Record); err == nil && json.Unmarshal(text, record) == nil {
		return record
	}
	return nil
}

// Save keeps a run. It needs no care against a kill, since Load passes over what is cut short.
func (s Store[Record]) Save(key string, record *Record) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return os.WriteFile(s.Folder(key)+".json", append(text, '\n'), 0o666)
}

// Folder is where a run's own files go, if they are wanted.
func (s Store[Record]) Folder(key string) string { return filepath.Join(s.dir, key) }
