package clock

import (
	"slices"

	"github.com/gridweave/gridweave/internal/traffic"
)

// A messageCounter counts what one shard's actors send. A message only adds to a tally. The tallies go into the totals
// and the timeline when a step of that timeline is over, which happens a few thousand times in the longest run.
type messageCounter struct {
	tallies      []tally // one for each name of a kind
	since, until Time    // the tallied messages were sent in this span, which lies within one step
	totals       map[string]int64
	timeline     traffic.Timeline
}

type tally struct {
	kind  *Kind
	count int64
}

func newMessageCounter() messageCounter {
	// The capacity fills whole cache lines, which no other shard then shares.
	return messageCounter{tallies: make([]tally, 0, 16), totals: map[string]int64{}}
}

// count takes messages in order of time, except for the first after a flush.
func (c *messageCounter) count(kind *Kind, at Time, messages int64) {
	if at < c.until {
		for i := range c.tallies {
			if c.tallies[i].kind == kind {
				c.tallies[i].count += messages
				return
			}
		}
	}
	c.countSlowly(kind, at, messages)
}

// countSlowly is for the first message of a step or of a kind. Kinds of one name share a tally, so that a model which
// makes its kinds as it runs cannot lengthen the list.
func (c *messageCounter) countSlowly(kind *Kind, at Time, messages int64) {
	if at >= c.until {
		c.flush()
		c.since = at
		c.until = Time(c.timeline.StepEndMicros(int64(at)))
	}
	i := slices.IndexFunc(c.tallies, func(t tally) bool { return t.kind.Name == kind.Name })
	if i < 0 {
		c.tallies = append(c.tallies, tally{kind, messages})
		return
	}
	c.tallies[i].kind = kind
	c.tallies[i].count += messages
}

// flush empties the tallies into the totals and the timeline.
func (c *messageCounter) flush() {
	for i := range c.tallies {
		t := &c.tallies[i]
		c.totals[t.kind.Name] += t.count
		c.timeline.Add(t.kind.Name, int64(c.since), t.count)
		t.count = 0
	}
	c.until = 0
}
