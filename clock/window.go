package clock

import (
	"slices"

	"github.com/gridweave/gridweave/internal/traffic"
)

// A Layout divides actors among shards.
type Layout struct {
	owner     []int32 // by actor
	slot      []int32 // by actor: its place in its shard
	members   [][]ActorID
	lookahead Duration
	tick      Duration
}

// NewLayout puts actor i on shard owners[i]; shards are numbered from 0 without gaps. Lookahead is
// the least delay of any message between shards, or Forever if there are no such messages.
func NewLayout(owners []int, lookahead Duration) *Layout {
	l := &Layout{members: make([][]ActorID, slices.Max(owners)+1), lookahead: lookahead}
	for id, shard := range owners {
		l.owner = append(l.owner, int32(shard))
		l.slot = append(l.slot, int32(len(l.members[shard])))
		l.members[shard] = append(l.members[shard], ActorID(id))
	}
	return l
}

// Promise declares that an actor sends only at multiples of the tick, at an instant when a message reaches
// it, or at an instant that it has named to [Context.WakeToSend] during such a step. Windows can then span
// the time between ticks. A broken promise stops the run, on any number of shards.
func (l *Layout) Promise(tick Duration) { l.tick = tick }

// nextSend returns the earliest time from t on at which an actor may send unprompted.
func (l *Layout) nextSend(t Time) Time { return t.RoundUp(l.tick) }

// Horizon returns the time before which no message from another shard can reach a shard. Own is the earliest time at
// which that shard may send, and first and second are the two earliest such times of all the shards.
//
// Every shard may run until one lookahead after the first. The shard that may send first can also run until another may
// send. It could safely go a lookahead further, but the two would then take turns, and never run at the same time.
func (l *Layout) Horizon(own, first, second Time) Time {
	horizon := min(first.Add(l.lookahead), Never)
	if own == first {
		return max(horizon, second)
	}
	return horizon
}

// ShardOf returns the shard that an actor is on.
func (l *Layout) ShardOf(id ActorID) int { return int(l.owner[id]) }

// Shards returns the number of shards.
func (l *Layout) Shards() int { return len(l.members) }

// Actors returns a shard's actors in ascending order.
func (l *Layout) Actors(shard int) []ActorID { return l.members[shard] }

// A Window is one exchange between the coordinator and a shard. The grant and the report are plain data,
// so they can cross a process boundary.
type Window struct {
	Shard  int
	Grant  Grant
	Report Report
}

// A Stage is the part of a run that a [Grant] is for.
type Stage uint8

// The stages, in their order.
const (
	Opening Stage = iota
	Running
	Closing
)

// A Grant tells a shard how far it may run.
type Grant struct {
	Stage Stage
	Inbox []Event // from other shards
	Until Time    // nothing more from another shard can arrive before this
	Reach Time    // the run is known to get this far, so background events up to this time may run
	Room  int     // pause after this many records
	Final Time    // the run's final time; set only when closing
}

// A Report is what a shard did in a window, and where it stands.
type Report struct {
	Outbox   []Event // to other shards
	Entries  []Entry
	Events   int               // steps by alarm, and messages delivered
	Last     Time              // its latest instant
	Next     Time              // its earliest pending event
	NextSend Time              // it sends nothing before this, unless a message from another shard prompts it
	Alive    bool              // whether it has a pending event that is not background
	Final    Time              // the latest instant that one of its actors has marked as final
	Messages map[string]int64  // sent in the whole run, by kind; set only when closing
	Traffic  *traffic.Timeline // the same messages by when they were sent; nil unless closing
	Failure  *Failure
}
