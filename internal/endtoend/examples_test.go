package endtoend

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/configs"
)

func TestEveryExampleShowsWhatItSays(t *testing.T) {
	t.Parallel()
	shows := map[string]func(*testing.T, result) bool{
		"torus": func(t *testing.T, r result) bool {
			alone := summarise(t, example("torus"), "brokering.kind=local", "workloads.0.duration=3d")
			shared := summarise(t, example("torus"), "workloads.0.duration=3d")
			return r.Migrations > 0 && *r.Energy.Total > 0 && *shared.MeanTurnaround < *alone.MeanTurnaround/2
		},
		"break-even":      func(_ *testing.T, r result) bool { return r.Migrations > 0 }, // its figure is the tutorial's test
		"break-even-data": func(_ *testing.T, r result) bool { return r.Network.LateMoves > 0 },
		"wwg": func(t *testing.T, r result) bool {
			done := func(deadline, budget string) int64 {
				return summarise(t, example("wwg"), "brokering.deadline="+deadline, "brokering.budget="+budget).Jobs.Completed
			}
			return *r.Cost < 22000 && done("100", "5000") < done("100", "12000") && done("100", "5000") < done("3100", "5000")
		},
		"shares": func(t *testing.T, r result) bool {
			without := simulate(t, example("shares"), "nodes.0.preemption=null")
			return r.table("queues")[0].number("mean_wait") < without.table("queues")[0].number("mean_wait")/2 &&
				0 < r.Lost.Work && r.Lost.Work < summarise(t, example("shares"), "nodes.0.preemption.checkpoint=0").Lost.Work
		},
		"sleep": func(t *testing.T, r result) bool {
			on := summarise(t, example("sleep"), "nodes.0.power.sleep_after=null")
			return *r.Energy.Total < 0.8**on.Energy.Total && *r.MeanWait > *on.MeanWait
		},
		"green": func(t *testing.T, r result) bool {
			return *r.Energy.Carbon < 0.7**summarise(t, example("green"), "brokering.objective=completion").Energy.Carbon
		},
		"federation": func(t *testing.T, r result) bool {
			lend := !slices.ContainsFunc(r.table("nodes"), func(n row) bool { return n.number("lent_core_hours") == 0 })
			return lend && *r.MeanWait < 0.7**summarise(t, example("federation"), "brokering.kind=local").MeanWait
		},
		"gpus": func(t *testing.T, r result) bool {
			moving := *summarise(t, example("gpus"), "brokering.defer=false").Energy.Carbon
			return *r.Energy.Carbon < 0.97*moving &&
				moving < 0.9**summarise(t, example("gpus"), "brokering.objective=completion").Energy.Carbon
		},
		"outage": func(t *testing.T, r result) bool {
			central := summarise(t, example("outage"), "brokering.kind=central")
			return r.Lost.Work > 0 && central.Lost.Work == 0 && *r.MeanWait < *central.MeanWait/4
		},
		"cluster": func(_ *testing.T, r result) bool { return r.Jobs.Completed == 20000 && r.Messages == 0 },
		"scaling": func(t *testing.T, r result) bool {
			return r.BusiestActor.Broker && *summarise(t, example("scaling"), "brokering.home_first=true").MeanWait < *r.MeanWait
		},
		"crossover": func(_ *testing.T, r result) bool { return *r.MaxBusyness > 0 },   // the crossing is an experiment's test
		"sparrow":   func(_ *testing.T, r result) bool { return r.Bags.All.Count > 0 }, // its rules are tested against their peer
		"two-sites": func(_ *testing.T, r result) bool { return r.Migrations == 1 },
	}
	for _, e := range configs.Examples() {
		if e.Name == "lcg" || e.Name == "script" {
			continue // each needs a further file, and has a test of its own
		}
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			got := simulate(t, string(e.Text))
			if !shows[e.Name](t, got) || len(got.Notices) > 0 || got.Jobs.Completed != got.Jobs.Read {
				t.Errorf("summary %s", got.file("summary.json"))
			}
		})
	}
}
