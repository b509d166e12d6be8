package script

import (
	"errors"
	"fmt"
	"math"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file has the builtins that place a job. Each returns False, and does nothing, if the job is no longer the node's to
// place. An order may well come after its job has started or left.

// take returns a job that is offered, held or waiting here, which the caller must then place. It is nil for any other.
func (a *agent) take(key nodes.Key) *nodes.Job {
	if j := a.offered; j != nil && j.Key == key {
		a.offered = nil
		return j
	}
	if j := a.held.remove(key); j != nil {
		return j
	}
	if w := a.findWaiting(key); w != nil {
		return a.node.Release(w)
	}
	return nil
}

func (a *agent) findWaiting(key nodes.Key) *nodes.Waiting {
	if w := a.node.Find(key); w != nil && !a.startsNow(w) {
		return w
	}
	return nil
}

func (a *agent) queue(c call) (starlark.Value, error) {
	var described jobArg
	if err := c.unpack("job", &described); err != nil {
		return nil, err
	}
	return a.keep(described.Key), nil
}

func (a *agent) keep(key nodes.Key) starlark.Bool {
	if a.findWaiting(key) != nil {
		return true // It keeps its reservation.
	}
	j := a.take(key)
	if j != nil {
		a.enqueue(j)
	}
	return j != nil
}

func (a *agent) move(c call) (starlark.Value, error) {
	var described jobArg
	var to nodeArg
	promised := number(math.Inf(1))
	if err := c.unpack("job", &described, "to", &to, "promised?", &promised); err != nil {
		return nil, err
	}
	if to.id == a.id {
		return a.keep(described.Key), nil
	}
	finish, err := toDuration(starlark.Float(promised))
	if err != nil {
		return nil, errors.New("promised must be the time at which the job is expected to finish")
	}
	if neverAdmits(a.in.grid, to.id, described.Job) {
		return nil, fmt.Errorf("%v does not admit job %s; ask .admits(job) first", to.peer, a.in.grid.JobName(described.Key))
	}
	j := a.take(described.Key)
	if j == nil {
		return starlark.False, nil
	}
	delete(a.promises, j.Key)
	a.moves++
	a.node.TryMigrate(j, to.id, clock.Time(finish))
	return starlark.True, a.noteBuiltin()
}

// neverAdmits overlooks that a node has left or is yet to join, since that may have changed after the script asked. Such
// a node forwards the job.
func neverAdmits(grid *nodes.Grid, node clock.ActorID, j *nodes.Job) bool {
	if grid.Specs[node].Presence == nil {
		return !grid.Admits(node, j)
	}
	return !grid.Accepts(node, &j.Request)
}

func (a *agent) hold(c call) (starlark.Value, error) {
	var described jobArg
	if err := c.unpack("job", &described); err != nil {
		return nil, err
	}
	j := a.take(described.Key)
	if j != nil {
		a.held.add(&heldJob{job: j, since: a.node.Now(), at: a.in.caller()})
	}
	return starlark.Bool(j != nil), nil
}

func (a *agent) reject(c call) (starlark.Value, error) {
	var described jobArg
	var reason string
	if err := c.unpack("job", &described, "reason?", &reason); err != nil {
		return nil, err
	}
	switch j := a.take(described.Key); {
	case j == nil:
		return starlark.False, nil
	case reason != "":
		a.node.Reject(j, "script: "+reason)
	case a.in.grid.AnyAdmits(j):
		a.node.Reject(j, "script: it gave no reason")
	default:
		a.node.RejectAsTooLarge(j)
	}
	return starlark.True, nil
}
