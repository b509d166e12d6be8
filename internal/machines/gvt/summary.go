package gvt

import (
	"cmp"

	"github.com/gridweave/gridweave/clock"
)

// A Summary sums up where some shards stand, counting the mail that is on its way to them. Its size does not depend on
// how many they are.
type Summary struct {
	Next  clock.Time // the earliest pending event
	Sends Sends
	Alive bool       // whether any pending event is not background
	Last  clock.Time // the latest instant at which anything has happened
	Final clock.Time // the latest instant that has been marked as final

	Unsent  int            // the most records that one worker has made since its last batch
	Failure *clock.Failure // that of the lowest shard that has failed
}

// Sends is the two earliest of the times at which each of some shards may next send.
type Sends struct {
	First, Second clock.Time
	Shard         int // the one that may send first
}

// noShards is the summary of no shard at all, to which others are added.
var noShards = Summary{Next: clock.Never, Sends: Sends{clock.Never, clock.Never, -1}, Last: -1}

// note takes in that a shard may send at a time, if not sooner.
func (s *Sends) note(shard int, at clock.Time) {
	switch {
	case shard == s.Shard:
		s.First = min(s.First, at)
	case at < s.First:
		*s = Sends{First: at, Second: s.First, Shard: shard}
	default:
		s.Second = min(s.Second, at)
	}
}

// add takes in the summary of other shards.
func (s *Summary) add(other *Summary) {
	s.Next = min(s.Next, other.Next)
	s.Sends.note(other.Sends.Shard, other.Sends.First)
	s.Sends.Second = min(s.Sends.Second, other.Sends.Second)
	s.Alive = s.Alive || other.Alive
	s.Last = max(s.Last, other.Last)
	s.Final = max(s.Final, other.Final)
	s.Unsent = max(s.Unsent, other.Unsent)
	s.Failure = cmp.Or(s.Failure, other.Failure)
}

// expect takes in mail for one of the shards. Its receiver may answer at once.
func (s *Summary) expect(t Transit) {
	s.Next = min(s.Next, t.Earliest)
	s.Sends.note(t.Shard, t.Earliest)
	s.Alive = s.Alive || t.Alive
}

// summaryOf returns the summary of all the shards, from the reports of the roots.
func summaryOf(reports []*Report) Summary {
	all := noShards
	for _, r := range reports {
		all.add(&r.Summary)
	}
	for _, r := range reports {
		for _, t := range r.InTransit {
			all.expect(t)
		}
	}
	return all
}

// update takes in the report of the one shard that the summary is of.
func (s *Summary) update(shard int, r *clock.Report) {
	s.Next = r.Next
	s.Sends = Sends{First: r.NextSend, Second: clock.Never, Shard: shard}
	s.Alive = r.Alive
	if r.Events > 0 {
		s.Last = r.Last
	}
	s.Final = r.Final
	s.Failure = r.Failure
}

// horizon returns how far the one of the shards that may send first may run. None of the others may run farther.
func (s *Summary) horizon(layout *clock.Layout, d *Decision) clock.Time {
	return layout.Horizon(s.Sends.First, d.Sends.First, d.Sends.Second)
}

// isDue reports whether the shards have anything to do in a round. Background events run only as far as the run reaches.
func (s *Summary) isDue(layout *clock.Layout, d *Decision) bool {
	return d.Step != Run || s.Next < s.horizon(layout, d) && (s.Alive || s.Next <= d.Reach)
}

// following returns the decision for the next round, given the summary of all the shards.
func (d *Decision) following(layout *clock.Layout, all *Summary) Decision {
	next := Decision{
		Round: d.Round + 1, Step: Run, GVT: all.Next, Sends: all.Sends,
		Reach: max(d.Reach, all.Last), Final: all.Final,
	}
	next.Flush = all.Unsent >= batchRecords || all.Unsent > 0 && next.Round%batchRounds == 0
	if all.Alive {
		next.Reach = max(next.Reach, next.GVT)
	}
	switch {
	case d.Step == Close:
		next.Step = End
		next.GVT = clock.Never + 1 // the closing records have the time Never
		next.Flush = true
	case !all.isDue(layout, &next):
		next.Step = Close
	}
	return next
}
