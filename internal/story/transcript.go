package story

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"text/tabwriter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

// A Transcript lists all the messages, starts and ends of a run. All actors share it, so the run must
// have one shard. It changes nothing.
type Transcript struct {
	describer
	check func(clock.Message) error
	lines []line
	steps map[clock.ActorID][]step
}

// A line is one thing that happened.
type line struct {
	at      clock.Time
	actor   clock.ActorID
	stage   stage
	counter uint64 // orders the messages that an actor sends at one instant
	text    string
}

// A stage orders what one actor does at one instant.
type stage int

const (
	endStage stage = iota
	submitStage
	sendStage
	startStage
	instantEndStage // a job that ends as it starts must come after its start
)

// noActor stands for the actor in a line that comes before all others of its instant.
const noActor clock.ActorID = -1

// A step is an instant at which an actor sent messages, with how many it had sent in all by then. An
// event carries its sender's count, so the steps tell when it was sent.
type step struct {
	at   clock.Time
	sent uint64
}

// NewTranscript returns an empty one for a grid whose actors have these names. A message that fails the
// check stops the run.
func NewTranscript(grid *nodes.Grid, actorName func(clock.ActorID) string, check func(clock.Message) error) *Transcript {
	return &Transcript{describer: describer{grid.JobName, actorName}, check: check, steps: map[clock.ActorID][]step{}}
}

// Actor wraps an actor, to see the messages that reach it.
func (t *Transcript) Actor(id clock.ActorID, a clock.Actor) clock.Actor {
	return transcribedActor{a, id, t}
}

type transcribedActor struct {
	clock.Actor
	id         clock.ActorID
	transcript *Transcript
}

func (a transcribedActor) Step(c *clock.Context, inbox []clock.Event) {
	t := a.transcript
	for _, e := range inbox { // before the step, in which the receiver may change them
		steps := t.steps[e.From]
		i := sort.Search(len(steps), func(i int) bool { return steps[i].sent > e.Counter })
		t.addMessage(steps[i].at, e, "arrives "+e.At.String())
	}
	a.Actor.Step(c, inbox)
	t.steps[a.id] = append(t.steps[a.id], step{c.Now(), c.Sent()})
}

// Lost notes a message that will never arrive. The event's time is when it was sent.
func (t *Transcript) Lost(e clock.Event) { t.addMessage(e.At, e, "lost") }

func (t *Transcript) addMessage(sent clock.Time, e clock.Event, fate string) {
	if err := t.check(e.Message); err != nil {
		clock.Failf("%v", err)
	}
	text := fmt.Sprintf("%s -> %s  %s (%s)", t.actorName(e.From), t.actorName(e.To), t.message(e.Message), fate)
	t.lines = append(t.lines, line{sent, e.From, sendStage, e.Counter, text})
}

// Outage notes that a node, a broker or a link was down for a span.
func (t *Transcript) Outage(part outage.Part, span outage.Span) {
	name := t.actorName(part[0])
	if part.IsLink() {
		name = "link " + name + " " + t.actorName(part[1])
	}
	t.lines = append(t.lines, line{at: span.From, actor: noActor, text: name + " goes down"})
	if span.To != clock.Never {
		t.lines = append(t.lines, line{at: span.To, actor: noActor, text: name + " is back"})
	}
}

// Sink wraps the run's sink, from which come the jobs' submissions, starts and ends.
func (t *Transcript) Sink(next clock.Sink) clock.Sink {
	submitted := map[nodes.Key]bool{} // a job that was duplicated has several outcomes
	return func(e *clock.Entry) error {
		switch r := e.Record.(type) {
		case *nodes.Attempt:
			t.addExecution(e, r.Job, r.Start, "interrupts %s ("+r.Cause+")")
		case *nodes.Outcome:
			if !submitted[r.Job.Key] {
				submitted[r.Job.Key] = true
				t.addJobLine(r.Job.Submit, r.Job.Origin, submitStage, "gets "+t.jobName(r.Job.Key))
			}
			t.addOutcome(e, r)
		}
		return next(e)
	}
}

func (t *Transcript) addOutcome(e *clock.Entry, o *nodes.Outcome) {
	switch o.State {
	case nodes.Completed:
		t.addExecution(e, o.Job.Key, o.Start, "completes %s")
	case nodes.Killed:
		t.addExecution(e, o.Job.Key, o.Start, "kills %s at its estimate")
	default:
		t.addJobLine(e.At, e.Actor, instantEndStage, fmt.Sprintf("gives up %s (%s)", t.jobName(o.Job.Key), o.Reason))
	}
}

// addExecution adds a start, and the end that the entry records. Ending is a format for the job's name.
func (t *Transcript) addExecution(e *clock.Entry, job nodes.Key, start clock.Time, ending string) {
	stage := endStage
	if start == e.At {
		stage = instantEndStage
	}
	t.addJobLine(start, e.Actor, startStage, "starts "+t.jobName(job))
	t.addJobLine(e.At, e.Actor, stage, fmt.Sprintf(ending, t.jobName(job)))
}

func (t *Transcript) addJobLine(at clock.Time, node clock.ActorID, stage stage, text string) {
	t.lines = append(t.lines, line{at: at, actor: node, stage: stage, text: t.actorName(node) + " " + text})
}

// Last returns the time of the latest line so far, not counting the jobs that were left over at the end.
func (t *Transcript) Last() (last clock.Time) {
	for _, l := range t.lines {
		if l.at != clock.Never {
			last = max(last, l.at)
		}
	}
	return last
}

// String gives the lines in order of time, then of actor. A message stands at the time when it was sent.
func (t *Transcript) String() string {
	slices.SortStableFunc(t.lines, func(a, b line) int {
		return cmp.Or(
			cmp.Compare(a.at, b.at), cmp.Compare(a.actor, b.actor), cmp.Compare(a.stage, b.stage),
			cmp.Compare(a.counter, b.counter), cmp.Compare(a.text, b.text),
		)
	})
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, l := range t.lines {
		when := l.at.String()
		if l.at == clock.Never {
			when = "end"
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\n", when, l.text) // a strings.Builder never fails
	}
	_ = columns.Flush()
	return text.String()
}
