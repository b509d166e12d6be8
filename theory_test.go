package gridweave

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
	return fmt.Sprintf("{nodes: [{cores: %d, policy: fcfs}], workloads: [{model: poisson, jobs: 500000, load: %v, run_time: %s}]}", servers, load, runTime)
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
