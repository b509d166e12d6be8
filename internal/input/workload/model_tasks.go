package workload

import (
	"math"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// This file turns each arrival of a Poisson model into a bag, under the key tasks. The arrival's position becomes the bag's
// number, and the tasks take their positions in the same turns as the arrivals: see [model.stride].

// A bagStream yields the tasks of one node's bags. It holds one task at a time, however large a bag is.
type bagStream struct {
	model    *model
	arrivals stream
	task     record
	bag      nodes.Bag
	left     int32          // how many tasks of the bag are yet to come
	longest  clock.Duration // the longest run time in the bag
	times    *clock.Stream  // nil if all tasks of a bag take the same time
	estimate estimator
}

func (s *bagStream) next() (*record, nodes.Bag) {
	if s.left == 0 && !s.beginBag() {
		return nil, nodes.Bag{}
	}
	s.left--
	s.task.position += s.model.stride()
	if s.times != nil {
		s.task.runTime = s.model.drawTaskTime(s.times)
	}
	s.task.estimate = s.longest
	if s.model.settings.Estimates.Model != "trace" {
		s.task.estimate = s.estimate.of(s.task.runTime)
	}
	return &s.task, s.bag
}

// beginBag takes the next arrival, and reports whether there is one.
func (s *bagStream) beginBag() bool {
	arrival, _ := s.arrivals()
	if arrival == nil {
		return false
	}
	if arrival.position >= math.MaxInt32 {
		panic("workload: a model has made more bags than can be numbered, far more than were expected")
	}
	m, stride := s.model, s.model.stride()
	turn := arrival.position / stride
	s.task = *arrival
	s.task.position = (turn*m.tasks()-1)*stride + arrival.position%stride
	s.bag = nodes.Bag{Number: int32(arrival.position), Tasks: int32(m.tasks()), Estimate: arrival.runTime}
	s.left = s.bag.Tasks
	s.longest = arrival.runTime
	// A bag has streams of its own, so that its tasks do not depend on which other bags come to the same node.
	random := func(purpose string) *clock.Stream {
		return m.random(arrival.node, purpose+" of bag "+strconv.FormatInt(turn, 10))
	}
	if m.settings.TaskTimes == "per-task" {
		s.times = random("run times")
		s.measureBag(*s.times)
	}
	if m.settings.Estimates.Model != "trace" {
		s.estimate = newEstimator(m.settings, random("estimates"))
	}
	return true
}

// measureBag finds the mean and the longest of the run times to come, by drawing them from a copy of their stream.
func (s *bagStream) measureBag(times clock.Stream) {
	sum := 0.0
	s.longest = 0
	for range s.bag.Tasks {
		runTime := s.model.drawTaskTime(&times)
		sum += float64(runTime)
		s.longest = max(s.longest, runTime)
	}
	s.bag.Estimate = microseconds(sum / float64(s.bag.Tasks))
}

func (m *model) drawTaskTime(times *clock.Stream) clock.Duration {
	return microseconds(m.taskTime(times) * float64(clock.Second))
}

// tasks returns how many jobs each arrival brings.
func (m *model) tasks() int64 { return int64(valueOr(m.settings.Tasks, 1)) }

// arrivalOf returns the position of the arrival that brings a job, and the job's index among that arrival's tasks.
func (m *model) arrivalOf(position int64) (arrival, index int64) {
	stride := m.stride()
	turn := position / stride
	return turn/m.tasks()*stride + position%stride, turn % m.tasks()
}

func (m *model) hasBags() bool { return m.settings.Tasks != nil }

func (m *model) appendBagID(b []byte, number int32) []byte {
	return quantity.AppendInt(b, int64(number)+1)
}

// canNumberBags reports whether the bags' numbers will fit in [nodes.Bag].
func (m *model) canNumberBags() bool {
	busiest := m.busiest
	if m.settings.Duration != nil {
		// A Poisson count exceeds this less often than once in 10^20 times.
		busiest += float64(10*math.Sqrt(busiest)) + 40
	}
	return busiest*float64(m.stride()) <= math.MaxInt32
}
