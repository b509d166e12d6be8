// Package workload turns a scenario's workloads into the jobs submitted at each node.
//
// Traces are read whole and held compactly. Models make each job when its node asks for it, from
// random streams of that node's own, or hold the arrivals of one stream for the whole grid. Either way,
// no scheme or shard count can change a workload.
package workload

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// record is a job as a workload gives it. An estimate of 0 or less is unknown.
type record struct {
	submit             clock.Time
	runTime, estimate  clock.Duration
	memory             nodes.Bytes
	position           int64
	cores              int32
	node               clock.ActorID
	user, group, queue int32
	bag                int32 // in a trace or a list, its bag's number plus 1; 0 if it is in none
}

// A stream yields one workload's jobs at one node in submit order, each with its bag, and then nil. A record is valid
// until the next call.
type stream func() (*record, nodes.Bag)

type workload interface {
	stream(node clock.ActorID) stream // nil if it has no jobs there
	appendID(b []byte, position int64) []byte
	hasBags() bool
	appendBagID(b []byte, number int32) []byte
	needsOfJobs() needsTable
	dataOfJobs() dataTable
	originOf(position int64) clock.ActorID
	expectedJobs() float64
	span() (first, last clock.Time) // within which it submits
}

// A Set is a scenario's workloads. It is safe for concurrent use.
type Set struct {
	Began    clock.Time // the first submission
	Readings []Reading  // by workload
	Notices  []string

	workloads []workload
	needs     []needsTable   // by workload
	data      []workloadData // by workload
	scenario  *config.Resolved
	specs     []*nodes.Spec
	atOnce    []bool // as in an [Outline]; nil unless the set is a worker's share
	dropped   bool   // whether [Set.DropTraces] has freed any jobs
}

// Open reads the traces and calibrates the models. Specs describes each node.
func Open(ctx context.Context, scenario *config.Resolved, specs []*nodes.Spec) (*Set, error) {
	s := &Set{Began: clock.Never, Readings: make([]Reading, len(scenario.Workloads)), scenario: scenario, specs: specs}
	var mistakes []error
	for i := range scenario.Workloads {
		mistakes = append(mistakes, s.open(ctx, scenario, i))
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	s.noteIdleDataKeys()
	for i := range s.Readings {
		s.Notices = append(s.Notices, s.Readings[i].Notices()...)
	}
	s.noteDisjointTraces()
	return s, nil
}

func (s *Set) open(ctx context.Context, scenario *config.Resolved, index int) (err error) {
	settings, reading := &scenario.Workloads[index], &s.Readings[index]
	*reading = newReading(settings)
	var w workload
	if settings.File != "" {
		w, err = openTrace(ctx, scenario, index, s.specs, reading)
	} else {
		w, err = fromScenario(scenario, index, s.specs, reading)
	}
	if err != nil {
		return err
	}
	first := clock.Never
	for node := range s.specs {
		if next := w.stream(clock.ActorID(node)); next != nil {
			if r, _ := next(); r != nil {
				first = min(first, r.submit)
			}
		}
	}
	if first == clock.Never {
		return scenario.Errorf(pathOf(index), "workload %s has no jobs; %s", settings.Name, whyEmpty(settings, reading))
	}
	s.Began = min(s.Began, first)
	s.add(w, settings)
	return nil
}

func (s *Set) add(w workload, settings *config.Workload) {
	s.workloads = append(s.workloads, w)
	s.needs = append(s.needs, w.needsOfJobs())
	s.data = append(s.data, newWorkloadData(s.scenario, settings, w.dataOfJobs()))
}

func pathOf(workload int) string { return "workloads." + strconv.Itoa(workload) }

func newReading(settings *config.Workload) Reading {
	return Reading{Name: settings.Name, File: settings.File, Counts: map[Rule]int64{}}
}

// fromScenario makes a workload that needs no file: a model or a list.
func fromScenario(scenario *config.Resolved, index int, specs []*nodes.Spec, reading *Reading) (workload, error) {
	settings := &scenario.Workloads[index]
	if settings.Model != "" {
		return newModel(scenario, pathOf(index), settings, specs)
	}
	return newListed(scenario, settings, reading), nil
}

func whyEmpty(settings *config.Workload, reading *Reading) string {
	switch {
	case settings.Model != "":
		return "raise its load or its duration"
	case reading.Records == 0:
		return settings.Path + " holds no record, so check that it is the trace you meant"
	}
	return fmt.Sprintf("all %d records of %s were skipped, so see why with \"gridweave trace inspect\"",
		reading.Records, settings.Path)
}

func (s *Set) noteDisjointTraces() {
	for i, w := range s.workloads {
		trace, ok := w.(*replay)
		if !ok || s.Readings[i].SHA256 == "" {
			continue
		}
		for k, other := range s.workloads {
			if first, last := trace.span(); k != i && !overlaps(other, first, last) && (k < i || s.Readings[k].SHA256 == "") {
				s.Notices = append(s.Notices, fmt.Sprintf("%s and %s do not overlap in time; start_at shifts a workload, "+
					"and align overlays traces by their weekdays and hours",
					s.Readings[min(i, k)].Name, s.Readings[max(i, k)].Name))
			}
		}
	}
}

func overlaps(w workload, first, last clock.Time) bool {
	from, to := w.span()
	return from <= last && first <= to
}

// ExpectedJobs returns the number of jobs in the traces and lists, plus the mean for the models.
func (s *Set) ExpectedJobs() int64 {
	sum := 0.0
	for _, w := range s.workloads {
		sum += w.expectedJobs()
	}
	return int64(min(sum, 1e18))
}

// HeldJobs returns how many jobs of traces and lists, which stay in memory, are submitted at each node.
func (s *Set) HeldJobs() []int {
	jobs := make([]int, len(s.specs))
	for _, w := range s.workloads {
		if p, isHeld := w.(*replay); isHeld {
			for node := range jobs {
				jobs[node] += len(p.at(clock.ActorID(node)))
			}
		}
	}
	return jobs
}

// Rate returns about how many jobs are submitted in a second.
func (s *Set) Rate() (jobs float64) {
	for _, w := range s.workloads {
		first, last := w.span()
		jobs += w.expectedJobs() / max(last.Sub(first), clock.Second).Seconds()
	}
	return jobs
}

// AppendID appends a job's id, which is unique within its workload.
func (s *Set) AppendID(b []byte, job nodes.Key) []byte {
	return s.workloads[job.Workload].appendID(b, job.Position)
}

// JobName names a job as Batsim does: its workload, "!" and its id.
func (s *Set) JobName(job nodes.Key) string {
	return string(s.AppendID([]byte(s.Readings[job.Workload].Name+"!"), job))
}
