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

// A serverMeter measures how hard a server works, in a bounded amount of memory.
type serverMeter struct {
	first, last clock.Time      // the grid's first and last submissions
	history     *outage.History // nil if the grid has no outages

	decisions int64
	bags      int64
	totals    ServerTotals
	longWork  work // the piece for which work may have piled up most lately
}

const (
	// maxBacklogSteps bounds a server's history of its backlog. When the steps run out, their length doubles.
	maxBacklogSteps = 160
	// stepsToLastSubmit leaves some of those steps for the jobs that end after the last submission.
	stepsToLastSubmit = 120
)

func newServerMeter(grid *Grid, history *outage.History) serverMeter {
	m := serverMeter{first: grid.Began, last: max(grid.LastSubmit, grid.Began), history: history}
	m.totals.Backlog.Step = m.last.Sub(m.first)/stepsToLastSubmit + 1
	return m
}

func (m *serverMeter) note(c *clock.Context, w work) {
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
		w.due = max(w.due, m.first)
		m.stepBacklog(m.pileOf(c.Now(), w))
		m.sampleBacklog(m.pileOf(c.Now(), m.backdated(w)))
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

// A pile is a piece of work as a part of the backlog. Work may be booked long after it was due, so the backlog of
// a time is known only in hindsight: it is the longest that any pile gives for that time.
//
// A decision that has waited may stand for all the jobs that have come since it was due. They are taken to have come
// evenly. The backlog of a broker that merges them is then like that of one that does not.
type pile struct {
	work
	whole clock.Time // by when all of it had come
}

func (m *serverMeter) pileOf(now clock.Time, w work) pile {
	return pile{work: w, whole: max(min(now, m.last), w.due)}
}

// backdated takes work that follows closely on a long piece to have piled up since that began. The backlog of a scheme
// that merges without reporting its wait would otherwise drop after each decision, and hide the trend from the samples.
// This overstates the backlog by up to twice the long piece, so only the test for saturation uses it.
func (m *serverMeter) backdated(w work) work {
	long := m.longWork
	if w.end.Add(w.length) >= long.end.Add(long.length) {
		m.longWork = w
	}
	if w.start < long.end.Add(long.length) {
		w.due = min(w.due, long.start)
	}
	return w
}

// backlog returns how long work that came at some time, from due on, would have waited for this pile.
func (p *pile) backlog(at clock.Time) clock.Duration {
	if at >= p.whole {
		return max(p.end.Sub(at), 0)
	}
	share := float64(at.Sub(p.due)) / float64(p.whole.Sub(p.due))
	return p.start.Sub(at) + clock.Duration(share*float64(p.end.Sub(p.start)))
}

// longestBacklog returns the longest backlog from one time to another. It rises or falls evenly until the pile is whole,
// and falls from then on.
func (p *pile) longestBacklog(from, to clock.Time) clock.Duration {
	from = max(from, p.due)
	return max(p.backlog(from), p.backlog(max(min(to, p.whole), from)))
}

func (m *serverMeter) sampleBacklog(p pile) {
	samples, span := &m.totals.BacklogSamples, m.last.Sub(m.first)
	for i := range samples {
		at := m.first.Add(span * clock.Duration(i+1) / clock.Duration(len(samples)))
		if p.due <= at && at < p.end {
			samples[i] = max(samples[i], p.backlog(at))
		}
	}
}

func (m *serverMeter) stepBacklog(p pile) {
	b := &m.totals.Backlog
	for p.end.Sub(m.first) > maxBacklogSteps*b.Step {
		b.coarsen()
	}
	for i := int(p.due.Sub(m.first) / b.Step); clock.Duration(i)*b.Step < p.end.Sub(m.first); i++ {
		for len(b.Longest) <= i {
			b.Longest = append(b.Longest, 0)
		}
		from := m.first.Add(clock.Duration(i) * b.Step)
		b.Longest[i] = max(b.Longest[i], p.longestBacklog(from, from.Add(b.Step-1)))
	}
}

func (b *Backlog) coarsen() {
	merged := make([]clock.Duration, (len(b.Longest)+1)/2)
	for i, longest := range b.Longest {
		merged[i/2] = max(merged[i/2], longest)
	}
	b.Longest = merged
	b.Step *= 2
}

// close emits the meter's one record.
func (m *serverMeter) close(c *clock.Context) {
	totals := m.totals
	totals.Decisions = m.decisions
	totals.Bags = m.bags
	for _, longest := range totals.Backlog.Longest {
		totals.LongestBacklog = max(totals.LongestBacklog, longest)
	}
	c.Emit(&totals)
}
