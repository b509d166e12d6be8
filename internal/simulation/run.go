// Package simulation turns a scenario into actors, runs them and has the results written.
package simulation

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/script"
)

// Options are the options of the library, which documents them, with the addition of a memory limit and an engine.
type Options struct {
	Dir      string
	Replace  bool
	Shards   int
	Catalog  *Catalog
	Log      *zap.Logger
	Notice   func(text string)
	Progress func(Progress)
	Observe  func(results.Job)

	// MemoryLimit, if set, refuses a run that is too large for it. An engine must apply it itself.
	MemoryLimit *MemoryLimit

	// Engine, if set, runs the model in place of [actors.Run]. This is how a run is spread over workers.
	Engine Engine
}

// Progress is how many jobs have ended, and of how many.
type Progress struct{ Ended, Expected int64 }

// Run simulates a scenario. If it fails or is cancelled, it leaves no results.
func Run(ctx context.Context, scenario *config.Scenario, options Options) (*results.Summary, error) {
	started := time.Now()
	s, err := prepare(ctx, scenario, options)
	if err != nil {
		return nil, err
	}
	release, err := s.reserveMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	var summary *results.Summary
	err = results.Fill(options.Dir, options.Replace, func(files results.Files) (err error) {
		summary, err = s.run(ctx, files, started)
		return cmp.Or(err, ctx.Err()) // the last phases do not look at the context
	})
	if err != nil {
		return nil, err
	}
	return summary, nil
}

func (s *simulation) run(ctx context.Context, files results.Files, started time.Time) (*results.Summary, error) {
	if err := s.findLastSubmit(ctx); err != nil {
		return nil, err
	}
	model := s.model()
	writer, err := results.NewWriter(files, model.Subject)
	if err != nil {
		return nil, err
	}
	model.Sink = s.script.Watch(&s.grid, s.watch.Sink(s.sink(writer)))
	if s.transcript != nil {
		model.Sink = s.transcript.Sink(model.Sink)
	}
	s.options.Log.Info("simulating", zap.Int("nodes", len(s.grid.Specs)),
		zap.String("brokering", s.scenario.Brokering.Kind), zap.Duration("preparation", time.Since(started)))
	engine := s.options.Engine
	if engine == nil {
		engine = s.runHere
	}
	stats, err := engine(ctx, model)
	if err != nil {
		return nil, err
	}
	for _, m := range s.scheme.Messages {
		if name := m.Kind().Name; name != "" || s.script == nil { // A script's kinds are known only as it sends them.
			stats.Messages[name] += 0 // listed even if none was sent
		}
	}
	summary, err := writer.Finish(&stats.Stats.Stats)
	if err != nil {
		return nil, err
	}
	s.notifyOfUnlistedMessages(summary.Messages)
	summary.Notices = s.notices
	run := s.describe(&stats, started)
	summary.Engine = run.Engine
	summary.Inputs = run.Inputs
	summary.Workers = run.Workers
	s.options.Log.Info("finished",
		zap.Int64("events", run.Events), zap.Int64("windows", run.Windows), zap.Float64("seconds", run.WallTime))
	return summary, results.WriteRun(files, s.scenario, summary, run)
}

// model returns one that has no sink yet.
func (s *simulation) model() Model {
	return Model{
		Model:  actors.Model{Build: s.build},
		Divide: s.divide, Memory: s.estimateParts, Types: s.wireTypes(), Inputs: s.inputs, Subject: s.subject(),
	}
}

// wireTypes has a value of each type of record and message.
func (s *simulation) wireTypes() []any {
	types := append(slices.Clone(results.Records), &script.Activity{}, &flows.Departure{}, &flows.Overdue{})
	for _, message := range s.scheme.Messages {
		types = append(types, message)
	}
	return types
}

func (s *simulation) runHere(ctx context.Context, model Model) (stats Stats, err error) {
	model.Layout = s.layout()
	err = s.external.During(ctx, func() (_ clock.Time, err error) {
		stats.Stats, err = actors.Run(ctx, model.Model, s.options.Log)
		return stats.Final, err
	})
	return stats, err
}

func (s *simulation) subject() results.Subject {
	subject := results.Subject{
		Scenario: s.scenario, Grid: &s.grid, Graph: s.graph, Workloads: s.workloads, Series: s.series, Measured: s.measured,
		BrokerName: s.summaryName, Notify: s.notify, Observe: s.options.Observe,
	}
	if f := s.failures(nil); f != nil {
		subject.Failures = &results.Failures{Schedule: f.Outages, Parts: s.parts}
	}
	return subject
}

// sink feeds the writer, and reports progress once in so many jobs.
func (s *simulation) sink(writer *results.Writer) clock.Sink {
	if s.options.Progress == nil {
		return writer.Take
	}
	const every = 64
	p := Progress{Expected: s.workloads.ExpectedJobs()}
	return func(e *clock.Entry) error {
		if ended := writer.Ended(); ended >= p.Ended+every {
			p.Ended = ended
			s.options.Progress(p)
		}
		return writer.Take(e)
	}
}

func (s *simulation) describe(stats *Stats, started time.Time) *results.Run {
	run := results.NewRun(started, time.Since(started), s.inputs, stats.Workers)
	run.Engine = &results.Engine{
		Shards: stats.Shards, Events: stats.Events, Windows: stats.Windows, CrossShardMessages: stats.CrossShard,
		ParallelShare:   math.Round(1000*float64(stats.ParallelEvents)/float64(stats.Events)) / 1000,
		EventsPerWindow: math.Round(100*float64(stats.Events)/float64(stats.Windows)) / 100,
	}
	return run
}
