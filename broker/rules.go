package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// choose applies the rule to the nodes that admit a job, of which there is at least one. The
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

// suits reports whether a node admits a job and is not being passed over.
func (p *push) suits(node clock.ActorID, j *nodes.Job) bool {
	return !p.views[node].passedOver && p.grid.Admits(node, j)
}

func (v *view) load() float64 { return v.spec.Load(v.demand) }

func (p *push) nextInTurn(j *nodes.Job) clock.ActorID {
	for {
		id := clock.ActorID(p.nextNode)
		p.nextNode = (p.nextNode + 1) % len(p.views)
		if p.suits(id, j) {
			return id
		}
	}
}

// leastLoaded gives a tie to the origin, else to the lowest number.
func (p *push) leastLoaded(s *submission) clock.ActorID {
	best := s.Origin
	found := p.suits(best, &s.Job)
	least := p.views[best].load()
	for i := range p.views {
		if v := &p.views[i]; (!found || v.load() < least) && p.suits(clock.ActorID(i), &s.Job) {
			best = clock.ActorID(i)
			least = v.load()
			found = true
		}
	}
	return best
}

// bestOf draws so many different suitable nodes, by shuffling no more than it must, and returns the least
// loaded. A tie goes to the first drawn.
func (p *push) bestOf(draws int, j *nodes.Job) clock.ActorID {
	best := clock.ActorID(noNode)
	for i := 0; draws > 0 && i < len(p.all); i++ {
		k := i + p.random.IntN(len(p.all)-i)
		p.all[i], p.all[k] = p.all[k], p.all[i]
		if id := p.all[i]; p.suits(id, j) {
			draws--
			if best == noNode || p.views[id].load() < p.views[best].load() {
				best = id
			}
		}
	}
	return best
}

// earliestCompletion gives a tie to the origin, else to the lowest number.
func (p *push) earliestCompletion(s *submission, leaves clock.Time) nodes.Offer {
	best := nodes.Offer{Finish: clock.Never}
	if p.grid.Admits(s.Origin, &s.Job) {
		best = p.grid.OfferAtHome(&s.Job.Request, s.Origin, leaves, p.views[s.Origin].forecast.Free)
	}
	for i := range p.views {
		id, v := clock.ActorID(i), &p.views[i]
		// Improve checks the job's size itself, which is all that most nodes ask.
		if id != s.Origin && !v.passedOver && (v.spec.Admission == nil || p.grid.Admits(id, &s.Job)) {
			p.grid.Improve(&best, &s.Job.Request, s.Origin, leaves, id, v.forecast.Free)
		}
	}
	return best
}
