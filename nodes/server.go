package nodes

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// A server is the brokering side of an actor. It does one piece of work at a time, a message or a decision, in the
// order in which they come. The end of each piece is therefore known as soon as it joins the queue.
type server struct {
	grid    *Grid
	speed   float64
	history *outage.History // the actor's own outages; nil if the grid has none

	busyUntil clock.Time
	fraction  float64 // the part of a microsecond by which the work so far has been rounded down

	queued     []queuedMessage
	foreground int           // how many of the queued messages keep the run alive
	taken      []clock.Event // the messages of the present step

	meter serverMeter
}

type queuedMessage struct {
	clock.Event
	done clock.Time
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

// takeIn queues the messages that arrive now, and returns those that are done. Messages that cost nothing do not queue.
func (s *server) takeIn(c *clock.Context, arrived []clock.Event, down bool) []clock.Event {
	if s.grid.Costs.Message == 0 {
		return arrived
	}
	for _, e := range arrived {
		s.queued = append(s.queued, queuedMessage{e, s.serve(c, c.Now(), float64(s.grid.Costs.Message), 0)})
		if !e.Background {
			s.foreground++
		}
	}
	s.taken = s.taken[:0]
	for !down && len(s.queued) > 0 && s.queued[0].done <= c.Now() {
		s.takeFirst()
	}
	s.wake(c, down)
	return s.taken
}

func (s *server) takeFirst() {
	e := s.queued[0].Event
	s.taken = append(s.taken, e)
	if !e.Background {
		s.foreground--
	}
	s.queued[0] = queuedMessage{}
	if len(s.queued) == 1 {
		s.queued = s.queued[:0] // This keeps the memory, which spares most messages an allocation.
	} else {
		s.queued = s.queued[1:]
	}
}

// wake asks for a step when the next message is done.
func (s *server) wake(c *clock.Context, down bool) {
	if len(s.queued) == 0 {
		return
	}
	at := s.queued[0].done
	if down {
		at = max(at, s.history.Next(c.Now()).To)
	}
	if s.foreground > 0 {
		c.WakeToSend(at)
	} else {
		c.WakeToSendInBackground(at)
	}
}

func (s *server) decide(c *clock.Context, d Decision) clock.Time {
	if min(d.Jobs, d.Candidates) < 0 || d.Waited < 0 {
		clock.Failf("reported a decision with a negative number in it: %+v", d)
	}
	s.meter.decisions++
	costs, fixed := &s.grid.Costs, s.grid.DecisionTime
	if d.Continues {
		fixed = 0
	}
	cost := float64(float64(d.Jobs)*float64(costs.Job)) + float64(float64(d.Candidates)*float64(costs.Candidate))
	return s.serve(c, c.Now().Add(-d.Waited), cost, fixed)
}

// serve books a piece of work that was called for at some time, and returns when it is done, or Never. Its cost
// is in microseconds at speed 1, and stands still during an outage. Its fixed time is a plain delay on top.
func (s *server) serve(c *clock.Context, due clock.Time, cost float64, fixed clock.Duration) clock.Time {
	start := max(c.Now(), s.busyUntil)
	whole, fraction := math.Modf(s.fraction + cost/s.speed)
	if start < clock.Never && float64(start)+whole > float64(clock.Never/2) {
		clock.Failf("its backlog runs past the end of virtual time; lower brokering.costs")
	}
	s.fraction = fraction
	length := clock.Duration(whole)
	end := start.Add(length)
	if s.history != nil {
		end = s.history.AfterUptime(start, length)
	}
	s.busyUntil = min(end.Add(fixed), clock.Never)
	s.meter.note(c, work{due: due, start: start, end: s.busyUntil, length: length + fixed})
	return s.busyUntil
}
