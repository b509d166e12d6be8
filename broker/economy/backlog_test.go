package economy_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/broker/economy"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
)

var markets = flag.Uint64("markets", 15, "how many random markets to plan both ways")

func pick[T any](s *clock.Stream, choices ...T) T { return choices[s.IntN(len(choices))] }

// randomMarket returns a scenario in which the keys of brokering come last, so that more can be added.
func randomMarket(seed uint64) string {
	s := clock.NewStream(seed, "test", "market")
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("seed: %d\nnodes:\n- {name: a, cores: 3, price: %d}", seed, pick(s, 1, 1, 2))
	for _, name := range []string{"b", "c", "d"} {
		line("- {name: %s, cores: %d, speed: %v, price: %d, policy: %s}",
			name, 1+s.IntN(4), pick(s, 1, 1, 0.5, 2), pick(s, 0, 1, 1, 2, 4), pick(s, "fcfs", "fcfs", "easy", "time-shared"))
	}
	line("workloads:\n- jobs:")
	spread, widest := pick(s, 1, 1, 100), pick(s, 1, 1, 3)
	for range 60 {
		line("  - {node: %s, submit: %d, cores: %d, run_time: %d}",
			pick(s, "a", "a", "a", "b"), s.IntN(spread), 1+s.IntN(widest), 1+s.IntN(40))
	}
	line("outages: [%s]", pick(s, "", "", "{node: all, at: 20, for: 2000}",
		"{node: all, mtbf: 200, mttr: 20}, {broker: all, mtbf: 200, mttr: 20}"))
	line("brokering:\n  kind: economy\n  strategy: %s\n  jobs_per_core: %d\n  tie_break: %s",
		[]string{"cost", "time", "cost-time", "conservative-time", "none"}[seed%5], pick(s, 1, 1, 2), pick(s, "lowest", "random"))
	if s.IntN(3) > 0 {
		line("  deadline: %d", 30+s.IntN(pick(s, 200, 400, 2000)))
	}
	if s.IntN(3) > 0 {
		line("  budget: %d", s.IntN(pick(s, 2000, 10000)))
	}
	return text.String()
}

// run returns a scenario's summary, and the rows of one of its tables.
func run(t *testing.T, text, table string) (*gridweave.Summary, []string) {
	t.Helper()
	scenario, err := configs.Parse("market.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	summary, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := os.ReadFile(filepath.Join(dir, table))
	if err != nil {
		t.Fatal(err)
	}
	return summary, strings.Split(strings.TrimSpace(string(rows)), "\n")
}

func noticed(s *gridweave.Summary, text string) bool {
	return strings.Contains(fmt.Sprint(s.Notices), text)
}

// withoutCommitted empties the last column of economy.csv, and drops the rows in which only that had changed.
func withoutCommitted(rows []string) []string {
	kept := []string{rows[0]}
	last := map[[2]string]string{}
	for _, row := range rows[1:] {
		cells := strings.Split(row, ",")
		pair, figures := [2]string(cells[1:3]), strings.Join(cells[3:6], ",")
		if figures != cmp.Or(last[pair], "0,0,0") {
			kept = append(kept, strings.Join(cells[:6], ",")+",")
		}
		last[pair] = figures
	}
	return kept
}

const slowNotice = "plans thousands"

// The slow twin of a short plan is the whole plan.
func TestShortPlansChangeNoJob(t *testing.T) {
	economy.NoticeSlowPlans(t, 20, 200)
	shortened := uint64(0)
	for seed := range *markets {
		text := randomMarket(seed)
		want, wantRows := run(t, text, "economy.csv")
		got, gotRows := run(t, text+"  short_plans: true\n", "economy.csv")
		if got.Digest != want.Digest || !slices.Equal(gotRows, withoutCommitted(wantRows)) {
			t.Fatalf("seed %d: short plans give other results in\n%s", seed, text)
		}
		if slices.ContainsFunc(wantRows, func(row string) bool { return strings.HasSuffix(row, ",") }) {
			t.Errorf("seed %d: whole plans leave out a count", seed)
		}
		if noticed(want, slowNotice) && !noticed(got, slowNotice) {
			shortened++
		}
	}
	if shortened < *markets/4 {
		t.Errorf("plans were much shorter in only %d markets", shortened)
	}
}

func TestAShortPlanStillSaysWhyAJobIsGivenUp(t *testing.T) {
	// The first plan has time for all ten jobs and money for five. An outage keeps the first job until all are late.
	const market = `
nodes: [{price: 1, policy: fcfs}]
workloads: [{model: bag, jobs: 10, run_time: {distribution: constant, mean: 10s}}]
outages: [{node: all, at: 5, for: 1000}]
brokering: {kind: economy, short_plans: true, deadline: 500, budget: 50}`
	_, rows := run(t, market, "jobs.csv")
	if jobs := strings.Join(rows, "\n"); strings.Count(jobs, "out of money") != 5 || strings.Count(jobs, "out of time") != 4 {
		t.Errorf("the jobs are\n%s", jobs)
	}
}

func TestLongPlansGetANotice(t *testing.T) {
	economy.NoticeSlowPlans(t, 20, 1000)
	const market = `
nodes: [{name: cheap, cores: 2, price: 1}, {name: dear, cores: 2, price: 2}]
workloads: [{model: bag, node: cheap, jobs: 100, run_time: {distribution: constant, mean: 10s}}]
brokering: {kind: economy, strategy: cost, %s}`
	// The cheap node needs 500 s for all the jobs. With less, only a long plan finds those that the dear node must take.
	for keys, remedy := range map[string]string{
		"deadline: 600":                    `"short_plans: true"`,
		"deadline: 600, short_plans: true": "",
		"deadline: 450, short_plans: true": "cannot bind",
	} {
		got, _ := run(t, fmt.Sprintf(market, keys), "jobs.csv")
		if noticed(got, slowNotice) != (remedy != "") || !noticed(got, remedy) {
			t.Errorf("%s: the notices are %q", keys, got.Notices)
		}
	}
}

func TestTheLongPlansOfAllBrokersAddUp(t *testing.T) {
	economy.NoticeSlowPlans(t, 20, 1000)
	// A user's long plans have from 45 down to 20 jobs, which is under 1,000 in all.
	const market = `
nodes: [{name: s, count: 2, price: 1}]
workloads: [{model: bag, node: %s, jobs: 45, run_time: {mean: 10s}}]
brokering: {kind: economy}`
	for users, want := range map[string]bool{"s-0": false, "s": true} {
		if got, _ := run(t, fmt.Sprintf(market, users), "jobs.csv"); noticed(got, slowNotice) != want {
			t.Errorf("with jobs at %s the notices are %q", users, got.Notices)
		}
	}
}
