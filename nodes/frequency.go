package nodes

import (
	"sort"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// A Frequency is the state of a node's hosts from a time on.
type Frequency struct {
	From  clock.Time
	Speed float64
	Power *energy.Power
}

// stateAt returns the state of the hosts at a time, and when that state ends.
func (s *Spec) stateAt(t clock.Time) (Frequency, clock.Time) {
	if s.Script == nil {
		return Frequency{Speed: s.Speed, Power: s.Power}, clock.Never
	}
	next := sort.Search(len(s.Script), func(i int) bool { return s.Script[i].From > t })
	if next == len(s.Script) {
		return s.Script[next-1], clock.Never
	}
	return s.Script[next-1], s.Script[next].From
}

// lasts returns how long work takes that starts at a time. What is left carries over a change of state.
func (s *Spec) lasts(start clock.Time, work clock.Duration) clock.Duration {
	if s.Script == nil {
		return s.Scaled(work)
	}
	t, left := start, float64(work)
	for {
		state, ends := s.stateAt(t)
		if needs := roundUp(left, state.Speed); needs <= ends.Sub(t) || ends == clock.Never {
			return min(t.Sub(start)+needs, s.Scaled(work)) // rounding must not take it past its booking
		}
		left -= float64(float64(ends.Sub(t)) * state.Speed)
		t = ends
	}
}

// workIn returns the work that a core does between two times, as a duration at speed 1.
func (s *Spec) workIn(from, to clock.Time) clock.Duration {
	work := 0.0
	for from < to {
		state, ends := s.stateAt(from)
		work += float64(float64(min(ends, to).Sub(from)) * state.Speed)
		from = ends
	}
	return clock.Duration(work)
}

// resting returns the power to which a host settles if it gets no job.
func (s *Spec) resting(at clock.Time) energy.Watts {
	if s.Sleep != nil {
		return s.Sleep.Asleep
	}
	state, _ := s.stateAt(at)
	return state.Power.Idle
}
