package script

import (
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

// A watchdog stops a run in which the script stays busy while no job starts or ends. It reads the run's records, whose
// order does not depend on shards or workers, so neither does its verdict.
type watchdog struct {
	grid  *nodes.Grid
	limit int64

	now           clock.Time
	busy, waiting int // cores and jobs in the whole grid
	progressed    bool

	// These are since the last progress.
	moves  int
	held   *Activity // the latest that tells of a held job, or nil
	holder clock.ActorID

	// These cover the present span.
	since  clock.Time
	events int64
	place  string // of the latest event
	actor  clock.ActorID
}

// longestSpan is how long events add up unless the run is stalled.
const longestSpan = 10 * clock.Minute

// Watch returns a sink that takes the script's records, and passes on all others. A nil Program returns the sink as it is.
func (p *Program) Watch(grid *nodes.Grid, next clock.Sink) clock.Sink {
	if p == nil {
		return next
	}
	w := &watchdog{grid: grid, limit: p.eventLimit(grid), since: grid.Began}
	return func(e *clock.Entry) error {
		if e.At > w.now {
			w.advance(e.At)
		}
		switch r := e.Record.(type) {
		case *Activity:
			return w.note(e.Actor, r)
		case *nodes.Change:
			w.busy += r.Busy
			w.waiting += r.Waiting
			w.progressed = w.progressed || r.Busy != 0 || r.Waiting < 0
		}
		return next(e)
	}
}

// isStalled reports whether no job runs, and the script keeps those that wait from starting: it holds them, or moves them
// on and on. Jobs that only wait for a node to come back or to join will start by themselves.
func (w *watchdog) isStalled() bool {
	const mostMovesPerJob = 100
	return w.busy == 0 && w.waiting > 0 && (w.held != nil || w.moves > mostMovesPerJob*w.waiting)
}

// advance begins a new span after progress. A run that is not stalled will progress in time, however much the script does
// meanwhile, so only the rate of its events is limited.
func (w *watchdog) advance(now clock.Time) {
	if w.progressed {
		w.progressed = false
		w.moves = 0
		w.held = nil
		w.beginSpan(w.now)
	}
	if !w.isStalled() && now.Sub(w.since) >= longestSpan {
		w.beginSpan(now)
	}
	w.now = now
}

func (w *watchdog) beginSpan(at clock.Time) {
	w.since = at
	w.events = 0
	w.place = ""
}

func (w *watchdog) note(actor clock.ActorID, a *Activity) error {
	w.events += eventsPerReport
	w.moves += a.Moves
	if a.Place != "" {
		w.place, w.actor = a.Place, actor
	}
	if a.HeldPlace != "" {
		w.held, w.holder = a, actor
	} else if actor == w.holder {
		w.held = nil
	}
	if w.events <= w.limit && w.now.Sub(w.since) <= clock.MaxInput {
		return nil
	}
	if w.held != nil && w.isStalled() {
		return w.neverPlaced()
	}
	if w.place == "" {
		return nil // The events are all outages, so the script is not to blame.
	}
	return &clock.Failure{Actor: w.grid.ActorName(w.actor), At: w.now, Cause: fmt.Sprintf(
		"%s: the script has caused more than %d messages, moves, timers and decisions in %s, in which no job started or "+
			"ended, so it may never stop; look for a loop through this line, or raise brokering.max_events",
		w.place, w.limit, human.Span(w.now.Sub(w.since).Seconds()))}
}

func (w *watchdog) neverPlaced() error {
	cause := fmt.Sprintf("%s: job %s is held here and never placed, so the run would not end; "+
		"queue, move or reject every job that is held, also if an answer never comes", w.held.HeldPlace, w.grid.JobName(w.held.Held))
	if w.place != "" {
		cause += fmt.Sprintf("\n  meanwhile no job runs, and %s goes on and on; "+
			"if that would place the job in the end, raise brokering.max_events", w.place)
	}
	return &clock.Failure{Actor: w.grid.ActorName(w.holder), At: w.held.HeldSince, Cause: cause}
}
