package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gridweave/gridweave/configs"
)

// The files of a run's folder.
const (
	jobsFile       = "jobs.csv"
	attemptsFile   = "attempts.csv"
	migrationsFile = "migrations.csv"
	nodesFile      = "nodes.csv"
	timelineFile   = "timeline.csv"
	summaryFile    = "summary.json"
)

// The files of an experiment's folder.
const (
	RunsFile       = "runs.csv"
	SettingsFile   = "summary.csv"
	OriginsFile    = "origins.csv"
	experimentFile = "experiment.json"
)

// The files of both.
const (
	scenarioFile = "scenario.yaml"
	runFile      = "run.json"
)

// The run file marks a folder as ours, and comes first. One of the last files marks it as finished.
var (
	lastFiles   = []string{summaryFile, experimentFile}
	resultFiles = append([]string{
		runFile, scenarioFile, jobsFile, attemptsFile, migrationsFile, nodesFile, timelineFile, RunsFile, SettingsFile, OriginsFile,
	}, lastFiles...)
)

// File browsers leave these in any folder that they show.
var litter = []string{".DS_Store", "Thumbs.db", "desktop.ini"}

const stagingPrefix = "gridweave-unfinished-"

// Files is where a run's files go.
type Files interface {
	Create(name string) (io.WriteCloser, error)
}

// Discard is the Files of a run that keeps none.
type Discard struct{}

// Create implements [Files].
func (d Discard) Create(string) (io.WriteCloser, error) { return d, nil }
func (Discard) Write(p []byte) (int, error)             { return len(p), nil }

// Close implements [io.Closer].
func (Discard) Close() error { return nil }

// A folder is a results folder in the making. Files are written in a subfolder and moved up once
// all are complete, so neither a failure nor a kill leaves anything that looks finished, and the
// results being replaced survive until then.
type folder struct {
	dir, staging string
	created      bool
	open         map[string]*os.File
}

// newFolder claims a folder that is new or empty or, if replace is set, holds only results.
func newFolder(dir string, replace bool) (*folder, error) {
	entries, err := os.ReadDir(dir)
	f := &folder{dir: dir, open: map[string]*os.File{}, created: errors.Is(err, fs.ErrNotExist)}
	if f.created {
		err = os.MkdirAll(dir, 0o777)
	} else if err == nil {
		err = f.makeWay(entries, replace)
	}
	if err == nil {
		f.staging, err = os.MkdirTemp(dir, stagingPrefix)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && !isFull(err) {
		err = configs.Invalidf(dir, "cannot write results here: %v; choose another folder with -o", cause.Err)
	}
	return f, err
}

func (f *folder) makeWay(entries []os.DirEntry, replace bool) error {
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return slices.Contains(litter, e.Name()) })
	isStaging := func(e os.DirEntry) bool { return e.IsDir() && strings.HasPrefix(e.Name(), stagingPrefix) }
	// A jobs.csv or a scenario.yaml is ours only beside our run file.
	marked := hasRunFile(f.dir)
	for _, e := range entries {
		if ours := marked && e.Type().IsRegular() && slices.Contains(resultFiles, e.Name()); !ours && !isStaging(e) {
			return configs.Invalidf(f.dir, "the folder holds %s, which is not a result, so it is never replaced; choose another with -o", e.Name())
		}
	}
	if len(entries) > 0 && !replace {
		what := "results"
		if !marked {
			what = "an unfinished run"
		}
		return configs.Invalidf(f.dir, "the folder holds %s; add --force to replace it, or choose another with -o", what)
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

func hasRunFile(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, runFile))
	var run Run
	return err == nil && json.Unmarshal(text, &run) == nil && run.Build.Program == program
}

// Create implements [Files].
func (f *folder) Create(name string) (io.WriteCloser, error) {
	file, err := os.Create(filepath.Join(f.staging, name))
	if err != nil {
		return nil, err
	}
	f.open[name] = file
	return durable{file}, nil
}

// durable syncs as it closes, because some file systems report a full disk only then.
type durable struct{ *os.File }

func (d durable) Close() error { return errors.Join(d.Sync(), d.File.Close()) }

// commit makes the folder a finished one.
func (f *folder) commit() error {
	for _, name := range slices.Backward(resultFiles[1:]) {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range resultFiles {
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

// Fill has write fill a results folder, which is kept only if it succeeds. With no dir, nothing is kept.
func Fill(dir string, replace bool, write func(Files) error) error {
	if dir == "" {
		return write(Discard{})
	}
	f, err := newFolder(dir, replace)
	if err == nil {
		if err = write(f); err == nil {
			err = f.commit()
		}
		if err != nil {
			f.abandon()
		}
	}
	if isFull(err) {
		return fmt.Errorf("%s: the disk is full, so no results were kept; free some space, or choose another folder with -o (%w)", dir, err)
	}
	return err
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }
