package workload

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// An originTable has the node at which each job of a trace or a list is submitted. It is empty if that was not kept.
type originTable []clock.ActorID // by position; a single entry stands for every job

// originsOf makes the table of some records, whose positions have no gaps. Jobs at several nodes take an entry each in every
// process of a run, so their origins are kept only if they are wanted.
func originsOf(records []record, wanted bool) originTable {
	first := records[0].node
	if !slices.ContainsFunc(records, func(r record) bool { return r.node != first }) {
		return originTable{first}
	}
	if !wanted {
		return nil
	}
	origins := make(originTable, len(records))
	for i := range records {
		origins[records[i].position] = records[i].node
	}
	return origins
}

// scatter submits each bag, and each job outside any bag, at a node that is drawn from the workload's targets.
func (p *replay) scatter(scenario *config.Resolved, settings *config.Workload) {
	random := clock.NewStream(scenario.Seed, settings.Name, "origins")
	draw := p.bags.oncePerBag(func() int { return random.IntN(settings.Targets.Count) })
	for i := range p.records {
		r := &p.records[i]
		r.node = settings.Targets.First + clock.ActorID(draw(r))
	}
}

func hasGuestRules(scenario *config.Resolved) bool {
	return slices.ContainsFunc(scenario.Nodes, func(g config.NodeGroup) bool { return g.Guests != nil })
}

func (t originTable) of(position int64) clock.ActorID {
	switch len(t) {
	case 0:
		panic("workload: a job's origin was asked for, but origins are kept only if some node has rules for guests")
	case 1:
		return t[0]
	}
	return t[position]
}

// OriginOf returns the node at which a job is submitted. It knows every job, also in a worker's share and after
// [Set.DropTraces]. It may be called only if some node of the scenario has rules for guests.
func (s *Set) OriginOf(job nodes.Key) clock.ActorID {
	return s.workloads[job.Workload].originOf(job.Position)
}

// OriginsBytes returns the memory that [Set.OriginOf] takes, in every process of a run.
func (s *Set) OriginsBytes() (bytes int) {
	for _, w := range s.workloads {
		if p, isHeld := w.(*replay); isHeld && len(p.origins) > 1 {
			bytes += 4 * len(p.origins)
		}
	}
	return bytes
}
