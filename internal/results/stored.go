package results

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/shutdown"
)

// Stored is a finished results folder, for reading.
type Stored struct {
	Dir     string
	Run     Run
	Summary *Summary // nil if it holds an experiment
	Damage  []error  // one for each file that is cut or altered
}

// Open reads a folder's run file and, if the folder holds a single run, its summary. It refuses a folder in which
// a file is cut or altered. The runs that a sweep keeps do not count, since its tables stand without them.
func Open(dir string) (*Stored, error) {
	s, err := inspectOwnFiles(dir)
	if err != nil {
		return nil, err
	}
	return s, errors.Join(s.Damage...)
}

// OpenForReport is [Open] for the folder's only writer, which must call unlock unless there is an error.
func OpenForReport(dir string) (s *Stored, unlock func(), err error) {
	if err := checkFinished(dir); err != nil {
		return nil, nil, err
	}
	err = shutdown.Hold(func() error {
		release, err := lock(dir)
		if err == nil {
			unlock = shutdown.Defer(release)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if s, err = Open(dir); err != nil {
		unlock()
		return nil, nil, err
	}
	return s, unlock, nil
}

// Inspect is [Open] for a command that goes on to say what is wrong with a folder. It only notes the damage,
// which includes that of the runs that a sweep keeps.
func Inspect(dir string) (*Stored, error) {
	s, err := inspectOwnFiles(dir)
	if err == nil && len(s.Damage) == 0 {
		s.Damage = s.DamagedRuns()
	}
	return s, err
}

// inspectOwnFiles leaves out the runs that a sweep keeps.
func inspectOwnFiles(dir string) (*Stored, error) {
	if err := checkFinished(dir); err != nil {
		return nil, err
	}
	s := &Stored{Dir: dir}
	if err := s.ReadJSON(RunFile, &s.Run); err != nil {
		return nil, err
	}
	if s.Has(SummaryFile) {
		s.Summary = &Summary{Engine: s.Run.Engine}
		if err := s.ReadJSON(SummaryFile, s.Summary); err != nil {
			return nil, err
		}
		if err := s.CheckFormat(SummaryFile, s.Summary.Format, summaryFormat); err != nil {
			return nil, err
		}
	}
	s.Damage = s.findDamage()
	return s, nil
}

func checkFinished(dir string) error {
	s := &Stored{Dir: dir}
	switch info, err := os.Stat(dir); {
	case err != nil:
		return config.Invalidf(dir, "cannot read the folder: %v; name one that run, compare or sweep has written",
			errors.Unwrap(err))
	case !info.IsDir():
		return config.Invalidf(dir, "this is a file; name the folder that run, compare or sweep has written")
	case !s.Has(SummaryFile) && !s.Has(ExperimentFile):
		return config.Invalidf(dir, "the folder has neither %s nor %s, so it holds no finished results; "+
			"name another, or finish the run", SummaryFile, ExperimentFile)
	}
	return nil
}

// CheckFormat refuses a file of a later format than the one known.
func (s *Stored) CheckFormat(name string, format, known int) error {
	if format < 1 || format > known {
		return config.Invalidf(s.Path(name), "its format is %d, and this build reads 1 to %d; "+
			"use the build that wrote it (%s)", format, known, s.Run.Build.Version)
	}
	return nil
}

// Path returns the path of one of the folder's files.
func (s *Stored) Path(name string) string { return filepath.Join(s.Dir, name) }

// Has reports whether the folder has a file.
func (s *Stored) Has(name string) bool {
	_, err := os.Stat(s.Path(name))
	return err == nil
}

func damaged(place string, cause error) error {
	if failure, ok := errors.AsType[*os.PathError](cause); ok {
		cause = failure.Err
	}
	return config.Invalidf(place, "%v; restore the file as it was written, or run the scenario again", cause)
}

// ReadJSON decodes a file into what the pointer points to.
func (s *Stored) ReadJSON(name string, into any) error { return s.decode(name, json.Unmarshal, into) }

func (s *Stored) decode(name string, unmarshal func([]byte, any) error, into any) error {
	text, err := os.ReadFile(s.Path(name))
	if err == nil {
		err = unmarshal(text, into)
	}
	if err != nil {
		return damaged(s.Path(name), err)
	}
	return nil
}
