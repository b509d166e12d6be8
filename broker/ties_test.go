package broker_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

// run runs a scenario, and returns its summary and its folder.
func run(t *testing.T, text string) (_ *gridweave.Summary, dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "results")
	scenario, err := configs.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	summary, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Dir: dir, Shards: 1})
	if err != nil {
		t.Fatal(err)
	}
	return summary, dir
}

// utilisations runs a scenario, and returns the utilisation of each node.
func utilisations(t *testing.T, text string) (shares []float64) {
	t.Helper()
	_, dir := run(t, text)
	file, err := os.Open(filepath.Join(dir, "nodes.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		share, err := strconv.ParseFloat(row[slices.Index(rows[0], "utilisation")], 64)
		if err != nil {
			t.Fatal(err)
		}
		shares = append(shares, share)
	}
	return shares
}

// trend returns by how much the line of least squares rises from the first value to the last, as a share of their mean.
func trend(values []float64) float64 {
	last := float64(len(values) - 1)
	var sum, products, squares float64
	for i, value := range values {
		x := float64(i)/last - 0.5
		sum += value
		products += x * value
		squares += x * x
	}
	return products / squares / (sum / (last + 1))
}

// checkTrends checks that the utilisation of some equal nodes falls with their numbers, unless ties are random.
func checkTrends(t *testing.T, scenario, brokering string, firstEqual int) {
	t.Helper()
	under := func(tieBreak string) float64 {
		text := fmt.Sprintf("{seed: 1, brokering: {kind: %s, tie_break: %s}, %s}", brokering, tieBreak, scenario)
		return trend(utilisations(t, text)[firstEqual:])
	}
	if lowest, random := under("lowest"), under("random"); !(lowest < -0.25 && math.Abs(random) < 0.12) {
		t.Errorf("%s: the trend is %.3f under lowest and %.3f under random", brokering, lowest, random)
	}
}

// Chance alone gives this torus a trend of about 0.03 either way.
func TestRandomTiesLeaveNoTrendOnASymmetricTorus(t *testing.T) {
	const torus = `nodes: [{count: 36, cores: 1, price: 1}], topology: {kind: torus, latency: 1ms},
		workloads: [{model: poisson, jobs: 100, load: 0.5, cores: [1], run_time: {distribution: constant, mean: 1m}}]`
	for _, brokering := range []string{
		"neighbour", "subgrid", "subgrid, period: 10s", "sender-initiated, threshold: 1s",
		"k-distributed, k: 1", // Only the choice among equal loads counts.
		"k-distributed, k: 5", // Only the order of simultaneous claims counts.
		"central", "central-push", "central-push, rule: least-loaded", "central-push, brokers: 4",
		"hierarchical, region_size: 36",
		"central-capacity, announce_period: 1m", "economy, strategy: time",
	} {
		checkTrends(t, torus, brokering, 0)
	}
}

func TestRandomTiesShareTheJobsOfAHubAmongItsEqualLeaves(t *testing.T) {
	const star = `topology: {kind: star}, nodes: [
			{name: hub, cores: %d, pue: 2, power: {idle: 1, full: 2}}, {count: 4, cores: 2, price: 1, power: {idle: 1, full: 2}}],
		workloads: [{model: poisson, node: hub, jobs: 4000, load: 0.05, cores: [2], run_time: {distribution: constant, mean: 1s}}]`
	checkTrends(t, fmt.Sprintf(star, 2), "central, objective: energy, allowance: 1h", 1)
	checkTrends(t, fmt.Sprintf(star, 2), "economy, strategy: cost", 1)
	// The hub is too small for its jobs, and forwards them to the nearest node that is not.
	checkTrends(t, fmt.Sprintf(star, 1), "stealing, backoff: 1h", 1)
}

// The leaves' brokers are down and send no summaries, so the hub's jobs go to the nearest node that admits them.
func TestRandomTiesShareTheJobsThatAHierarchyHasNoViewFor(t *testing.T) {
	const star = `topology: {kind: star}, nodes: [{name: hub, cores: 1}, {count: 4, cores: 2}],
		outages: [{broker: 1, at: 0}, {broker: 2, at: 0}, {broker: 3, at: 0}, {broker: 4, at: 0}],
		workloads: [{model: poisson, node: hub, jobs: 4000, load: 0.05, cores: [2], run_time: {distribution: constant, mean: 1s}}]`
	checkTrends(t, star, "hierarchical, region_size: 1", 1)
}
