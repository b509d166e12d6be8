package nodes

import "github.com/gridweave/gridweave/clock"

// Guests are a node's rules for the jobs that were submitted elsewhere. Every actor knows them.
type Guests struct {
	From       func(origin clock.ActorID) bool // nil if they may come from anywhere
	MaxCores   int                             // that one guest may hold
	MaxRunTime clock.Duration                  // for a guest's estimate at this node's speed
	Share      *GuestShare                     // nil if they may fill the node
}

// A GuestShare is the most that all the guests of a node may hold at once.
type GuestShare struct {
	Cores int
	Named Needs
}

// takesGuest applies the fixed rules to a job that would hold so many cores. A guest that is larger than the whole
// share could never start, so it is not taken.
func (s *Spec) takesGuest(r *Request, held int, origin clock.ActorID) bool {
	rules := s.Guests
	if held > rules.MaxCores || s.Scaled(r.Estimate) > rules.MaxRunTime || rules.From != nil && !rules.From(origin) {
		return false
	}
	if rules.Share == nil {
		return true
	}
	for i := range s.Resources {
		if s.NeedsOf(r.Key)[i] > rules.Share.Named[i] {
			return false
		}
	}
	return held <= rules.Share.Cores
}

// Accepts is the part of [Grid.Admits] that a request alone decides, and that never changes: whether a node can hold
// the job, and takes it as a guest if it is one.
func (g *Grid) Accepts(node clock.ActorID, r *Request) bool {
	spec := g.Specs[node]
	held := spec.Held(r)
	if held > spec.Capacity() || spec.Guests == nil {
		return held <= spec.Capacity()
	}
	origin := g.OriginOf(r.Key)
	return origin == node || spec.takesGuest(r, held, origin)
}
