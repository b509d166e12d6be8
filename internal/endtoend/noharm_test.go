package endtoend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// schemes names every scheme once.
func schemes() []string { return slices.Compact(slices.Sorted(slices.Values(kinds))) }

// lavish chooses a scheme, and keeps a market from giving jobs up for its deadline or its budget.
func lavish(scheme string) []string {
	return []string{"brokering.kind=" + scheme, "nodes.*.price=1", "brokering.deadline=1000d", "brokering.budget=1e12"}
}

// withPolicy returns the overrides that give most of a random grid's nodes a policy.
func withPolicy(g *randomGrid, policy string) (overrides []string) {
	set := func(format string, args ...any) { overrides = append(overrides, fmt.Sprintf(format, args...)) }
	for i := range g.nodes {
		g.nodes[i].policy, g.nodes[i].allocation, g.nodes[i].ties = "conservative", "pack", "instant"
		if g.IntN(4) == 0 {
			continue
		}
		g.nodes[i].policy = policy
		if policy == "capacity" {
			set("nodes.%d.queues=%s", i, pick(g.Stream, randomQueues(g.Stream),
				"[{name: own, guarantee: 100, origin: local}, {name: guests, guarantee: 0, max: 30}]"))
		}
	}
	for i := range g.jobs {
		set("workloads.0.jobs.%d.user=%d", i, g.IntN(4))
	}
	return overrides
}

func TestBrokeringLosesNoJobThatLocalRuns(t *testing.T) {
	t.Parallel()
	ran := map[string]bool{}
	policies := slices.DeleteFunc(slices.Clone(catalogWith().Choices().Policies), func(c config.Choice) bool {
		return c.Name == "external" // What it rejects is up to another program.
	})
	for _, policy := range policies {
		seeds := *grids/100 + 1
		if policy.Name == "capacity" { // No other rejects a job that fits.
			seeds *= 4
		}
		for seed := range seeds {
			g := newRandomGrid(uint64(len(kinds))*seed + 2) // Its kind is central, so it is connected.
			g.jobs = g.jobs[:min(len(g.jobs), 40)]
			overrides := withPolicy(g, policy.Name)
			alone := simulate(t, g.String(), append(overrides, "brokering.kind=local")...).jobsByID()
			for _, scheme := range schemes() {
				dir := t.TempDir()
				_, err := gridweave.Run(t.Context(), parse(g.String(), append(lavish(scheme), overrides...)...),
					gridweave.Options{Dir: dir})
				if err != nil {
					if !strings.Contains(err.Error(), "cannot work with") {
						t.Fatalf("%s with %s: %v", scheme, policy.Name, err)
					}
					continue
				}
				ran[scheme], ran[policy.Name] = true, true
				for id, j := range (result{dir: dir}).jobsByID() {
					if alone[id].text("starting_time") != "" && j.text("starting_time") == "" {
						t.Errorf("seed %d: %s with %s loses job %v", seed, scheme, policy.Name, j)
					}
				}
			}
		}
	}
	if want := len(schemes()) + len(policies); len(ran) != want {
		t.Errorf("only these ran: %v", ran)
	}
}

func TestNoSchemeSendsAGuestWhereItWouldBeRejected(t *testing.T) {
	for _, scheme := range []string{"local", "sender-initiated", "stealing", "central-push", "central-capacity"} {
		got := simulate(t, `{nodes: [{name: a, cores: 8, policy: easy}, {name: b, cores: 8, policy: capacity,
			queues: [{name: own, guarantee: 100%, origin: local}, {name: guests, guarantee: 0%, max: 50%}]}],
			workloads: [{jobs: [{node: a, cores: 8, run_time: 1h}, {node: a, submit: 10, cores: 6, run_time: 10m},
			{node: b, cores: 1, run_time: 30}]}]}`, "brokering.kind="+scheme)
		if got.Jobs.Completed != 3 {
			t.Errorf("%s: %+v", scheme, got.Jobs)
		}
	}
}

func TestAJobThatItsOwnNodeWouldRejectGoesElsewhere(t *testing.T) {
	for _, scheme := range []string{"sender-initiated", "stealing", "central-push", "central-capacity"} {
		got := simulate(t, `{nodes: [{name: a, cores: 8, policy: capacity, queues: [{name: q, guarantee: 50, max: 50}]},
			{name: b, cores: 6}], workloads: [`+listed("0 6 10", "0 7 10")+`]}`, "brokering.kind="+scheme)
		expectColumn(t, got, "final_state", "COMPLETED_SUCCESSFULLY|REJECTED")
		expectColumn(t, got, "reason", "|above its queue's maximum: queue q may use 50% of node a")
	}
}

func TestAJobDoesNotCountALaterOneInItsForecast(t *testing.T) {
	for _, hops := range []string{"1", "3"} {
		got := simulate(t, `{nodes: [{policy: fcfs, count: 2}], brokering: {kind: sender-initiated}, workloads: [`+
			listed("0 1 10000", "10 1 100", "10 1 1000")+`]}`, "brokering.max_hops="+hops)
		expectColumn(t, got, "starting_time", "0|10.15|110.15")
	}
}

func TestJobsThatComeTogetherStartInOrderOnEachNode(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		s := clock.NewStream(seed, "test", "order")
		jobs := []string{"0 1 " + pick(s, "500", "10000")}
		for range 6 {
			jobs = append(jobs, fmt.Sprint("10 1 ", 100+s.IntN(1000)))
		}
		for _, scheme := range schemes() {
			got := simulate(t, "{nodes: [{count: 2}], workloads: ["+listed(jobs...)+"]}", lavish(scheme)...).jobsByID()
			last := map[string]float64{}
			for id := 2; id <= len(jobs); id++ {
				j := got[fmt.Sprint(id)]
				if j.number("starting_time") < last[j.text("node")] {
					t.Errorf("seed %d: %s starts job %v before an earlier one", seed, scheme, j)
				}
				last[j.text("node")] = j.number("starting_time")
			}
		}
	}
}

// noGuests is the settings of a policy that rejects other nodes' jobs, and declares that.
type noGuests struct{}

func (noGuests) Admission(*nodes.Spec) nodes.Admission   { return noGuests{} }
func (noGuests) Admits(_ *nodes.Job, local bool) bool    { return local }
func (noGuests) Refusal(*nodes.Job, bool, string) string { return "no guests" }

func TestAPolicyThatRejectsGuestsDeclaresItOrIsNoticed(t *testing.T) {
	policy := policyFunc(func(c *nodes.Cluster, _ nodes.News) {
		for w := range c.Queue() {
			c.Reject(c.Release(w), "no guests")
		}
	})
	options := with(
		gridweave.Policy[noGuests]{Name: "declared", New: func(noGuests) nodes.Policy { return policy }},
		gridweave.Policy[gridweave.NoSettings]{Name: "tacit", New: func(gridweave.NoSettings) nodes.Policy { return policy }},
	)
	scenario := `{nodes: [{name: a}, {name: b}], brokering: {kind: central-push, rule: round-robin}, workloads: [` +
		listed("0 1 10", "1 1 10") + `]}`
	const notice = "jobs rejected by a node to which they had been moved: 1;"
	if got := simulateWith(t, options, parse(scenario, "nodes.1.policy=declared")); got.Jobs.Completed != 2 || got.noticed(notice) {
		t.Errorf("jobs %+v, notices %q", got.Jobs, got.Notices)
	}
	if got := simulateWith(t, options, parse(scenario, "nodes.1.policy=tacit")); !got.noticed(notice) {
		t.Errorf("the notices are %q", got.Notices)
	}
}
