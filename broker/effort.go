package broker

import "github.com/gridweave/gridweave/nodes"

const (
	longBacklog = 2000       // jobs
	slowVisits  = 10_000_000 // which take a second or more
)

// An effort counts the waiting jobs that a broker has gone through while its backlog was long.
type effort struct{ visited int }

// visit counts one pass over a backlog, and tells the user, once, if such passes are making the run slow.
func (e *effort) visit(ctx *nodes.BrokerContext, jobs int) {
	if jobs < longBacklog || e.visited >= slowVisits {
		return
	}
	e.visited += jobs
	if e.visited >= slowVisits {
		ctx.Notify("the broker goes through thousands of waiting jobs at every decision, so the run's time grows with " +
			"the square of its backlog; a lower load or fewer jobs at once avoid this, and central-push keeps no backlog")
	}
}
