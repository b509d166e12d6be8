package gvt

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A shard is one of the worker's own.
type shard struct {
	window  clock.Window
	summary Summary
	awaited int     // how many mails it knows to be in transit, and are not yet in its inbox
	arrived []*Mail // those that are not yet in its inbox, some of which it may not be awaiting yet
}

// runShards runs the windows of those of the worker's shards that have something due, and sends their mail.
func (s *state) runShards(d *Decision) error {
	s.due = s.due[:0]
	for i := range s.shards {
		own := &s.shards[i]
		if !own.summary.isDue(s.Layout, d) {
			continue
		}
		for own.collectMail(d.Round); own.awaited != 0; own.collectMail(d.Round) {
			if err := s.receive(); err != nil {
				return err
			}
		}
		s.setGrant(i, d)
		s.due = append(s.due, &own.window)
	}
	s.Host.Run(s.due)
	for _, w := range s.due {
		s.takeReport(w)
	}
	return s.route(d.Round)
}

// collectMail moves the mail of earlier rounds into the inbox. Mail of this round may come early, but is not awaited yet.
func (own *shard) collectMail(round int64) {
	isEarlier := func(m *Mail) bool { return m.Round < round }
	for _, m := range own.arrived {
		if isEarlier(m) {
			own.window.Grant.Inbox = append(own.window.Grant.Inbox, m.Events...)
			own.awaited--
		}
	}
	own.arrived = slices.DeleteFunc(own.arrived, isEarlier)
}

func (s *state) setGrant(i int, d *Decision) {
	own := &s.shards[i]
	g := &own.window.Grant
	switch d.Step {
	case Open:
		g.Stage = clock.Opening
	case Close:
		g.Stage = clock.Closing
		g.Final = d.Final
	default:
		g.Stage = clock.Running
		g.Until = own.summary.horizon(s.Layout, d)
		g.Reach = d.Reach
		g.Room = s.records.room(i)
		if own.summary.Next == d.GVT {
			g.Room = max(g.Room, batchRecords) // nothing could make room for the shard that all others wait for
		}
	}
}

func (s *state) takeReport(w *clock.Window) {
	i, r := w.Shard-s.own.First, &w.Report
	w.Grant.Inbox = w.Grant.Inbox[:0]
	s.shards[i].summary.update(w.Shard, r)
	s.records.add(i, r.Entries)
	s.stats.Events += int64(r.Events)
	s.stats.CrossShard += int64(len(r.Outbox))
	for kind, n := range r.Messages {
		s.stats.Messages[kind] += n
	}
	if r.Traffic != nil {
		s.stats.Traffic.Merge(r.Traffic)
	}
}

// route delivers the events that the windows have sent to other shards.
func (s *state) route(round int64) error {
	s.outbox = s.outbox[:0]
	for _, w := range s.due {
		for _, e := range w.Report.Outbox {
			mail := s.mailTo(s.Layout.ShardOf(e.To), round)
			mail.Events = append(mail.Events, e)
		}
	}
	for _, mail := range s.outbox {
		s.sent = append(s.sent, transitOf(mail))
		if err := s.dispatch(mail); err != nil {
			return err
		}
	}
	return nil
}

// dispatch sends mail to the worker that has its shard. A child cannot use it before its next grant, so the two go together,
// which saves a packet.
func (s *state) dispatch(mail *Mail) error {
	to := s.Division.WorkerOf(mail.Shard)
	if to == s.Number {
		return s.take(mail)
	}
	if child := s.branchOf(to); child != nil {
		child.mail = append(child.mail, mail)
		return nil
	}
	return s.Links.Send(to, mail)
}

// mailTo returns this round's mail for a shard.
func (s *state) mailTo(shard int, round int64) *Mail {
	i, found := slices.BinarySearchFunc(s.outbox, shard, func(m *Mail, shard int) int { return m.Shard - shard })
	if !found {
		s.outbox = slices.Insert(s.outbox, i, &Mail{Round: round, Shard: shard})
	}
	return s.outbox[i]
}
