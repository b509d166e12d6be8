package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/nodes"
)

// An agent is a script's side of one node.
type agent struct {
	actor
	node    *nodes.Node
	offered *nodes.Job // the job that the running handler has yet to place, or nil
	held    heldJobs
	// promises has the last transfer of each job that is here or on its way, if that promised a finish.
	promises map[nodes.Key]*nodes.Transfer
	demand   int // as it was when on_load_change was last due
}

// Agent returns a script's side of one node.
func Agent(s Settings, id clock.ActorID, grid *nodes.Grid) nodes.Agent {
	a := &agent{actor: s.program.interpreterOf(grid).newActor(id)}
	a.agent = a
	return a
}

// Act calls the handlers in the order that docs/scripts.md promises.
func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	a.node = n
	if len(due.Ended) > 0 && a.in.program.usage.builtins["forecast"] {
		n.Schedule() // Reservations come forward only in the policy's pass, and a forecast must not have the old ones.
	}
	for _, j := range due.Ended {
		delete(a.promises, j.Key)
	}
	a.begin(n, due.Returned, onStart, onReturn)
	if due.Reconnected {
		a.noteOutage()
	}
	for _, e := range due.Inbox {
		if t, ok := e.Message.(*nodes.Transfer); ok {
			a.expect(t)
		} else {
			a.receive(e, onMessage)
		}
	}
	// The arrivals are all taken first, or each would find the later ones ahead of it in a forecast.
	for _, j := range slices.Collect(n.Arrivals()) {
		a.offer(onArrival, j, nil)
	}
	for _, u := range due.Undelivered {
		a.offer(onUndelivered, u.Job, a.in.peer(u.To))
	}
	for _, j := range n.Evicted() {
		a.offer(onSubmit, j, nil)
	}
	for _, j := range due.Submitted {
		a.offer(onSubmit, j, nil)
	}
	a.fireTimers()
	a.settle()
	a.tellEnded(due.Ended)
	a.tellLoadChanges()
	a.awaitHeldJobs()
	a.finish()
}

func (a *agent) tellEnded(ended []*nodes.Job) {
	if function := a.in.handlers[onEnd]; function != nil {
		for _, j := range ended {
			a.in.run(&a.actor, function, a.self(), a.in.job(j))
			a.settle()
		}
	}
}

// tellLoadChanges repeats, since the handler itself may change the demand.
func (a *agent) tellLoadChanges() {
	function := a.in.handlers[onLoadChange]
	for function != nil && a.demand != a.node.Demand() {
		a.demand = a.node.Demand()
		a.noteCall(function)
		a.in.run(&a.actor, function, a.self())
		a.settle()
	}
}

func (a *agent) expect(t *nodes.Transfer) {
	a.node.Expect(t)
	delete(a.promises, t.Job.Key)
	if t.Promised == 0 {
		return
	}
	if a.promises == nil {
		a.promises = map[nodes.Key]*nodes.Transfer{}
	}
	a.promises[t.Job.Key] = t
}

// enqueue tells the node of a promise only now, since the node would keep it even if the job moved on.
func (a *agent) enqueue(j *nodes.Job) {
	if t := a.promises[j.Key]; t != nil && forwarding.MayStay(a.node, j) {
		a.node.Promise(t)
	}
	forwarding.EnqueueOrForward(a.node, j)
}

// settle carries out the decisions that are done, and lets the policy start what it can.
func (a *agent) settle() {
	a.carryOutDecisions()
	a.node.Schedule()
}

// offer has a handler place a job, or queues the job if the script has no such handler. To may be nil.
func (a *agent) offer(h handler, j *nodes.Job, to *peer) {
	function := a.in.handlers[h]
	if function == nil {
		a.enqueue(j)
		return
	}
	args := append(make([]starlark.Value, 0, 3), a.self(), a.in.job(j))
	if to != nil {
		args = append(args, to)
	}
	a.runToPlace(j, function, args)
}

// runToPlace calls a function that must place a job.
func (a *agent) runToPlace(j *nodes.Job, function *starlark.Function, args starlark.Tuple) {
	a.offered = j
	a.in.run(&a.actor, function, args...)
	if a.offered != nil {
		a.fail(place(function.Position()), fmt.Sprintf("%s has lost job %s; on every path it must give the job to "+
			"queue, move, reject, hold or decide", function.Name(), a.in.grid.JobName(j.Key)))
	}
}

// attr returns one of the fields that only the node itself knows.
func (a *agent) attr(name string) starlark.Value {
	n := a.node
	switch name {
	case "demand":
		return starlark.MakeInt(n.Demand())
	case "load_factor":
		return starlark.Float(n.Spec().Load(n.Demand()))
	case "held":
		return a.heldList()
	case "waiting":
		return a.waitingList()
	}
	return starlark.MakeInt(a.freeCores())
}

func (a *agent) waitingList() *starlark.List {
	a.in.charge(a.node.Waiting())
	var waiting []starlark.Value
	for w := range a.node.Queue() {
		if !a.startsNow(w) {
			waiting = append(waiting, a.in.job(w.Job()))
		}
	}
	return starlark.NewList(waiting)
}

func (a *agent) freeCores() int {
	a.in.charge(a.node.Waiting())
	free := a.node.Free()
	for w := range a.node.Queue() {
		if a.startsNow(w) {
			free -= w.Booking().Held
		}
	}
	return max(free, 0)
}

// startsNow reports whether a job's reservation has come. It starts only after Act, but to a script it has started.
func (a *agent) startsNow(w *nodes.Waiting) bool { return w.Booking().Start <= a.node.Now() }
