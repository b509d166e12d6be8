// Package results turns a run's records into its files and its summary, as the run goes.
//
// Everything is folded from the one merged stream of records, so every sum is taken in the same
// order whatever the shards, and memory grows by only a bit for each job that has ended.
package results

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/prefetch"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// A Subject describes the run whose records a [Writer] takes.
type Subject struct {
	Scenario   *config.Resolved
	Grid       *nodes.Grid
	Graph      *topology.Graph
	Workloads  *workload.Set
	Series     []Series
	Failures   *Failures // nil if there are no outages
	Measured   MeasuredSpan
	BrokerName func(clock.ActorID) string
	Notify     func(notice string)
	Observe    func(Job) // is called for each row of jobs.csv, unless it is nil
}

// A MeasuredSpan is the submit times, both included, of the jobs that the means cover.
type MeasuredSpan struct {
	From, To clock.Time
}

// A Job is what became of one job.
type Job struct {
	Key      nodes.Key
	Origin   clock.ActorID // the node at which it was submitted
	Ran      bool          // whether it completed or was killed at its estimate
	Measured bool          // whether it ran, and was submitted after the warm-up and before the cool-down
	Migrated bool

	Wait, Turnaround         clock.Duration
	BoundedSlowdown, Speedup float64
	Cost                     float64 // NaN if a node that it used has no price

	Bag nodes.Bag // the zero value unless it is a task of a bag
}

// A Writer takes the records of one run.
type Writer struct {
	Subject
	rowFormat
	files           Files
	jobs, attempts  *table
	moves           moveOutput
	bags            *bagOutput // nil unless the scenario has bags
	scheme          schemeOutput
	accounting      accounting
	sawCopies       bool                       // whether the scheme has duplicated any job
	noticePercents  map[string]int             // by their texts, of the notices that come as records
	pasts           map[nodes.Key]pastAttempts // of the jobs that are yet to end
	copies          map[nodes.Key]copyCount
	outages         map[outageKey]outageTotals
	losses          nodes.Losses
	queues          map[queueKey]*queueTotals
	nodes           []nodeTotals
	loans           []loanTotals                 // by node; nil until a guest has run
	resources       []resourceTotals             // by node, and then by resource
	lastEnds        map[clock.ActorID]clock.Time // of the nodes that ran jobs beyond the time at which they left
	servers         []*nodes.ServerTotals        // by actor; nil unless messages or decisions cost time
	busiestBroker   Actor
	totals          jobTotals
	timeline        *timeline
	pooled          pooledMemory
	toldOfLongQueue bool
}

// NewWriter begins the files that are written as the run goes.
func NewWriter(files Files, subject Subject) (_ *Writer, err error) {
	w := &Writer{Subject: subject, files: files, nodes: make([]nodeTotals, len(subject.Grid.Specs))}
	w.rowFormat = newRowFormat(&subject)
	w.pasts = map[nodes.Key]pastAttempts{}
	w.noticePercents = map[string]int{}
	w.copies = map[nodes.Key]copyCount{}
	w.queues = map[queueKey]*queueTotals{}
	w.outages = map[outageKey]outageTotals{}
	w.lastEnds = map[clock.ActorID]clock.Time{}
	w.resources = make([]resourceTotals, len(w.nodes)*len(w.resourceNames))
	w.timeline = newTimeline(subject.Workloads.Began, subject.Scenario.Measures.TimelineStep, subject.Grid.Specs)
	if subject.Grid.DecisionsTakeTime() {
		w.servers = make([]*nodes.ServerTotals, len(subject.Grid.Specs)+len(subject.Grid.Brokers()))
	}
	w.scheme = newSchemeOutput(files, subject.Workloads.HasBags())
	w.accounting = accounting{grid: subject.Grid, ended: subject.Workloads.NewChecklist()}
	w.totals.byWorkload = make([]int64, len(w.workloadNames))
	if w.jobs, err = newTable(files, JobsFile, jobsHeader); err != nil {
		return nil, err
	}
	w.jobs.extend(moreJobsHeader)
	if w.attempts, err = newTable(files, AttemptsFile, attemptsHeader); err != nil {
		return nil, err
	}
	if subject.Workloads.HasBags() {
		if w.bags, err = newBagOutput(files); err != nil {
			return nil, err
		}
	}
	w.moves, err = newMoveOutput(files, &subject)
	return w, err
}

// Records has one of each type that [Writer.Take] takes.
var Records = []any{
	&nodes.Change{}, &nodes.Outcome{}, &nodes.Migration{}, &nodes.Totals{}, nodes.Traffic{}, nodes.LongQueue{},
	&nodes.Attempt{}, &nodes.Increment{}, &nodes.Row{}, nodes.Copies{}, Notice{}, &ledger{}, &account{}, &nodes.ServerTotals{},
	nodes.Effort{}, &flows.Arrival{}, flows.Crowded{},
}

// A Notice is the record of something that the user is to be told. It is told once, however many actors emit it.
type Notice struct{ Text string }

// Take is a [clock.Sink].
func (w *Writer) Take(e *clock.Entry) error {
	switch r := e.Record.(type) {
	case *nodes.Change:
		w.timeline.change(e.At, *r)
	case *nodes.Outcome:
		return w.takeOutcome(e, r, nil)
	case *formattedOutcome:
		return w.takeOutcome(e, &r.Outcome, &r.row)
	case *nodes.Migration:
		return w.takeMigration(e.At, r, nil)
	case *formattedMigration:
		return w.takeMigration(e.At, &r.Migration, &r.row)
	case *flows.Arrival:
		return w.takeArrival(r)
	case *nodes.Totals:
		w.nodes[e.Actor].Totals = r
		w.noteLosses(r.Losses)
	case nodes.Traffic:
		w.noteBroker(e.Actor, r)
		w.noteLosses(r.Losses)
	case *nodes.ServerTotals:
		w.servers[e.Actor] = r
	case nodes.Copies:
		w.sawCopies = true
		w.countCopies(r.Job, r.Change, false)
	case *nodes.Attempt:
		return w.writeAttempt(e.Actor, e.At, r, w.copies[r.Job].ended)
	case *nodes.Increment:
		return w.locate(e, w.scheme.count(r))
	case *nodes.Row:
		return w.locate(e, w.scheme.addRow(r))
	case *ledger:
		return w.locate(e, w.writeLedger(e, r))
	case *account:
		return w.locate(e, w.writeAccount(e, r))
	case Notice:
		w.advanceNotice(r.Text, noticeDue)
	case nodes.Effort:
		w.advanceNotice(r.Notice, r.Percent)
	case flows.Crowded:
		w.noteCrowdedNetwork(e, r)
	case nodes.LongQueue:
		w.noteLongQueue(e, r)
	default:
		return fmt.Errorf("actor %d emitted a %T, which no table takes", e.Actor, r)
	}
	return nil
}

// Ended returns how many jobs have been accounted for.
func (w *Writer) Ended() int64 { return w.totals.ended }

// takeOutcome accounts for a job and writes its row. A row that a worker has formatted serves only if the job has no past
// attempts, since those may have been on other workers.
func (w *Writer) takeOutcome(e *clock.Entry, o *nodes.Outcome, formatted *formattedRow) error {
	j := o.Job
	w.prefetch(e.Actor, j)
	if len(w.copies) > 0 && w.countCopies(j.Key, -1, true) {
		return w.supersede(e.Actor, o)
	}
	if err := w.accounting.end(e.Actor, o); err != nil {
		return w.locate(e, err)
	}
	m := measures{measured: o.State.Ran() && w.Measured.From <= j.Submit && j.Submit <= w.Measured.To}
	if len(w.pasts) > 0 {
		m.pastAttempts = w.pasts[j.Key]
		delete(w.pasts, j.Key)
	}
	w.measure(&m, e.Actor, o)
	w.count(e.Actor, o, &m)
	w.notePooledMemory(e.Actor, o)
	if j.InBag() && w.bags != nil {
		if err := w.countTask(o, &m); err != nil {
			return err
		}
	}
	if w.Observe != nil {
		w.Observe(Job{
			Key: j.Key, Origin: j.Origin, Ran: o.State.Ran(), Measured: m.measured, Migrated: j.Migrations > 0,
			Wait: m.wait, Turnaround: m.turnaround, BoundedSlowdown: m.slowdown, Speedup: m.speedup,
			Cost: OrNaN((*float64)(m.price(o))), Bag: j.Bag,
		})
	}
	if formatted != nil && m.attempts == 0 {
		return w.jobs.copyRow(formatted)
	}
	w.formatJob(w.jobs, e.Actor, o, &m)
	return w.jobs.endRow()
}

// prefetch asks at once for what an outcome will need. On a large grid each of these is a cache miss.
func (w *Writer) prefetch(node clock.ActorID, j *nodes.Job) {
	if w.loans != nil {
		prefetch.Value(j)
		prefetch.Value(&w.labels[node])
		prefetch.Value(&w.nodes[node].busy)
		prefetch.Value(&w.loans[node])
	}
}

// locate names the actor and the time in an error that is a scheme's own mistake.
func (w *Writer) locate(e *clock.Entry, err error) error {
	if mistake, ok := errors.AsType[misuse](err); ok {
		return &clock.Failure{Actor: w.Grid.ActorName(e.Actor), At: e.At, Cause: string(mistake)}
	}
	return err
}

func (w *Writer) noteBroker(id clock.ActorID, t nodes.Traffic) {
	if messages := t.Sent + t.Received; messages > w.busiestBroker.Messages {
		w.busiestBroker = Actor{Name: w.BrokerName(id), Broker: true, Messages: messages}
	}
}

// Finish completes the tables and returns the summary. It fails if a job has been lost.
func (w *Writer) Finish(stats *clock.Stats) (*Summary, error) {
	nodesTable, err := w.writeNodes(stats.Final)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(
		w.jobs.close(), w.attempts.close(),
		w.timeline.write(w.files, stats.Final), w.writeQueues(stats.Final),
		w.writeServers(), w.writeBacklogs(), w.writeResources(stats.Final), writeMessageTimeline(w.files, &stats.Traffic),
	); err != nil {
		return nil, err
	}
	summary := w.summarise(stats)
	if summary.Network, err = w.finishMoves(stats.Final); err != nil {
		return nil, err
	}
	if summary.Outages, err = w.writeOutages(stats.Final); err != nil {
		return nil, err
	}
	w.notifyOfSeries(stats.Final)
	digest := sha256.New()
	for _, t := range []*table{w.jobs, nodesTable, w.moves.table} {
		digest.Write(t.digest.Sum(nil))
	}
	summary.Digest = hex.EncodeToString(digest.Sum(nil))
	lost := w.accounting.checkNoneLost(summary, w.totals.ended)
	if err := errors.Join(lost, w.scheme.finish(summary)); err != nil {
		return nil, err
	}
	if err := w.finishBags(summary); err != nil {
		return nil, err
	}
	if text := w.accounting.notice(); text != "" {
		w.Notify(text)
	}
	for _, text := range w.saturation(summary) {
		summary.Saturated = true
		w.Notify(text)
	}
	w.notifyOfOverloadedLink(summary.Network.BusiestLink)
	w.notifyOfUnpaidDecisions()
	w.notifyOfPooledMemory()
	w.notifyOfState(nodes.Rejected, "rejected")
	if n := w.totals.rejectedAway; n > 0 {
		w.Notify(fmt.Sprintf("jobs rejected by a node to which they had been moved: %s; they might have run at their origins, "+
			"so a comparison with another scheme may not be of the same jobs", humanize.Comma(n)))
	}
	w.notifyOfState(nodes.Failed, "failed")
	w.notifyOfState(nodes.Unfinished, "left unfinished")
	return summary, nil
}

// notifyOfState gives a notice if any jobs have ended in a state.
func (w *Writer) notifyOfState(state nodes.State, words string) {
	if n := w.totals.byState[state]; n > 0 {
		reason := w.totals.firstReason[state]
		w.Notify(fmt.Sprintf("jobs %s: %s; the first for this reason: %s", words, humanize.Comma(n), reason))
	}
}

// window returns the time from the first submission to the last finish, or 0 if no job ran.
func (w *Writer) window(final clock.Time) clock.Duration { return max(final.Sub(w.Workloads.Began), 0) }
