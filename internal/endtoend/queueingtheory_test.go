package endtoend

import (
	"fmt"
	"testing"
)

// erlangWait returns the mean wait of an M/M/c queue whose mean run time is 1.
func erlangWait(servers int, load float64) float64 {
	offered, blocked := load*float64(servers), 1.0
	for k := 1; k <= servers; k++ {
		blocked = offered * blocked / (float64(k) + offered*blocked)
	}
	return blocked / (1 - load*(1-blocked)) / (float64(servers) - offered)
}

func queueing(servers int, load float64, runTime string) string {
	const scenario = "{nodes: [{cores: %d, policy: fcfs}], " +
		"workloads: [{model: poisson, jobs: 500000, load: %v, run_time: %s}]}"
	return fmt.Sprintf(scenario, servers, load, runTime)
}

func TestPoissonArrivalsGiveErlangsWait(t *testing.T) {
	for servers, load := range map[int]float64{1: 0.5, 4: 0.7, 16: 0.8} {
		t.Run(fmt.Sprint("M/M/", servers), func(t *testing.T) {
			t.Parallel()
			got, want := summarise(t, queueing(servers, load, "{mean: 100s}")), 100*erlangWait(servers, load)
			t.Logf("mean wait %v s against %v s", *got.MeanWait, want)
			near(t, "mean wait", *got.MeanWait, want, 0.05*want)
			near(t, "utilisation", *got.Utilisation, load, 0.005)
		})
	}
}

// The formula of Pollaczek and Khinchine checks the mean and the variance of each distribution.
func TestOtherRunTimesGiveTheWaitOfMG1(t *testing.T) {
	for runTime, squaredCV := range map[string]float64{
		"{distribution: constant, mean: 100s}":           0,
		"{distribution: uniform, min: 50s, max: 150s}":   1.0 / 12,
		"{distribution: lognormal, mean: 100s, cv: 1.2}": 1.44,
	} {
		t.Run(runTime, func(t *testing.T) {
			t.Parallel()
			want := 100 * erlangWait(1, 0.5) * (1 + squaredCV) / 2
			near(t, "mean wait", *summarise(t, queueing(1, 0.5, runTime)).MeanWait, want, 0.03*want)
		})
	}
}

func TestACentralBrokerWithNoCostsIsOneSubgrid(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{count: 16, cores: 64}], topology: {kind: full, latency: 1us},
		workloads: [{model: poisson, jobs: 1000, load: 0.7,
		cores: [1, 2, 4, 8, 16, 32, 64], run_time: {distribution: lognormal, mean: 2150, cv: 2.5}, estimates: uniform}]}`
	means := map[string]float64{}
	for _, kind := range []string{"subgrid", "central"} {
		for seed := 1; seed <= 5; seed++ {
			means[kind] += *summarise(t, scenario, "brokering.kind="+kind, fmt.Sprint("seed=", seed)).MeanTurnaround / 5
		}
	}
	t.Log(means)
	near(t, "central's mean turnaround", means["central"], means["subgrid"], 0.03*means["subgrid"])
}

// supermarket is Mitzenmacher's model: many one-core nodes at load 0.9, with a mean run time of 1.
const supermarket = `{nodes: [{count: 200, policy: fcfs}], topology: {kind: full, latency: 1us},
	brokering: {kind: central-push},
	workloads: [{model: poisson, duration: 3000, load: 0.9, run_time: {mean: 1}}], measures: {warm_up: 1000}}`

func TestTwoChoicesGiveTheTurnaroundOfTheSupermarketModel(t *testing.T) {
	for rule, want := range map[string]float64{"random": 10, "best-of": 2.61} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			got := *summarise(t, supermarket, "brokering.rule="+rule).MeanTurnaround
			t.Log(got)
			near(t, "mean turnaround", got, want, 0.05*want)
		})
	}
}

func TestLeastLoadedHerdsOnStaleReports(t *testing.T) {
	t.Parallel()
	turnaround := func(settings ...string) float64 {
		return *summarise(t, supermarket, append(settings, "workloads.0.duration=300", "measures.warm_up=100")...).MeanTurnaround
	}
	const least, stale = "brokering.rule=least-loaded", "brokering.report_period=5s"
	fresh := turnaround(least)
	herding := turnaround(least, stale)
	sampling := turnaround("brokering.rule=best-of", stale)
	counting := turnaround(least, stale, "brokering.count_assigned=true")
	t.Log(fresh, herding, sampling, counting)
	if !(fresh < counting && counting < sampling && 2*sampling < herding) {
		t.Errorf("least-loaded gives %v when fresh, %v when stale and %v if it counts its own jobs; best-of %v",
			fresh, herding, counting, sampling)
	}
}
