package story

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

// A Transcript gathers the selected messages, starts and ends of a run. It selects as the run goes, and keeps nothing
// of the rest. All actors share it, so the run must have one shard. It changes nothing.
type Transcript struct {
	// Check, if set, sees every message. One that fails it stops the run.
	Check func(clock.Message) error

	describer
	selection Selection
	listing   *Listing
	job       *jobFinder     // nil unless a job is selected
	jobWord   *regexp.Regexp // likewise

	firstBroker, firstRelay clock.ActorID // In lines, the relays are numbered after all the actors.

	began     clock.Time
	step      *clock.Context           // that of the actor that is taking a step; nil between steps
	delayed   map[messageID]clock.Time // when each message was sent that an outage delays, until it arrives
	unhandled map[messageID]*Line      // the messages that have arrived, until they are handled
}

type messageID struct {
	sender  clock.ActorID
	counter uint64
}

func idOf(e clock.Event) messageID { return messageID{e.From, e.Counter} }

// NewTranscript returns an empty one for a grid whose actors and relays have these names.
func NewTranscript(
	grid *nodes.Grid, actorName func(clock.ActorID) string, relays []string, selection Selection, limit Limit,
) *Transcript {
	firstRelay := grid.Broker() + clock.ActorID(len(grid.Brokers()))
	name := func(id clock.ActorID) string {
		if id >= firstRelay {
			return relays[id-firstRelay]
		}
		return actorName(id)
	}
	t := &Transcript{
		describer: describer{jobName: grid.JobName, actorName: actorName},
		selection: selection, listing: newListing(name, limit), began: grid.Began,
		firstBroker: grid.Broker(), firstRelay: firstRelay,
		delayed: map[messageID]clock.Time{}, unhandled: map[messageID]*Line{},
	}
	if selection.Job != "" {
		t.job = newJobFinder()
		t.jobWord = wholeWord(selection.Job)
	}
	return t
}

// Delayed notes a message that an outage keeps from leaving at once. The event's time is when it was sent.
func (t *Transcript) Delayed(e clock.Event) { t.delayed[idOf(e)] = e.At }

// Lost notes a message that will never arrive. The event's time is when it was sent.
func (t *Transcript) Lost(e clock.Event) { t.addMessage(Line{At: e.At, Kind: LostLine}, e) }

// arrive notes a message that has reached its receiver, after the latency of its route.
func (t *Transcript) arrive(e clock.Event, latency clock.Duration) {
	left := e.At.Add(-latency)
	sent, wasDelayed := t.delayed[idOf(e)]
	if wasDelayed {
		delete(t.delayed, idOf(e))
	} else {
		sent = left
	}
	if kept := t.addMessage(Line{At: sent, Kind: MessageLine, Left: left, Arrived: e.At, Handled: clock.Never}, e); kept != nil {
		t.unhandled[idOf(e)] = kept
	}
}

// handle notes the messages that a scheme gets now.
func (t *Transcript) handle(inbox []clock.Event) {
	for _, e := range inbox {
		if l := t.unhandled[idOf(e)]; l != nil {
			l.Handled = t.step.Now()
			delete(t.unhandled, idOf(e))
		}
	}
}

// addMessage completes a line that has only its kind and times. It returns nil if the line is not kept.
func (t *Transcript) addMessage(l Line, e clock.Event) *Line {
	if t.Check != nil {
		if err := t.Check(e.Message); err != nil {
			clock.Failf("%v", err)
		}
	}
	l.Actor, l.Peer = e.From, e.To
	l.Subject = e.Message.Kind().Name
	l.stage, l.counter = sendStage, e.Counter
	if !t.covers(&l) || t.job != nil && !t.job.isMentionedBy(e.Message, t.describer) || !t.listing.count(&l) {
		return nil
	}
	kept := new(l)
	kept.Detail = t.content(e.Message)
	t.listing.keep(kept)
	return kept
}

// covers reports whether a line's time, kind and actors are selected.
func (t *Transcript) covers(l *Line) bool {
	t.listing.noteTime(l.At)
	return t.selection.covers(l)
}

// add is for a line that is selected.
func (t *Transcript) add(l Line) {
	if t.listing.count(&l) {
		t.listing.keep(new(l))
	}
}

// Print adds what an actor prints during its step, in its place among the messages that it sends. What it prints while
// it is being built stands at the grid's beginning. A nil Transcript does nothing.
func (t *Transcript) Print(actor clock.ActorID, text string) {
	if t == nil {
		return
	}
	l := Line{At: t.began, Kind: PrintLine, Actor: actor, Peer: actor, Detail: text, stage: sendStage}
	if t.step != nil {
		l.At = t.step.Now()
		l.counter = t.step.Sent()
	}
	if t.covers(&l) && (t.job == nil || t.jobWord.MatchString(text)) {
		t.add(l)
	}
}

// Outages adds the times when nodes, brokers and links were down, up to the run's last line. It is for when the run is over.
func (t *Transcript) Outages(schedule *outage.Schedule, parts iter.Seq[outage.Part]) {
	last := t.listing.Last // The outages' own lines must not move it.
	for part := range parts {
		for span := range schedule.Within(part, t.began, last) {
			t.addOutageLine(part, span.From, DownLine)
			if span.To != clock.Never {
				t.addOutageLine(part, span.To, UpLine)
			}
		}
	}
	for actor := range t.listing.Actors {
		if actor >= t.firstRelay {
			continue
		}
		t.listing.Down[actor] = slices.Collect(schedule.Within(outage.Actor(actor), t.selection.From, min(t.selection.To, last)))
	}
}

func (t *Transcript) addOutageLine(part outage.Part, at clock.Time, kind LineKind) {
	ends := part
	for i, end := range part {
		if part.IsLink() && end >= t.firstBroker {
			ends[i] += t.firstRelay - t.firstBroker
		}
	}
	if l := (Line{At: at, Kind: kind, Actor: ends[0], Peer: ends[1]}); t.covers(&l) && t.job == nil {
		t.add(l)
	}
}

// Sink wraps the run's sink, from which come the jobs' submissions, starts and ends.
func (t *Transcript) Sink(next clock.Sink) clock.Sink {
	submitted := map[nodes.Key]bool{} // a job that was duplicated has several outcomes
	return func(e *clock.Entry) error {
		switch r := e.Record.(type) {
		case *nodes.Attempt:
			t.addExecution(e, r.Job, r.Start, InterruptLine, r.Cause)
		case *nodes.Outcome:
			submission := Line{At: r.Job.Submit, Kind: SubmitLine, Actor: r.Job.Origin, stage: submitStage}
			if !submitted[r.Job.Key] && t.addJobLine(submission, r.Job.Key) {
				submitted[r.Job.Key] = true
			}
			t.addOutcome(e, r)
		}
		return next(e)
	}
}

func (t *Transcript) addOutcome(e *clock.Entry, o *nodes.Outcome) {
	switch o.State {
	case nodes.Completed:
		t.addExecution(e, o.Job.Key, o.Start, CompleteLine, "")
	case nodes.Killed:
		t.addExecution(e, o.Job.Key, o.Start, KillLine, "")
	default:
		t.addJobLine(Line{At: e.At, Kind: GiveUpLine, Actor: e.Actor, Detail: o.Reason, stage: instantEndStage}, o.Job.Key)
	}
}

// addExecution adds a start, and the end that the entry records.
func (t *Transcript) addExecution(e *clock.Entry, job nodes.Key, start clock.Time, ending LineKind, cause string) {
	stage := endStage
	if start == e.At {
		stage = instantEndStage
	}
	t.addJobLine(Line{At: start, Kind: StartLine, Actor: e.Actor, stage: startStage}, job)
	t.addJobLine(Line{At: e.At, Kind: ending, Actor: e.Actor, Detail: cause, stage: stage}, job)
}

// addFlowLine adds what a node hears of a move that shared links make late.
func (t *Transcript) addFlowLine(l Line, m flows.Move) {
	l.Actor, l.stage = m.To, submitStage
	t.addJobLine(l, nodes.Key{Workload: m.Workload, Position: m.Position})
}

// addJobLine reports whether the line is selected.
func (t *Transcript) addJobLine(l Line, job nodes.Key) bool {
	l.Peer = l.Actor
	if !t.covers(&l) {
		return false
	}
	l.Subject = t.jobName(job)
	if t.job != nil && l.Subject != t.selection.Job {
		return false
	}
	t.add(l)
	return true
}

// Listing returns the lines in order of time, then of actor. A message stands at the time when it was sent.
func (t *Transcript) Listing() *Listing {
	t.listing.sort()
	return t.listing
}

// String gives the lines as a transcript file has them.
func (t *Transcript) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, l := range t.Listing().Lines {
		_, _ = fmt.Fprintf(columns, "%s\t%s\n", l.when(), l.text(t.listing.Name, (*Line).arrival)) // a strings.Builder never fails
	}
	_ = columns.Flush()
	return text.String()
}
