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

// A run has one round of each step, in this order, but for any number of the second.
const (
	Open Step = iota
	Run
	Close
	End // the workers send their last records, and report no more
)

// A Grant begins a round in a branch.
type Grant struct {
	Decision
	Postings []Posting // of the mail for the branch that it has yet to hear of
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
	From     int // the worker that heads the branch
	Standing Standing
	Postings []Posting // of the mail that the branch has sent to other branches
}

// Mail is the events that one worker has sent to one shard of another in a round.
type Mail struct {
	Round  int64
	Shard  int
	Events []clock.Event
}

// A Posting sums up some mail that is on its way to a shard.
type Posting struct {
	Shard    int
	Mails    int
	Earliest clock.Time
	Alive    bool // whether any of the events is not background
}

func postingOf(m *Mail) Posting {
	p := Posting{Shard: m.Shard, Mails: 1, Earliest: clock.Never}
	for i := range m.Events {
		p.Earliest = min(p.Earliest, m.Events[i].At)
		p.Alive = p.Alive || !m.Events[i].Background
	}
	return p
}

// merge adds a posting to a list that has at most one for each shard, in order.
func merge(postings []Posting, p Posting) []Posting {
	i, found := slices.BinarySearchFunc(postings, p, func(a, b Posting) int { return cmp.Compare(a.Shard, b.Shard) })
	if !found {
		return slices.Insert(postings, i, p)
	}
	sum := &postings[i]
	sum.Mails += p.Mails
	sum.Earliest = min(sum.Earliest, p.Earliest)
	sum.Alive = sum.Alive || p.Alive
	return postings
}
