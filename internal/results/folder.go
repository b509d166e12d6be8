package results

import (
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
)

// File browsers leave these in any folder that they show.
var browserFiles = []string{".DS_Store", "Thumbs.db", "desktop.ini"}

const stagingPrefix = "gridweave-unfinished-"

// A folder is a results folder in the making. Files are written in a subfolder and moved up once
// all are complete, so neither a failure nor a kill leaves anything that looks finished, and the
// results being replaced survive until then.
type folder struct {
	dir, staging string
	replace      bool // whether results that are already there may be replaced
	keepStore    bool // whether the store of a sweep's runs is kept
	continuing   bool // whether a sweep goes on here; it replaces nothing, so the user's own files do not matter
	created      bool // whether claim made the folder
	open         map[string]*os.File
}

// claim takes a folder that is new or empty or, if replace is set, holds only results.
func (f *folder) claim() error {
	entries, err := os.ReadDir(f.dir)
	f.open = map[string]*os.File{}
	f.created = errors.Is(err, fs.ErrNotExist)
	if f.created {
		err = os.MkdirAll(f.dir, 0o777)
	} else if err == nil {
		err = f.checkAndClear(entries)
	}
	if err == nil {
		f.staging, err = os.MkdirTemp(f.dir, stagingPrefix)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && !IsFull(err) {
		err = config.Invalidf(f.dir, "cannot write results here: %v; choose another folder with -o", cause.Err)
	}
	return err
}

func isStaging(e os.DirEntry) bool { return e.IsDir() && strings.HasPrefix(e.Name(), stagingPrefix) }

// checkAndClear refuses a folder whose entries may not be replaced, and removes what killed runs have left in it.
func (f *folder) checkAndClear(entries []os.DirEntry) error {
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return slices.Contains(browserFiles, e.Name()) })
	own := ownFiles(f.dir)
	for _, e := range entries {
		if name := f.foreign(e, own); name != "" && !f.continuing {
			return config.Invalidf(f.dir, "the folder holds %s, which is not a result, so it is never replaced; "+
				"move that, or choose another folder with -o", name)
		}
	}
	// A sweep that was killed before it had a store has nothing to lose.
	wouldLose := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !f.keepStore || !isStaging(e) })
	if wouldLose && !f.replace {
		what := "results"
		if own == nil {
			what = "an unfinished run"
		} else if f.keepStore && hasStore(f.dir) {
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
		if name := f.foreign(e, own); name != "" && !slices.Contains(browserFiles, name) {
			return name
		}
	}
	return ""
}

// Create implements [Files].
func (f *folder) Create(name string) (io.WriteCloser, error) {
	if !slices.Contains(resultFiles, name) && !IsSchemeTable(name) {
		return nil, fmt.Errorf("%q is not a file of a results folder", name)
	}
	file, err := os.Create(filepath.Join(f.staging, name))
	if err != nil {
		return nil, err
	}
	f.open[name] = file
	return syncedFile{file}, nil
}

// syncedFile syncs as it closes, because some file systems report a full disk only then.
type syncedFile struct{ *os.File }

func (f syncedFile) Close() error { return errors.Join(f.Sync(), f.File.Close()) }

// commit makes the folder a finished one.
func (f *folder) commit() error {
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
	if !f.keepStore && hasStore(f.dir) {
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
	return os.Remove(f.staging)
}

// abandon removes what the run has written. Whatever it cannot remove is still marked unfinished.
func (f *folder) abandon() {
	for _, file := range f.open {
		_ = file.Close()
	}
	_ = os.RemoveAll(f.staging)
	if f.created {
		_ = os.Remove(f.dir)
	}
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
	if err == nil {
		if err = write(f); err == nil {
			err = f.commit()
		}
		if err != nil {
			f.abandon()
		}
	}
	if IsFull(err) {
		return fmt.Errorf("%s: the disk is full, so no results were kept; "+
			"free some space, or choose another folder with -o (%w)", f.dir, err)
	}
	return err
}

// IsFull reports whether an error is for want of disk space.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }
