package simulation

import (
	"testing"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

const benchmarkGrid = `{nodes: [{count: 25, hosts: 16, cores: 4, power: {idle: 90, full: 240}}],
	topology: {kind: torus}, migration: {delay: 30s},
	workloads: [{model: poisson, jobs: 1000, load: 0.85, cores: [1, 2, 4, 8, 16, 32, 64], run_time: {mean: 30m},
		estimates: uniform}]}`

func (s *simulation) runInto(b *testing.B, sink clock.Sink) actors.Stats {
	b.Helper()
	return must(actors.Run(b.Context(), actors.Model{Layout: s.layout(), Build: s.build, Sink: sink}, zap.NewNop()))
}

// BenchmarkRound times a run with no output, and divides by its rounds. A round on the torus has four asks.
func BenchmarkRound(b *testing.B) {
	s, rounds := backfilling(b, benchmarkGrid), int64(0)
	for b.Loop() {
		rounds += s.runInto(b, func(*clock.Entry) error { return nil }).Messages["ask"] / 4
	}
	b.ReportMetric(float64(b.Elapsed())/float64(rounds), "ns/round")
}

// BenchmarkWriters formats, hashes and summarises the records of one run.
func BenchmarkWriters(b *testing.B) {
	s := backfilling(b, benchmarkGrid)
	var entries []clock.Entry
	stats := s.runInto(b, func(e *clock.Entry) error {
		entries = append(entries, *e)
		return nil
	})
	jobs := int64(0)
	for b.Loop() {
		writer := must(results.NewWriter(results.Discard{}, s.subject()))
		for i := range entries {
			if err := writer.Take(&entries[i]); err != nil {
				b.Fatal(err)
			}
		}
		jobs += must(writer.Finish(&stats.Stats)).Jobs.Read
	}
	b.ReportMetric(float64(b.Elapsed())/float64(jobs), "ns/job")
}
