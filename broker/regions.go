package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file cuts a grid into regions of nearby nodes.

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

// A region is some nodes that are near each other.
type region struct {
	members []clock.ActorID
	centre  clock.ActorID
}

// divide cuts the grid into so many regions, whose sizes differ by at most one. Regions that are near in the result are
// near in the grid. The members of each are in ascending order.
func divide(grid *nodes.Grid, count int) []region {
	regions := bisect(grid, allNodes(grid), count)
	const rounds = 4 // More bring the members of a torus hardly any closer.
	for round := 0; round < rounds && count > 1; round++ {
		tighten(grid, regions)
	}
	for _, r := range regions {
		slices.Sort(r.members)
	}
	return regions
}

// bisect halves some nodes again and again, between two that are far apart.
func bisect(grid *nodes.Grid, members []clock.ActorID, count int) []region {
	if count == 1 {
		return []region{{members, centre(grid, members, members)}}
	}
	one := farthest(grid, slices.Min(members), members)
	sortBetween(grid, members, one, farthest(grid, one, members))
	cut := len(members) * (count / 2) / count
	return append(bisect(grid, members[:cut], count/2), bisect(grid, members[cut:], count-count/2)...)
}

// tighten has each region trade members with those around it, so that they are nearer to their centres. Halving alone
// leaves long, thin regions.
func tighten(grid *nodes.Grid, regions []region) {
	owners := make([]int, len(grid.Specs))
	for i, r := range regions {
		for _, node := range r.members {
			owners[node] = i
		}
	}
	for i := range regions {
		r := &regions[i]
		for _, k := range regionsAround(grid, r, owners) {
			if other := &regions[k]; other != r {
				both := slices.Concat(r.members, other.members)
				sortBetween(grid, both, r.centre, other.centre)
				copy(r.members, both)
				copy(other.members, both[len(r.members):])
			}
		}
	}
	for i := range regions {
		regions[i].centre = centre(grid, regions[i].members, regions[i].members)
	}
}

// regionsAround returns the owners of the nodes that are nearest to a region's centre.
func regionsAround(grid *nodes.Grid, r *region, owners []int) (around []int) {
	const reach = 4 // in multiples of the region's size
	grid.Nearest(r.centre, func(node clock.ActorID) bool {
		around = append(around, owners[node])
		return len(around) == reach*len(r.members)
	})
	slices.Sort(around)
	return slices.Compact(around)
}

// sortBetween puts first the nodes that are nearer to one end than to the other. Equal ones keep their order.
func sortBetween(grid *nodes.Grid, members []clock.ActorID, one, other clock.ActorID) {
	leaning := make(map[clock.ActorID]clock.Duration, len(members))
	for _, id := range members {
		leaning[id] = distance(grid, one, id) - distance(grid, other, id)
	}
	slices.SortStableFunc(members, func(a, b clock.ActorID) int { return cmp.Compare(leaning[a], leaning[b]) })
}

func farthest(grid *nodes.Grid, from clock.ActorID, members []clock.ActorID) clock.ActorID {
	return slices.MaxFunc(members, func(a, b clock.ActorID) int {
		return cmp.Or(cmp.Compare(distance(grid, from, a), distance(grid, from, b)), cmp.Compare(b, a))
	})
}

// centre returns the site from which some members are nearest in sum. It goes by a sample of the members, since
// on an irregular topology each may cost a search of the whole grid.
func centre(grid *nodes.Grid, members, sites []clock.ActorID) clock.ActorID {
	const mostSamples = 61 // A prime does not fall into step with the rows of a mesh.
	samples := min(len(members), 4+len(members)/16, mostSamples)
	sums := make([]clock.Duration, len(sites))
	for k := range samples {
		for i, site := range sites {
			sums[i] += distance(grid, members[k*len(members)/samples], site)
		}
	}
	return sites[slices.Index(sums, slices.Min(sums))]
}
