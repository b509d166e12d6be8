package clock

import (
	"context"
	"slices"

	"github.com/gridweave/gridweave/internal/traffic"
)

// maxUnreleased is the number of records at which a shard pauses until GVT catches up.
const maxUnreleased = 4096

// A Host carries out windows, each on its own shard, in any order or all at once, and returns when
// all are reported.
type Host interface {
	Run(windows []*Window)
}

// A Sink takes the run's records, in order. An error stops the run.
type Sink func(*Entry) error

// Stats is what the engine knows about a finished run.
type Stats struct {
	Final    Time
	Events   int64
	Messages map[string]int64 // by kind
	Traffic  traffic.Timeline // the same messages by when they were sent

	// These depend on the layout.
	Windows    int64
	CrossShard int64 // messages from one shard to another
}

// Coordinate runs the shards of a layout to the end. The error is a [*Failure], the sink's or the
// context's.
func Coordinate(ctx context.Context, layout *Layout, host Host, sink Sink) (Stats, error) {
	c := coordinator{layout: layout, host: host, sink: sink, reach: -1, shards: make([]shardView, layout.Shards())}
	c.stats.Messages = map[string]int64{}
	for i := range c.shards {
		c.shards[i].window.Shard = i
	}
	err := c.run(ctx)
	return c.stats, err
}

type coordinator struct {
	layout  *Layout
	host    Host
	sink    Sink
	shards  []shardView
	granted []*Window
	reach   Time // the time that the run is known to reach
	stats   Stats
}

// shardView is what the coordinator knows of a shard, counting the messages that it holds for it.
type shardView struct {
	window         Window
	next, nextSend Time
	alive          bool // whether it has a pending event that is not background
	unreleased     []Entry
	released       int // how many of those the merge in progress has passed to the sink
}

func (c *coordinator) run(ctx context.Context) error {
	c.grantAll(Opening)
	for len(c.granted) > 0 {
		if err := c.exchange(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		gvt := Never
		for i := range c.shards {
			gvt = min(gvt, c.shards[i].next)
		}
		if err := c.release(gvt); err != nil {
			return err
		}
		c.grant(gvt)
	}
	c.grantAll(Closing)
	if err := c.exchange(); err != nil {
		return err
	}
	return c.release(Never + 1)
}

func (c *coordinator) grantAll(s Stage) {
	for i := range c.shards {
		w := &c.shards[i].window
		w.Grant = Grant{Stage: s, Final: c.stats.Final}
		c.granted = append(c.granted, w)
	}
}

// earliestSends returns the two earliest of the times at which each shard may next send.
func (c *coordinator) earliestSends() (first, second Time) {
	first, second = Never, Never
	for i := range c.shards {
		at := c.shards[i].nextSend
		second = min(second, max(first, at))
		first = min(first, at)
	}
	return first, second
}

// grant lets every shard that has something due run up to its horizon. Nothing is granted when the run is over.
func (c *coordinator) grant(gvt Time) {
	first, second := c.earliestSends()
	for i := range c.shards {
		if c.shards[i].alive {
			c.reach = max(c.reach, gvt)
		}
	}
	for i := range c.shards {
		s := &c.shards[i]
		g := &s.window.Grant
		g.Stage = Running
		g.Reach = c.reach
		g.Room = maxUnreleased - len(s.unreleased)
		g.Until = c.layout.Horizon(s.nextSend, first, second)
		if s.next < g.Until && g.Room > 0 && (s.alive || s.next <= c.reach) {
			c.granted = append(c.granted, &s.window)
		}
	}
	if len(c.granted) > 0 {
		c.stats.Windows++
	}
}

// exchange has the granted windows run, and takes in their reports.
func (c *coordinator) exchange() error {
	c.host.Run(c.granted)
	for _, w := range c.granted {
		s, r := &c.shards[w.Shard], &w.Report
		if r.Failure != nil {
			return r.Failure
		}
		w.Grant.Inbox = w.Grant.Inbox[:0]
		s.next = r.Next
		s.nextSend = r.NextSend
		s.alive = r.Alive
		s.unreleased = append(s.unreleased, r.Entries...)
		if r.Events > 0 {
			c.reach = max(c.reach, r.Last)
		}
		c.stats.Final = max(c.stats.Final, r.Final)
		c.stats.Events += int64(r.Events)
		for kind, n := range r.Messages {
			c.stats.Messages[kind] += n
		}
		if r.Traffic != nil {
			c.stats.Traffic.Merge(r.Traffic)
		}
	}
	for _, w := range c.granted {
		c.route(w.Report.Outbox)
	}
	c.granted = c.granted[:0]
	return nil
}

func (c *coordinator) route(events []Event) {
	c.stats.CrossShard += int64(len(events))
	for _, e := range events {
		s := &c.shards[c.layout.owner[e.To]]
		s.window.Grant.Inbox = append(s.window.Grant.Inbox, e)
		s.next = min(s.next, e.At)
		s.nextSend = min(s.nextSend, e.At)
		s.alive = s.alive || !e.Background
	}
}

// release merges the shards' records from before gvt into the sink. No record still to come can precede them.
func (c *coordinator) release(gvt Time) error {
	for s := c.firstUnreleased(gvt); s != nil; s = c.firstUnreleased(gvt) {
		if err := c.sink(s.head()); err != nil {
			return err
		}
		s.released++
	}
	for i := range c.shards {
		s := &c.shards[i]
		s.unreleased = slices.Delete(s.unreleased, 0, s.released)
		s.released = 0
	}
	return nil
}

func (c *coordinator) firstUnreleased(gvt Time) (first *shardView) {
	for i := range c.shards {
		s := &c.shards[i]
		if s.released < len(s.unreleased) && s.head().At < gvt && (first == nil || s.head().before(first.head())) {
			first = s
		}
	}
	return first
}

func (s *shardView) head() *Entry { return &s.unreleased[s.released] }
