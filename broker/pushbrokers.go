package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// PushBrokers declares the brokers of [Push]. A single one sits where the scenario says. Several begin as far from each
// other as they can be, and then move to the centres of the nodes that they serve, for as long as that relieves the
// one that serves the most.
func PushBrokers(s PushSettings, grid *nodes.Grid) []nodes.BrokerSpec {
	if s.Brokers <= 1 {
		return []nodes.BrokerSpec{{At: grid.BrokerAt}}
	}
	brokers := serveNearest(grid, spreadSites(grid, min(s.Brokers, len(grid.Specs))))
	for {
		var centres []clock.ActorID
		for _, b := range brokers {
			centres = append(centres, centre(grid, b.Serves, b.Serves))
		}
		moved := serveNearest(grid, centres)
		if largestShare(moved) >= largestShare(brokers) {
			return brokers
		}
		brokers = moved
	}
}

// spreadSites returns node 0, and then again and again the node that is farthest from all those before it.
func spreadSites(grid *nodes.Grid, count int) (sites []clock.ActorID) {
	gaps := slices.Repeat([]clock.Duration{clock.Forever}, len(grid.Specs))
	for range count {
		site := clock.ActorID(slices.Index(gaps, slices.Max(gaps)))
		sites = append(sites, site)
		for node := range grid.Broker() {
			gaps[node] = min(gaps[node], distance(grid, site, node))
		}
	}
	return sites
}

// serveNearest gives each node to the nearest of the brokers at some sites. The nodes that have a choice even out the
// brokers' shares.
func serveNearest(grid *nodes.Grid, sites []clock.ActorID) []nodes.BrokerSpec {
	choices := nearestSites(grid, sites)
	chosen, shares := make([]int, len(choices)), make([]int, len(sites))
	for node := range choices {
		chosen[node] = choices[node][0]
		shares[chosen[node]]++
	}
	for moved := true; moved; {
		moved = false
		for node, old := range chosen {
			least := slices.MinFunc(choices[node], func(a, b int) int { return shares[a] - shares[b] })
			if shares[least]+1 < shares[old] {
				shares[old]--
				shares[least]++
				chosen[node] = least
				moved = true
			}
		}
	}
	brokers := make([]nodes.BrokerSpec, len(sites))
	for node, i := range chosen {
		brokers[i].At = sites[i]
		brokers[i].Serves = append(brokers[i].Serves, clock.ActorID(node))
	}
	return brokers
}

// nearestSites returns, for each node, the indices of the sites that are nearest to it.
func nearestSites(grid *nodes.Grid, sites []clock.ActorID) [][]int {
	nearest := make([][]int, len(grid.Specs))
	least := slices.Repeat([]clock.Duration{clock.Forever}, len(grid.Specs))
	for i, site := range sites {
		for node := range grid.Broker() {
			d := distance(grid, site, node)
			if d < least[node] {
				least[node] = d
				nearest[node] = nearest[node][:0]
			}
			if d == least[node] {
				nearest[node] = append(nearest[node], i)
			}
		}
	}
	return nearest
}

func largestShare(brokers []nodes.BrokerSpec) (most int) {
	for _, b := range brokers {
		most = max(most, len(b.Serves))
	}
	return most
}
