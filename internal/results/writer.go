// Package results turns a run's records into its files and its summary, as the run goes.
//
// Everything is folded from the one merged stream of records, so every sum is taken in the same
// order whatever the shards, and memory does not grow with the jobs.
package results

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/nodes"
)

// A Subject is the run that is being written up.
type Subject struct {
	Scenario   *config.Resolved
	Specs      []*nodes.Spec
	Workloads  *workload.Set
	Series     []Series
	Fallible   *Fallible // nil if there are no outages
	Measured   Cut
	OwnBrokers bool // each node has one
	Notify     func(notice string)
	Observe    func(Job) // or nil
}

// A Cut is the submit times, both included, of the jobs that the means cover.
type Cut struct {
	From, To clock.Time
}

// A Job is what became of one job.
type Job struct {
	Key      nodes.Key
	Origin   clock.ActorID
	Ran      bool
	Measured bool // it ran, and was submitted after the warm-up and before the cool-down
	Migrated bool

	Wait, Turnaround         clock.Duration
	BoundedSlowdown, Speedup float64
	Cost                     float64 // NaN if a node that it used has no price
}

// A Writer takes the records of one run.
type Writer struct {
	Subject
	files                      Files
	jobs, migrations, attempts *table
	ledger, users              *table             // nil until they have a row
	pasts                      map[nodes.Key]past // of the jobs that are yet to end
	copies                     map[nodes.Key]copies
	outages                    map[outageKey]outageTotals
	losses                     nodes.Losses
	queues                     map[queueKey]*queueTotals
	workloadNames              []string // escaped
	nodes                      []nodeTotals
	broker                     Actor // the busiest
	totals                     jobTotals
	timeline                   *timeline
	longQueue                  bool
}

// NewWriter begins the files that are written as the run goes.
func NewWriter(files Files, subject Subject) (_ *Writer, err error) {
	w := &Writer{Subject: subject, files: files, nodes: make([]nodeTotals, len(subject.Specs))}
	w.pasts, w.queues = map[nodes.Key]past{}, map[queueKey]*queueTotals{}
	w.copies, w.outages = map[nodes.Key]copies{}, map[outageKey]outageTotals{}
	w.timeline = newTimeline(subject.Workloads.Began, subject.Scenario.Measures.TimelineStep, subject.Specs)
	for _, r := range subject.Workloads.Readings {
		w.workloadNames = append(w.workloadNames, escape(r.Name))
	}
	w.totals.byWorkload = make([]int64, len(w.workloadNames))
	firstCore := int64(0)
	for i, spec := range subject.Specs {
		w.nodes[i].name, w.nodes[i].firstCore = escape(subject.Scenario.Names[i]), firstCore
		firstCore += int64(spec.Capacity())
	}
	if w.jobs, err = newTable(files, JobsFile, jobsHeader); err != nil {
		return nil, err
	}
	w.jobs.extend(moreJobsHeader)
	if w.attempts, err = newTable(files, AttemptsFile, attemptsHeader); err != nil {
		return nil, err
	}
	w.migrations, err = newTable(files, MigrationsFile, migrationsHeader)
	return w, err
}

// Records has one of each type that [Writer.Take] takes.
var Records = []any{
	&nodes.Change{}, &nodes.Outcome{}, &nodes.Migration{}, &nodes.Totals{}, nodes.Traffic{}, nodes.LongQueue{},
	&nodes.Attempt{}, &nodes.Ledger{}, &nodes.Account{}, nodes.Copies{},
}

// Take is a [clock.Sink].
func (w *Writer) Take(e *clock.Entry) error {
	switch r := e.Record.(type) {
	case *nodes.Change:
		w.timeline.change(e.At, *r)
	case *nodes.Outcome:
		if len(w.copies) > 0 && w.countCopies(r.Job.Key, -1, true) {
			return w.supersede(e.Actor, r)
		}
		m := w.measure(e.Actor, r)
		w.count(e.Actor, r, &m)
		if w.Observe != nil {
			cost := OrNaN((*float64)(m.price(r)))
			w.Observe(Job{r.Job.Key, r.Job.Origin, r.State.Ran(), m.measured, r.Job.Migrations > 0, m.wait, m.turnaround, m.slowdown, m.speedup, cost})
		}
		return w.writeJob(e.Actor, r, &m)
	case *nodes.Migration:
		w.totals.migrations++
		return w.writeMigration(e.At, r)
	case *nodes.Totals:
		w.nodes[e.Actor].Totals = *r
		w.noteLosses(r.Losses)
	case nodes.Traffic:
		w.noteBroker(e.Actor, r)
		w.noteLosses(r.Losses)
	case nodes.Copies:
		w.countCopies(r.Job, r.Change, false)
	case *nodes.Attempt:
		return w.writeAttempt(e.Actor, e.At, r, w.copies[r.Job].ended)
	case *nodes.Ledger:
		return w.writeLedger(e, r)
	case *nodes.Account:
		return w.writeAccount(e.Actor, r)
	case nodes.LongQueue:
		w.noteLongQueue(e, r)
	default:
		return fmt.Errorf("actor %d emitted a %T, which no table takes", e.Actor, r)
	}
	return nil
}

// Ended returns how many jobs have been accounted for.
func (w *Writer) Ended() int64 { return w.totals.ended }

func (w *Writer) noteBroker(id clock.ActorID, t nodes.Traffic) {
	if messages := t.Sent + t.Received; messages > w.broker.Messages {
		if w.broker = (Actor{"broker", true, messages}); w.OwnBrokers {
			w.broker.Name = "the broker of " + w.Scenario.Names[int(id)-len(w.nodes)]
		}
	}
}

func (w *Writer) noteLongQueue(e *clock.Entry, q nodes.LongQueue) {
	if !w.longQueue {
		w.longQueue = true
		w.Notify(fmt.Sprintf("node %s holds %s reservations at %v; every completion sweeps them all, so the run will be slow; a lower load avoids this, and so does \"depth: 100\" on the node, under a scheme that needs no reservations such as local",
			w.Scenario.Names[e.Actor], humanize.Comma(int64(q.Jobs)), e.At))
	}
}

// Finish completes the tables and returns the summary. It fails if a job has been lost or doubled.
func (w *Writer) Finish(stats *clock.Stats) (*Summary, error) {
	nodesTable, err := w.writeNodes(w.window(stats.Final))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(
		w.jobs.close(), w.migrations.close(), w.attempts.close(), w.ledger.close(), w.users.close(),
		w.timeline.write(w.files, stats.Final), w.writeQueues(w.window(stats.Final)),
	); err != nil {
		return nil, err
	}
	summary := w.summarise(stats)
	if summary.Outages, err = w.writeOutages(stats.Final); err != nil {
		return nil, err
	}
	w.notifyOfSeries(stats.Final)
	digest := sha256.New()
	for _, t := range []*table{w.jobs, nodesTable, w.migrations} {
		digest.Write(t.digest.Sum(nil))
	}
	summary.Digest = hex.EncodeToString(digest.Sum(nil))
	if j := summary.Jobs; j.Read != j.Skipped+w.totals.ended {
		return nil, fmt.Errorf("%d jobs were read but %d are accounted for: the brokering scheme lost or doubled some", j.Read, j.Skipped+w.totals.ended)
	}
	if text := w.saturation(summary); text != "" {
		summary.Saturated = true
		w.Notify(text)
	}
	if n := summary.Jobs.Rejected; n > 0 {
		w.Notify(fmt.Sprintf("jobs rejected: %s; the first for this reason: %s", humanize.Comma(n), w.totals.firstReason[nodes.Rejected]))
	}
	if n := summary.Jobs.Failed; n > 0 {
		w.Notify(fmt.Sprintf("jobs failed: %s; the first for this reason: %s", humanize.Comma(n), w.totals.firstReason[nodes.Failed]))
	}
	if n := summary.Jobs.Unfinished; n > 0 {
		w.Notify(fmt.Sprintf("jobs left unfinished: %s; the first for this reason: %s", humanize.Comma(n), w.totals.firstReason[nodes.Unfinished]))
	}
	return summary, nil
}

// window returns the time from the first submission to the last finish, or 0 if no job ran.
func (w *Writer) window(final clock.Time) clock.Duration { return max(final.Sub(w.Workloads.Began), 0) }
