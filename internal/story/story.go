package story

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

// A Story is what happened to one job. Times are seconds.
type Story struct {
	Job       string    `json:"job"`
	Headline  string    `json:"headline"`
	Steps     []Step    `json:"steps"`
	WaitedFor []Blocker `json:"waited_for"` // the last to end comes first
	Digest    string    `json:"digest"`     // the run's digest
}

// A Kind is a kind of step.
type Kind string

// The kinds.
const (
	Submitted   Kind = "submitted"
	Queued      Kind = "queued"   // with no reservation
	Proposed    Kind = "proposed" // a stand-in was queued for it
	Reserved    Kind = "reserved"
	Advanced    Kind = "advanced" // its reservation came forward
	Moved       Kind = "moved"
	Undelivered Kind = "undelivered" // its transfer was lost
	Missed      Kind = "missed"      // it was still in transit when its start was due
	Deferred    Kind = "deferred"    // an objective had it start later than it could
	Evicted     Kind = "evicted"     // its node had left the grid
	Started     Kind = "started"
	Interrupted Kind = "interrupted"
	Ended       Kind = "ended"
)

// A Step is one thing that happened to a job.
type Step struct {
	Time *float64 `json:"time"` // nil for the end of a job that never ran
	Kind Kind     `json:"kind"`
	Node string   `json:"node"` // for a move or a lost transfer, where to
	Text string   `json:"text"`

	Start *float64 `json:"start,omitempty"` // the start that was reserved
	Gain  *float64 `json:"gain,omitempty"`  // how much sooner a move or an advance promised it would finish
}

// A Blocker is a job that held some of the same cores, or a named resource, while the job waited on its last node.
type Blocker struct {
	Job    string  `json:"job"`
	Cores  int     `json:"cores"` // how many cores both jobs used
	Finish float64 `json:"finish"`
	// Resource names one that both jobs needed, if they had no core in common and this one ended as the other started.
	Resource string `json:"resource,omitempty"`
	// Overtook says that it was submitted later.
	Overtook bool `json:"overtook"`
}

// Story tells what the watch has seen. It returns nil if the job was never submitted.
func (w *Watch) Story(digest string) *Story {
	if w.outcome == nil {
		return nil
	}
	j := w.job
	s := &Story{Job: w.name, Headline: w.headline(), WaitedFor: w.blockers(), Digest: digest}
	s.Steps = []Step{w.step(Submitted, j.Submit, j.Origin, "Submitted at %s, for %s and at most %s.",
		w.grid.Names[j.Origin], human.Count(j.Cores, "core"), span(w.estimate))}
	if j.InBag() {
		s.Steps[0].Text += fmt.Sprintf(" Its bag has %s, and an estimate of %s.",
			human.Count(int(j.Bag.Tasks), "task"), span(j.Bag.Estimate))
	}
	if wait := w.firstPlaced().Sub(j.Submit); wait > 0 && (w.grid.Costs.Any() || j.InBag()) && w.outcome.State.Ran() {
		s.Steps[0].Text += fmt.Sprintf(" It took %s to be placed.", span(wait))
	}
	moves := w.migrations                    // those that have no step yet
	starts := map[clock.ActorID]clock.Time{} // the latest reservation on each node
	promised := clock.Never                  // the finish that the previous step promised, if that was a move
	for _, e := range w.events {
		if e.kind == Moved {
			s.Steps = append(s.Steps, w.move(e, &moves[0]))
			promised = moves[0].Promised
			moves = moves[1:]
			continue
		}
		if e.kind == Undelivered || e.kind == Missed || e.kind == Deferred || e.kind == Evicted {
			s.Steps = append(s.Steps, w.setback(e))
			continue
		}
		if e.kind == Proposed && w.outcome.State.Ran() && e.at > w.outcome.Start {
			continue // it came too late to matter
		}
		step := w.booking(e, starts[e.node])
		if e.kind == Reserved && !w.central && e.finish > promised {
			step.Text += fmt.Sprintf(" That is %s later than the move promised.", span(e.finish.Sub(promised)))
		}
		s.Steps = append(s.Steps, step)
		starts[e.node] = e.start
		promised = clock.Never
	}
	var recorded []Step       // the steps that are known only from the run's records
	for _, m := range moves { // these are moves of copies, which the watch cannot follow
		recorded = append(recorded, w.move(event{at: m.left, finish: clock.Never}, &m))
	}
	for _, a := range w.attempts {
		recorded = append(recorded, w.interruption(a)...)
	}
	for _, step := range recorded {
		// An interrupted job is queued again at the same instant, and the interruption must come before that step.
		i := slices.IndexFunc(s.Steps, func(other Step) bool {
			return *other.Time > *step.Time || *other.Time == *step.Time && step.Kind == Interrupted
		})
		if i < 0 {
			i = len(s.Steps)
		}
		s.Steps = slices.Insert(s.Steps, i, step)
	}
	s.Steps = append(s.Steps, w.ending(starts)...)
	return s
}

// firstPlaced returns when the job was first queued, planned, moved or started.
func (w *Watch) firstPlaced() clock.Time {
	first := w.outcome.Start
	if len(w.events) > 0 {
		first = min(first, w.events[0].at)
	}
	if len(w.migrations) > 0 {
		first = min(first, w.migrations[0].left)
	}
	if len(w.attempts) > 0 {
		first = min(first, w.attempts[0].Start)
	}
	return first
}

func span(d clock.Duration) string { return human.Span(d.Seconds()) }

func (w *Watch) step(kind Kind, at clock.Time, node clock.ActorID, format string, args ...any) Step {
	return Step{Time: new(at.Seconds()), Kind: kind, Node: w.grid.Names[node], Text: fmt.Sprintf(format, args...)}
}

func because(cause string) string {
	if cause == "" {
		return ""
	}
	return ", " + cause
}

// setback tells of something that has kept the job from a place or a start.
func (w *Watch) setback(e event) Step {
	name := w.grid.Names[e.node]
	switch e.kind {
	case Undelivered:
		return w.step(e.kind, e.at, e.node, "Its transfer to %s had been lost to an outage, so it was to be placed again.", name)
	case Missed:
		return w.step(e.kind, e.at, e.node, "Lost its reservation, since it was still in transit to %s.", name)
	case Evicted:
		return w.step(e.kind, e.at, e.node, "Was taken out of the queue of %s, which had left the grid.", name)
	}
	hour := "cleaner"
	if w.grid.Objective.Price {
		hour = "cheaper"
	}
	s := w.step(e.kind, e.at, e.node, "Was deferred to a %s time on %s: %v, %s away.", hour, name, e.start, span(e.start.Sub(e.at)))
	s.Start = new(e.start.Seconds())
	return s
}

// booking tells of a change in the job's place in a queue. Was is the start that it had reserved there before.
func (w *Watch) booking(e event, was clock.Time) (s Step) {
	name := w.grid.Names[e.node]
	switch e.kind {
	case Proposed:
		s = w.step(e.kind, e.at, e.node, "A stand-in joined the queue of %s, behind %s.",
			name, human.Count(e.ahead, "job"))
		if e.start == clock.Never {
			return s
		}
		s.Text += fmt.Sprintf(" It reserved a start at %v.", e.start)
	case Queued:
		return w.step(e.kind, e.at, e.node, "Joined the queue of %s, behind %s.", name, human.Count(e.ahead, "job"))
	case Advanced:
		s = w.step(e.kind, e.at, e.node, "Its start on %s came forward by %s, to %v%s.",
			name, span(was.Sub(e.start)), e.start, because(e.cause))
		s.Gain = new(was.Sub(e.start).Seconds())
	default:
		s = w.step(e.kind, e.at, e.node, "Reserved a start on %s at %v, %s away%s.",
			name, e.start, span(e.start.Sub(e.at)), because(e.cause))
	}
	s.Start = new(e.start.Seconds())
	return s
}

func (w *Watch) move(e event, m *hop) Step {
	from := w.grid.Names[m.From]
	s := w.step(Moved, e.at, m.To, "Left %s for %s%s; the way took %s.",
		from, w.grid.Names[m.To], because(e.cause), span(m.Arrival.Sub(e.at)))
	if m.congestion > 0 {
		s.Text += " Of that, " + span(m.congestion) + " was lost to other transfers on its links."
	}
	switch spec := w.grid.Specs[m.From]; {
	case spec.Presence != nil && (e.at < spec.Presence.Joins || e.at >= spec.Presence.Leaves):
		s.Text += " At that time " + from + " was not in the grid."
	case !spec.CanHold(&w.job.Request):
		s.Text += " It was too large for " + from + "."
	case spec.Admission != nil && !spec.Admission.Admits(w.job, m.From == w.job.Origin):
		s.Text += " The policy of " + from + " would have rejected it."
	case m.Promised == clock.Never:
		s.Text += " This scheme promises no finish."
	case e.finish == clock.Never:
		s.Text += fmt.Sprintf(" The move promised a finish at %v.", m.Promised)
	default:
		gain := e.finish.Sub(m.Promised)
		s.Gain = new(gain.Seconds())
		direction := "sooner"
		if gain < 0 {
			direction = "later"
		}
		s.Text += fmt.Sprintf(" The move promised a finish at %v, %s %s than was then in sight on %s.",
			m.Promised, span(max(gain, -gain)), direction, from)
	}
	return s
}

func (w *Watch) interruption(a attempt) []Step {
	kept, cause := "all that work was lost", a.Cause
	if cause == nodes.ByOutage {
		cause = "stopped by an outage"
	}
	if a.Saved > 0 {
		kept = "a checkpoint kept " + span(a.Saved) + " of it"
	}
	return []Step{
		w.step(Started, a.Start, a.node, "Started on %s.", w.grid.Names[a.node]),
		w.step(Interrupted, a.end, a.node, "Was %s after %s; %s.", cause, span(a.end.Sub(a.Start)), kept),
	}
}

// ending tells of the last execution. Starts has the latest reservation on each node.
func (w *Watch) ending(starts map[clock.ActorID]clock.Time) []Step {
	o := w.outcome
	if !o.State.Ran() {
		return []Step{{Kind: Ended, Node: w.grid.Names[w.ranOn], Text: "It never ran to its end: " + o.Reason + "."}}
	}
	end := "Completed"
	if o.State != nodes.Completed {
		end = "Was stopped (" + o.Reason + ")"
	}
	if o.Slowed > 0 {
		end += ", having lost " + span(o.Slowed) + " to others on its core,"
	}
	late := ""
	if planned, ok := starts[w.ranOn]; ok && w.central && planned < o.Start {
		late = fmt.Sprintf(", %s later than the broker had planned", span(o.Start.Sub(planned)))
	}
	return []Step{
		w.step(Started, o.Start, w.ranOn, "Started on %s%s.", w.grid.Names[w.ranOn], late),
		w.step(Ended, o.Finish, w.ranOn, "%s after %s.", end, span(o.Finish.Sub(o.Start))),
	}
}

func (w *Watch) headline() string {
	o, origin := w.outcome, w.grid.Names[w.job.Origin]
	if !o.State.Ran() {
		return fmt.Sprintf("Job %s, from %s, never ran to its end.", w.name, origin)
	}
	wait := o.Start.Sub(w.job.Submit)
	var transit clock.Duration
	for _, m := range w.migrations {
		transit += m.Arrival.Sub(m.left)
	}
	switch {
	case len(w.attempts) > 0:
		return fmt.Sprintf("Job %s, from %s, had %s, and began its last execution on %s after %s.",
			w.name, origin, human.Count(len(w.attempts), "interruption"), w.grid.Names[w.ranOn], span(wait))
	case wait == 0:
		return fmt.Sprintf("Job %s ran at once on %s, where it was submitted.", w.name, origin)
	case transit == 0:
		return fmt.Sprintf("Job %s waited %s and ran on %s, where it was submitted.", w.name, span(wait), origin)
	}
	return fmt.Sprintf("Job %s, from %s, ran on %s after %s. It waited %s, of which %s in transit.",
		w.name, origin, w.grid.Names[w.ranOn], human.Count(len(w.migrations), "move"), span(wait), span(transit))
}

func (w *Watch) blockers() []Blocker {
	blockers := []Blocker{}
	for _, o := range slices.Backward(w.endedWhileWaiting[w.ranOn]) {
		// A job that ended while this one still awaited a busy broker has not held it up.
		awaitedBroker := w.grid.Costs.Any() && !w.keeper && o.until <= w.firstPlaced()
		inTheWay := o.until <= w.outcome.Start && !awaitedBroker
		b := Blocker{
			Job: w.grid.JobName(o.job), Cores: overlap(o.cores, w.outcome.Cores), Finish: o.until.Seconds(),
			Overtook: o.job.Compare(w.job.Key) > 0,
		}
		if b.Cores == 0 && o.until == w.outcome.Start {
			b.Resource = w.sharedResource(o.job)
		}
		if inTheWay && (b.Cores > 0 || b.Resource != "") {
			blockers = append(blockers, b)
		}
	}
	return blockers
}

// sharedResource returns the name of a resource that the job and another both need, or "".
func (w *Watch) sharedResource(other nodes.Key) string {
	spec := w.grid.Specs[w.ranOn]
	for i, r := range spec.Resources {
		if spec.NeedsOf(other)[i] > 0 && spec.NeedsOf(w.job.Key)[i] > 0 {
			return r.Name
		}
	}
	return ""
}

func overlap(these, those []nodes.CoreRange) (cores int) {
	for _, a := range these {
		for _, b := range those {
			cores += int(max(min(a.First+a.Count, b.First+b.Count)-max(a.First, b.First), 0))
		}
	}
	return cores
}
