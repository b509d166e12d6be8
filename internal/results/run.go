package results

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
)

// Run is run.json: what may differ between repeats of one scenario.
type Run struct {
	Build    Build     `json:"build"`
	Inputs   []Input   `json:"inputs"`
	Tables   []string  `json:"tables"` // the files that the scheme itself wrote
	Started  time.Time `json:"started"`
	WallTime float64   `json:"wall_time"` // seconds
	Workers  int       `json:"workers"`   // other processes that took part

	*Engine // nil for an experiment

	Files map[string]string `json:"files"` // the checksum of each other file; nil in the older folders of format 1
}

// NewRun describes finished work.
func NewRun(started time.Time, took time.Duration, inputs []Input, workers int) *Run {
	return &Run{
		Build: ThisBuild(), Inputs: inputs, Tables: []string{}, Workers: workers,
		Started: started.UTC().Truncate(time.Second), WallTime: took.Round(time.Millisecond).Seconds(),
	}
}

// Engine is how one simulation was carried out.
type Engine struct {
	Shards             int     `json:"shards"`
	Events             int64   `json:"events"`
	Windows            int64   `json:"windows"` // spans of time in which the shards ran without waiting for each other
	EventsPerWindow    float64 `json:"events_per_window"`
	ParallelShare      float64 `json:"parallel_share"` // the share of the events that were simulated in parallel
	CrossShardMessages int64   `json:"cross_shard_messages"`
}

// Input is a file that a run read, and that its stored scenario still needs.
type Input struct {
	Workload string `json:"workload"` // empty unless it is a trace
	File     string `json:"file"`     // as the scenario gives it
	Path     string `json:"path"`     // where the file was found
	SHA256   string `json:"sha256"`
	Copy     string `json:"copy,omitempty"` // the name under which the results keep it; empty unless it is a script

	content string `wire:"-"` // of a script, as it was read
}

// InputsOf lists the traces among some workloads.
func InputsOf(workloads *workload.Set) []Input {
	inputs := []Input{}
	for _, r := range workloads.Readings {
		if r.Path != "" {
			inputs = append(inputs, Input{Workload: r.Name, File: r.File, Path: r.Path, SHA256: r.SHA256})
		}
	}
	return inputs
}

// WriteRun writes those of a run's files that are not tables.
func WriteRun(files Files, scenario *config.Resolved, summary *Summary, run *Run) error {
	run.Tables = append(run.Tables, slices.Sorted(maps.Keys(summary.Tables))...)
	text, err := scenario.YAML()
	if err != nil {
		return err
	}
	return errors.Join(writeCommon(files, text, run), writeJSON(files, SummaryFile, summary))
}

// AdoptRun writes the run file of a worker, with the inputs as they are known here.
func AdoptRun(files Files, text []byte, inputs []Input) error {
	run := new(Run)
	if err := json.Unmarshal(text, run); err != nil {
		return err
	}
	run.Inputs, run.Workers = inputs, 1
	return writeJSON(files, RunFile, run)
}

// WriteExperiment is WriteRun for an experiment.
func WriteExperiment[T any](files Files, scenario []byte, outcome *T, run *Run) error {
	return errors.Join(writeCommon(files, scenario, run), writeJSON(files, ExperimentFile, outcome))
}

func writeCommon(files Files, scenario []byte, run *Run) error {
	return errors.Join(writeFile(files, ScenarioFile, scenario), writeCopies(files, run), writeJSON(files, RunFile, run))
}

func writeJSON[T any](files Files, name string, value *T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(files, name, append(text, '\n'))
}

func writeFile(files Files, name string, text []byte) error {
	file, err := files.Create(name)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
