package endtoend

import (
	"fmt"
	"testing"

	"github.com/gridweave/gridweave/internal/tools/outside"
)

func replay(trace string, cores int, policy, ties string) string {
	return fmt.Sprintf("{nodes: [{cores: %d, policy: %s, ties: %s}], workloads: [{file: %q}], brokering: {kind: local}}",
		cores, policy, ties, trace)
}

func expectSchedule(t *testing.T, got result, path string) {
	t.Helper()
	jobs, want := got.jobsByID(), readTable(path)
	if len(jobs) != len(want) {
		t.Fatalf("%d jobs, want %d", len(jobs), len(want))
	}
	for _, w := range want {
		j := jobs[w.text("job_id")]
		if j.time("submission_time") != w.time("submit") || j.time("starting_time") != w.time("start") ||
			j.time("finish_time") != w.time("finish") {
			t.Fatalf("job %v, want %v", j, w)
		}
	}
}

func TestSyntheticSchedulesMatchOtherSimulators(t *testing.T) {
	for name, cores := range map[string]int{"small": 8, "medium": 64, "large": 128} {
		for _, policy := range []string{"fcfs", "easy", "conservative"} {
			for _, ties := range []string{"instant", "per-event"} {
				t.Run(name+"/"+policy+"/"+ties, func(t *testing.T) {
					t.Parallel()
					stem := "testdata/schedules/" + name
					expectSchedule(t, simulate(t, replay(stem+".swf", cores, policy, ties)), stem+"."+policy+".csv")
				})
			}
		}
	}
}

var realCores = map[string]int{"KTH-SP2": 100, "SDSC-SP2": 128}

func TestRealSchedulesMatchPyss(t *testing.T) {
	for _, c := range []struct{ trace, schedule, policy, ties, estimates string }{
		{"KTH-SP2", "fcfs", "fcfs", "per-event", "trace"},
		{"KTH-SP2", "fcfs", "fcfs", "instant", "trace"},
		{"KTH-SP2", "easy", "easy", "per-event", "trace"},
		{"KTH-SP2", "easy-exact", "easy", "per-event", "exact"},
		{"KTH-SP2", "easy-exact", "easy", "instant", "exact"},
		{"KTH-SP2", "easy-sjbf-exact", "easy-sjbf", "per-event", "exact"},
		{"KTH-SP2", "conservative", "conservative", "per-event", "trace"},
		{"SDSC-SP2", "easy", "easy", "per-event", "trace"},
		{"SDSC-SP2", "conservative", "conservative", "per-event", "trace"},
	} {
		t.Run(c.trace+"/"+c.schedule+"/"+c.ties, func(t *testing.T) {
			t.Parallel()
			scenario := replay(outside.Path(t, "traces", c.trace+"-sc15.swf.gz"), realCores[c.trace], c.policy, c.ties)
			got := simulate(t, scenario, "workloads.0.estimates="+c.estimates)
			expectSchedule(t, got, outside.Path(t, "cases", "schedules", c.trace+"."+c.schedule+".csv.gz"))
		})
	}
}

// The slowdowns of easy and easy-sjbf under per-event are those that Gaussier et al. published
// (SC'15).
func TestRealTracesGiveTheKnownMeans(t *testing.T) {
	const unknown = -1
	for _, c := range []struct {
		trace, policy, ties string
		wait, slowdown      float64
	}{
		{"KTH-SP2", "fcfs", "instant", 353776.4091, 6814.973310},
		{"KTH-SP2", "easy", "per-event", 6836.8721, 92.576540},
		{"KTH-SP2", "easy", "instant", 6834.5873, 92.687654},
		{"KTH-SP2", "easy-sjbf", "per-event", unknown, 69.405401},
		{"KTH-SP2", "conservative", "per-event", 7310.5512, 88.997275},
		{"KTH-SP2", "conservative", "instant", 7316.2391, 88.966564},
		{"SDSC-SP2", "easy", "per-event", 20497.7610, 87.870324},
		{"SDSC-SP2", "easy", "instant", 20570.8754, 87.805503},
		{"SDSC-SP2", "conservative", "per-event", 21889.3020, 89.656291},
		{"SDSC-SP2", "conservative", "instant", 21725.5964, 89.170389},
	} {
		t.Run(c.trace+"/"+c.policy+"/"+c.ties, func(t *testing.T) {
			t.Parallel()
			got := summarise(t, replay(outside.Path(t, "traces", c.trace+"-sc15.swf.gz"), realCores[c.trace], c.policy, c.ties))
			near(t, "mean bounded slowdown", *got.MeanBoundedSlowdown, c.slowdown, 0)
			if c.wait != unknown {
				near(t, "mean wait", *got.MeanWait, c.wait, 0.0000505) // half a unit in the last place of each
			}
		})
	}
}

func TestMemoryThatOneCoreCannotReachIsNoticed(t *testing.T) {
	const notice = "its own host's: 1; the first needed 12GB for each core on node a, whose hosts have 8GB"
	const node = "name: a, hosts: 2, cores: 4, memory: 8GB"
	if got := simulate(t, oneNode(node, "0 1 100 100 12GB")); !got.noticed(notice) {
		t.Errorf("the notices are %q", got.Notices)
	}
	if got := simulate(t, oneNode(node, "0 2 100 100 12GB", "0 1 100 100 8GB")); got.noticed("own host's") {
		t.Errorf("the notices are %q", got.Notices)
	}
}
