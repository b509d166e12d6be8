// Package actors runs a simulation on the protoactor actor system, using several threads where that pays.
// Package [clock] decides what happens when; this package decides on which goroutine. It knows nothing of grids.
//
// Describe the simulation as a [Model] and call [Run]. A process that holds only some shards of a run that
// is coordinated elsewhere calls [Host] instead.
//
// The actors form a tree: one coordinator, under it an actor for each shard, and under those the model's own
// actors. Shards and model actors have an inline mailbox, which calls Receive on the sender's goroutine,
// because protoactor's default mailbox costs about a microsecond a message, more than most steps of a node.
//
// Results do not depend on the number of shards or threads. A panic fails the run. No actor is ever
// restarted, since it would go on with a blank state.
package actors

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"

	"github.com/gridweave/gridweave/clock"
)

// A Model is a simulation to run: its actors, their division among shards, and where their records go.
type Model struct {
	// Layout says which shard each actor is on.
	Layout *clock.Layout
	// Build makes the actors of one shard. They may share caches with each other, but not with
	// those of another call.
	Build func(ids []clock.ActorID) []clock.Actor
	// Sink takes the records in order. It is called from one goroutine at a time, but not always the same one.
	Sink clock.Sink
}

// Stats is what is known about a finished run.
type Stats struct {
	clock.Stats
	Shards int
	// ParallelEvents counts the events of those windows that ran on more than one thread. It varies from run to run.
	ParallelEvents int64
}

// Run simulates the model to its end and stops every actor.
func Run(ctx context.Context, model Model, log *zap.Logger) (Stats, error) {
	c := &coordinator{ctx: ctx, model: model, count: model.Layout.Shards()}
	c.stats.Shards = c.count
	c.drive = func(sink clock.Sink) (err error) {
		c.stats.Stats, err = clock.Coordinate(ctx, model.Layout, c, sink)
		return err
	}
	err := c.start(log)
	return c.stats, err
}

// Host builds count shards of the model, starting with the shard numbered first, for a run whose coordinator
// is in another process. It passes them to drive, which makes them run windows, and stops them when drive returns.
func Host(ctx context.Context, model Model, first, count int, log *zap.Logger, drive func(clock.Host) error) error {
	c := &coordinator{ctx: ctx, model: model, first: first, count: count}
	c.drive = func(clock.Sink) error { return drive(c) }
	return c.start(log)
}

func (c *coordinator) start(log *zap.Logger) error {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(zapslog.NewHandler(log.Core(), zapslog.WithName("protoactor")))
	}))
	defer system.Shutdown()

	c.stopped = make(chan struct{})
	props := actor.PropsFromProducer(func() actor.Actor { return c }, actor.WithGuardian(guardian{c}))
	if _, err := system.Root.SpawnNamed(props, "coordinator"); err != nil {
		return fmt.Errorf("spawning the coordinator: %w", err)
	}
	<-c.stopped
	return c.err
}

// guardian turns a panic that reaches the coordinator's mailbox into the run's error. Those of
// model actors do not get this far: their shard reports them with the actor and the time.
type guardian struct {
	coordinator *coordinator
}

func (g guardian) HandleFailure(
	_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any,
) {
	g.coordinator.err = fmt.Errorf("the coordinator panicked: %v\n%s", reason, debug.Stack())
	supervisor.StopChildren(child)
}
