package nodes

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// A server is the brokering side of an actor. It does one piece of work at a time, a message or a decision.
//
// Messages take their turns in order of arrival. A decision goes ahead of the messages that still wait, because it
// is a part of handling one whose turn has come. Otherwise a job would stand in the queue twice.
type server struct {
	grid    *Grid
	speed   float64
	history *outage.History // the actor's own outages; nil if the grid has none

	busyUntil clock.Time // when the work that has been booked is done
	fraction  float64    // the part of a microsecond by which that has been rounded down

	queue      []clock.Event
	booked     bool           // whether the first message of the queue has been booked
	done       clock.Time     // when that message is done
	foreground int            // how many of the queued messages keep the run alive
	taken      [1]clock.Event // the inbox of the present step

	bags  map[BagID]bool // those that have been noted
	meter serverMeter
}

// newServer returns nil if nothing costs time.
func newServer(self clock.ActorID, grid *Grid) *server {
	if !grid.DecisionsTakeTime() {
		return nil
	}
	s := &server{grid: grid, speed: 1}
	if !grid.isNode(self) && grid.Costs.BrokerSpeed > 0 {
		s.speed = grid.Costs.BrokerSpeed
	}
	if grid.Failures != nil {
		s.history = grid.Failures.Outages.Of(outage.Actor(self))
	}
	s.meter = newServerMeter(grid, s.history)
	return s
}

// takeIn queues the messages that arrive now, and returns the one that is done, if any is. Messages that cost
// nothing do not queue.
func (s *server) takeIn(now clock.Time, arrived []clock.Event, down bool) []clock.Event {
	if s.grid.Costs.Message == 0 {
		return arrived
	}
	for _, e := range arrived {
		s.queue = append(s.queue, e)
		if !e.Background {
			s.foreground++
		}
	}
	if down || !s.booked || s.done > now {
		return nil
	}
	s.booked = false
	s.taken[0] = s.queue[0]
	if !s.taken[0].Background {
		s.foreground--
	}
	s.queue[0] = clock.Event{}
	if len(s.queue) == 1 {
		s.queue = s.queue[:0] // This keeps the memory, which spares most messages an allocation.
	} else {
		s.queue = s.queue[1:]
	}
	return s.taken[:]
}

// endStep books the next message, and asks for a step when it is done. It does nothing for a nil server.
func (s *server) endStep(c *clock.Context, down bool) {
	if s != nil && len(s.queue) > 0 {
		s.serveQueue(c, down)
	}
}

func (s *server) serveQueue(c *clock.Context, down bool) {
	if !s.booked {
		s.booked = true
		s.done = s.book(c, s.queue[0].At, s.messageLength(), 0)
	}
	at := s.done
	if down {
		at = max(at, s.history.Next(c.Now()).To)
	}
	if s.foreground > 0 {
		c.WakeToSend(at)
	} else {
		c.WakeToSendInBackground(at)
	}
}

// messageLength is in microseconds. It is at least one, so that each message is done at an instant of its own.
func (s *server) messageLength() float64 { return max(float64(s.grid.Costs.Message)/s.speed, 1) }

// caughtUp returns when the booked work and the queued messages would be done, if no decision came between them.
func (s *server) caughtUp(now clock.Time) clock.Time {
	unbooked := len(s.queue)
	if s.booked {
		unbooked--
	}
	length := min(s.fraction+float64(float64(unbooked)*s.messageLength()), float64(clock.Forever/2))
	return min(max(now, s.busyUntil).Add(clock.Duration(length)), clock.Never)
}

func (s *server) noteBag(j *Job) (bags int) {
	if s.grid.Costs.Bag == 0 || !j.InBag() || s.bags[j.BagID()] {
		return 0
	}
	if s.bags == nil {
		s.bags = map[BagID]bool{}
	}
	s.bags[j.BagID()] = true
	return 1
}

func (s *server) decide(c *clock.Context, d Decision) clock.Time {
	if min(d.Jobs, d.Candidates, d.Bags) < 0 || d.Waited < 0 {
		clock.Failf("reported a decision with a negative number in it: %+v", d)
	}
	s.meter.decisions++
	s.meter.bags += int64(d.Bags)
	costs, fixed := &s.grid.Costs, s.grid.DecisionTime
	if d.Continues {
		fixed = 0
	}
	cost := float64(float64(d.Jobs)*float64(costs.Job)) + float64(float64(d.Candidates)*float64(costs.Candidate))
	cost += float64(float64(d.Bags) * float64(costs.Bag))
	if cost == 0 && fixed == 0 {
		return c.Now()
	}
	return s.book(c, c.Now().Add(-d.Waited), cost/s.speed, fixed)
}

// book adds a piece of work that was called for at some time, and returns when it is done, or Never. The work is so
// many microseconds long, and stands still during an outage. Its fixed time is a plain delay on top of that.
func (s *server) book(c *clock.Context, due clock.Time, microseconds float64, fixed clock.Duration) clock.Time {
	start := max(c.Now(), s.busyUntil)
	if start == clock.Never {
		return clock.Never
	}
	whole, fraction := math.Modf(s.fraction + microseconds)
	if float64(start)+whole > float64(clock.Never/2) {
		clock.Failf("its backlog runs past the end of virtual time; lower brokering.costs")
	}
	s.fraction = fraction
	length := clock.Duration(whole)
	end := start.Add(length)
	if s.history != nil {
		end = s.history.AfterUptime(start, length)
	}
	done := min(end.Add(fixed), clock.Never)
	s.busyUntil = done
	if s.history != nil && done < clock.Never {
		s.busyUntil = min(done, s.history.Next(end).To) // An actor that comes back may have dropped the decision.
	}
	// A message is booked only when its turn is next, so the backlog shows in the time from due to start.
	s.meter.note(c, work{due: due, start: start, end: s.busyUntil, length: length + s.busyUntil.Sub(end)})
	return done
}
