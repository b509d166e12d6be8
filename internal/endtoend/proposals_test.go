package endtoend

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// forEachSubmitted is an agent that does one thing to every new job.
type forEachSubmitted func(*nodes.Node, *nodes.Job)

func (act forEachSubmitted) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		act(n, j)
	}
	n.Schedule()
}

func TestANodeRefusesASchemesInvalidProposal(t *testing.T) {
	for want, act := range map[string]forEachSubmitted{
		"tried to start job w0!2, but it needs 2 cores and 1 are free":     func(n *nodes.Node, j *nodes.Job) { n.Start(n.Enqueue(j)) },
		"tried to reserve cores for job w0!1, but it is no longer waiting": func(n *nodes.Node, j *nodes.Job) { w := n.Enqueue(j); n.Release(w); n.Reserve(w) },
		"tried to queue job w0!1, but it is too large for this node":       func(n *nodes.Node, j *nodes.Job) { j.Cores = 3; n.Enqueue(j) },
		"tried to preempt job w0!1, but it holds no cores here":            func(n *nodes.Node, j *nodes.Job) { n.Preempt(j, 0) },
		"asked for job w0!1, which is not here":                            func(n *nodes.Node, j *nodes.Job) { n.Unpark(j.Key) },
		"sent a transfer to actor 9, which does not exist":                 func(n *nodes.Node, j *nodes.Job) { n.Migrate(j, 9, clock.Never) },
		"the brokering scheme lost or doubled some":                        func(n *nodes.Node, j *nodes.Job) { n.Enqueue(j); n.Enqueue(j) },
	} {
		rash := gridweave.Scheme[gridweave.NoSettings]{Name: "rash", Agent: func(gridweave.NoSettings, clock.ActorID, *nodes.Grid) nodes.Agent { return act }}
		scenario := parse(oneNode("name: a, cores: 2", "5 1 10", "7 2 10"), "brokering.kind=rash")
		if _, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Extensions: []gridweave.Extension{rash}}); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
}
