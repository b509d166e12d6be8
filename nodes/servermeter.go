package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// A work is one message or decision, as a server has booked it.
type work struct {
	due        clock.Time     // when it was called for
	start, end clock.Time     // either is Never if the actor goes down for good before then
	length     clock.Duration // the time from start to end, less any outage
}

// A serverMeter measures how hard a server works, in a fixed amount of memory.
type serverMeter struct {
	first, last clock.Time      // the grid's first and last submissions
	history     *outage.History // nil if the grid has no outages

	pieces, decisions int64 // a piece of work is a message or a decision
	totals            ServerTotals
	backlog           backlogMeter
}

func newServerMeter(grid *Grid, history *outage.History) serverMeter {
	m := serverMeter{first: grid.Began, last: max(grid.LastSubmit, grid.Began), history: history}
	m.backlog = newBacklogMeter(m.first, m.last)
	return m
}

func (m *serverMeter) note(c *clock.Context, w work) {
	m.pieces++
	m.noteOffered(c.Now(), w)
	if w.start == clock.Never {
		return
	}
	t := &m.totals
	t.Started++
	t.DelaySeconds += w.start.Sub(w.due).Seconds()
	t.LongestDelay = max(t.LongestDelay, w.start.Sub(w.due))
	if w.end <= m.last {
		t.Busy += w.length
	} else if w.start < m.last {
		t.Busy += min(w.length, m.uptime(w.start, m.last))
	}
	if w.end != clock.Never {
		t.LongestBacklog = max(t.LongestBacklog, w.end.Sub(c.Now()))
		m.backlog.note(c.Now(), w.end)
	}
}

// uptime returns for how much of a span the actor is up.
func (m *serverMeter) uptime(from, to clock.Time) clock.Duration {
	up := to.Sub(from)
	if m.history == nil {
		return up
	}
	for from < to {
		down := m.history.Next(from)
		up -= max(min(down.To, to).Sub(max(down.From, from)), 0)
		from = down.To
	}
	return up
}

// noteOffered adds a piece of work to the parts of the span in which it was called for. A decision that has waited
// stands for all that has piled up since it was due, so it is spread evenly over that time.
func (m *serverMeter) noteOffered(now clock.Time, w work) {
	if w.due > m.last || m.last == m.first {
		return
	}
	offered := &m.totals.OfferedSeconds
	position := func(t clock.Time) float64 { // in parts
		return float64(max(t.Sub(m.first), 0)) / float64(m.last.Sub(m.first)) * float64(len(offered))
	}
	from, to := float64(position(w.due)), float64(position(min(now, m.last)))
	if from == to {
		offered[min(int(from), len(offered)-1)] += w.length.Seconds()
		return
	}
	for i := int(from); float64(i) < to; i++ {
		share := (min(to, float64(i+1)) - max(from, float64(i))) / (to - from)
		offered[i] += float64(share * w.length.Seconds())
	}
}

// close emits the meter's one record.
func (m *serverMeter) close(c *clock.Context) {
	m.totals.Messages = m.pieces - m.decisions
	m.totals.Decisions = m.decisions
	m.totals.Backlog = m.backlog.close()
	c.Emit(&m.totals)
}

// maxBacklogSteps bounds a server's history of its backlog. When the steps run out, their length doubles.
const maxBacklogSteps = 160

// A backlogMeter keeps the longest backlog in each step of time.
type backlogMeter struct {
	Backlog
	began     clock.Time
	busyUntil clock.Time
}

// newBacklogMeter chooses a step that leaves room for the jobs that end after the last submission.
func newBacklogMeter(first, last clock.Time) backlogMeter {
	const stepsToLastSubmit = 120
	return backlogMeter{began: first, Backlog: Backlog{Step: last.Sub(first)/stepsToLastSubmit + 1}}
}

func (b *backlogMeter) note(now, busyUntil clock.Time) {
	b.extend(now)
	b.busyUntil = busyUntil
	longest := &b.Longest[len(b.Longest)-1]
	*longest = max(*longest, busyUntil.Sub(now))
}

// extend adds the steps up to a time. Each begins with what is left of the work that has been booked.
func (b *backlogMeter) extend(to clock.Time) {
	for {
		next := b.began.Add(clock.Duration(len(b.Longest)) * b.Step)
		switch {
		case next > to:
			return
		case len(b.Longest) == maxBacklogSteps:
			b.coarsen()
		default:
			b.Longest = append(b.Longest, max(b.busyUntil.Sub(next), 0))
		}
	}
}

func (b *backlogMeter) coarsen() {
	half := len(b.Longest) / 2
	for i := range half {
		b.Longest[i] = max(b.Longest[2*i], b.Longest[2*i+1])
	}
	b.Longest = b.Longest[:half]
	b.Step *= 2
}

func (b *backlogMeter) close() Backlog {
	b.extend(b.busyUntil - 1)
	return b.Backlog
}
