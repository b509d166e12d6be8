package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// choose applies the rule to the nodes that suit a job, of which there is at least one. The
// job can leave its origin at the given time. Only earliest-completion promises a finish.
func (p *push) choose(s *submission, leaves clock.Time, suits func(clock.ActorID) bool) nodes.Offer {
	choice := nodes.Offer{Finish: clock.Never}
	switch p.settings.Rule {
	case "random":
		choice.Node = p.bestOf(1, suits)
	case "round-robin":
		choice.Node = p.nextInTurn(suits)
	case "least-loaded":
		choice.Node = p.leastLoaded(s, suits)
	case "best-of":
		choice.Node = p.bestOf(p.settings.D, suits)
	case "earliest-completion":
		choice = p.earliestCompletion(s, leaves, suits)
	}
	return choice
}

func (p *push) nextInTurn(suits func(clock.ActorID) bool) clock.ActorID {
	for {
		id := clock.ActorID(p.nextNode)
		p.nextNode = (p.nextNode + 1) % len(p.views)
		if suits(id) {
			return id
		}
	}
}

func (p *push) leastLoaded(s *submission, suits func(clock.ActorID) bool) clock.ActorID {
	if !p.grid.RandomTies {
		return p.loads.least(s.Origin, suits, nil)
	}
	return p.loads.least(s.Origin, suits, func(id clock.ActorID) uint64 { return p.grid.TieRank(s.Job.Key, id) })
}

// bestOf draws so many different suitable nodes, by shuffling no more than it must, and returns the least
// loaded. A tie goes to the first drawn.
func (p *push) bestOf(draws int, suits func(clock.ActorID) bool) clock.ActorID {
	best := clock.ActorID(noNode)
	for i := 0; draws > 0 && i < len(p.all); i++ {
		k := i + p.random.IntN(len(p.all)-i)
		p.all[i], p.all[k] = p.all[k], p.all[i]
		if id := p.all[i]; suits(id) {
			draws--
			if best == noNode || p.views[id].load() < p.views[best].load() {
				best = id
			}
		}
	}
	return best
}

func (p *push) earliestCompletion(s *submission, leaves clock.Time, suits func(clock.ActorID) bool) nodes.Offer {
	home := nodes.Offer{Finish: clock.Never}
	if p.grid.Admits(s.Origin, &s.Job) {
		home = p.grid.View(s.Origin, &p.views[s.Origin].forecast).Offer(&s.Job.Request, leaves)
	}
	excluded := func(id clock.ActorID) bool { return !suits(id) }
	return p.search.improve(home, query{job: &s.Job.Request, holder: s.Origin, leaves: leaves, excluded: excluded}, p.all)
}
