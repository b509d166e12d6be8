package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file says where brokers sit when there are several, and which nodes each serves.

func allNodes(grid *nodes.Grid) []clock.ActorID {
	all := make([]clock.ActorID, len(grid.Specs))
	for i := range all {
		all[i] = clock.ActorID(i)
	}
	return all
}

// distance is the latency between two nodes, which may be the same. Routes are cached by their first node.
func distance(grid *nodes.Grid, from, to clock.ActorID) clock.Duration {
	if from == to {
		return 0
	}
	return grid.Latency(from, to)
}

// divide cuts some nodes into so many regions of nearby nodes, whose sizes differ by at most one. It halves them again
// and again, between two that are far apart. Regions that are near in the result are therefore near in the grid.
func divide(grid *nodes.Grid, members []clock.ActorID, regions int) [][]clock.ActorID {
	if regions == 1 {
		return [][]clock.ActorID{slices.Sorted(slices.Values(members))}
	}
	one := farthest(grid, slices.Min(members), members)
	other := farthest(grid, one, members)
	leaning := make(map[clock.ActorID]clock.Duration, len(members))
	for _, id := range members {
		leaning[id] = distance(grid, one, id) - distance(grid, other, id)
	}
	slices.SortFunc(members, func(a, b clock.ActorID) int { return cmp.Or(cmp.Compare(leaning[a], leaning[b]), cmp.Compare(a, b)) })
	cut := len(members) * (regions / 2) / regions
	return append(divide(grid, members[:cut], regions/2), divide(grid, members[cut:], regions-regions/2)...)
}

func farthest(grid *nodes.Grid, from clock.ActorID, members []clock.ActorID) clock.ActorID {
	return slices.MaxFunc(members, func(a, b clock.ActorID) int {
		return cmp.Or(cmp.Compare(distance(grid, from, a), distance(grid, from, b)), cmp.Compare(b, a))
	})
}

// centre returns the site from which some members are nearest in sum. Of many members it goes by a sample.
func centre(grid *nodes.Grid, members, sites []clock.ActorID) clock.ActorID {
	const mostSamples = 61 // A prime does not fall into step with the rows of a mesh.
	samples := min(len(members), mostSamples)
	sums := make([]clock.Duration, len(sites))
	for k := range samples {
		for i, site := range sites {
			sums[i] += distance(grid, members[k*len(members)/samples], site)
		}
	}
	return sites[slices.Index(sums, slices.Min(sums))]
}

// PushBrokers declares the brokers of [Push]. A single one sits where the scenario says. Several sit at the centres
// of equal regions, and each serves the nodes that are nearest to it. A tie goes to the one that serves the fewest.
func PushBrokers(s PushSettings, grid *nodes.Grid) []nodes.BrokerSpec {
	if s.Brokers <= 1 {
		return []nodes.BrokerSpec{{At: grid.BrokerAt}}
	}
	var brokers []nodes.BrokerSpec
	for _, region := range divide(grid, allNodes(grid), min(s.Brokers, len(grid.Specs))) {
		brokers = append(brokers, nodes.BrokerSpec{At: centre(grid, region, region)})
	}
	for node := range grid.Broker() {
		nearest := &brokers[0]
		for i := range brokers {
			b := &brokers[i]
			if cmp.Or(
				cmp.Compare(distance(grid, b.At, node), distance(grid, nearest.At, node)),
				cmp.Compare(len(b.Serves), len(nearest.Serves)),
			) < 0 {
				nearest = b
			}
		}
		nearest.Serves = append(nearest.Serves, node)
	}
	return brokers
}
