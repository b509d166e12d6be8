package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// A journey is what took one job out of the nodes' queues, from its submission on.
type journey struct {
	submit clock.Time
	legs   []leg // in order of time; the last is its final execution, if it ran
	ran    bool
}

// A leg is a move or an execution. It takes a job out of the queue of one node, and leaves it at the same or another.
type leg struct {
	start, end clock.Time
	from, to   clock.ActorID
}

func (l leg) isMove() bool { return l.from != l.to }

func compareLegs(a, b leg) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
}

// journeys joins the rows of a run's moves and attempts to those of its jobs. All three tables are in order of time, so it
// holds only the rows of the jobs that were under way at one time.
type journeys struct {
	grid            *results.Grid
	moves, attempts *results.Reader
	onMove          moveCounter

	lastMove           clock.Time // when the move that was read last began
	moved, interrupted map[string][]leg
	current            journey
}

// A moveCounter is called for every move, also for those of copies that outlive their jobs.
type moveCounter func(move leg, congestion clock.Duration)

// openJourneys returns a reader that must be closed.
func openJourneys(stored *results.Stored, grid *results.Grid, onMove moveCounter) *journeys {
	return &journeys{
		grid: grid, moves: stored.Read(results.MigrationsFile), attempts: stored.Read(results.AttemptsFile), onMove: onMove,
		moved: map[string][]leg{}, interrupted: map[string][]leg{},
	}
}

// of takes each row of jobs.csv in turn. The journey is valid until the next call.
func (all *journeys) of(row *results.Reader) *journey {
	j := &all.current
	*j = journey{submit: row.Time("submission_time"), legs: j.legs[:0], ran: row.Text("starting_time") != ""}
	var last leg
	if j.ran {
		node := all.grid.In(row, "node")
		last = leg{row.Time("starting_time"), row.Time("finish_time"), node, node}
	}
	moves, attempts := int(row.Int("migrations")), int(row.Int("interruptions"))
	if moves+attempts > 0 || all.grid.Traits.Scheme.Duplicates {
		name := row.JobName()
		j.legs = append(j.legs, all.takeMoves(name, moves, last.end)...)
		j.legs = append(j.legs, all.takeAttempts(name, attempts)...)
		slices.SortStableFunc(j.legs, compareLegs)
	}
	if j.ran {
		j.legs = append(j.legs, last)
	}
	return j
}

// takeMoves reads on to the job's finish as well as to its count of moves, since that leaves out those of its other copies.
func (all *journeys) takeMoves(job string, count int, finish clock.Time) []leg {
	for (all.lastMove < finish || len(all.moved[job]) < count) && all.moves.Next() {
		name := all.moves.JobName()
		all.moved[name] = append(all.moved[name], all.readMove())
	}
	legs := all.moved[job]
	delete(all.moved, job)
	return legs
}

func (all *journeys) readMove() leg {
	row := all.moves
	move := leg{row.Time("time"), row.Time("arrival"), all.grid.In(row, "from"), all.grid.In(row, "to")}
	all.lastMove = move.start
	var congestion clock.Duration
	if row.Has("congestion") { // Older folders lack it.
		congestion = row.Duration("congestion")
	}
	all.onMove(move, congestion)
	return move
}

func (all *journeys) takeAttempts(job string, count int) []leg {
	for row := all.attempts; len(all.interrupted[job]) < count && row.Next(); {
		name, node := row.JobName(), all.grid.In(row, "node")
		all.interrupted[name] = append(all.interrupted[name], leg{row.Time("start"), row.Time("end"), node, node})
	}
	legs := all.interrupted[job]
	delete(all.interrupted, job)
	return legs
}

// close reads the moves that no job has claimed, and returns the first error.
func (all *journeys) close(ctx context.Context) error {
	for ctx.Err() == nil && all.moves.Next() {
		all.readMove()
	}
	return cmp.Or(all.moves.Close(), all.attempts.Close())
}
