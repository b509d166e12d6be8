package report

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A bouncingAgent passes each job of more than one core to and fro between a pair of nodes, so many times.
type bouncingAgent struct {
	Moves int `key:"moves" default:"2"`
}

func (a bouncingAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, e := range due.Inbox {
		n.Expect(e.Message.(*nodes.Transfer))
	}
	place := func(j *nodes.Job) {
		if int(j.Migrations) < a.Moves && j.Cores > 1 {
			n.Migrate(j, n.ID()^1, clock.Never)
		} else {
			n.Enqueue(j)
		}
	}
	for j := range n.Arrivals() {
		place(j)
	}
	for _, j := range due.Submitted {
		place(j)
	}
	n.Schedule()
}

var bouncingScheme = gridweave.Scheme[bouncingAgent]{
	Name: "bouncing", Messages: []clock.Message{&nodes.Transfer{}},
	Agent: func(a bouncingAgent, _ clock.ActorID, _ *nodes.Grid) nodes.Agent { return a },
}

// The wide jobs move, and take 10 s for each move. Two begin at a and one at c.
const bouncing = `{nodes: [{name: a, cores: 2}, {name: b, cores: 2}, {name: c, cores: 2}, {name: d, cores: 2}],
	topology: {kind: full, latency: 1s}, migration: {delay: 9s}, brokering: {kind: bouncing, moves: 2},
	workloads: [{shake: 0, jobs: [{node: a, cores: 2, run_time: 5}, {node: a, cores: 2, run_time: 5},
	{node: c, cores: 2, run_time: 5}, {node: d, run_time: 5}]}]}`

func TestJobsThatBounceShowInTheGrossMigration(t *testing.T) {
	t.Parallel()
	for moves, want := range map[string]string{
		"moves: 1": "Gross moves,3,\nNet moves,3,100.0% of the gross moves\nReturns,0,0.0% of the gross moves\n" +
			"Jobs that moved,3,75.0% of all jobs\nJobs that returned,0,0.0% of those; 0.0% of all\nMost moves of one job,1,\n",
		"moves: 2": "Gross moves,6,\nNet moves,0,0.0% of the gross moves\nReturns,3,50.0% of the gross moves\n" +
			"Jobs that moved,3,75.0% of all jobs\nJobs that returned,3,100.0% of those; 75.0% of all\nMost moves of one job,2,\n",
		"moves: 3": "Gross moves,9,\nNet moves,3,33.3% of the gross moves\nReturns,6,66.7% of the gross moves\n" +
			"Jobs that moved,3,75.0% of all jobs\nJobs that returned,3,100.0% of those; 75.0% of all\nMost moves of one job,3,\n",
	} {
		table := readRun(t, simulate(t, strings.Replace(bouncing, "moves: 2", moves, 1))).migration.table()
		if got := string(table.csv()); !strings.HasSuffix(got, "Share\n"+want) {
			t.Errorf("with %s the table is\n%s\nwant\n%s", moves, got, want)
		}
	}
}

func TestAJobReturnsOnlyToANodeThatItHasLeftItself(t *testing.T) {
	m := &migration{byNode: make([]nodeMoves, 4)}
	for _, path := range [][]clock.ActorID{{0, 1, 2, 3, 1}, {3, 2, 1, 0}, {2, 2, 0}} {
		j := new(journey)
		for i, to := range path[1:] {
			j.legs = append(j.legs, leg{from: path[i], to: to})
		}
		m.addJourney(j)
	}
	if m.moved != 3 || m.returned != 1 || m.byNode[1].returns != 1 || m.mostMoves != 4 {
		t.Errorf("%+v", m)
	}
}
