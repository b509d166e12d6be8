package flows

import (
	"math"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// fillProgressively is the solver's slow twin. Each flow is the channels that it uses.
func fillProgressively(bandwidths []rate, flows [][]int) []rate {
	rates, room := make([]rate, len(flows)), slices.Clone(bandwidths)
	for slices.Contains(rates, 0) {
		rising := make([]float64, len(room))
		for f, path := range flows {
			for _, c := range path {
				if rates[f] == 0 {
					rising[c]++
				}
			}
		}
		full, share := -1, math.Inf(1)
		for c := range room {
			if rising[c] > 0 && room[c]/rising[c] < share {
				full, share = c, room[c]/rising[c]
			}
		}
		for f, path := range flows {
			if rates[f] == 0 && slices.Contains(path, full) {
				rates[f] = share
				for _, c := range path {
					room[c] -= share
				}
			}
		}
	}
	return rates
}

// randomPaths returns channels and paths over them. Most bandwidths are equal, so that ties abound.
func randomPaths(s *clock.Stream) (bandwidths []rate, paths [][]int) {
	choices := [][]rate{{1e9}, {1e8, 1e9, 1e9, 3e9}, {1, 7, 1e6, 1e12}}[s.IntN(3)]
	for range 1 + s.IntN(25) {
		bandwidths = append(bandwidths, choices[s.IntN(len(choices))])
	}
	for range 1 + s.IntN(40) {
		var path []int
		for range 1 + s.IntN(5) {
			path = append(path, s.IntN(len(bandwidths)))
		}
		slices.Sort(path)
		paths = append(paths, slices.Compact(path))
	}
	return bandwidths, paths
}

func expectNoneOverfull(t *testing.T, c *channel) {
	t.Helper()
	carried := rate(0)
	for _, r := range c.routes {
		carried += r.rate * r.flows
	}
	if carried > c.bandwidth*(1+1e-10) {
		t.Fatalf("a channel of %v bit/s carries %v", c.bandwidth, carried)
	}
}

func TestTheSolverAgreesWithItsSlowTwin(t *testing.T) {
	for seed := range uint64(300) {
		s := clock.NewStream(seed, "test", "solver")
		bandwidths, paths := randomPaths(s)
		var channels []*channel
		for _, b := range bandwidths {
			channels = append(channels, newChannel(b))
		}
		routes := make([]route, len(paths))
		for i, path := range paths {
			for _, c := range path {
				routes[i].channels = append(routes[i].channels, channels[c])
			}
		}
		var fast solver
		for range 100 {
			before := slices.Clone(routes)
			for range 1 + s.IntN(3) {
				if r, flows := &routes[s.IntN(len(routes))], s.IntN(4); flows > 0 || r.flows > 0 {
					fast.setFlows(r, flows)
				}
			}
			changes := fast.solve()
			var flows [][]int
			var got []rate
			for i := range routes {
				r := &routes[i]
				flows = append(flows, slices.Repeat(paths[i:i+1], int(r.flows))...)
				got = append(got, slices.Repeat([]rate{r.rate}, int(r.flows))...)
				if r.rate != before[i].rate && !slices.Contains(changes, r) {
					t.Fatalf("seed %d: route %d has changed, but is not among the changes", seed, i)
				}
			}
			for i, want := range fillProgressively(bandwidths, flows) {
				if math.Abs(got[i]-want) > 1e-9*want {
					t.Fatalf("seed %d: flow %d has the rate %v, want %v", seed, i, got[i], want)
				}
			}
			for _, c := range channels {
				expectNoneOverfull(t, c)
			}
		}
	}
}

// The routes form one chain, so a solver that took whole components would visit them all.
func TestTheSolverVisitsOnlyTheRoutesThatChange(t *testing.T) {
	var s solver
	routes, wide := make([]route, 100), newChannel(1000)
	for i := range routes {
		next := newChannel(1000)
		routes[i].channels = []*channel{wide, newChannel(10), next}
		s.setFlows(&routes[i], 1)
		wide = next
	}
	s.solve()
	s.setFlows(&routes[50], 2)
	if changes := s.solve(); len(changes) != 1 || routes[50].rate != 5 {
		t.Errorf("%d routes were visited, and the rate is %v", len(changes), routes[50].rate)
	}
}
