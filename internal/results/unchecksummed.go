package results

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
)

// The older folders of format 1 store no checksums. Their files are checked against each other, which finds a
// table that is cut, but an altered cell only if the digest covers it.

func (s *Stored) checkWithoutChecksums() []error {
	if s.Summary == nil {
		return append(s.checkExperimentRows(), s.checkLineEnds(ScenarioFile, RunsFile, SettingsFile, OriginsFile)...)
	}
	found := []error{
		s.checkDigest(), s.checkRows(AttemptsFile, s.Summary.Lost.Attempts), s.checkTimelineSpan(), s.checkScenarioEnd(),
	}
	if s.Summary.Outages != nil {
		found = append(found, s.checkRows(OutagesFile, s.Summary.Outages.Count))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Summary.Tables)) {
		if IsSchemeTable(name) {
			found = append(found, s.checkRows(name, s.Summary.Tables[name]))
		}
	}
	standard := []string{ScenarioFile, JobsFile, AttemptsFile, MigrationsFile, NodesFile, TimelineFile, QueuesFile, OutagesFile}
	found = append(found, s.checkQueueRows())
	return slices.Concat(found, s.checkLineEnds(standard...), s.checkLineEnds(s.Run.schemeTables()...))
}

// checkLineEnds finds a file that is cut inside its last cell, and so still has all its rows. Other checks tell of a
// file that is missing.
func (s *Stored) checkLineEnds(names ...string) (found []error) {
	for _, name := range names {
		var last lastByte
		if copyText(&last, s.Path(name)) == nil && last != '\n' {
			found = append(found, damaged(s.Path(name), errors.New("the file is cut or altered, for its last line has no end")))
		}
	}
	return found
}

// A lastByte keeps only the end of what is written to it.
type lastByte byte

func (b *lastByte) Write(text []byte) (int, error) {
	if len(text) > 0 {
		*b = lastByte(text[len(text)-1])
	}
	return len(text), nil
}

func (s *Stored) checkDigest() error {
	digest, err := s.Digest()
	if err == nil && digest != s.Summary.Digest {
		return damaged(s.Dir, fmt.Errorf("%s, %s or %s is cut or altered, for they do not give the digest in %s",
			JobsFile, NodesFile, MigrationsFile, SummaryFile))
	}
	return err
}

func (s *Stored) checkRows(name string, want int64) error {
	rows := int64(0)
	err := s.Each(name, func(*Reader) { rows++ })
	if err == nil && rows != want {
		return damaged(s.Path(name), fmt.Errorf("the file is cut or altered, for it has %d rows and not %d", rows, want))
	}
	return err
}

func (s *Stored) checkTimelineSpan() error {
	span := 0.0
	err := s.Each(TimelineFile, func(r *Reader) { span += r.Duration("duration").Seconds() })
	// Each duration is exact, but their sum is rounded.
	if makespan := OrNaN(s.Summary.Makespan); err == nil && makespan-span > math.Max(1e-6, makespan/1e9) {
		return damaged(s.Path(TimelineFile), errors.New("the file is cut or altered, for it ends before the run does"))
	}
	return err
}

// checkScenarioEnd looks for the key that those folders' scenarios have last, apart from a sweep block that a run ignores.
func (s *Stored) checkScenarioEnd() error {
	text, err := os.ReadFile(s.Path(ScenarioFile))
	if err == nil && !bytes.Contains(text, []byte("cool_down: ")) {
		err = errors.New("the file is cut or altered, for it lacks measures.cool_down")
	}
	if err != nil {
		return damaged(s.Path(ScenarioFile), err)
	}
	return nil
}

// checkQueueRows requires that the queues of a node have between them all the jobs that ran there.
func (s *Stored) checkQueueRows() error {
	grid, err := s.Grid()
	if err != nil {
		return err
	}
	missing, rest := int64(0), grid.Nodes
	for _, group := range grid.Setup.Nodes {
		for _, n := range rest[:max(group.Count, 1)] {
			if group.Policy == "capacity" {
				missing += n.Ran
			}
		}
		rest = rest[max(group.Count, 1):]
	}
	if missing == 0 {
		return nil
	}
	err = s.Each(QueuesFile, func(r *Reader) { missing -= r.Int("jobs_run") })
	if err == nil && missing > 0 {
		return damaged(s.Path(QueuesFile), fmt.Errorf("the file is cut or altered, for it lacks %d jobs", missing))
	}
	return err
}

func (s *Stored) checkExperimentRows() []error {
	var outcome struct {
		Kind     string
		Seeds    int64
		Settings []struct{}
	}
	if err := s.ReadJSON(ExperimentFile, &outcome); err != nil {
		return []error{err}
	}
	settings := int64(len(outcome.Settings))
	found := []error{s.checkRows(RunsFile, settings*outcome.Seeds), s.checkRows(SettingsFile, settings)}
	if outcome.Kind != "comparison" {
		return found
	}
	// Every setting has a row for each node, so the first setting's rows tell how many there are.
	nodes, first := int64(0), ""
	err := s.Each(OriginsFile, func(r *Reader) {
		if nodes == 0 || r.Text("label") == first {
			first = r.Text("label")
			nodes++
		}
	})
	if err != nil {
		return append(found, err)
	}
	return append(found, s.checkRows(OriginsFile, settings*max(nodes, 1)))
}
