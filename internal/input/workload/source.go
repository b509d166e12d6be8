package workload

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Source returns the jobs submitted at a node, from every workload.
func (s *Set) Source(node clock.ActorID) nodes.Source {
	merged := new(source)
	merged.feeds = merged.room[:0]
	for i, w := range s.workloads {
		if next := w.stream(node); next != nil {
			head, bag := next()
			merged.feeds = append(merged.feeds, feed{int32(i), next, head, bag})
		}
	}
	return merged
}

// source merges the workloads' streams at one node, in submit order. The earlier workload wins a tie.
type source struct {
	feeds []feed
	room  [1]feed // backs feeds in the usual case of one workload, so that both are in the same cache line
}

// A feed is one workload's stream, with the record that it yields next.
type feed struct {
	workload int32
	next     stream
	head     *record
	bag      nodes.Bag // that of head
}

// Prefetch reads the next job into the cache: see [clock.Prefetcher].
func (s *source) Prefetch() (sum int) {
	for i := range s.feeds {
		if head := s.feeds[i].head; head != nil {
			sum += int(head.submit) + int(head.queue)
		}
	}
	return sum
}

func (s *source) Next() *nodes.Job {
	var first *feed
	for i := range s.feeds {
		if f := &s.feeds[i]; f.head != nil && (first == nil || f.head.submit < first.head.submit) {
			first = f
		}
	}
	if first == nil {
		return nil
	}
	r := first.head
	job := &nodes.Job{
		Request: r.request(first.workload),
		Origin:  r.node, User: r.user, Group: r.group, Queue: r.queue, RunTime: nodes.Seal(r.runTime), Bag: first.bag,
	}
	first.head, first.bag = first.next()
	return job
}

// Requests yields what every job asks for, workload after workload and node after node. Each is valid until the next.
func (s *Set) Requests(yield func(*nodes.Request) bool) {
	var request nodes.Request
	for i, w := range s.workloads {
		for node := range s.specs {
			next := w.stream(clock.ActorID(node))
			if next == nil {
				continue
			}
			for r, _ := next(); r != nil; r, _ = next() {
				request = r.request(int32(i))
				if !yield(&request) {
					return
				}
			}
		}
	}
}

func (r *record) request(workload int32) nodes.Request {
	return nodes.Request{
		Key:   nodes.Key{Submit: r.submit, Workload: workload, Position: r.position},
		Cores: int(r.cores), Memory: r.memory, Estimate: r.estimate,
	}
}
