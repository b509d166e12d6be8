package gvt

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A Message goes from one worker to another. It is a [*Grant], a [*Report] or a [*Mail].
type Message interface{ isMessage() }

func (*Grant) isMessage()  {}
func (*Report) isMessage() {}
func (*Mail) isMessage()   {}

// A Step is what a round is for.
type Step uint8

// A run has an Open round, any number of Run rounds, a Close round and an End round.
const (
	Open Step = iota
	Run
	Close
	End // the workers send their last records, and report no more
)

// A Grant begins a round in a branch.
type Grant struct {
	Decision
	InTransit []Transit // the mail that has been sent to the branch since its last grant
}

// A Decision is what the roots have made of the last round.
type Decision struct {
	Round int64
	Step  Step
	GVT   clock.Time // no event is pending before this, so the records up to here are complete
	Sends Sends
	Reach clock.Time // as in a [clock.Grant]
	Final clock.Time // likewise
	Flush bool       // whether every worker is to send a batch with its records from before GVT
}

// A Report ends a round in a branch.
type Report struct {
	From      int // the worker that heads the branch
	Summary   Summary
	InTransit []Transit // the mail that the branch has sent to other branches
}

// Mail is the events that one worker has sent to one shard of another in a round.
type Mail struct {
	Round  int64
	Shard  int
	Events []clock.Event
}

// A Transit sums up some mail that is on its way to a shard.
type Transit struct {
	Shard    int
	Mails    int
	Earliest clock.Time
	Alive    bool // whether any of the events is not background
}

func transitOf(m *Mail) Transit {
	t := Transit{Shard: m.Shard, Mails: 1, Earliest: clock.Never}
	for i := range m.Events {
		t.Earliest = min(t.Earliest, m.Events[i].At)
		t.Alive = t.Alive || !m.Events[i].Background
	}
	return t
}

// merge adds to a list that has at most one entry for each shard, in order.
func merge(inTransit []Transit, t Transit) []Transit {
	i, found := slices.BinarySearchFunc(inTransit, t, func(a, b Transit) int { return cmp.Compare(a.Shard, b.Shard) })
	if !found {
		return slices.Insert(inTransit, i, t)
	}
	sum := &inTransit[i]
	sum.Mails += t.Mails
	sum.Earliest = min(sum.Earliest, t.Earliest)
	sum.Alive = sum.Alive || t.Alive
	return inTransit
}
