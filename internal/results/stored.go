package results

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// Stored is a finished results folder, for reading.
type Stored struct {
	Dir     string
	Run     Run
	Summary *Summary // nil if it holds an experiment
}

// Open reads what says which kind of results a folder holds.
func Open(dir string) (*Stored, error) {
	s := &Stored{Dir: dir}
	switch info, err := os.Stat(dir); {
	case err != nil:
		return nil, config.Invalidf(dir, "cannot read the folder: %v; name one that run, compare or sweep has written", errors.Unwrap(err))
	case !info.IsDir():
		return nil, config.Invalidf(dir, "this is a file; name the folder that run, compare or sweep has written")
	case !s.Has(SummaryFile) && !s.Has(ExperimentFile):
		return nil, config.Invalidf(dir, "the folder has neither %s nor %s, so it holds no finished results; name another, or finish the run", SummaryFile, ExperimentFile)
	}
	if err := s.ReadJSON(RunFile, &s.Run); err != nil || !s.Has(SummaryFile) {
		return s, err
	}
	s.Summary = new(Summary)
	if err := s.ReadJSON(SummaryFile, s.Summary); err != nil {
		return nil, err
	}
	s.Summary.Engine = s.Run.Engine
	return s, s.CheckFormat(SummaryFile, s.Summary.Format, summaryFormat)
}

// CheckFormat refuses a file of a later format than the one known.
func (s *Stored) CheckFormat(name string, format, known int) error {
	if format < 1 || format > known {
		return config.Invalidf(s.Path(name), "its format is %d, and this build reads 1 to %d; use the build that wrote it (%s)", format, known, s.Run.Build.Version)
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

// Setup is what a run's files need of its scenario to be understood. Reading it takes neither the
// traces nor the policies that the run had.
type Setup struct {
	Seed     uint64
	Topology struct {
		topology.Pattern `yaml:",inline"`
		Latency          clock.Duration
		Bandwidth        nodes.Bandwidth
		Links            []struct {
			Between   [2]string
			Latency   clock.Duration
			Bandwidth nodes.Bandwidth
		}
	}
	Brokering struct{ Kind, At string }
	Migration struct {
		Delay clock.Duration
		Data  nodes.Bytes
	}
	Measures struct {
		SlowdownBound clock.Duration `yaml:"slowdown_bound"`
		WarmUp        clock.Duration `yaml:"warm_up"`
		CoolDown      clock.Duration `yaml:"cool_down"`
	}
	Nodes []struct {
		Name         string
		Count        int
		Hosts, Cores int64
		Speed, MIPS  float64
		Policy       string
		Price        *float64
		PUE          float64
		Power        *HostPower
	}
}

// HostPower is part of a [Setup].
type HostPower struct {
	Idle       *float64
	SleepAfter *clock.Duration `yaml:"sleep_after"`
	State      string
	States     []struct {
		Name  string
		Speed float64
	}
	Changes []struct {
		At    clock.Duration
		State string
	}
}

// Slowest returns the least speed factor of the states that a node uses.
func (p *HostPower) Slowest() float64 {
	if p == nil {
		return 1
	}
	speeds := map[string]float64{"": 1, config.NominalState: 1}
	for _, s := range p.States {
		speeds[s.Name] = s.Speed
	}
	slowest := speeds[p.State]
	for _, c := range p.Changes {
		if slowest = min(slowest, speeds[c.State]); c.At == 0 {
			slowest = speeds[c.State]
		}
	}
	return slowest
}

// Resting returns the power to which a host settles, or NaN if that takes more to work out.
func (p *HostPower) Resting() float64 {
	if p.SleepAfter != nil || p.States != nil {
		return math.NaN()
	}
	return OrNaN(p.Idle)
}

// Setup reads a run's scenario.
func (s *Stored) Setup() (*Setup, error) {
	setup := new(Setup)
	return setup, s.decode(ScenarioFile, yaml.Unmarshal, setup)
}
