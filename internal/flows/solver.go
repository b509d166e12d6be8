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

	room [3]*route // backs routes on most channels, which spares a cache miss
}

func newChannel(bandwidth rate) *channel {
	c := &channel{bandwidth: bandwidth, level: unlimited, turn: unlimited}
	c.routes = c.room[:0]
	return c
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
	fresh   []turn // those given last, which are not in the heap yet
	turns   minheap.Heap[turn]
	changes []*route
}

// A turn is a channel's place in the order of rates.
type turn struct {
	at      rate
	channel *channel
}

func (t turn) Before(o turn) bool { return t.at < o.at }

func (t turn) isVoid() bool { return t.at != t.channel.turn }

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
	for c := s.nextTurn(); c != nil; c = s.nextTurn() {
		if c.share/tolerance > c.level {
			s.release(c)
		} else {
			s.fill(c)
		}
	}
	changes := s.changes
	for _, r := range changes {
		r.changed = false
	}
	s.changes = s.changes[:0]
	return changes
}

// nextTurn returns the channel that is the next to become full, or to stop holding its routes back, or nil if none does.
func (s *solver) nextTurn() *channel {
	// A route that rises gives a turn to each of its channels, and the first of those makes most of the others void. New turns
	// therefore stay out of the heap until one turn has been taken.
	for _, t := range s.fresh {
		if !t.isVoid() && !t.channel.touched {
			s.turns.Push(t)
		}
	}
	s.fresh = s.fresh[:0]
	first := turn{at: unlimited}
	for _, c := range s.touched {
		c.touched = false
		c.share = c.fairShare()
		c.turn = min(c.share, c.level)
		if c.turn == unlimited {
			continue
		}
		s.fresh = append(s.fresh, turn{c.turn, c})
		if c.turn < first.at {
			first = turn{c.turn, c}
		}
	}
	s.touched = s.touched[:0]
	for len(s.turns) > 0 && s.turns[0].Before(first) {
		if t := s.turns.Pop(); !t.isVoid() {
			return t.channel
		}
	}
	return first.channel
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
	if len(c.routes) == 1 {
		return c.shareOfOne(c.routes[0])
	}
	// The first pass takes every other channel to hold its routes first, which is mostly right. Further passes rise to the
	// answer from below.
	share, settled := c.shareBeside(unlimited / 2)
	for !settled {
		var next rate
		next, settled = c.shareBeside(share)
		settled = settled || next <= share
		share = max(share, next)
	}
	return share
}

// shareOfOne is fairShare for the usual case of a single route.
func (c *channel) shareOfOne(r *route) rate {
	if share := c.bandwidth / r.flows; r.bottleneck == c || r.rate > share {
		return share
	}
	return unlimited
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
