package audit

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// This file checks that energy has the power of the named resources in it, and none for a node that is absent.

func drawsPower(own results.Resource) bool { return own.Power.Busy > 0 }

// hasExactPower reports whether a node's energy is to be worked out from its schedule. That is done if it has resources
// that draw power or is ever absent, and if the power of its hosts follows from their busy cores by a straight line.
func hasExactPower(n *results.Node) bool {
	g, p := n.Group, n.Group.Power
	isLinear := p != nil && p.Idle != nil && p.Epsilon != nil && p.Full != nil && p.SleepAfter == nil && p.States == nil
	return isLinear && !n.Shared && (g.JoinsAt > 0 || g.LeavesAt != nil || slices.ContainsFunc(g.Resources, drawsPower))
}

// within checks that a stated figure lies between two derived ones. Cells is as for equal.
func (c *Check) within(place, what string, stated, low, high, cells float64) {
	if tolerance := float64(cell*(1+cells)) + float64(1e-9*math.Abs(stated)); stated < low-tolerance {
		c.failf(place, "%s is %s, but the power gives at least %s", what, describe(stated), describe(low))
	} else if stated > high+tolerance {
		c.failf(place, "%s is %s, but the power gives at most %s", what, describe(stated), describe(high))
	}
}

// checkExecutionPower checks that an execution's energy is that of its resources, and a possible share of its hosts'.
func (a *auditor) checkExecutionPower(j *job, t *allocation, attributed, cells float64) {
	node, seconds := &a.grid.Nodes[t.node], t.end.Sub(t.start).Seconds()
	if !slices.ContainsFunc(node.Group.Resources, drawsPower) {
		return
	}
	ofResources, mostOfHosts := 0.0, math.Inf(1)
	for k, name := range a.grid.ResourceNames {
		ofResources += float64(node.Group.Resource(name).Power.Busy * float64(j.needs[k]) * seconds)
	}
	if p := node.Group.Power; hasExactPower(node) {
		hosts := len(slices.Compact(hostsOf(node, t)))
		mostOfHosts = float64(max(*p.Full, *p.Idle) * float64(hosts) * seconds)
	}
	a.energy.within(t.place, "the execution's energy", attributed, ofResources, ofResources+mostOfHosts, cells)
}

// hostsOf lists the hosts of an allocation's cores in order, some of them more than once.
func hostsOf(n *results.Node, t *allocation) (hosts []int64) {
	perHost := max(n.Cores/max(n.Hosts, 1), 1)
	for _, interval := range t.cores {
		first, end := max(interval[0]-n.FirstCore, 0), min(interval[1]-n.FirstCore, n.Cores)
		for host := first / perHost; host*perHost < end; host++ {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// occupiedHostSeconds returns for how long the hosts of a node had any job.
func (a *auditor) occupiedHostSeconds(node clock.ActorID) (seconds float64) {
	jobs, since := map[int64]int{}, map[int64]clock.Time{} // by host
	for _, e := range edgesOf(a.nodes[node].holdings) {
		for _, host := range hostsOf(&a.grid.Nodes[node], e.holding.allocation) {
			switch e.kind {
			case starting:
				if jobs[host] == 0 {
					since[host] = e.at
				}
				jobs[host]++
			case ending:
				jobs[host]--
				if jobs[host] == 0 {
					seconds += e.at.Sub(since[host]).Seconds()
				}
			case instant:
			}
		}
	}
	return seconds
}

func (a *auditor) checkNodePower() error {
	for node := range clock.ActorID(len(a.nodes)) {
		if n := &a.grid.Nodes[node]; n.Group.Power != nil && a.hasNeeds {
			a.checkPowerOf(node)
		}
	}
	return nil
}

func (a *auditor) checkPowerOf(node clock.ActorID) {
	n := &a.grid.Nodes[node]
	var drawn, held float64 // the joules of the resources: in all, and while jobs held them
	for k := range a.grid.ResourceNames {
		f := a.figuresOf(node, k)
		drawn = plus(drawn, f.energy)
		held = plus(held, f.attributed)
	}
	cells := float64(1e-9 / cell * n.Energy) // the idle energy is a difference of sums as large as the whole
	if !hasExactPower(n) {
		a.energy.within(n.Place, "idle_energy", n.Idle, drawn-held, math.Inf(1), cells)
		return
	}
	p, place := n.Group.Power, func() string { return n.Place }
	up, down := a.upAndDown(node)
	hosts, occupied := float64(n.Hosts), a.occupiedHostSeconds(node)
	idle := float64(*p.Idle*(float64(hosts*up)-occupied)) + drawn - held
	a.energy.equal(place, "idle_energy", n.Idle, idle, cells)
	a.energy.equal(place, "down_energy", n.Down, p.Down*hosts*down, 0)
	// A host that is held only for its memory draws its idle power, and the files do not say which hosts those were.
	least := held + float64((*p.Full-*p.Epsilon)*a.nodes[node].busy*hosts/float64(n.Cores))
	most := least + float64(max(*p.Idle, *p.Epsilon)*occupied)
	least += float64(min(*p.Idle, *p.Epsilon) * occupied)
	a.energy.within(n.Place, "attributed_energy", n.Attributed, least, most, 0)
}

// restingPower returns what a node of a group draws once the idle grid has settled, or NaN if that is not known. The run
// looks ahead for its own length, and for at least a day.
func (a *auditor) restingPower(group *results.NodeGroup) float64 {
	end := max(a.jobs.end, a.jobs.first)
	horizon := end.Add(max(end.Sub(a.jobs.first), clock.Day))
	if joins, leaves := group.Presence(); horizon < joins || leaves != clock.Never && leaves <= horizon {
		return 0
	}
	watts := float64(group.Power.Resting() * float64(group.Hosts))
	for _, own := range group.Resources {
		watts += float64(own.Power.Idle * float64(own.Count))
	}
	return watts
}
