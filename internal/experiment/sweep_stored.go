package experiment

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// storedScenario returns the text of the folder's scenario, and the platforms and edge lists that its cells still
// need. Those files are written out as in a run's folder, unless that would change what a varied path means: nodes.1
// is another entry once the platform in nodes.0 has become several.
func (w *sweeper) storedScenario() (text []byte, inputs []results.Input, err error) {
	stored, err := w.asScenario()
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(w.Axes, mayReachAFile) {
		text, err = stored.YAML()
		return text, nil, err
	}
	if inlined, err := stored.Inlined(); err == nil && w.haveSameCells(stored, inlined) {
		stored = inlined
	}
	if inputs, err = w.inlineFilesOf(stored); err != nil {
		return nil, nil, err
	}
	text, err = stored.AsGiven()
	return text, inputs, err
}

func mayReachAFile(a Axis) bool {
	return strings.HasPrefix(a.Path, "nodes") || strings.HasPrefix(a.Path, "topology")
}

func (w *sweeper) haveSameCells(given, inlined *config.Scenario) bool {
	if len(given.InlineFiles()) == 0 {
		return true
	}
	for cell := range w.cells {
		want, wantErr := w.textOfCell(given, cell)
		got, gotErr := w.textOfCell(inlined, cell)
		if wantErr != nil || gotErr != nil || !bytes.Equal(want, got) {
			return false
		}
	}
	return true
}

func (w *sweeper) textOfCell(base *config.Scenario, cell int) ([]byte, error) {
	scenario, err := w.Axes.apply(base, cell)
	if err != nil {
		return nil, err
	}
	return scenario.YAML()
}

// inlineFilesOf lists the platforms and edge lists of all the cells, each once.
func (w *sweeper) inlineFilesOf(base *config.Scenario) (inputs []results.Input, _ error) {
	for cell := range w.cells {
		scenario, err := w.Axes.apply(base, cell)
		if err != nil {
			return nil, err
		}
		for _, f := range scenario.InlineFiles() {
			if slices.ContainsFunc(inputs, func(in results.Input) bool { return in.File == f.File }) {
				continue
			}
			path, pathErr := filepath.Abs(f.Path)
			hash, hashErr := results.HashFile(f.Path)
			if err := errors.Join(pathErr, hashErr); err != nil {
				return nil, err
			}
			inputs = append(inputs, results.Input{File: f.File, Path: path, SHA256: hash})
		}
	}
	return inputs, nil
}

// asScenario returns a scenario whose block gives this very sweep.
func (w *sweeper) asScenario() (*config.Scenario, error) {
	block := struct {
		Vary      []string `json:"vary,omitempty"`
		Brokering []string `json:"brokering,omitempty"`
		Seeds     int      `json:"seeds"`
		JobFiles  bool     `json:"job_files"`
		Baseline  string   `json:"baseline,omitempty"`
		Labels    []string `json:"labels,omitempty"`
	}{Seeds: w.Seeds, JobFiles: w.JobFiles, Baseline: w.baseline(), Labels: w.labels.Requests()}
	for _, a := range w.Axes {
		if a.schemes != nil {
			block.Brokering = a.Values
		} else {
			block.Vary = append(block.Vary, a.String())
		}
	}
	text, err := json.Marshal(block)
	if err != nil {
		return nil, err
	}
	return w.Scenario.Set("sweep", string(text))
}
