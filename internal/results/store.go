package results

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/shutdown"
)

const (
	storeFolder = "runs"
	storeMarker = "README.txt"
	storeNote   = "Gridweave keeps a sweep's finished runs here, by a hash of their inputs and the build.\n" +
		"The column \"run\" of runs.csv gives each one's name.\n"
)

// A Store keeps the summaries of a sweep's finished runs, each under a key. It outlives a sweep that is stopped.
type Store struct {
	dir     string
	staging string // where a file is written before it is moved in
}

func hasStore(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, storeFolder, storeMarker))
	return err == nil && strings.ReplaceAll(string(text), "\r", "") == storeNote // Git may add Windows line ends
}

var keptName = regexp.MustCompile(`^[0-9a-f]{24}(\.json)?$`)

// isInStore reports whether a folder is that of a run which a sweep keeps. It is then ours even if its run file is cut.
func isInStore(dir string) bool {
	store := filepath.Dir(dir)
	return keptName.MatchString(filepath.Base(dir)) && filepath.Base(store) == storeFolder && hasStore(filepath.Dir(store))
}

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
	return fill(&folder{dir: dir, replace: replace, includes: includes}, func(f *folder) error {
		store := Store{dir: filepath.Join(dir, storeFolder), staging: f.staging}
		if !hasStore(dir) {
			if err := shutdown.Hold(store.create); err != nil {
				return err
			}
		}
		return write(f, store)
	})
}

// create makes the store appear with its marker or not at all.
func (s Store) create() error {
	draft := filepath.Join(s.staging, storeFolder)
	if err := os.Mkdir(draft, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(draft, storeMarker), []byte(storeNote), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, s.dir)
}

// Continues reports whether a sweep that includes those runs would go on in a folder and lose nothing.
func Continues(dir string, includes func(key string) bool) bool {
	old := &Stored{Dir: dir}
	if !hasStore(dir) || old.Has(SummaryFile) {
		return false
	}
	all := true
	// An unfinished sweep has no such table, and checkSweepTables tells of one that cannot be read.
	_ = old.Each(RunsFile, func(r *Reader) { all = all && includes(r.Text("run")) })
	return all
}

// checkSweepTables refuses a finished sweep whose own files are damaged, since they cannot tell what going on would lose.
func checkSweepTables(dir string) error {
	if !(&Stored{Dir: dir}).Has(ExperimentFile) {
		return nil
	}
	old, err := inspectOwnFiles(dir)
	if err == nil {
		err = errors.Join(old.Damage...)
	}
	if err != nil {
		return errors.Join(err, config.Invalidf(dir, "add --force to write the sweep's files afresh from the runs that it keeps"))
	}
	return nil
}

// A keptRun is a run's file in a store. It has its key, so that it cannot be taken for another's.
type keptRun struct {
	*Summary
	Key string `json:"run"`
}

// Load returns a run's summary, or nil if the store has none. It is an error if the file is cut or altered.
func (s Store) Load(key string) (*Summary, error) {
	path := s.Folder(key) + ".json"
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, damaged(path, err)
	}
	kept := keptRun{Summary: new(Summary)}
	if !matchesItsChecksum(text) || json.Unmarshal(text, &kept) != nil || kept.Key != key {
		return nil, damaged(path, errAltered)
	}
	return kept.Summary, nil
}

// Save keeps a run's summary. The file appears whole or not at all, so a sweep that is killed leaves no damage.
func (s Store) Save(key string, summary *Summary) error {
	text, err := json.Marshal(keptRun{summary, key})
	if err != nil {
		return err
	}
	return shutdown.Hold(func() error {
		draft := filepath.Join(s.staging, key)
		if err := os.WriteFile(draft, withChecksum(text), 0o666); err != nil {
			return err
		}
		return os.Rename(draft, s.Folder(key)+".json")
	})
}

// Folder is where a run's own files go, if they are wanted.
func (s Store) Folder(key string) string { return filepath.Join(s.dir, key) }

// CheckFolder reports whether a run has its own files. It is an error if any is cut, altered or missing.
func (s Store) CheckFolder(key string) (exists bool, _ error) {
	run := &Stored{Dir: s.Folder(key)}
	entries, _ := os.ReadDir(run.Dir) // a run need not have a folder
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !isStaging(e) && !isIncidental(e.Name()) }) {
		return false, nil
	}
	if _, err := os.Stat(run.Path(SummaryFile)); err != nil {
		return true, damaged(run.Path(SummaryFile), err)
	}
	_, err := Open(run.Dir)
	return true, err
}

// DamagedRuns returns an error for each damaged run among those that a sweep keeps. A run may be missing as a whole,
// since only going on needs it.
func (s *Stored) DamagedRuns() (found []error) {
	if s.Summary != nil || !s.Has(storeFolder) {
		return nil
	}
	store, seen := Store{dir: s.Path(storeFolder)}, map[string]bool{}
	err := s.Each(RunsFile, func(r *Reader) {
		if !r.Has("run") || seen[r.Text("run")] {
			return // a comparison names no runs, and cells that come to the same scenario share theirs
		}
		key := r.Text("run")
		seen[key] = true
		_, err := store.CheckFolder(key)
		if err == nil && s.Run.Files != nil { // a sweep without checksums has none in its runs either
			_, err = store.Load(key)
		}
		if err != nil {
			found = append(found, err)
		}
	})
	if err != nil {
		return append(found, err)
	}
	return found
}
