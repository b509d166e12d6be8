package gvt

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A shard is one of the worker's own.
type shard struct {
	window   clock.Window
	standing Standing
	awaited  int     // how many mails have been posted to it, and are not yet in its inbox
	arrived  []*Mail // those that are not yet in its inbox, some of which may not have been posted yet
}

// runShards runs the windows of those of the worker's shards that have something due, and sends their mail.
func (s *state) runShards(d *Decision) error {
	s.due = s.due[:0]
	for i := range s.shards {
		own := &s.shards[i]
		if !own.standing.isDue(s.Layout, d) {
			continue
		}
		if err := s.receiveUntil(func() bool { return own.collectMail(d.Round) }); err != nil {
			return err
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

// collectMail moves the mail of earlier rounds into the inbox, and reports whether all of it has come. Mail of this
// round may come early, but has yet to be posted.
func (own *shard) collectMail(round int64) (complete bool) {
	own.arrived = slices.DeleteFunc(own.arrived, func(m *Mail) bool {
		if m.Round < round {
			own.window.Grant.Inbox = append(own.window.Grant.Inbox, m.Events...)
			own.awaited--
		}
		return m.Round < round
	})
	return own.awaited == 0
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
		g.Until = own.standing.horizon(s.Layout, d)
		g.Reach = d.Reach
		g.Room = s.records.room(i)
		if own.standing.Next == d.GVT {
			g.Room = max(g.Room, batchRecords) // nothing could make room for the shard that all others wait for
		}
	}
}

func (s *state) takeReport(w *clock.Window) {
	i, r := w.Shard-s.own.First, &w.Report
	w.Grant.Inbox = w.Grant.Inbox[:0]
	s.shards[i].standing.update(w.Shard, r)
	s.records.add(i, r.Entries)
	s.stats.Events += int64(r.Events)
	s.stats.CrossShard += int64(len(r.Outbox))
	for kind, n := range r.Messages {
		s.stats.Messages[kind] += n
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
		s.posted = append(s.posted, postingOf(mail))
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
		s.take(mail)
	} else if child := s.branchOf(to); child != nil {
		child.mail = append(child.mail, mail)
	} else {
		return s.Links.Send(to, mail)
	}
	return nil
}

// mailTo returns this round's mail for a shard.
func (s *state) mailTo(shard int, round int64) *Mail {
	i, found := slices.BinarySearchFunc(s.outbox, shard, func(m *Mail, shard int) int { return m.Shard - shard })
	if !found {
		s.outbox = slices.Insert(s.outbox, i, &Mail{Round: round, Shard: shard})
	}
	return s.outbox[i]
}
