package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// choose applies the rule to the nodes that can hold a job, of which there is at least one. The
// job can leave its origin at the given time. Only earliest-completion promises a finish.
func (p *push) choose(s *submission, leaves clock.Time) nodes.Offer {
	choice := nodes.Offer{Finish: clock.Never}
	switch p.settings.Rule {
	case "random":
		choice.Node = p.bestOf(1, &s.Job)
	case "round-robin":
		choice.Node = p.nextInTurn(&s.Job)
	case "least-loaded":
		choice.Node = p.leastLoaded(s)
	case "best-of":
		choice.Node = p.bestOf(p.settings.D, &s.Job)
	case "earliest-completion":
		choice = p.earliestCompletion(s, leaves)
	}
	return choice
}

func (p *push) suits(node clock.ActorID, r *nodes.Request) bool {
	v := &p.views[node]
	return (!p.avoid || !v.silent) && v.spec.CanHold(r)
}

func (v *view) load() float64 { return v.spec.Load(v.demand) }

func (p *push) nextInTurn(r *nodes.Request) clock.ActorID {
	for {
		id := p.turn
		if p.turn = (p.turn + 1) % len(p.views); p.suits(clock.ActorID(id), r) {
			return clock.ActorID(id)
		}
	}
}

// leastLoaded gives a tie to the origin, else to the lowest number.
func (p *push) leastLoaded(s *submission) clock.ActorID {
	best := s.Origin
	able, least := p.suits(best, &s.Job), p.views[best].load()
	for i := range p.views {
		if v := &p.views[i]; (!able || v.load() < least) && p.suits(clock.ActorID(i), &s.Job) {
			best, able, least = clock.ActorID(i), true, v.load()
		}
	}
	return best
}

// bestOf draws d different nodes, by shuffling no more than it must. A tie goes to the first drawn.
func (p *push) bestOf(d int, r *nodes.Request) clock.ActorID {
	best := clock.ActorID(-1)
	for i := 0; d > 0 && i < len(p.all); i++ {
		k := i + p.random.IntN(len(p.all)-i)
		p.all[i], p.all[k] = p.all[k], p.all[i]
		if id := p.all[i]; p.suits(id, r) {
			if d--; best < 0 || p.views[id].load() < p.views[best].load() {
				best = id
			}
		}
	}
	return best
}

// earliestCompletion gives a tie to the origin, else to the lowest number.
func (p *push) earliestCompletion(s *submission, leaves clock.Time) nodes.Offer {
	best := p.grid.OfferAtHome(&s.Job, s.Origin, leaves, p.views[s.Origin].forecast.Free)
	for i := range p.views {
		if id := clock.ActorID(i); id != s.Origin && p.suits(id, &s.Job) {
			p.grid.Improve(&best, &s.Job, s.Origin, leaves, id, p.views[i].forecast.Free)
		}
	}
	return best
}
