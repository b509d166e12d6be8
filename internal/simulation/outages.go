package simulation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

// planOutages turns the scenario's outages into a plan. If none applies there is no plan, as if it had listed none.
func (s *simulation) planOutages() error {
	plan := &outage.Plan{Seed: s.grid.Seed, Began: s.grid.Began, Name: s.outageName, LinksAt: s.linksAt}
	for i := range s.scenario.Outages {
		o, path := &s.scenario.Outages[i], fmt.Sprint("outages.", i)
		switch {
		case o.Ends != nil && !s.linked(o.Ends[0], o.Ends[1]):
			return s.scenario.Errorf(path+".link", "the topology has no link between %s and %s; name the two ends of one link",
				o.Link[0], o.Link[1])
		case !o.Applies:
		case o.Broker != "" && !s.hasBrokerAt(o.Nodes):
			notice := fmt.Sprintf("%s has no effect, since %s has no such broker", path, s.scenario.Brokering.Kind)
			s.scenario.Notices = append(s.scenario.Notices, notice)
		default:
			plan.Rules = append(plan.Rules, s.ruleOf(i, o))
			plan.LinksFail = plan.LinksFail || o.Link != nil
			s.noteManyLinks(path, o)
		}
	}
	if plan.Rules == nil {
		return nil
	}
	s.outages = plan
	return s.checkCheckpoints()
}

// noteManyLinks warns of outages for every link of a large full topology, each of which has a history of its own.
func (s *simulation) noteManyLinks(path string, o *config.Outage) {
	const manyNodes = 1000 // whose links take some seconds
	if o.Link != nil && o.Ends == nil && s.scenario.Topology.Kind == "full" && len(s.grid.Specs) >= manyNodes {
		s.scenario.Notices = append(s.scenario.Notices, path+" is for every link of a full topology, so the run's time and "+
			"memory grow with the square of the nodes; outages of nodes or of named links avoid this, as do other topologies")
	}
}

// checkCheckpoints refuses checkpoints under a scheme that answers an outage with a copy of the job, since a copy
// knows nothing of the saved work.
func (s *simulation) checkCheckpoints() error {
	scheme := &s.scenario.Brokering.Scheme
	for i := range s.scenario.Nodes {
		if scheme.Duplicates && s.scenario.Nodes[i].Policy.Checkpoints {
			return s.scenario.Errorf(fmt.Sprint("nodes.", i),
				"%s runs a lost job again from its start, so with outages there can be no checkpoints; remove them", scheme.Name)
		}
	}
	return nil
}

func (s *simulation) linked(a, b clock.ActorID) bool {
	return slices.Contains(s.linksAt(a), outage.Link(a, b))
}

func (s *simulation) linksAt(vertex clock.ActorID) (links []outage.Part) {
	for other := range s.graph.Links(vertex) {
		links = append(links, outage.Link(vertex, other))
	}
	return links
}

func (s *simulation) ruleOf(number int, o *config.Outage) outage.Rule {
	r := outage.Rule{Number: number, Covers: func(p outage.Part) bool {
		if p.IsLink() {
			return o.Link != nil && (o.Ends == nil || p == *o.Ends)
		}
		return o.Link == nil && (o.Broker != "") == (p[0] >= s.grid.Broker()) && o.Nodes.Contains(s.grid.NodeOf(p[0]))
	}}
	switch {
	case o.MTBF != nil:
		r.MTBF, r.MTTR = *o.MTBF, *cmp.Or(o.MTTR, new(clock.Duration))
	case o.For != nil:
		r.Once = outage.Span{From: clock.Time(*o.At), To: clock.Time(*o.At + *o.For)}
	default:
		r.Once = outage.Span{From: clock.Time(*o.At), To: clock.Never}
	}
	return r
}

// failures returns a view of the outages for one goroutine, or nil if there are none.
func (s *simulation) failures(network nodes.Network) *nodes.Failures {
	if s.outages == nil {
		return nil
	}
	linksBetween := func(a, b clock.ActorID) (links []outage.Part) {
		if !s.outages.LinksFail {
			return nil
		}
		for _, l := range s.graph.AppendPath(nil, network, s.grid.NodeOf(a), s.grid.NodeOf(b)) {
			links = append(links, outage.Link(l.A, l.B))
		}
		return links
	}
	f := &nodes.Failures{Timeout: s.scenario.Recovery.Timeout, Outages: s.outages.Schedule(linksBetween)}
	if s.scenario.Recovery.Jobs == "requeue" {
		f.Requeues = s.scenario.Recovery.MaxRequeues
	}
	return f
}

// parts yields all that can go down.
func (s *simulation) parts(yield func(outage.Part) bool) {
	for id := range s.actorCount() {
		if !yield(outage.Actor(id)) {
			return
		}
	}
	for id := range clock.ActorID(len(s.scenario.Names) + len(s.scenario.Relays)) {
		for other := range s.graph.Links(id) {
			if id < other && !yield(outage.Link(id, other)) {
				return
			}
		}
	}
}
