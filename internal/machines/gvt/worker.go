package gvt

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Links carry messages between a worker and the others, each known by its number.
type Links interface {
	// Send may return before the message has left, but reads nothing of it afterwards.
	Send(to int, m Message) error
	// Yield gives what has been sent the time to leave, before the worker goes on to compute.
	Yield()
	// Receive waits for a message from any worker.
	Receive() (Message, error)
}

// A Worker is one process's part in a run.
type Worker struct {
	Number   int
	Division Division
	Layout   *clock.Layout
	Host     clock.Host // runs the worker's own shards
	Links    Links
	Output   Output
}

// A branch is what a worker knows of one of its children, with all the workers under that.
type branch struct {
	head      int
	shards    Range
	summary   Summary
	inTransit []Transit // for its next grant
	mail      []*Mail   // for the child itself, to go with that grant
	busy      bool      // whether its report is awaited
}

func (b *branch) sendGrant(links Links, d *Decision) error {
	for _, mail := range b.mail {
		if err := links.Send(b.head, mail); err != nil {
			return err
		}
	}
	err := links.Send(b.head, &Grant{*d, b.inTransit})
	b.mail = b.mail[:0]
	b.inTransit = b.inTransit[:0]
	return err
}

// state is a worker at work.
type state struct {
	Worker
	place
	own      Range // the numbers of its shards
	shards   []shard
	branches []branch
	records  heldRecords
	stats    clock.Stats

	grant     *Grant  // one that has come, and is yet to be carried out
	otherTree *Report // the other root's report of this round, once it has come

	// A branch's report replaces its summary, so this round's mail is added to the summaries only after the last report.
	sent    []Transit
	leaving []Transit // the mail that has left the worker's branch in this round
	due     []*clock.Window
	outbox  []*Mail
}

// Run takes part in the run to its end. An actor's [*clock.Failure] is returned by the roots only. The other workers
// then wait until their links fail.
func (w *Worker) Run(ctx context.Context) error {
	s := w.start()
	d := Decision{Step: Open, Reach: -1}
	for ctx.Err() == nil {
		if err := s.awaitGrant(&d); err != nil {
			return err
		}
		if err := s.begin(&d); err != nil || d.Step == End {
			return err
		}
		if err := s.runShards(&d); err != nil {
			return err
		}
		if err := s.finish(&d); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (w *Worker) start() *state {
	s := &state{Worker: *w, own: w.Division.ShardsOf(w.Number), stats: clock.Stats{Messages: map[string]int64{}}}
	s.records = newHeldRecords(w.Output, s.own.Len())
	for i := range s.own.Len() {
		s.shards = append(s.shards, shard{window: clock.Window{Shard: s.own.First + i}, summary: noShards})
	}
	s.place = w.Division.placeOf(w.Number)
	for _, workers := range branchesOf(s.headed) {
		shards := Range{w.Division.ShardsOf(workers.First).First, w.Division.ShardsOf(workers.End - 1).End}
		s.branches = append(s.branches, branch{head: workers.First, shards: shards, summary: noShards})
	}
	return s
}

// branchOf returns the branch that a child heads, or nil for any other worker.
func (s *state) branchOf(worker int) *branch {
	if i := slices.IndexFunc(s.branches, func(b branch) bool { return b.head == worker }); i >= 0 {
		return &s.branches[i]
	}
	return nil
}

// awaitGrant gets the next decision from the parent. A root has made its own.
func (s *state) awaitGrant(d *Decision) error {
	if s.isRoot {
		return nil
	}
	if err := s.receiveUntil(func() bool { return s.grant != nil }); err != nil {
		return err
	}
	*d = s.grant.Decision
	for _, t := range s.grant.InTransit {
		s.noteTransit(t)
	}
	s.grant = nil
	return nil
}

// begin passes the decision on to the branches that it concerns, and sends a batch if one is due.
func (s *state) begin(d *Decision) error {
	for i := range s.branches {
		b := &s.branches[i]
		b.busy = d.Flush || b.summary.isDue(s.Layout, d)
		if b.busy {
			if err := b.sendGrant(s.Links, d); err != nil {
				return err
			}
		}
	}
	if !s.allReported() {
		s.Links.Yield()
	}
	switch {
	case d.Step == End:
		s.stats.Final = d.Final
		return s.records.flush(d.GVT, &s.stats)
	case d.Flush:
		return s.records.flush(d.GVT, nil)
	}
	return nil
}

// noteTransit notes mail in transit for its shard, for the branch that has that shard, or else for the next report.
func (s *state) noteTransit(t Transit) {
	if s.own.contains(t.Shard) {
		own := &s.shards[t.Shard-s.own.First]
		own.summary.expect(t)
		own.awaited += t.Mails
		return
	}
	for i := range s.branches {
		if b := &s.branches[i]; b.shards.contains(t.Shard) {
			b.summary.expect(t)
			b.inTransit = merge(b.inTransit, t)
			return
		}
	}
	s.leaving = merge(s.leaving, t)
}

// finish ends a round with a report. A worker then writes some records, since it would otherwise wait for the answer.
func (s *state) finish(d *Decision) error {
	summary, err := s.sumUp()
	if err != nil {
		return err
	}
	report := &Report{s.Number, summary, s.leaving}
	s.leaving = s.leaving[:0]
	if s.above != s.Number {
		if err := s.Links.Send(s.above, report); err != nil {
			return err
		}
		s.Links.Yield()
	}
	if err := s.records.write(d.GVT, roundsPerWindow); err != nil || !s.isRoot {
		return err
	}
	return s.decide(d, report)
}

// decide makes the next decision from the reports of both trees. Both roots add them in the same order, and so agree.
func (s *state) decide(d *Decision, own *Report) error {
	reports := []*Report{own}
	if s.above != s.Number {
		if err := s.receiveUntil(func() bool { return s.otherTree != nil }); err != nil {
			return err
		}
		reports = []*Report{own, s.otherTree}
		if s.above < s.Number {
			slices.Reverse(reports)
		}
		for _, t := range s.otherTree.InTransit {
			s.noteTransit(t)
		}
		s.otherTree = nil
	}
	all := summaryOf(reports)
	if all.Failure != nil {
		return all.Failure
	}
	*d = d.following(s.Layout, &all)
	if d.Step == Run && s.Number == 0 {
		s.stats.Windows++
	}
	return nil
}

// sumUp waits for the reports of the branches, and returns the summary of all the shards under this worker.
func (s *state) sumUp() (Summary, error) {
	if err := s.receiveUntil(s.allReported); err != nil {
		return Summary{}, err
	}
	for _, t := range s.sent {
		s.noteTransit(t)
	}
	s.sent = s.sent[:0]
	sum := noShards
	sum.Unsent = s.records.unsent
	for i := range s.shards {
		sum.add(&s.shards[i].summary)
	}
	for i := range s.branches {
		sum.add(&s.branches[i].summary)
	}
	return sum, nil
}

func (s *state) allReported() bool {
	return !slices.ContainsFunc(s.branches, func(b branch) bool { return b.busy })
}

// receiveUntil takes in messages until a condition holds.
func (s *state) receiveUntil(done func() bool) error {
	for !done() {
		if err := s.receive(); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) receive() error {
	m, err := s.Links.Receive()
	if err != nil {
		return err
	}
	return s.take(m)
}

// take notes a message. It fails if that is not one that this worker can get.
func (s *state) take(m Message) error {
	switch m := m.(type) {
	case *Grant:
		if !s.isRoot {
			s.grant = m
			return nil
		}
	case *Mail:
		if s.own.contains(m.Shard) {
			own := &s.shards[m.Shard-s.own.First]
			own.arrived = append(own.arrived, m)
			return nil
		}
	case *Report:
		if s.isRoot && m.From == s.above {
			s.otherTree = m
			return nil
		}
		if b := s.branchOf(m.From); b != nil {
			b.summary = m.Summary
			b.busy = false
			s.sent = append(s.sent, m.InTransit...)
			return nil
		}
	}
	return fmt.Errorf("another worker sent a %T that is not for this one", m)
}
