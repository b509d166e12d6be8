package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const (
	storeFolder = "runs"
	storeMarker = "README.txt"
	storeNote   = "Gridweave keeps a sweep's finished runs here, by a hash of their inputs and the build.\n" +
		"The column \"run\" of runs.csv gives each one's name.\n"
)

// A Store keeps the summaries of a sweep's finished runs, each under a key. It outlives a sweep that is stopped.
type Store struct {
	dir string
}

func hasStore(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, storeFolder, storeMarker))
	return err == nil && string(text) == storeNote
}

var keptName = regexp.MustCompile(`^[0-9a-f]{24}(\.json)?$`)

// foreignInStore names the first thing in a store that is not ours, or returns "".
func foreignInStore(dir string) string {
	entries, _ := os.ReadDir(dir) // what cannot be read cannot be removed either
	for _, e := range entries {
		name := e.Name()
		if !keptName.MatchString(name) && name != storeMarker && !slices.Contains(browserFiles, name) {
			return name
		}
		if inner := foreignIn(filepath.Join(dir, name)); inner != "" {
			return under(name, inner)
		}
	}
	return ""
}

// FillSweep is [Fill] for a folder with a store. It also goes on in a folder whose sweep is
// unfinished, or has only runs that the new one includes.
func FillSweep(dir string, replace bool, includes func(key string) bool, write func(Files, Store) error) error {
	continuing := Continues(dir, includes)
	target := &folder{dir: dir, replace: replace || continuing, continuing: continuing, keepStore: true}
	return fill(target, func(f *folder) error {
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
		return write(f, Store{filepath.Join(dir, storeFolder)})
	})
}

// Continues reports whether a sweep that includes those runs would go on in a folder and lose nothing.
func Continues(dir string, includes func(key string) bool) bool {
	old := &Stored{Dir: dir}
	if !hasStore(dir) || old.Has(SummaryFile) {
		return false
	}
	if !old.Has(RunsFile) {
		return true
	}
	all := true
	err := old.Each(RunsFile, func(r *Reader) { all = all && includes(r.Text("run")) })
	return err == nil && all
}

// Load returns a run's summary, or nil if it is missing or cut short.
func (s Store) Load(key string) *Summary {
	text, err := os.ReadFile(s.Folder(key) + ".json")
	if summary := new(Summary); err == nil && json.Unmarshal(text, summary) == nil {
		return summary
	}
	return nil
}

// Save keeps a run's summary. The write need not be atomic, since Load passes over a file that is cut short.
func (s Store) Save(key string, summary *Summary) error {
	text, err := json.Marshal(summary)
	if err != nil {
		return err
	}
	return os.WriteFile(s.Folder(key)+".json", append(text, '\n'), 0o666)
}

// Folder is where a run's own files go, if they are wanted.
func (s Store) Folder(key string) string { return filepath.Join(s.dir, key) }
