package nodes

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
)

func TestLatenciesAndNamesFollowFromTheRoster(t *testing.T) {
	const a, b, c, root, west, east = 0, 1, 2, 3, 4, 5
	grid := newLine()
	err := grid.SetBrokers([]BrokerSpec{{At: a}, {At: a, Name: "west"}, {At: c, Serves: []clock.ActorID{c}}})
	if err != nil {
		t.Fatal(err)
	}
	for ends, want := range map[[2]clock.ActorID]clock.Duration{
		{a, c}: 2_000_000, {a, root}: 1, {b, root}: 1_000_001, {root, west}: 2, {west, east}: 2_000_002,
	} {
		if there, back := grid.Latency(ends[0], ends[1]), grid.Latency(ends[1], ends[0]); there != want || back != want {
			t.Errorf("between %v: %v and %v, want %v", ends, there, back, want)
		}
	}
	for id, want := range map[clock.ActorID]string{b: "node b", root: "the broker at a", west: "the broker west at a"} {
		if got := grid.ActorName(id); got != want {
			t.Errorf("actor %d is %s, want %s", id, got, want)
		}
	}
	if grid.BrokerOf(b) != root || grid.BrokerOf(c) != east {
		t.Errorf("b is served by %d and c by %d", grid.BrokerOf(b), grid.BrokerOf(c))
	}
}

// A program may build its own Grid, and name the broker's place with BrokerAt alone.
func TestAGridBuiltByHandWorksWithTheDeprecatedNames(t *testing.T) {
	grid := newLine()
	grid.BrokerAt = 2
	account := &Account{Jobs: 1}
	desk := NewDesk(grid.Broker(), grid, brokerFunc(func(d *Desk, _ []clock.Event) {
		if d.Now() == 0 {
			d.Remind(d.Reaches(0))
		} else if d.Now() == seconds(2)+1 {
			d.Emit(account)
		}
	}))
	records, err := runByHand(t, grid, local((*Cluster).Start), jobList{newJob(0, 0, clock.Second)}, desk)
	if got := recordsOf[*Account](records); err != nil || len(got) != 1 || got[0] != account || desk.Name() != "the broker at c" {
		t.Errorf("%s emitted the accounts %v (error %v)", desk.Name(), got, err)
	}
}
