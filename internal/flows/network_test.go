package flows

import (
	"math"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// A sender is every node of a test: it sends its departures at time 0, and notes what it hears.
type sender struct {
	network    *Address
	departures []*Departure
	heard      map[int64][]clock.Time // by job
}

func (*sender) Name() string                     { return "sender" }
func (*sender) Open(c *clock.Context)            { c.WakeAt(0) }
func (*sender) Close(*clock.Context, clock.Time) {}

func (s *sender) Step(c *clock.Context, inbox []clock.Event) {
	for _, d := range s.departures {
		c.Signal(s.network.ID, s.network.Lead, d)
	}
	s.departures = nil
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *Overdue:
			s.heard[m.Position] = append(s.heard[m.Position], c.Now())
		case *Arrival:
			s.heard[m.Position] = append(s.heard[m.Position], c.Now())
		}
	}
}

// A checkedNetwork looks at every channel after every step.
type checkedNetwork struct {
	*Network
	t *testing.T
}

func (n checkedNetwork) Step(c *clock.Context, inbox []clock.Event) {
	n.Network.Step(c, inbox)
	for _, channel := range n.channels {
		expectNoneOverfull(n.t, channel)
	}
}

type oneShard struct{ *clock.Shard }

func (s oneShard) Run(windows []*clock.Window) { s.Shard.Run(windows[0], nil) }

// flowSlowly is the network's slow twin. It does not round, and works out every rate at every change. Times are microseconds.
func flowSlowly(bandwidths []rate, paths [][]int, departures []*Departure) (ends []float64) {
	ends = make([]float64, len(departures))
	sent := make([]float64, len(departures))
	for now := 0.0; slices.Contains(ends, 0); {
		var active []int
		var flows [][]int
		next := math.Inf(1)
		for i, d := range departures {
			if float64(d.Begins) > now {
				next = min(next, float64(d.Begins))
			} else if ends[i] == 0 {
				active = append(active, i)
				flows = append(flows, paths[d.To])
			}
		}
		rates := fillProgressively(bandwidths, flows)
		endOf := func(k int) float64 {
			return now + (8*float64(departures[active[k]].Bytes)-sent[active[k]])/rates[k]*1e6
		}
		for k := range active {
			next = min(next, endOf(k))
		}
		for k, i := range active {
			if endOf(k) <= next {
				ends[i] = next
			}
			sent[i] += rates[k] * (next - now) / 1e6
		}
		now = next
	}
	return ends
}

func TestFlowsEndWhenTheirSlowTwinsDo(t *testing.T) {
	late := 0
	for seed := range uint64(200) {
		s := clock.NewStream(seed, "test", "network")
		bandwidths, paths := randomPaths(s) // Node 0 reaches node i over the i-th path.
		for i := range bandwidths {
			bandwidths[i] = min(max(bandwidths[i], 1e8), 3e9)
		}
		soonest := clock.Duration(1 + s.IntN(4))
		node := &sender{network: NewAddress(clock.ActorID(len(paths)), soonest), heard: map[int64][]clock.Time{}}
		for job := range int64(1 + s.IntN(40)) {
			d := &Departure{Move: Move{Position: job, To: clock.ActorID(s.IntN(len(paths)))}, Bytes: 1 + int64(s.IntN(1<<s.IntN(30)))}
			d.Begins = clock.Time(s.IntN(4) * s.IntN(1e6)).Add(soonest)
			narrowest := math.Inf(1)
			for _, c := range paths[d.To] {
				narrowest = min(narrowest, bandwidths[c])
			}
			d.Due = d.Begins.Add(clock.Duration(math.Ceil(8e6 * float64(d.Bytes) / narrowest)))
			node.departures = append(node.departures, d)
		}
		departures := node.departures
		arrivals := run(t, node, bandwidths, paths)
		for i, want := range flowSlowly(bandwidths, paths, departures) {
			got, due := arrivals[int64(i)], departures[i].Due
			// A flow keeps its share to the end of its last microsecond, which the others make up for at their own rates.
			if float64(got) < want-1 || float64(got) > want+float64(len(departures)) {
				t.Fatalf("seed %d: flow %d ends at %d, want %v", seed, i, got, want)
			}
			var news []clock.Time
			if got > due {
				news = []clock.Time{due, got}
				late++
			}
			if heard := node.heard[int64(i)]; got < due || !slices.Equal(heard, news) {
				t.Fatalf("seed %d: flow %d is due at %d and ends at %d, and its node hears at %d", seed, i, due, got, heard)
			}
		}
	}
	if late == 0 {
		t.Error("no flow was late")
	}
}

// run returns the arrivals by job.
func run(t *testing.T, node *sender, bandwidths []rate, paths [][]int) map[int64]clock.Time {
	network := New(node.network, func(_, to clock.ActorID) []Link {
		var links []Link
		for _, c := range paths[to] {
			links = append(links, Link{Ends: [2]clock.ActorID{clock.ActorID(c)}, BitsPerSecond: int64(bandwidths[c])})
		}
		return links
	})
	actors := append(slices.Repeat([]clock.Actor{node}, len(paths)), checkedNetwork{network, t})
	layout, arrivals := clock.NewLayout(make([]int, len(actors)), clock.Forever), map[int64]clock.Time{}
	stats, err := clock.Coordinate(t.Context(), layout, oneShard{clock.NewShard(layout, 0, actors)}, func(e *clock.Entry) error {
		a := e.Record.(*Arrival)
		arrivals[a.Position] = a.At
		return nil
	})
	if err != nil || len(stats.Messages) > 0 {
		t.Fatalf("error %v, messages %v", err, stats.Messages)
	}
	return arrivals
}
