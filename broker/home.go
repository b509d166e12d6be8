package broker

import "github.com/gridweave/gridweave/nodes"

// A homeRule says when a node runs one of its own jobs without asking its broker.
type homeRule struct {
	first    bool // whenever the job can start at once
	fallback bool // while the broker is silent
}

func newHomeRule(first bool, fallback string, grid *nodes.Grid) homeRule {
	return homeRule{first, fallback == "local" && grid.Failures != nil}
}

// applies reports whether a node may ever run a job without an order.
func (h homeRule) applies() bool { return h.first || h.fallback }

// fallsBack reports whether the node is to schedule its own jobs at present. Ask at the start of every step, so that
// no message to the broker goes unwatched.
func (h homeRule) fallsBack(n *nodes.Node) bool { return h.fallback && n.BrokerIsSilent() }

// keepOrSubmit hands to keep the new jobs that stay at home, and the parked ones if the node is alone. It submits the
// others. CanStart says whether a job could start here at once.
func (h homeRule) keepOrSubmit(
	n *nodes.Node, jobs []*nodes.Job, alone bool, canStart func(*nodes.Job) bool, keep func(*nodes.Job),
) {
	if alone {
		for _, j := range n.Recall() {
			keep(j)
		}
	}
	for _, j := range jobs {
		if alone && n.Admits(j) || h.first && canStart(j) {
			keep(j)
		} else {
			submit(n, j)
		}
	}
}

// enqueueOrSubmit is keepOrSubmit for the schemes that leave a kept job to the local policy. It returns those jobs.
func (h homeRule) enqueueOrSubmit(n *nodes.Node, jobs []*nodes.Job, alone bool) (kept []*nodes.Job) {
	h.keepOrSubmit(n, jobs, alone, n.CanStartNow, func(j *nodes.Job) {
		n.Enqueue(j)
		kept = append(kept, j)
	})
	if kept != nil {
		n.Schedule()
	}
	return kept
}
