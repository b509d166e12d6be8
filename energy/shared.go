package energy

import "github.com/gridweave/gridweave/clock"

// sharedHosts holds the counters of those hosts that have a [Share] on them. They are mostly few, so counters
// for every host would be the largest part of a node's memory.
type sharedHosts struct {
	hosts  []host  // in no order
	places []int32 // by number: one more than the host's index in hosts, or 0; nil until a host is first shared
}

// host keeps running counters, so that a change costs the same however many jobs share the host.
// A job's energy is the difference of two readings.
type host struct {
	number     int32
	held, busy int32
	settled    clock.Time
	used       Joules
	perCore    Joules // used, divided at each moment by the cores held
	dynamic    Joules // the same for the power above idle
}

// find returns the counters of a host, which are valid until the next call. They start afresh with each busy spell,
// which keeps their differences precise.
func (s *sharedHosts) find(number int) *host {
	if s.places[number] == 0 {
		s.hosts = append(s.hosts, host{number: int32(number)})
		s.places[number] = int32(len(s.hosts))
	}
	return &s.hosts[s.places[number]-1]
}

// drop forgets a host that has no share left.
func (s *sharedHosts) drop(h *host) {
	number, last := h.number, len(s.hosts)-1
	*h = s.hosts[last]
	s.places[h.number] = s.places[number]
	s.places[number] = 0
	s.hosts = s.hosts[:last]
}
