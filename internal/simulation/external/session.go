package external

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A session is the exchange with one scheduler, in virtual time. A reply may be later than its request,
// as in Batsim: each decision then takes effect at its own time, and news waits until the time of the reply.
type session struct {
	link
	node    string
	spec    *nodes.Spec
	jobName func(nodes.Key) string
	alone   bool // whether no job can come from another node

	busyUntil clock.Time   // the time of the last reply
	pending   []event      // the news for the next request
	decisions []decision   // the decisions about jobs that have yet to take effect, in order of time
	calls     []clock.Time // the callbacks that the scheduler has asked for, in order of time
}

// wrap puts the scheduler's address before an error, whose text says what the scheduler did.
func (s *session) wrap(err error) error {
	return fmt.Errorf("the scheduler at tcp://%s %w", s.address, err)
}

func (s *session) begin(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	s.tell(0, "SIMULATION_BEGINS", beginning(s.node, s.spec))
	return s.exchange(0)
}

// end sends any news that is left, and then SIMULATION_ENDS. It drops the callbacks that are still to come.
func (s *session) end(final clock.Time) error {
	if len(s.pending) > 0 {
		if err := s.exchange(s.busyUntil); err != nil {
			return err
		}
	}
	now := max(final, s.busyUntil)
	s.tell(now, "SIMULATION_ENDS", object{})
	if err := s.exchange(now); err != nil {
		return err
	}
	if len(s.decisions) > 0 {
		d := s.decisions[0]
		return fmt.Errorf("sent %s for job %.60q when nothing was left to simulate; "+
			"decide on each job once, before SIMULATION_ENDS", d.kind, d.job)
	}
	return nil
}

func (s *session) tell(at clock.Time, kind string, data object) {
	s.pending = append(s.pending, event{seconds(at), kind, data})
}

func (s *session) exchange(now clock.Time) error {
	request, err := json.Marshal(object{"now": seconds(now), "events": s.pending})
	if err != nil {
		return fmt.Errorf("could not be sent a request: %w", err)
	}
	reply, err := s.ask(request)
	if err != nil {
		return err
	}
	decisions, done, err := readReply(reply, now)
	s.pending = s.pending[:0]
	s.busyUntil = done
	for _, d := range decisions {
		if d.kind == callMeLater {
			i, _ := slices.BinarySearch(s.calls, d.call)
			s.calls = slices.Insert(s.calls, i, d.call)
		} else {
			s.decisions = append(s.decisions, d)
		}
	}
	return err
}

// next returns when the session has something to do, if no job comes or goes before.
func (s *session) next() clock.Time {
	next := clock.Never
	if len(s.pending) > 0 {
		next = s.busyUntil
	}
	if len(s.decisions) > 0 {
		next = min(next, s.decisions[0].at)
	}
	if len(s.calls) > 0 {
		next = min(next, s.calls[0])
	}
	return next
}

// advance does all that is due now, and returns how many of the scheduler's callbacks were due.
func (s *session) advance(now clock.Time, carryOut func(decision) error) (calls int, _ error) {
	for ; len(s.calls) > 0 && s.calls[0] <= now; s.calls = s.calls[1:] {
		s.tell(now, "REQUESTED_CALL", object{})
		calls++
	}
	for {
		for ; len(s.decisions) > 0 && s.decisions[0].at <= now; s.decisions = s.decisions[1:] {
			if err := carryOut(s.decisions[0]); err != nil {
				return 0, err
			}
		}
		if len(s.pending) == 0 || now < s.busyUntil {
			return calls, nil
		}
		if err := s.exchange(now); err != nil {
			return 0, err
		}
	}
}
