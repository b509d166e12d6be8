package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/flows"
)

// Moves is what makes one move cost more than another. It is for the simulator: a scheme asks [Grid.TransitOf]. With the
// zero value, every move has the grid's MigrationDelay, MigrationData and MigrationEnergy.
type Moves struct {
	Data          func(*Request) Bytes // nil unless some job has its own
	JoulesPerByte energy.Joules        // for those

	Delay      func(from, to clock.ActorID) clock.Duration // nil unless some link has its own
	LeastDelay clock.Duration                              // of any link, if so

	Network *flows.Address // nil unless transfers share the links
}

// DataOf returns what must be sent to move a job.
func (g *Grid) DataOf(r *Request) Bytes {
	if g.Moves.Data == nil {
		return g.MigrationData
	}
	return g.Moves.Data(r)
}

// TransitOf returns how long a job takes to migrate between two nodes, if no other transfer is in its way.
func (g *Grid) TransitOf(r *Request, from, to clock.ActorID) clock.Duration {
	return g.transit(g.DataOf(r), from, to)
}

func (g *Grid) transit(data Bytes, from, to clock.ActorID) clock.Duration {
	route := g.Route(from, to)
	return route.Latency + g.delay(from, to) + sendingTime(data, route.Bandwidth)
}

// LeastTransit returns the least time, besides the latency, that a job takes over any route that is no wider than given.
func (g *Grid) LeastTransit(r *Request, widest Bandwidth) clock.Duration {
	return g.leastDelay() + sendingTime(g.DataOf(r), widest)
}

func (g *Grid) delay(from, to clock.ActorID) clock.Duration {
	if g.Moves.Delay == nil {
		return g.MigrationDelay
	}
	return g.Moves.Delay(from, to)
}

func (g *Grid) leastDelay() clock.Duration {
	if g.Moves.Delay == nil {
		return g.MigrationDelay
	}
	return g.Moves.LeastDelay
}

func sendingTime(data Bytes, bandwidth Bandwidth) clock.Duration {
	if data == 0 {
		return 0
	}
	const bitMicroseconds = 8 * int64(clock.Second)
	return clock.Duration(scaleUp(int64(data), bitMicroseconds, int64(bandwidth), int64(clock.Forever/4)))
}

// migrationEnergy returns what moving a job costs its sender.
func (g *Grid) migrationEnergy(r *Request) energy.Joules {
	if g.Moves.Data == nil {
		return g.MigrationEnergy
	}
	return energy.Joules(float64(g.Moves.JoulesPerByte) * float64(g.Moves.Data(r)))
}
