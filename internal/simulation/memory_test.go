package simulation

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

func TestTheEstimateCountsTheJobsThatAreHeldAtOnce(t *testing.T) {
	own := func(workload string) float64 {
		text := fmt.Sprintf("{nodes: [{count: 100, cores: 1000}], workloads: [{%s, run_time: {mean: 1h}}]}", workload)
		return float64(backfilling(t, text).estimateMemory().Own)
	}
	least := own("model: bag, jobs: 1") - 100*waitingJobBytes
	for workload, want := range map[string]float64{
		"model: poisson, load: 0.5, jobs: 1000000":           50_000, // half of the cores are busy
		"model: poisson, load: 0.5, jobs: 1000000, cores: 5": 10_000,
		"model: poisson, load: 0.5, jobs: 20":                2_000,
		"model: poisson, load: 50, jobs: 1000000":            100_000, // the queues are not foreseen
		"model: poisson, load: 0.001, jobs: 1000":            100 * jobsKeptPerNode,
	} {
		if got := (own(workload) - least) / runningJobBytes; math.Abs(got/want-1) > 0.1 {
			t.Errorf("%s: %.0f jobs at once, want about %.0f", workload, got, want)
		}
	}
	if got := own("model: bag, jobs: 1000000000000"); got < 1e14*waitingJobBytes {
		t.Errorf("the largest bag needs only %v bytes", got)
	}
	if got := own("model: bag, jobs: 100, node_from: random") - least; got != 100*waitingJobBytes {
		t.Errorf("100 jobs in the whole grid need %v bytes", got)
	}
	if got := own("model: poisson, load: 1, jobs: 1, tasks: 50000, node: 0") - least; got < 50000*waitingJobBytes {
		t.Errorf("a bag of 50,000 tasks needs only %v bytes", got)
	}
}

func TestOnlyASmallHeapHasRoomForGarbage(t *testing.T) {
	m := Memory{Common: 1e9, Own: 10e9}
	got := [...]nodes.Bytes{m.Total() - programBytes, m.OfClient() - programBytes}
	if want := [...]nodes.Bytes{11e9, 1e9 * usualGarbage}; got != want {
		t.Errorf("a worker and the client need %v, want %v", got, want)
	}
}

func TestAWorkerNeedsMemoryForItsOwnNodesAndJobs(t *testing.T) {
	s := backfilling(t, `{nodes: [{name: s, count: 4}], workloads: [
		{model: bag, node: s-0, jobs: 1000, run_time: {mean: 1h}}, {jobs: [{node: s-1, run_time: 1h}]}]}`)
	parts := s.estimateParts(3, []int{0, 1, 2, 2})
	ofNode := float64(parts[2].Own) / 2
	for i, want := range []float64{1000 * waitingJobBytes, tracedJobBytes} {
		if got := float64(parts[i].Own) - ofNode; math.Abs(got-want) > 1 {
			t.Errorf("worker %d needs %v bytes for its jobs, want %v", i, got, want)
		}
	}
}

const oneJob = "{nodes: [{count: 100}], workloads: [{jobs: [{node: 0, run_time: 1h}]}]}"

func TestARunIsRefusedOnlyAboveTheLimitAndWithoutAnEngine(t *testing.T) {
	s := backfilling(t, oneJob)
	need := s.estimateMemory().Total()
	try := func(limit nodes.Bytes, engine Engine) error {
		options := Options{Catalog: s.options.Catalog, MemoryLimit: NewMemoryLimit("the test", limit), Engine: engine}
		_, err := Run(t.Context(), must(config.Parse("test.yaml", []byte(oneJob))), options)
		return err
	}
	if err := try(need, nil); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := try(need-1, nil); !errors.Is(err, ErrTooLarge) || !errors.Is(err, config.ErrInvalid) {
		t.Errorf("above the limit: %v", err)
	}
	reached := errors.New("the engine was reached")
	if err := try(1, func(context.Context, Model) (Stats, error) { return Stats{}, reached }); !errors.Is(err, reached) {
		t.Errorf("with an engine: %v", err)
	}
}

func TestARunWaitsUntilAnotherLeavesRoom(t *testing.T) {
	s := backfilling(t, oneJob)
	own := s.estimateMemory().Total() - programBytes
	limit := NewMemoryLimit("the test", programBytes+2*own)
	s.options.MemoryLimit = limit
	release := must(s.reserveMemory(t.Context()))
	must(s.reserveMemory(t.Context()))
	if limit.free.TryAcquire(1) {
		t.Fatal("two runs have not filled a limit that was made for two")
	}
	third := make(chan error)
	go func() {
		_, err := s.reserveMemory(t.Context())
		third <- err
	}()
	release()
	if err := <-third; err != nil {
		t.Error(err)
	}
}
