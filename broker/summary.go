package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// summarySize is how many of its least loaded nodes a broker of a [Hierarchy] describes to its parent.
const summarySize = 8

// summary describes the most promising of the nodes under a broker, so its size does not grow with their number.
type summary struct {
	Nodes []report
}

var summaryKind = clock.Kind{Name: "summary", Phase: clock.Reply}

func (*summary) Kind() *clock.Kind { return &summaryKind }

// summarise describes the least loaded nodes that are in the grid. It adds any other that has more cores, or more of
// some named resource, than all those before it, so that a large job finds its way too. It reorders the views.
func summarise(grid *nodes.Grid, now clock.Time, views []*view) *summary {
	draw := nodes.Key{Submit: now} // With random ties, each summary shows others of the equal nodes.
	slices.SortFunc(views, func(a, b *view) int {
		return cmp.Or(cmp.Compare(a.load(), b.load()), cmp.Compare(grid.TieRank(draw, a.node), grid.TieRank(draw, b.node)))
	})
	s := new(summary)
	var largest sizes
	for _, v := range views {
		if grid.Present(v.node) && (largest.raiseTo(v.spec) || len(s.Nodes) < summarySize) {
			s.Nodes = append(s.Nodes, report{Node: v.node, Demand: v.demand, Forecast: v.forecast.Clone()})
		}
	}
	return s
}

// sizes has the most cores, and the most of each named resource, of some nodes.
type sizes struct {
	cores int
	named nodes.Needs
}

// raiseTo counts a further node, and reports whether it has more of anything.
func (s *sizes) raiseTo(spec *nodes.Spec) bool {
	raised := spec.Capacity() > s.cores
	s.cores = max(s.cores, spec.Capacity())
	for i, own := range spec.Resources {
		raised = raised || own.Count > s.named[i]
		s.named[i] = max(s.named[i], own.Count)
	}
	return raised
}

func (s *summary) views(grid *nodes.Grid) []view {
	views := make([]view, len(s.Nodes))
	for i, r := range s.Nodes {
		views[i] = view{node: r.Node, spec: grid.Specs[r.Node], demand: r.Demand, forecast: r.Forecast}
	}
	return views
}

// emptyBranches returns what a broker knows when the grid begins, which takes no message.
func emptyBranches(grid *nodes.Grid, t tree, p position) (branches []branch) {
	if p.level == 0 {
		region := branch{child: noNode}
		for _, node := range grid.Brokers()[p.index].Serves {
			region.views = append(region.views, emptyView(grid, node))
		}
		return []branch{region}
	}
	for _, child := range t.children(p) {
		all := viewsOf(emptyBranches(grid, t, child), func(clock.ActorID) bool { return false })
		branches = append(branches, branch{t.actor(child), summarise(grid, grid.Began, all).views(grid)})
	}
	return branches
}

// viewsOf lists the views of some branches, except where the node or the child broker is silent.
func viewsOf(branches []branch, silent func(clock.ActorID) bool) (views []*view) {
	for _, b := range branches {
		for i := range b.views {
			if v := &b.views[i]; !silent(b.child) && !silent(v.node) {
				views = append(views, v)
			}
		}
	}
	return views
}

// noteChange has a summary sent at the next multiple of the period. A broker whose views stay the same says nothing.
func (h *treeBroker) noteChange(ctx *nodes.BrokerContext) {
	if !h.tree.isRoot(h.at) {
		h.summaryDue = min(h.summaryDue, ctx.Now().RoundUp(h.settings.SummaryPeriod))
	}
}

func (h *treeBroker) sendSummary(ctx *nodes.BrokerContext) {
	if h.summaryDue <= ctx.Now() {
		ctx.Send(h.parent(), summarise(h.grid, ctx.Now(), viewsOf(h.branches, ctx.Silent)))
		h.summaryDue = clock.Never
	}
}
