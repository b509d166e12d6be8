package flows

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/minheap"
)

// A rate is in bits per second.
type rate = float64

const (
	// unlimited is the rate of a route that no link holds back yet, and the level of a link that holds none back.
	unlimited rate = math.MaxFloat64
	// tolerance is the factor within which two rates count as equal. Rounding would otherwise spread through the network.
	tolerance = 1 + 1e-11
)

// A channel is one direction of a link.
type channel struct {
	bandwidth rate
	routes    []*route // those that use it
	level     rate     // the rate of the routes whose bottleneck it is

	// These belong to the solution that is under way.
	touched bool // whether share and turn are out of date
	share   rate // as fairShare gives it
	turn    rate // the rate at which it next changes any route
}

func newChannel(bandwidth rate) *channel {
	return &channel{bandwidth: bandwidth, level: unlimited, turn: unlimited}
}

// A route is all the flows from one node to another. They always have the same rate, so the solver treats them as one.
type route struct {
	rate       rate     // of each flow
	flows      float64  // how many there are
	bottleneck *channel // nil while the rate is unlimited
	channels   []*channel
	changed    bool // whether it is in the solver's list of changes

	progress
}

// A solver keeps the routes' rates max-min fair, and visits only the routes whose rates change.
//
// The plain method, progressive filling, raises all rates together from zero, and fixes those on each channel as it
// becomes full. The solver goes through the same levels in the same order, but takes every route to stop at its old rate
// again unless a channel says otherwise. A channel need then be looked at only if one of its routes has changed.
type solver struct {
	touched []*channel
	turns   minheap.Heap[turn]
	changes []*route
}

// A turn is a channel's place in the order of rates. It is void if the channel has another by then.
type turn struct {
	at      rate
	channel *channel
}

func (t turn) Before(o turn) bool { return t.at < o.at }

// setFlows changes the number of flows on a route. The rates are out of date until solve is called.
func (s *solver) setFlows(r *route, flows int) {
	for _, c := range r.channels {
		if r.flows == 0 {
			c.routes = append(c.routes, r)
		} else if flows == 0 {
			i := slices.Index(c.routes, r)
			c.routes = slices.Delete(c.routes, i, i+1)
		}
	}
	if r.flows == 0 {
		r.rate, r.bottleneck = unlimited, nil
	}
	r.flows = float64(flows)
	s.noteChange(r)
}

func (s *solver) noteChange(r *route) {
	if !r.changed {
		r.changed = true
		s.changes = append(s.changes, r)
	}
	for _, c := range r.channels {
		s.touch(c)
	}
}

func (s *solver) touch(c *channel) {
	if !c.touched {
		c.touched = true
		s.touched = append(s.touched, c)
	}
}

// solve brings the rates up to date. It returns the routes whose flows or rates may have changed, in a list that is valid
// until the next change.
func (s *solver) solve() []*route {
	for s.giveTurns(); len(s.turns) > 0; s.giveTurns() {
		switch t := s.turns.Pop(); {
		case t.at != t.channel.turn:
		case t.channel.share/tolerance > t.channel.level:
			s.release(t.channel)
		default:
			s.fill(t.channel)
		}
	}
	changes := s.changes
	for _, r := range changes {
		r.changed = false
	}
	s.changes = s.changes[:0]
	return changes
}

// giveTurns works out at what rate each touched channel becomes full, or stops holding its routes back.
func (s *solver) giveTurns() {
	for _, c := range s.touched {
		c.touched = false
		c.share = c.fairShare()
		if at := min(c.share, c.level); at != c.turn {
			c.turn = at
			if at != unlimited {
				s.turns.Push(turn{at, c})
			}
		}
	}
	s.touched = s.touched[:0]
}

// release lets the routes rise that a channel has held back, since it now has room at their old rate.
func (s *solver) release(c *channel) {
	c.level, c.turn = unlimited, unlimited
	s.touch(c)
	for _, r := range c.routes {
		if r.bottleneck == c {
			r.rate, r.bottleneck = unlimited, nil
			s.noteChange(r)
		}
	}
}

// fill holds the routes of a full channel to its fair share.
func (s *solver) fill(c *channel) {
	if c.share < c.level/tolerance {
		c.level = c.share
	}
	c.turn = unlimited
	c.touched = true // The changes below are its own, so they must not give it another turn.
	for _, r := range c.routes {
		if r.rate/tolerance > c.level {
			r.rate, r.bottleneck = c.level, c
			s.noteChange(r)
		}
	}
	c.touched = false
}

// fairShare returns the rate at which the channel becomes full, if its routes rise together and each stops where another
// channel holds it. That is unlimited if it never does.
func (c *channel) fairShare() rate {
	// The first pass takes every other channel to hold its routes first, which is mostly right. Further passes rise to the
	// answer from below.
	share, settled := c.shareBeside(math.Nextafter(unlimited, 0))
	for !settled {
		var next rate
		next, settled = c.shareBeside(share)
		settled = settled || next <= share
		share = max(share, next)
	}
	return share
}

// shareBeside divides what is left by the routes that other channels hold to some rate or less. It reports whether the
// result has the same routes below it, and so is the fair share.
func (c *channel) shareBeside(held rate) (share rate, settled bool) {
	room, rising := c.bandwidth, 0.0
	fastestHeld, slowestOther := rate(0), unlimited
	for _, r := range c.routes {
		switch {
		case r.bottleneck == c:
			rising += r.flows
		case r.rate <= held:
			room -= float64(r.rate * r.flows)
			fastestHeld = max(fastestHeld, r.rate)
		default:
			rising += r.flows
			slowestOther = min(slowestOther, r.rate)
		}
	}
	switch {
	case room < 0:
		return 0, false
	case rising == 0:
		return unlimited, true
	}
	share = room / rising
	return share, fastestHeld <= share && share <= slowestOther
}
