package report

import (
	"os"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// A countingAgent runs every job at home, and adds its step to a counter for each. It also writes
// tables that have the names of the economy's, but other columns.
type countingAgent struct {
	Step float64 `key:"step" default:"1"`
}

var countingTables = []*nodes.Table{
	{Name: "users", Columns: []string{"user", "mood"}},
	{Name: "economy", Columns: []string{"user", "debt"}},
}

func (a countingAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		n.Count("credit", a.Step)
		for _, table := range countingTables {
			n.AddRow(table, nodes.TextCell("ada"), nodes.NumberCell(1))
		}
		n.Enqueue(j)
	}
	n.Schedule()
}

var countingScheme = gridweave.Scheme[countingAgent]{
	Name:  "counting",
	Agent: func(a countingAgent, _ clock.ActorID, _ *nodes.Grid) nodes.Agent { return a },
}

const counting = `{nodes: [{count: 2}], brokering: {kind: counting},
	workloads: [{shake: 0, jobs: [{node: 0, run_time: 5}, {node: 1, run_time: 5}, {node: 1, run_time: 5}]}]}`

func expectText(t *testing.T, stored *results.Stored, file string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if text := read(stored, file); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%.2000s", file, want, text)
		}
	}
}

func TestARunsReportHasTheSchemesCountersAndTables(t *testing.T) {
	t.Parallel()
	stored := write(t, counting)
	expectText(t, stored, "tables/summary.csv", "\ncounter_credit,3\n")
	expectText(t, stored, "tables/scheme-tables.csv", "File,Rows\neconomy.csv,3\nusers.csv,3\n")
	if stored.Has("figures/market.svg") {
		t.Error("tables with other columns are drawn as a market")
	}
}

func TestTheMarketIsDrawnOnlyFromBothItsTables(t *testing.T) {
	t.Parallel()
	stored := write(t, strings.NewReplacer("counting", "economy", "count: 2", "count: 2, price: 1").Replace(counting))
	if !stored.Has("figures/market.svg") {
		t.Fatal("the economy has no market")
	}
	for _, file := range []string{"users.csv", "economy.csv"} {
		whole := read(stored, file)
		expectNoMarket := func(what string) {
			if err := Write(t.Context(), stored, Options{}); err != nil || stored.Has("figures/market.svg") {
				t.Errorf("with %s %s, the market is drawn or the error is %v", file, what, err)
			}
		}
		must(0, os.WriteFile(stored.Path(file), []byte(strings.Replace(whole, "user", "owner", 1)), 0o666))
		expectNoMarket("lacking a column")
		must(0, os.Remove(stored.Path(file)))
		expectNoMarket("missing")
		must(0, os.WriteFile(stored.Path(file), []byte(whole), 0o666))
	}
}

func TestAComparisonHasRowsForCounters(t *testing.T) {
	t.Parallel()
	expectText(t, write(t, counting, "counting,local"), "tables/comparison.csv", "\ncounter_credit,3,\nNodes better off")
	stored := write(t, counting, "counting,local,counting:step=3")
	expectText(t, stored, "tables/comparison.csv", "\ncounter_credit,3,,9\n\"  difference\",,,+6\n")
}

func TestASweepHasRowsForCountersAndChartsThemWithNoGain(t *testing.T) {
	t.Parallel()
	stored := write(t, counting, "brokering.step=1,-2", "brokering.kind=counting,local")
	expectText(t, stored, "tables/counters.csv", "Counter,brokering.step,brokering.kind,Mean,Difference\n"+
		"counter_credit,1,counting,3,\ncounter_credit,-2,counting,-6,\n")

	stored = write(t, counting, "brokering.step=1,-2", "nodes.0.speed=1,2")
	must(0, Write(t.Context(), stored, Options{Measures: []string{"counter_credit"}}))
	expectText(t, stored, "tables/counters.csv", "\ncounter_credit,-2,2,-6,-9\n")
	expectText(t, stored, "figures/counter_credit.svg", ">-6</text>")
	if stored.Has("figures/gain-counter_credit.svg") || strings.Contains(read(stored, results.ReportFile), "is better") {
		t.Error("the counter has a better direction")
	}
}
