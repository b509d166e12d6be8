package endtoend

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

type economyResource struct {
	Name, Policy string
	PEs          int
	MIPS, Price  float64
}

func (r economyResource) String() string {
	policy := map[string]string{"time": "time-shared", "space": "fcfs"}[r.Policy]
	return fmt.Sprintf("{name: r%s, cores: %d, mips: %v, price: %v, policy: %s}", r.Name, r.PEs, r.MIPS, r.Price, policy)
}

type scheduleRow struct {
	Time                          float64
	Finished, Expenses, Committed []float64
	OnResource                    []float64 `json:"on_resource"`
}

type economyCase struct {
	Testbed, Strategy                        string
	Lengths                                  []float64
	Deadline, Budget, Completed, Spent, Time float64
	PerResource                              []float64 `json:"per_resource"`
	Reports                                  []scheduleRow

	DFactor float64 `json:"d_factor"`
	BFactor float64 `json:"b_factor"`
	TMin    float64 `json:"t_min"`
	TMax    float64 `json:"t_max"`
	CMin    float64 `json:"c_min"`
	CMax    float64 `json:"c_max"`
}

var economyCases = func() (all struct {
	Testbeds map[string][]economyResource
	Lengths  []float64
	Local    []struct {
		economyResource
		Jobs         []struct{ Arrival, Length float64 }
		Finish, Cost []float64
	}
	Factors, Small, Runs []economyCase
},
) {
	return must(all, json.Unmarshal(must(os.ReadFile("testdata/economy-cases.json")), &all))
}()

// run runs a case through the real actors, with links of a microsecond.
func (c economyCase) run(t *testing.T, terms string) result {
	nodes, jobs := []string{"{name: user}"}, []string{}
	for _, r := range economyCases.Testbeds[c.Testbed] {
		nodes = append(nodes, r.String())
	}
	if c.Lengths == nil {
		c.Lengths = economyCases.Lengths
	}
	for _, length := range c.Lengths {
		jobs = append(jobs, fmt.Sprintf("{run_time: %vMI}", length))
	}
	const scenario = `{nodes: [%s], topology: {kind: full, latency: 1us}, brokering: {kind: economy, %s},
		workloads: [{node: user, jobs: [%s]}]}`
	return simulate(t, fmt.Sprintf(scenario, strings.Join(nodes, ", "), terms, strings.Join(jobs, ", ")))
}

func TestAResourceSharesItsCoresAsGridSimDoes(t *testing.T) {
	for i, c := range economyCases.Local {
		var jobs []string
		for _, j := range c.Jobs {
			jobs = append(jobs, fmt.Sprintf("{submit: %v, run_time: %vMI}", j.Arrival, j.Length))
		}
		scenario := fmt.Sprintf("{nodes: [%v], workloads: [{jobs: [%s]}]}", c.economyResource, strings.Join(jobs, ", "))
		got := simulate(t, scenario).jobsByID()
		for k := range c.Jobs {
			near(t, fmt.Sprint("a finish of case ", i), got[fmt.Sprint(k+1)].number("finish_time"), c.Finish[k], 0.001)
			near(t, fmt.Sprint("a cost of case ", i), got[fmt.Sprint(k+1)].number("cost"), c.Cost[k], 0.001)
		}
	}
	if len(economyCases.Local) != 7 || len(economyCases.Factors) != 4 ||
		len(economyCases.Small) != 8 || len(economyCases.Runs) != 37 {
		t.Error("some cases were not read")
	}
}

func TestFactorsGiveTheDeadlineAndTheBudget(t *testing.T) {
	t.Parallel()
	for i, c := range economyCases.Factors {
		terms := func(d, b float64) row {
			return c.run(t, fmt.Sprintf("d_factor: %v, b_factor: %v", d, b)).table("users")[0]
		}
		own := terms(c.DFactor, c.BFactor)
		for what, pair := range map[string][2]float64{
			"deadline": {own.number("deadline"), c.Deadline}, "budget": {own.number("budget"), c.Budget},
			"t_min": {terms(0, 0).number("deadline"), c.TMin}, "t_max": {terms(1, 0).number("deadline"), c.TMax},
			"c_min": {terms(c.DFactor, 0).number("budget"), c.CMin}, "c_max": {terms(c.DFactor, 1).number("budget"), c.CMax},
		} {
			near(t, fmt.Sprint(what, " of case ", i), pair[0], pair[1], 0.01)
		}
	}
}

func TestEveryEconomyCaseRunsAsSpecified(t *testing.T) {
	t.Parallel()
	for i, c := range slices.Concat(economyCases.Small, economyCases.Runs) {
		got := c.run(t, fmt.Sprintf("strategy: %s, deadline: %v, budget: %v", c.Strategy, c.Deadline, c.Budget))
		name := fmt.Sprint("case ", i, "'s ")
		user := got.table("users")[0]
		near(t, name+"completed", user.number("completed"), c.Completed, 0)
		near(t, name+"unfinished", float64(got.Jobs.Unfinished), user.number("jobs")-c.Completed, 0)
		near(t, name+"spent", user.number("spent"), c.Spent, 0.01)
		near(t, name+"cost", *got.Cost, c.Spent, 0.01)
		near(t, name+"time", user.number("time_used"), c.Time, 0.01)
		for k, n := range got.table("nodes")[1:] {
			near(t, name+"jobs on "+n.text("node"), n.number("jobs_run"), c.PerResource[k], 0)
		}
		c.expectReports(t, name, got.table("economy"))
	}
}

// expectReports checks each report against the latest change of each node. No change may fall between reports.
func (c economyCase) expectReports(t *testing.T, name string, changes []row) {
	state := map[string]row{}
	for _, want := range c.Reports {
		for ; len(changes) > 0 && changes[0].number("time") < want.Time+0.001; changes = changes[1:] {
			near(t, name+"time of a change", changes[0].number("time"), want.Time, 0.001)
			state[changes[0].text("node")] = changes[0]
		}
		for k, r := range economyCases.Testbeds[c.Testbed] {
			for column, values := range map[string][]float64{
				"finished":    want.Finished,
				"expenses":    want.Expenses,
				"on_resource": want.OnResource,
				"committed":   want.Committed,
			} {
				got := 0.0
				if last, ok := state["r"+r.Name]; ok {
					got = last.number(column)
				}
				near(t, fmt.Sprint(name, column, " at ", want.Time), got, values[k], 0.01)
			}
		}
	}
	if c.Reports != nil && len(changes) > 0 {
		t.Errorf("%sschedule goes on with %v", name, changes)
	}
}

func TestATimeSharedJobIsLimitedByItsWorkAndPaysForItsShareOfTheEnergy(t *testing.T) {
	// Both run at half speed until the first has done its 10 s. The second is killed after 20 s of work.
	got := simulate(t, `{nodes: [{policy: time-shared, power: {idle: 40, full: 100}}], workloads: [{jobs: [
		{run_time: 10}, {run_time: 50, estimate: 20}, {cores: 2, run_time: 1}]}]}`).jobsByID()
	got["1"].expect(t, "final_state", "COMPLETED_SUCCESSFULLY", "finish_time", "20", "service_time", "10",
		"bounded_slowdown", "2", "allocated_resources", "",
		"attributed_energy", "1000", "dynamic_energy", "600", "consumed_energy", "2000")
	got["2"].expect(t, "final_state", "COMPLETED_WALLTIME_REACHED", "finish_time", "30", "attributed_energy", "2000")
	if !strings.Contains(got["3"].text("reason"), "a time-shared one gives a job one core") {
		t.Errorf("job %v", got["3"])
	}
}

const market = `{nodes: [{name: ann}, {name: bob},
	{name: cheap, cores: 4, price: 1, policy: fcfs}, {name: dear, cores: 4, price: 3, policy: fcfs}],
	topology: {kind: full, latency: 1us}, brokering: {kind: economy, strategy: cost, deadline: 150},
	workloads: [{node: ann, jobs: [{run_time: 1}]}]}`

func TestAWideJobTakesItsLanesAndEachJobHasItsOwnDeadline(t *testing.T) {
	jobs := batches("1 0 0 100 3", "1 0 10 100 2", "1 0 60 100 2", "1 0 1000 200 1", "1 0 2000 100 4", "1 0 3000 100 4")
	got := simulate(t, market, "brokering.budget=1700", jobs).jobsByID()
	got["1"].expect(t, "node", "cheap", "cost", "300")
	got["2"].expect(t, "node", "dear", "cost", "600") // cheap would end it at 200, after 160
	got["3"].expect(t, "node", "cheap", "cost", "200")
	got["4"].expect(t, "final_state", "UNFINISHED", "cost", "",
		"reason", "out of time: no node was forecast to finish it by its deadline")
	got["5"].expect(t, "node", "cheap")
	got["6"].expect(t, "final_state", "UNFINISHED",
		"reason", "out of money: the nodes that could finish it in time cost more than was left")
}

func TestUsersCompeteAndLearnFromWhatReturns(t *testing.T) {
	bags := "workloads=[{model: bag, node: ann, jobs: 56, run_time: {distribution: constant, mean: 10}}, " +
		"{model: bag, node: bob, jobs: 56, run_time: {distribution: constant, mean: 10}}]"
	alone, together := simulate(t, market, bags, "workloads.1=null"), simulate(t, market, bags)
	alone.table("users")[0].expect(t, "spent", "560")
	for _, user := range together.table("users") {
		if user.number("spent") <= 560 || user.number("completed") != 56 {
			t.Errorf("with a rival, %v", user)
		}
	}
	limited := simulate(t, market, bags, "brokering.users=[{node: bob, budget: 100}]")
	limited.table("users")[1].expect(t, "user", "bob", "completed", "10", "budget_share", "1")
}

func TestTermsThatMakeNoSenseAreRefused(t *testing.T) {
	expectRefusals(t, market, map[string]string{
		"brokering.budget=-1":                   "brokering.budget: -1 is too small; write at least 0",
		"nodes.2.price=-1":                      "write at least 0",
		"nodes.2.price=null;nodes.3.price=null": "no node has a price",
		"brokering.d_factor=0.5":                "both outright and by a factor",
		"brokering.users=[{node: eve}]":         `"eve" is not the name of one node`,
		"nodes.2.mips=300;nodes.2.speed=2":      "keep one of the two",
		"nodes.2.policy=capacity":               "cannot work with capacity",
		"brokering.b_factor=1;workloads.0.jobs=[{run_time: 1}, {submit: 1, run_time: 1}]": "those of node ann come over time",
	})
}
