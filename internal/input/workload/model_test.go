package workload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// The test has many nodes for a day or so, since the load must be right from the start, not only in the long run.
func TestModelsOfferTheirTargetLoadOnAnyNode(t *testing.T) {
	const count = 4000
	for _, c := range []struct {
		cores int
		model string
		hours int
	}{
		{1, "lublin", 24}, {3, "lublin, classes: 1", 6}, {12, "lublin", 8}, {100, "lublin, classes: 1", 36}, {4096, "lublin", 24},
		{8, "poisson, cores: [1, 4], run_time: {mean: 1h}", 24},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			const form = "{nodes: [{count: %d, cores: %d, speed: 2}], " +
				"workloads: [{model: %s, duration: %dh, load: [1.5, 0, 0.75]}]}"
			set := mustOpen(t, fmt.Sprintf(form, count*3, c.cores, c.model, c.hours), nil)
			survey, _ := set.Survey(t.Context(), &nodes.Grid{Kinds: set.specs[:1]})
			var loads [3]float64
			for node, work := range survey.Work {
				loads[node%3] += work / (count * float64(c.cores) * 2 * 3600 * float64(c.hours))
			}
			for i, want := range []float64{1.5, 0, 0.75} {
				near(t, "load", loads[i], want, 0.06*want)
			}
			near(t, "jobs", float64(survey.Jobs), float64(set.ExpectedJobs()), 0.04*float64(survey.Jobs))
			misfits := func(r record) bool { return r.cores < 1 || int(r.cores) > c.cores }
			if slices.ContainsFunc(recordsAt(set, 0), misfits) || survey.Last >= clock.Time(clock.Hour)*clock.Time(c.hours) {
				t.Errorf("a job does not fit its node, or comes after the end, at %v", survey.Last)
			}
		})
	}
}

func TestANodesJobsDoNotDependOnTheRestOfTheScenario(t *testing.T) {
	shapes := func(nodes int, node clock.ActorID, settings string) (all []string) {
		text := fmt.Sprintf("{nodes: [{count: %d, cores: 32}], "+
			"workloads: [{model: poisson, jobs: 50, cores: [1, 2], run_time: {mean: 60}, %s}]}", nodes, settings)
		for _, r := range recordsAt(mustOpen(t, text, nil), node) {
			all = append(all, fmt.Sprint(r.cores, r.runTime))
		}
		return all
	}
	want := shapes(2, 1, "load: 0.5")
	got := shapes(9, 1, "load: 0.9, estimates: uniform")
	if len(got) != 50 || !slices.Equal(got, want) || slices.Equal(shapes(2, 0, "load: 0.5"), want) {
		t.Errorf("jobs %v, want %v, and others at node 0", got, want)
	}
}

func TestGeneratedIDsAreUnique(t *testing.T) {
	set := mustOpen(t, "{nodes: [{}, {name: s, count: 3}], workloads: [{model: lublin, jobs: 2, node: s, start_at: 1000d}]}", nil)
	var names []string
	for node := range clock.ActorID(4) {
		source := set.Source(node)
		for j := source.Next(); j != nil; j = source.Next() {
			names = append(names, set.JobName(j.Key))
		}
	}
	if got := strings.Join(names, " "); got != "w0!1 w0!4 w0!2 w0!5 w0!3 w0!6" || set.Began < clock.Time(1000*clock.Day) {
		t.Errorf("jobs %s from %v", got, set.Began)
	}
}

func TestEstimateModels(t *testing.T) {
	for estimates, c := range map[string]struct{ least, mean, most float64 }{
		"exact":                       {1000, 1000, 1000},
		"{model: fixed, factor: 2.5}": {2500, 2500, 2500},
		"uniform":                     {1000, 2500, 4000},
		"{model: rounded, factor: 3}": {1800, 0.4*1800 + 0.6*3600, 3600},
	} {
		text := "{nodes: [{}], workloads: [{model: poisson, load: 1, jobs: 5000, " +
			"run_time: {distribution: constant, mean: 1000}, estimates: " + estimates + "}]}"
		var seconds []float64
		sum := 0.0
		for _, r := range recordsAt(mustOpen(t, text, nil), 0) {
			seconds = append(seconds, r.estimate.Seconds())
			sum += r.estimate.Seconds()
		}
		near(t, estimates+": the least", slices.Min(seconds), c.least, 5)
		near(t, estimates+": the mean", sum/5000, c.mean, 40)
		near(t, estimates+": the most", slices.Max(seconds), c.most, 5)
	}
}

func TestImpossibleModelsAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"duration: 1d, load: 0":     "workload w0 has no jobs",
		"duration: 1us, load: 1e-9": "workload w0 has no jobs",
		"jobs: 1e9, load: 0.001":    "centuries",
	} {
		_, err := open(t, "{nodes: [{}], workloads: [{model: lublin, "+settings+"}]}", nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %s", settings, err, want)
		}
	}
}
