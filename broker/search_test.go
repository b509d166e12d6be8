package broker

import (
	"cmp"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

func oneOf[T any](random *clock.Stream, values ...T) T { return values[random.IntN(len(values))] }

// randomPlan returns a grid and its free cores. All times are a few microseconds, so that offers often tie.
func randomPlan(seed uint64, random *clock.Stream) (*nodes.Grid, []profile.Profile) {
	const size = 480
	grid := &nodes.Grid{
		Seed: seed, RandomTies: seed%2 == 1,
		MigrationDelay: oneOf[clock.Duration](random, 0, 2), MigrationData: oneOf[nodes.Bytes](random, 0, 1),
	}
	var links []topology.Link
	for a := range clock.ActorID(oneOf(random, 0, 0, 30)) {
		route := nodes.Route{Latency: oneOf[clock.Duration](random, 1, 3), Bandwidth: oneOf[nodes.Bandwidth](random, 1e6, 8e6)}
		links = append(links, topology.Link{A: a, B: 30 + clock.ActorID(random.IntN(size-30)), Route: route})
	}
	kind := oneOf(random, "ring", "torus", "mesh", "star", "tree", "random", "full")
	shape := topology.Pattern{Kind: kind, Width: 16, Fanout: 3, Degree: 3}.Shape(size, seed)
	grid.Network = topology.New(shape, nodes.Route{Latency: 2, Bandwidth: 2e6}, links).Router()
	for range 1 + random.IntN(3) {
		grid.Kinds = append(grid.Kinds, &nodes.Spec{Hosts: 1, Cores: oneOf(random, 2, 4), Speed: oneOf(random, 0.5, 1, 1, 2)})
	}
	var free []profile.Profile
	bookings := oneOf(random, 2, 5, 20)
	for range size {
		spec := oneOf(random, grid.Kinds...)
		p := profile.New(spec.Cores)
		for range random.IntN(bookings) + bookings/2 {
			ready, length, cores := clock.Time(random.IntN(6)), clock.Duration(1+random.IntN(12)), 1+random.IntN(spec.Cores)
			p.Take(p.Earliest(ready, clock.Never, length, cores), length, cores)
		}
		grid.Specs = append(grid.Specs, spec)
		free = append(free, p)
	}
	return grid, free
}

func byRank(grid *nodes.Grid, job nodes.Key) (all []clock.ActorID) {
	for node := range grid.Broker() {
		all = append(all, node)
	}
	slices.SortFunc(all, func(a, b clock.ActorID) int { return cmp.Compare(grid.TieRank(job, a), grid.TieRank(job, b)) })
	return all
}

func TestTheOutwardSearchFindsWhatAPassOverAllNodesDoes(t *testing.T) {
	for seed := range uint64(140) {
		random := clock.NewStream(seed, "test", "search")
		grid, free := randomPlan(seed, random)
		s := newSearch(grid, func(node clock.ActorID) *nodes.Forecast { return &nodes.Forecast{Free: free[node]} })
		for position := range int64(40) {
			job := &nodes.Request{Cores: 1 + random.IntN(4), Estimate: clock.Duration(1 + random.IntN(10))}
			job.Position = position
			q := query{job: job, holder: clock.ActorID(random.IntN(len(free))), leaves: clock.Time(random.IntN(4))}
			q.excluded = oneOf(random, nil, func(node clock.ActorID) bool { return node%3 == 0 })
			home := grid.View(q.holder, s.free(q.holder)).Offer(job, q.leaves)
			want, all := home, byRank(grid, job.Key)
			for _, node := range all {
				if node != q.holder && !q.excludes(node) {
					grid.View(node, s.free(node)).Improve(&want, job, q.holder, q.leaves)
				}
			}
			slices.Reverse(all)
			if got := s.improve(home, q, all); got != want {
				t.Fatalf("seed %d, job %d: %+v, want %+v", seed, position, got, want)
			}
		}
	}
}

func TestTheSearchStopsAtTheBound(t *testing.T) {
	const size = 10_000
	spec := &nodes.Spec{Hosts: 1, Cores: 1, Speed: 1}
	for name, c := range map[string]struct {
		shape  topology.Shape
		random bool
		tries  int
	}{
		"torus":              {topology.Torus(size, 100), false, 1},
		"torus, random ties": {topology.Torus(size, 100), true, 5},
		"full":               {topology.Full(size), false, 1},
	} {
		grid := &nodes.Grid{
			Network: topology.New(c.shape, nodes.Route{Latency: clock.Millisecond, Bandwidth: 1e9}, nil).Router(),
			Specs:   slices.Repeat([]*nodes.Spec{spec}, size), Kinds: []*nodes.Spec{spec},
			MigrationDelay: clock.Second, MigrationData: 1e9, RandomTies: c.random,
		}
		tries := 0
		s := newSearch(grid, func(clock.ActorID) *nodes.Forecast {
			tries++
			return new(grid.EmptyForecast(0))
		})
		job := &nodes.Request{Cores: 1, Estimate: 60 * clock.Second}
		s.improve(nodes.Offer{Finish: clock.Never}, query{job: job, holder: 5050}, byRank(grid, job.Key))
		if tries != c.tries {
			t.Errorf("%s: %d nodes were tried, want %d", name, tries, c.tries)
		}
	}
}

func TestTheLoadTreeFindsWhatAPassOverAllNodesDoes(t *testing.T) {
	for seed := range uint64(80) {
		random := clock.NewStream(seed, "test", "loads")
		size := 1 + int(seed/2)
		grid := &nodes.Grid{Seed: seed, RandomTies: seed%2 == 1, Specs: make([]*nodes.Spec, size)}
		p := &push{grid: grid, loads: newLoadTree(size)}
		loads := make([]float64, size)
		for node := range grid.Broker() {
			p.loads.set(node, 0)
		}
		for position := range int64(200) {
			changed := clock.ActorID(random.IntN(size))
			loads[changed] = float64(random.IntN(4))
			p.loads.set(changed, loads[changed])
			s := &submission{Origin: clock.ActorID(random.IntN(size))}
			s.Job.Position = position
			suits := func(node clock.ActorID) bool { return node%3 != 1 }
			suitable := slices.DeleteFunc(slices.Insert(byRank(grid, s.Job.Key), 0, s.Origin), func(node clock.ActorID) bool {
				return !suits(node)
			})
			want := slices.MinFunc(suitable, func(a, b clock.ActorID) int { return cmp.Compare(loads[a], loads[b]) })
			if got := p.leastLoaded(s, suits); got != want {
				t.Fatalf("seed %d, job %d: node %d, want %d", seed, position, got, want)
			}
		}
	}
}
