package endtoend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

func schemesThatMoveJobs() []string {
	return slices.DeleteFunc(schemes(), func(name string) bool { return name == "local" })
}

func TestANodeThatComesBackIsUsed(t *testing.T) {
	scenario := `{nodes: [{name: m, count: 2}], workloads: [` + listed("0 1 10000", "20 1 100", "21 1 100") + `]}`
	for _, outage := range []string{"node: m-1", "link: [m-0, m-1]"} {
		for _, brokering := range []string{"kind: subgrid", "kind: subgrid, period: 7", "kind: central", "kind: stealing"} {
			got := simulate(t, scenario, "outages=[{"+outage+", at: 10, for: 90}]", "brokering={"+brokering+"}").jobsByID()
			near(t, outage+", "+brokering, got["2"].number("starting_time"), 110, 10)
			near(t, outage+", "+brokering, got["3"].number("starting_time"), 210, 10)
		}
	}
}

func TestNoJobIsLeftToADeadNodeWhileALiveOneCanHoldIt(t *testing.T) {
	t.Parallel()
	scenario := `{nodes: [{name: u}, {name: m, count: 2, cores: 2}], outages: [{node: m-0, at: 10}], workloads: [` +
		listed("100 2 100", "300 2 100", "500 2 100", "700 2 100") + `]}`
	for _, topology := range []string{
		"{kind: full}",
		"{kind: links, links: [{between: [u, m-0]}, {between: [m-0, m-1]}]}", // m-1 is outside the subgrid of u.
	} {
		for _, scheme := range schemesThatMoveJobs() {
			if got := simulate(t, scenario, append(lavish(scheme), "topology="+topology)...); got.Jobs.Completed != 4 {
				t.Errorf("%s on %s: %+v", scheme, topology, got.Jobs)
			}
		}
	}
}

// The broker sits on neither end of the link, so its own probes tell it nothing.
func TestTheCentralBrokerUsesANodeThatAnotherCanReachAgain(t *testing.T) {
	scenario := `{nodes: [{name: m, count: 2, cores: 2}, {name: hq}], topology: {kind: full}, brokering: {kind: central, at: hq},
		workloads: [` + listed("0 2 10000", "20 2 100", "21 2 100") + `]}`
	for outage, back := range map[string]float64{"link: [m-0, m-1], at: 10, for: 90": 100, "node: m-1, at: 19, for: 3": 22} {
		got := simulate(t, scenario, "outages=[{"+outage+"}]").jobsByID()
		near(t, outage, got["2"].number("starting_time"), back+3, 3)
		near(t, outage, got["3"].number("starting_time"), back+103, 3)
	}
}

// Only the nodes m can hold the jobs. All but one are gone for good before the first comes. The last is often down or
// cut off, so that a job fails to reach every one of them.
func TestAJobGetsToTheOneNodeThatComesBack(t *testing.T) {
	t.Parallel()
	for seed := range *grids/20 + 1 {
		s := clock.NewStream(seed, "test", "survivor")
		count := 2 + s.IntN(3)
		survivor := s.IntN(count)
		var links, outages []string
		for i := range count {
			link := fmt.Sprintf("[u, m-%d]", i)
			if i > 0 && s.IntN(2) == 0 {
				link = fmt.Sprintf("[m-%d, m-%d]", s.IntN(i), i)
			}
			links = append(links, "{between: "+link+"}")
			if i != survivor {
				outages = append(outages, fmt.Sprintf("{node: m-%d, at: 10}", i))
				continue
			}
			for range 1 + s.IntN(4) {
				what := pick(s, fmt.Sprint("node: m-", i), "link: "+link)
				outages = append(outages, fmt.Sprintf("{%s, at: %d, for: %d}", what, 95+s.IntN(25), pick(s, 3, 8, 60)))
			}
		}
		scenario := fmt.Sprintf(`{nodes: [{name: u}, {name: m, count: %d, cores: 2}], topology: {kind: links, links: [%s]},
			outages: [%s], workloads: [%s]}`, count, strings.Join(links, ", "), strings.Join(outages, ", "),
			listed("0 1 1", "100 2 10", "100 2 10", fmt.Sprint(101+s.IntN(20), " 2 10")))
		for _, scheme := range schemesThatMoveJobs() {
			if got := simulate(t, scenario, lavish(scheme)...); got.Jobs.Completed != 4 {
				t.Errorf("%s leaves %+v in %s", scheme, got.Jobs, scenario)
			}
		}
	}
}

func TestAJobThatNoLiveNodeCanHoldEndsUnfinished(t *testing.T) {
	scenario := `{nodes: [{name: u}, {name: m, count: 2, cores: 2}], outages: [{node: m, at: 10}], workloads: [` +
		listed("0 1 1", "100 2 10") + `]}`
	for _, scheme := range schemesThatMoveJobs() {
		if got := simulate(t, scenario, lavish(scheme)...); got.Jobs.Completed != 1 || got.Jobs.Unfinished != 1 {
			t.Errorf("%s: %+v", scheme, got.Jobs)
		}
	}
}

// The first job is lost with the cheap node. The broker misses its receipt at about 105 s, and its probe at 110 s.
func TestAMarketDoesNotKeepJobsForADeadNode(t *testing.T) {
	got := simulate(t, `{nodes: [{name: u, price: 3}, {name: cheap, price: 1}], outages: [{node: cheap, at: 50}],
		brokering: {kind: economy, deadline: 1000d, budget: 1e12},
		workloads: [`+listed("0 1 100", "0 1 100", "0 1 100")+`]}`).jobsByID()
	got["1"].expect(t, "final_state", "UNFINISHED")
	near(t, "job 2", got["2"].number("starting_time"), 110, 1)
	near(t, "job 3", got["3"].number("starting_time"), 210, 1)
}

// The first job has no length, so the cheap node seems endlessly slow. The second is lost with that node. The broker misses
// its receipt after ten times its length and a timeout, and its probe after another timeout.
func TestAVeryShortJobDoesNotMakeAMarketWaitForADeadNode(t *testing.T) {
	got := simulate(t, `{nodes: [{name: u, price: 3}, {name: cheap, price: 1}], outages: [{node: cheap, at: 50}],
		brokering: {kind: economy, strategy: cost},
		workloads: [`+listed("0 1 0", "0 1 100", "0 1 100")+`]}`).jobsByID()
	got["2"].expect(t, "final_state", "UNFINISHED")
	near(t, "job 3", got["3"].number("starting_time"), 1010, 1)
}
