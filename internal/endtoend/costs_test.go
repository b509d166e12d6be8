package endtoend

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// emptyGrid gets 100 jobs a second, and has so many cores that they wait only for the broker.
func emptyGrid(size, jobs int) string {
	const scenario = `{nodes: [{count: %d, cores: 1000, policy: fcfs}], topology: {kind: torus, latency: 1us},
		brokering: {kind: central-push, rule: random},
		workloads: [{model: poisson, duration: %d, load: %v, run_time: {distribution: constant, mean: 1s}}]}`
	return fmt.Sprintf(scenario, size, jobs/100, 0.1/float64(size))
}

func TestABrokerIsAnMD1Queue(t *testing.T) {
	for _, c := range []struct {
		cost        string
		nodes, jobs int
		load        float64
		services    float64 // how often a job meets the cost
	}{
		{"job", 4, 50_000, 0.5, 1}, {"job", 4, 200_000, 0.8, 1}, {"job", 4, 800_000, 0.9, 1},
		// The one node takes in each order too. They leave the broker a service apart, so they never queue there.
		{"message", 1, 50_000, 0.5, 2}, {"message", 1, 200_000, 0.8, 2},
	} {
		t.Run(fmt.Sprint(c.cost, c.load), func(t *testing.T) {
			if c.jobs > 200_000 && !*full {
				t.Skip("it takes many jobs; give -full")
			}
			t.Parallel()
			service := c.load / 100
			got := summarise(t, emptyGrid(c.nodes, c.jobs), fmt.Sprintf("brokering.costs.%s=%.3f", c.cost, service))
			want := c.services*service + c.load*service/(2*(1-c.load))
			t.Logf("mean wait %v s against %v s, busyness %v", *got.MeanWait, want, *got.MaxBusyness)
			near(t, "mean wait", *got.MeanWait, want, 0.03*want)
			near(t, "busyness", *got.MaxBusyness, c.load, 0.01)
			if got.Saturated {
				t.Errorf("notices %q", got.Notices)
			}
		})
	}
}

func TestABrokerSaturatesWhereArrivalsTimesCostPassOne(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		settings string
		limit    float64 // the cost of a job at which it saturates, in seconds
	}{
		{"kind=central-push", 0.01}, {"costs.broker_speed=4", 0.04}, {"brokers=4", 0.04}, {"kind=central", 0.01},
	} {
		for _, load := range []float64{0.9, 1.1} {
			got := summarise(t, emptyGrid(16, 20_000), "nodes.0.policy=conservative", "brokering."+c.settings,
				fmt.Sprintf("brokering.costs.job=%.4f", load*c.limit))
			near(t, "busyness with "+c.settings, *got.MaxBusyness, min(load, 1), 0.03)
			if got.Saturated != (load > 1) || got.Jobs.Completed != got.Jobs.Read {
				t.Errorf("%s at %v: jobs %+v, notices %q", c.settings, load, got.Jobs, got.Notices)
			}
		}
	}
}

func TestOnlyACentralBrokersBusynessGrowsWithTheGrid(t *testing.T) {
	t.Parallel()
	growth := func(kind string) float64 {
		busyness := func(size int) float64 {
			return *summarise(t, example("crossover"), "brokering.kind="+kind, fmt.Sprint("nodes.0.count=", size)).MaxBusyness
		}
		return busyness(256) / busyness(16)
	}
	// The busiest of more nodes is a little busier by chance.
	if subgrid, tree, central := growth("subgrid"), growth("hierarchical"), growth("central"); max(subgrid, tree) > 2 || central < 12 {
		t.Errorf("on 16 times the nodes, busyness grows by %v, %v and %v", subgrid, tree, central)
	}
}

func TestWithHomeFirstAnIdleGridFavoursNeitherCentralNorSubgrid(t *testing.T) {
	t.Parallel()
	wait := func(overrides ...string) float64 {
		idle := []string{"nodes.0.count=256", "workloads.0.load=0.05"}
		return *summarise(t, example("scaling"), append(idle, overrides...)...).MeanWait
	}
	subgrid := wait("brokering.kind=subgrid")
	fair := wait("brokering.kind=central", "brokering.home_first=true")
	handicapped := wait("brokering.kind=central", "brokering.home_first=false")
	t.Log(subgrid, fair, handicapped)
	if math.Abs(fair-subgrid) >= 0.005 || handicapped-subgrid < 0.1 {
		t.Errorf("the waits are %v under subgrid, and under central %v with home_first and %v without", subgrid, fair, handicapped)
	}
}

func TestFallingBackIsNoWorseThanWorkingAlone(t *testing.T) {
	t.Parallel()
	// The means cover the jobs that are submitted while the brokers are down.
	during := func(overrides ...string) *gridweave.Summary {
		return summarise(t, example("outage"), append(overrides, "workloads.0.duration=19h", "outages=[{broker: all, at: 12h, for: 6h}]",
			"measures={warm_up: 12h, cool_down: 1h}")...)
	}
	alone := *during("brokering.kind=local").MeanWait
	for _, kind := range []string{"central", "central-push", "central-capacity", "hierarchical"} {
		got, without := during("brokering.kind="+kind, "brokering.fallback=local"), during("brokering.kind="+kind)
		t.Log(kind, *got.MeanWait, alone, *without.MeanWait)
		if got.Jobs.Completed != got.Jobs.Read || *got.MeanWait > 1.1*alone || *without.MeanWait < 10*alone {
			t.Errorf("%s: jobs %+v wait %v s, against %v s alone and %v s with no fallback",
				kind, got.Jobs, *got.MeanWait, alone, *without.MeanWait)
		}
	}
}

func TestWithFallbackNoJobNeedsABrokerThatIsGoneForGood(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"central", "central-push", "central-capacity", "hierarchical"} {
		got := summarise(t, example("outage"), "workloads.0.duration=4h", "workloads.0.load=1.2", "outages=[{broker: all, at: 3h}]",
			"brokering={fallback: local, decision_time: 10s, kind: "+kind+"}")
		if got.Jobs.Completed != got.Jobs.Read {
			t.Errorf("%s: jobs %+v", kind, got.Jobs)
		}
	}
}

// On a row of three nodes, a job comes to a middle one that is too small for it. Each digit of the time at which it is
// ordered away counts one thing: the messages that were taken in on the way, the jobs, and the candidates.
func TestEachSchemePaysForWhatItsRuleExamines(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{cores: 2, price: 1}, {cores: 1, price: 1}, {cores: 2, price: 1}], topology: {kind: mesh, width: 3, latency: 1us},
		brokering: {costs: {message: 1s, job: 100s, candidate: 10s}, announce_period: 1h, quiet_period: 0, window: 5s},
		workloads: [{jobs: [{node: 1, cores: 2, run_time: 1}]}]}`
	for settings, want := range map[string]float64{
		"kind=subgrid":                      100 + 3*10 + 1 + 2,     // an ask, and two snapshots
		"kind=neighbour":                    100 + 3*10 + 1 + 2,     // the same
		"kind=sender-initiated":             100 + 3*10 + 1 + 2,     // a poll, and two answers
		"kind=k-distributed":                100 + 3*10 + 1 + 2 + 2, // and then a proposal and a claim
		"kind=central":                      100 + 3*10 + 2,         // the submission and the order
		"kind=central-push":                 100 + 3*10 + 2,         // the same
		"kind=central-push rule=best-of":    100 + 2*10 + 2,         // the same
		"kind=central-push rule=random":     100 + 1*10 + 2,         // the same
		"kind=hierarchical":                 100 + 3*10 + 2,         // the same
		"kind=central-capacity":             100 + 3*10 + 2 + 2 + 5, // an announcement, a request, and the window
		"kind=economy":                      100 + 3*10 + 2 + 1 + 3, // an enquiry, and three quotes
		"kind=central costs.broker_speed=2": (100+3*10+1)/2.0 + 1,   // The node is no faster.
	} {
		var overrides []string
		for setting := range strings.FieldsSeq(settings) {
			overrides = append(overrides, "brokering."+setting)
		}
		near(t, settings, simulate(t, scenario, overrides...).table("migrations")[0].number("time"), want, 0.001)
	}
}

func TestSmallJobsThatStartAtHomeDoNotStarveAWideOne(t *testing.T) {
	t.Parallel()
	jobs := []string{"0 1 10", "1 2 10"}
	for submit := 5; submit < 100; submit += 5 {
		jobs = append(jobs, fmt.Sprint(submit, " 1 8"))
	}
	for _, kind := range []string{"central", "central-push", "hierarchical"} {
		got := simulate(t, oneNode("cores: 2", jobs...), "brokering={home_first: true, kind: "+kind+"}").jobsByID()
		got["1"].expect(t, "starting_time", "0")
		got["2"].expect(t, "starting_time", "10")
	}
}

func TestABurstIsSpreadOutEvenIfItsAnswersComeOneByOne(t *testing.T) {
	t.Parallel()
	scenario := "{nodes: [{count: 5}], topology: {kind: full}, workloads: [{jobs: [" +
		strings.Join(repeated(5, "{node: 0, run_time: 1000}"), ", ") + "]}]}"
	for _, kind := range []string{"sender-initiated", "k-distributed"} {
		got := summarise(t, scenario, "brokering={k: 1, max_hops: 1, costs: {message: 1ms, job: 2ms}, kind: "+kind+"}")
		if *got.MeanWait > 1 {
			t.Errorf("under %s the mean wait is %v s", kind, *got.MeanWait)
		}
	}
}

// Whole-second times make messages coincide, and without a migration delay nothing else hides their cost.
func TestATinyCostOfMessagesMakesNoJumpInTheResults(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{count: 16, cores: 8}], topology: {kind: torus, latency: 1s},
		workloads: [{model: lublin, jobs: 300, load: 0.7, estimates: uniform}]}`
	free, tiny := summarise(t, scenario), summarise(t, scenario, "brokering.costs.message=1us")
	if tiny.Regrets > 2*free.Regrets+10 {
		t.Errorf("the regrets go from %d to %d", free.Regrets, tiny.Regrets)
	}
}

func TestTheBacklogOfABrokerDoesNotDependOnWhetherItMerges(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"central", "central-push"} {
		got := simulate(t, emptyGrid(4, 6000), "nodes.0.policy=conservative", "brokering.kind="+kind,
			"brokering.costs={job: 20ms, message: 1us}")
		want := 0.02*float64(got.Jobs.Read) - 60
		near(t, "the backlog under "+kind, got.table("server-load")[4].number("max_backlog"), want, 0.05*want)
	}
}

func TestAStoryTellsOfTheWaitForABusyBroker(t *testing.T) {
	t.Parallel()
	scenario := "{nodes: [{}], brokering: {kind: central-push, costs: {job: 30s}}, workloads: [" + listed("0 1 5", "0 1 5") + "]}"
	if s, words := tell(t, scenario, "w0!2"); !strings.Contains(words, "It took 60 s to be placed") || len(s.WaitedFor) > 0 {
		t.Errorf("%s\n%v", words, s.WaitedFor)
	}
}

func TestRegionsAreCompactAndEachBrokerHasANodeOfItsOwn(t *testing.T) {
	t.Parallel()
	const width = 16
	brief := []string{fmt.Sprint("nodes.0.count=", width*width), "workloads.0.duration=1s", "measures.warm_up=0"}
	brokers := simulate(t, example("crossover"), append(brief, "brokering.kind=hierarchical")...).table("hierarchy")
	var sites, served []string
	hops, pairs := 0, 0
	for _, b := range brokers {
		sites = append(sites, b.text("broker"))
		region := strings.Fields(strings.ReplaceAll(b.text("region"), "site-", ""))
		served = append(served, region...)
		for i := range region {
			for k := range i {
				hops += torusHops(region[i], region[k], width)
				pairs++
			}
		}
	}
	distinct := func(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }
	if len(brokers) != 16+4+1 || distinct(sites) != len(brokers) || distinct(served) != width*width || pairs != 16*120 {
		t.Errorf("the brokers are %v", brokers)
	}
	// In a square of four by four the mean is 2.67.
	if mean := float64(hops) / float64(pairs); mean > 3.1 {
		t.Errorf("two nodes of a region are %v hops apart on average", mean)
	}
}

func torusHops(a, b string, width int) int {
	var m, n int
	must(fmt.Sscan(a+" "+b, &m, &n))
	around := func(d int) int { return min((d+width)%width, (width-d)%width) }
	return around(m%width-n%width) + around(m/width-n/width)
}

// Such a scheme may have been written before the scenario had these keys.
func TestASchemeKeepsItsOwnKeysCalledCostsAndTieBreak(t *testing.T) {
	t.Parallel()
	type settings struct {
		Costs    float64 `key:"costs"`
		TieBreak string  `key:"tie_break"`
	}
	var got settings
	options := gridweave.Options{Extensions: []gridweave.Extension{gridweave.Scheme[settings]{
		Name: "own", Silent: true,
		Agent: func(s settings, _ clock.ActorID, _ *nodes.Grid) nodes.Agent { got = s; return keepAll },
	}}}
	first := simulateWith(t, options, parse(oneNode("", "0 1 5"), "brokering={kind: own, costs: 2.5, tie_break: oldest}"))
	simulateWith(t, options, parse(string(first.file("scenario.yaml"))))
	if got != (settings{2.5, "oldest"}) {
		t.Errorf("the stored scenario gives it %+v", got)
	}
}

func TestSettingsThatCouldNeverWorkAreRefused(t *testing.T) {
	t.Parallel()
	expectRefusals(t, example("outage"), map[string]string{
		"brokering={kind: central-push, brokers: 17}":                                      "17 brokers for 16 nodes",
		"brokering={kind: central-capacity, costs: {message: 5s}}":                         "as long as announce_period",
		"brokering={kind: central-capacity, costs: {message: 400ms}};outages.1.under=null": "takes 6.4 s over one heartbeat from each node",
		"brokering={kind: central, costs: {broker_speed: 0}}":                              "broker_speed",
		"brokering={kind: central, fallback: yes}":                                         "fallback",
	})
}
