package endtoend

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

var seenTable = nodes.Table{Name: "seen", Columns: []string{"time", "=who", "share"}}

// noting counts and lists the jobs that it gets.
var noting = mine(forEachSubmitted(func(n *nodes.Node, j *nodes.Job) {
	n.Count("jobs_seen", 1)
	n.Count("cores_seen", float64(j.Cores)/4)
	n.Count("never", 0)
	n.BeginTable(&nodes.Table{Name: "empty", Columns: []string{"nothing"}})
	share := -1 / float64(3*j.Cores-3) // infinite for a job of one core
	n.AddRow(&seenTable, nodes.SecondsCell(n.Now()), nodes.TextCell("=1,"+n.NodeName()), nodes.NumberCell(share))
	n.Enqueue(j)
}))

func TestASchemesCountersAndTablesReachTheResults(t *testing.T) {
	scenario := parse(twoJobs, "workloads.0={jobs: [{node: b, run_time: 1}, {node: a, submit: 0.5, cores: 2, run_time: 1}]}")
	options := with(noting)
	got := simulateWith(t, options, scenario)
	expectFile(t, got, "seen.csv", "time,'=who,share\n0,\"'=1,b\",\n0.5,\"'=1,a\",-0.333333\n")
	expectFile(t, got, "empty.csv", "nothing\n")
	summary := strings.Join(strings.Fields(string(got.file("summary.json"))), "")
	const want = `"counters":{"cores_seen":0.75,"jobs_seen":2,"never":0},"tables":{"empty.csv":0,"seen.csv":2}`
	if !strings.Contains(summary, want) {
		t.Errorf("the summary is %s, want %s in it", summary, want)
	}
	expectAuditPasses(t, got)
	options.Shards = 2
	expectSameFiles(t, got, simulateWith(t, options, scenario))
}

func TestASchemesTablesAreReplacedWithItsFolderButNoOtherFileIs(t *testing.T) {
	options := with(noting)
	options.Dir = simulateWith(t, options, parse(twoJobs)).dir
	options.Replace = true
	table := filepath.Join(options.Dir, "seen.csv")
	local := parse(twoJobs, "brokering.kind=local")
	must(gridweave.Run(t.Context(), local, options))
	if _, err := os.Stat(table); err == nil {
		t.Error("the table of the earlier run is still there")
	}

	must(0, os.WriteFile(table, []byte("the user's own"), 0o666))
	for _, kind := range []string{"local", "mine"} {
		_, err := gridweave.Run(t.Context(), parse(twoJobs, "brokering.kind="+kind), options)
		if err == nil || !strings.Contains(err.Error(), "holds seen.csv, which is not a result") {
			t.Errorf("%s: error %v", kind, err)
		}
	}
}

func TestAMistakeInACounterOrATableStopsTheRun(t *testing.T) {
	begin := func(name string, columns ...string) func(*nodes.Node) {
		return func(n *nodes.Node) {
			n.BeginTable(&seenTable)
			n.BeginTable(&nodes.Table{Name: name, Columns: columns})
		}
	}
	for want, mistake := range map[string]func(*nodes.Node){
		`"Jobs seen" is no name for a counter`:                      func(n *nodes.Node) { n.Count("Jobs seen", 1) },
		"adding NaN leaves the counter x with no finite value":      func(n *nodes.Node) { n.Count("x", math.NaN()) },
		"a row of the table seen has 0 cells for its 3 columns":     func(n *nodes.Node) { n.AddRow(&seenTable) },
		`"../up" is no name for a table`:                            begin("../up", "a"),
		`the name jobs is that of a standard table; choose another`: begin("jobs", "a"),
		"two tables with different columns have the name seen":      begin("seen", "a"),
		"the table bare has no columns":                             begin("bare"),
		"column 2 of the table twice needs a name of its own":       begin("twice", "a", "a"),
	} {
		scheme := mine(forEachSubmitted(func(n *nodes.Node, _ *nodes.Job) { mistake(n) }))
		expectFailure(t, scheme, "node a, at virtual time 5s: "+want)
	}
}

func TestTheEconomyCountsLateJobsAndThoseThatItGivesUp(t *testing.T) {
	// The second job waits behind the first, of which its broker knows nothing. The third could never meet its deadline.
	got := simulate(t, `{nodes: [{name: a}, {name: b, price: 1, policy: fcfs}], topology: {latency: 1ms},
		brokering: {kind: economy, deadline: 25s, users: [{node: b, deadline: 1h}]}, workloads: [{jobs: [
		{node: b, run_time: 20}, {node: a, submit: 1, run_time: 10}, {node: a, submit: 1, run_time: 100}]}]}`)
	if got.Counters["late_jobs"] != 1 || got.Counters["jobs_given_up"] != 1 || got.Tables["users.csv"] != 2 {
		t.Errorf("counters %v, tables %v", got.Counters, got.Tables)
	}
}

// accountant is a broker that uses the deprecated names.
type accountant struct{}

//nolint:staticcheck // the deprecated names must still work
func (accountant) Act(d *nodes.Desk, _ []clock.Event) {
	if d.Now() == 5e6 {
		d.Remind(6e6)
		return
	}
	d.Emit(&nodes.Ledger{Node: 1, Finished: 2, OnResource: 3, Committed: 4, Expenses: 0.5})
}

//nolint:staticcheck // the deprecated names must still work
func (accountant) Close(d *nodes.Desk) {
	d.Emit(&nodes.Account{
		Strategy: "cost", Deadline: 40, Budget: nodes.Money(math.Inf(1)), Spent: 7, Bag: true,
		Jobs: 4, Returned: 3, Late: 1, Began: 5e6, LastReturn: 15e6,
	})
}

func TestABrokerMayStillEmitLedgersAndAccounts(t *testing.T) {
	scheme := mine(keepAll)
	scheme.Broker = func(none, *nodes.Grid) nodes.Broker { return accountant{} }
	got := simulateWith(t, with(scheme), parse(twoJobs))
	expectFile(t, got, "economy.csv", "time,user,node,finished,expenses,on_resource,committed\n6,a,b,2,0.5,3,4\n")
	expectFile(t, got, "users.csv", "user,strategy,deadline,budget,jobs,completed,late,spent,time_used,"+
		"completed_share,budget_share,deadline_share\na,cost,40,,4,3,1,7,10,0.75,,0.25\n")
}
