package broker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// HierarchySettings are the scenario's keys for [Hierarchy] and [HierarchyAgent].
type HierarchySettings struct {
	RegionSize    int             `key:"region_size" default:"16" min:"1" max:"4000000"`
	Fanout        int             `key:"fanout" default:"4" min:"2" max:"4000000"`
	Threshold     clock.Duration  `key:"threshold" default:"60s"`
	SummaryPeriod clock.Duration  `key:"summary_period" default:"10s"`
	ReportPeriod  clock.Duration  `key:"report_period" default:"0"`
	HomeFirst     bool            `key:"home_first" default:"false"`
	Fallback      string          `key:"fallback" default:"none" oneof:"none local"`
	MinGain       *clock.Duration `key:"min_gain"` // 0 if nil, since a job that is placed once cannot bounce
}

// HierarchyMessages lists one of each message of [Hierarchy] and [HierarchyAgent].
func HierarchyMessages() []clock.Message {
	return append(PushMessages(), &referral{}, &summary{}, handled{})
}

// HierarchyAgent returns a node's side of [Hierarchy], which is that of [Push] towards the broker of its region.
func HierarchyAgent(s HierarchySettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	settings := PushSettings{Rule: "earliest-completion", ReportPeriod: s.ReportPeriod, HomeFirst: s.HomeFirst, Fallback: s.Fallback}
	a := newPushAgent(settings, self, grid)
	a.regrets = grid.Specs[self].Forecasts
	return a
}

// Hierarchy returns one of a tree of brokers. Those at the bottom each serve a region, and place a job once, where it
// completes first. A job that would wait too long there is referred up the tree, and down again to another region.
// The upper brokers know the nodes only from periodic summaries. The job itself stays at its origin until it is ordered.
func Hierarchy(s HierarchySettings, self clock.ActorID, grid *nodes.Grid) nodes.Broker {
	t := newTree(s, grid)
	h := &treeBroker{settings: s, grid: grid, tree: t, at: t.position(self), unreached: unreachedNodes{}, summaryDue: clock.Never}
	h.news = pace.OneByOne(h.work)
	h.branches = emptyBranches(grid, t, h.at)
	return h
}

type treeBroker struct {
	settings HierarchySettings
	grid     *nodes.Grid
	tree     tree
	at       position

	news       pace.Queue[*nodes.BrokerContext, clock.Event]
	branches   []branch
	summaryDue clock.Time // Never if nothing has changed since the last summary
	referred   int        // how many of its region's jobs it has sent up

	// These are kept only in a grid with outages.
	unreached unreachedNodes
	open      []*openReferrals
}

// A branch is what a broker knows of the nodes under one of its children. A regional broker has a single one, with
// all its nodes in ascending order.
type branch struct {
	child clock.ActorID // noNode at a regional broker
	views []view
}

func (h *treeBroker) isRegional() bool { return h.at.level == 0 }

func (h *treeBroker) parent() clock.ActorID { return h.tree.actor(h.tree.ancestor(h.at, h.at.level+1)) }

func (h *treeBroker) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		if _, ok := e.Message.(handled); ok {
			h.openReferralsTo(e.From).noteHandled(ctx)
		} else {
			h.news.Add(e)
		}
	}
	h.takeBackFromSilent(ctx)
	news := h.news.Decided(ctx)
	for _, e := range news {
		h.learn(ctx, e)
	}
	for _, e := range news {
		switch m := e.Message.(type) {
		case *submission:
			h.place(ctx, h.newReferral(m))
		case *referral:
			if takenBack := e.From == ctx.ID(); takenBack {
				h.placeAlone(ctx, m)
			} else {
				h.place(ctx, *m)
				h.confirm(ctx, e.From)
			}
		}
	}
	// The parent's silence changes no view. If it led to a summary, outages that recur would keep the run alive for ever.
	isBelow := func(actor clock.ActorID) bool { return actor < ctx.ID() } // Actors are numbered from the nodes up.
	if slices.ContainsFunc(ctx.Noticed(), isBelow) {
		h.noteChange(ctx)
	}
	h.sendSummary(ctx)
	h.probeSlow(ctx)
	ctx.SetTimer(min(h.news.Next(ctx), h.summaryDue))
}

// learn brings the views up to date with a message.
func (h *treeBroker) learn(ctx *nodes.BrokerContext, e clock.Event) {
	switch m := e.Message.(type) {
	case *report:
		h.viewOf(m.Node).update(h.grid, m)
		h.noteChange(ctx)
	case *summary:
		h.branches[e.From-h.branches[0].child].views = m.views(h.grid)
		h.noteChange(ctx)
	case *unreachedReport:
		h.unreached[m.Node] = m.Unreached
	case *declined:
		h.unassign(ctx, m)
	case *submission:
		if m.LostTo != nil {
			h.unassign(ctx, &declined{m.Job.Key, *m.LostTo})
		}
	}
}

// unassign takes a job out of the view of a node that it has not gone to, or has that node's broker do so.
func (h *treeBroker) unassign(ctx *nodes.BrokerContext, d *declined) {
	if regional := h.grid.BrokerOf(d.To); regional != ctx.ID() {
		ctx.Send(regional, d)
		return
	}
	h.viewOf(d.To).unassign(h.grid, d.Job)
	h.noteChange(ctx)
}

// viewOf is for a regional broker and one of its nodes.
func (h *treeBroker) viewOf(node clock.ActorID) *view {
	views := h.branches[0].views
	i, _ := slices.BinarySearchFunc(views, node, func(v view, node clock.ActorID) int { return cmp.Compare(v.node, node) })
	return &views[i]
}

var hierarchyTable = nodes.Table{Name: "hierarchy", Columns: []string{"broker", "level", "parent", "region"}}

// Close says where the broker sits and whom it serves, which a scenario needs to know in order to bring it down.
func (h *treeBroker) Close(ctx *nodes.BrokerContext) {
	siteOf := func(broker clock.ActorID) nodes.Cell { return nodes.TextCell(h.grid.Names[h.grid.NodeOf(broker)]) }
	var parent nodes.Cell
	if !h.tree.isRoot(h.at) {
		parent = siteOf(h.parent())
	}
	var region []string
	for _, node := range h.grid.Brokers()[ctx.ID()-h.grid.Broker()].Serves {
		region = append(region, h.grid.Names[node])
	}
	ctx.AddRow(&hierarchyTable,
		siteOf(ctx.ID()), nodes.NumberCell(float64(h.at.level)), parent, nodes.TextCell(strings.Join(region, " ")))
	ctx.Count("referred_jobs", float64(h.referred))
}
