package main

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

type broker struct {
	settings
	loads    []float64 // by node, as last reported
	nextPoll clock.Time
	deciding bool // whether the next poll waits for a decision to end
}

func (b *broker) Act(c *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		b.loads[e.From] = e.Message.(report).Load
	}
	if c.Now() >= b.nextPoll && !b.deciding {
		b.nextPoll = c.Decide(nodes.Decision{Jobs: 1, Candidates: len(b.loads)})
		b.deciding = true
	}
	if c.Now() >= b.nextPoll {
		most, least := slices.Max(b.loads), slices.Min(b.loads)
		if most > 1 && least < 1 {
			from, to := slices.Index(b.loads, most), slices.Index(b.loads, least)
			c.SendInBackground(clock.ActorID(from), order{To: clock.ActorID(to)})
		}
		for node := range b.loads {
			c.SendInBackground(clock.ActorID(node), poll{})
		}
		c.Count("polls", 1)
		b.nextPoll = c.Now().Add(b.Interval)
		b.deciding = false
	}
	c.SetBackgroundTimer(b.nextPoll)
}
