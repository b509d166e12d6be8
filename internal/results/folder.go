package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/shutdown"
)

// File browsers leave these in any folder that they show.
var browserFiles = []string{".DS_Store", "Thumbs.db", "desktop.ini"}

const stagingPrefix = "gridweave-unfinished-"

// A folder is a results folder in the making. Files are written in a subfolder and moved up once
// all are complete, so neither a failure nor a kill leaves anything that looks finished, and the
// results being replaced survive until then. It is locked against other writers throughout.
type folder struct {
	dir, staging string
	replace      bool                  // whether results that are already there may be replaced
	includes     func(key string) bool // whether a sweep has a run; nil unless a sweep fills the folder
	continuing   bool                  // whether a sweep goes on here; it replaces nothing, so the user's own files do not matter
	open         map[string]*stagedFile
	release      func() // removes what is unfinished, and lets the next writer in
}

// keepsStore reports whether the store of a sweep's runs is kept.
func (f *folder) keepsStore() bool { return f.includes != nil }

// claim takes a folder that is new or empty or, if replace is set, holds only results. The caller must call
// release, even after an error.
func (f *folder) claim() error {
	f.open = map[string]*stagedFile{}
	f.release = func() {}
	err := shutdown.Hold(f.createAndLock)
	if err == nil {
		err = f.checkAndClear()
	}
	if err == nil {
		err = shutdown.Hold(func() (err error) {
			f.staging, err = os.MkdirTemp(f.dir, stagingPrefix)
			return err
		})
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && !IsFull(err) {
		err = config.Invalidf(f.dir, "cannot write results here: %v; choose another folder with -o", cause.Err)
	}
	return err
}

func (f *folder) createAndLock() error {
	_, err := os.Stat(f.dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	unlock, err := lock(f.dir)
	if err != nil {
		return err
	}
	// Whatever cannot be removed is still marked unfinished.
	f.release = shutdown.Defer(func() {
		for _, staged := range f.open {
			_ = staged.file.Close()
		}
		_ = os.RemoveAll(f.staging)
		unlock()
		if isNew {
			_ = os.Remove(f.dir) // fails, rightly, if it holds results
		}
	})
	return nil
}

// isIncidental reports whether a file is neither a result nor the user's own.
func isIncidental(name string) bool { return name == lockFile || slices.Contains(browserFiles, name) }

func isStaging(e os.DirEntry) bool { return e.IsDir() && strings.HasPrefix(e.Name(), stagingPrefix) }

// checkAndClear refuses a folder whose entries may not be replaced, and removes what killed runs have left in it.
func (f *folder) checkAndClear() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return isIncidental(e.Name()) })
	f.continuing = f.keepsStore() && Continues(f.dir, f.includes) || f.replace && isInStore(f.dir)
	if f.continuing && !f.replace {
		if err := checkSweepTables(f.dir); err != nil {
			return err
		}
	}
	own := ownFiles(f.dir)
	for _, e := range entries {
		if name := f.foreign(e, own); name != "" && !f.continuing {
			return f.refuseForeign(name)
		}
	}
	// A sweep that was killed before it had a store has nothing to lose.
	wouldLose := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !f.keepsStore() || !isStaging(e) })
	if wouldLose && !f.replace && !f.continuing {
		what := "results"
		if own == nil {
			what = "an unfinished run"
		} else if f.keepsStore() && hasStore(f.dir) {
			what = "a sweep with runs that this one has not (of other values, inputs or another build)"
		}
		return config.Invalidf(f.dir, "the folder holds %s; add --force to replace it, or choose another with -o", what)
	}
	for _, e := range entries {
		if isStaging(e) {
			if err := os.RemoveAll(filepath.Join(f.dir, e.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// refuseForeign says why a file keeps the folder from being replaced. Among finished results whose run file cannot be
// read every file looks foreign, so then that file is the cause.
func (f *folder) refuseForeign(name string) error {
	beside := &Stored{Dir: filepath.Dir(filepath.Join(f.dir, name))}
	if checkFinished(beside.Dir) == nil && beside.ReadJSON(RunFile, new(Run)) != nil {
		return config.Invalidf(beside.Path(RunFile), "the file is missing or cannot be read, so nothing shows that the files "+
			"beside it are results, and they are never replaced; "+
			"if they are results, remove %s yourself, or choose another folder with -o", beside.Dir)
	}
	return config.Invalidf(f.dir, "the folder holds %s, which is not a result, so it is never replaced; "+
		"move that, or choose another folder with -o", name)
}

// foreign names what is not ours in an entry of the folder, or returns "". A jobs.csv or a
// scenario.yaml is ours only beside our run file.
func (f *folder) foreign(e os.DirEntry, own []string) string {
	switch name := e.Name(); {
	case name == storeFolder && hasStore(f.dir):
		return under(name, foreignInStore(filepath.Join(f.dir, name)))
	case isStaging(e), e.Type().IsRegular() && slices.Contains(own, name):
		return ""
	case own != nil && e.IsDir() && slices.Contains(reportFolders, name):
		if _, others := generated(filepath.Join(f.dir, name)); len(others) > 0 {
			return filepath.Join(name, others[0])
		}
		return ""
	}
	return e.Name()
}

// under puts a name, if there is one, in its folder.
func under(folder, name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

// foreignIn names the first thing in a results folder that is not ours, or returns "".
func foreignIn(dir string) string {
	f := &folder{dir: dir}
	own := ownFiles(dir)
	entries, _ := os.ReadDir(dir) // what cannot be read cannot be removed either
	for _, e := range entries {
		if name := f.foreign(e, own); name != "" && !isIncidental(name) {
			return name
		}
	}
	return ""
}

// Create implements [Files].
func (f *folder) Create(name string) (io.WriteCloser, error) {
	if !slices.Contains(resultFiles, name) && !IsSchemeTable(name) && !isCopy(name) {
		return nil, fmt.Errorf("%q is not a file of a results folder", name)
	}
	staged := new(stagedFile)
	err := shutdown.Hold(func() (err error) {
		if staged.file, err = os.Create(filepath.Join(f.staging, name)); err == nil {
			f.open[name] = staged
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return staged, nil
}

// A stagedFile is a file in the subfolder, with the checksum of what has been written to it.
type stagedFile struct {
	file *os.File
	sum  checksum
}

func (f *stagedFile) Write(text []byte) (int, error) {
	_, _ = f.sum.Write(text)
	return f.file.Write(text)
}

// Close syncs, because some file systems report a full disk only then.
func (f *stagedFile) Close() error { return errors.Join(f.file.Sync(), f.file.Close()) }

// recordChecksums writes the run file again, with the checksums of the other files and its own.
func (f *folder) recordChecksums() error {
	var run Run
	if err := (&Stored{Dir: f.staging}).ReadJSON(RunFile, &run); err != nil {
		return err
	}
	run.Files = map[string]string{}
	for name, staged := range f.open {
		if name != RunFile {
			run.Files[name] = staged.sum.String()
		}
	}
	// A script may have a byte order mark, which the check passes over.
	for _, name := range run.copies() {
		sum, err := checksumOfFile(filepath.Join(f.staging, name))
		if err != nil {
			return err
		}
		run.Files[name] = sum
	}
	text, err := json.MarshalIndent(run, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(f, RunFile, withChecksum(text))
}

// commit makes the folder a finished one.
func (f *folder) commit() error {
	if err := f.recordChecksums(); err != nil {
		return err
	}
	return shutdown.Hold(f.moveUp)
}

// moveUp puts the new files in the place of the old.
func (f *folder) moveUp() error {
	// The run file stays until its successor replaces it, so that the folder is always known to be ours.
	for _, name := range slices.Backward(withSchemeTables(ownFiles(f.dir))[1:]) {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range reportFolders {
		if err := removeGenerated(filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	if !f.keepsStore() && hasStore(f.dir) {
		if err := os.RemoveAll(filepath.Join(f.dir, storeFolder)); err != nil {
			return err
		}
	}
	for _, name := range withSchemeTables(slices.Collect(maps.Keys(f.open))) {
		if _, written := f.open[name]; !written {
			continue
		}
		if err := os.Rename(filepath.Join(f.staging, name), filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// Fill calls write to fill a results folder, which is kept only if write succeeds. With no dir, nothing is kept.
func Fill(dir string, replace bool, write func(Files) error) error {
	if dir == "" {
		return write(Discard{})
	}
	return fill(&folder{dir: dir, replace: replace}, func(f *folder) error { return write(f) })
}

func fill(f *folder, write func(*folder) error) error {
	err := f.claim()
	defer f.release()
	if err == nil {
		err = write(f)
	}
	if err == nil {
		err = f.commit()
	}
	if IsFull(err) {
		return fmt.Errorf("%s: the disk is full, so no results were kept; "+
			"free some space, or choose another folder with -o (%w)", f.dir, err)
	}
	return err
}

// IsFull reports whether an error is for want of disk space.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }
