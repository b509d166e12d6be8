package tasks

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is the nodes' side of what Pigeon and the central queue share. Brokers queue the tasks, and give each to a
// worker only when that has a free core. The tasks themselves stay at their origins until then.

type (
	// A submission puts some tasks of one bag in a broker's queue.
	submission struct {
		Tasks []nodes.Key
		Long  bool
		Bags  int // how many the broker pays for
	}
	// An order has an origin send some tasks to their workers. It has all that a broker gives out at one instant.
	order struct{ Assignments []assignment }
	// A termination tells a worker's broker that one of its cores is free again.
	termination struct{}

	// A resubmission says that a task did not reach its worker.
	resubmission struct {
		Task nodes.Key
		Long bool
		To   clock.ActorID
	}
	// A rollCall asks a worker that a task did not reach to say when it is back, and a rollAnswer says so.
	rollCall   struct{}
	rollAnswer struct{}
	// A reconnection says that an origin can reach such a worker again.
	reconnection struct{ To clock.ActorID }
)

type assignment struct {
	Task nodes.Key
	To   clock.ActorID
}

var (
	submissionKind   = clock.Kind{Name: "submission", Phase: clock.Query}
	orderKind        = clock.Kind{Name: "order", Phase: clock.Command}
	terminationKind  = clock.Kind{Name: "termination", Phase: clock.Reply}
	resubmissionKind = clock.Kind{Name: "resubmission", Phase: clock.Reply}
	rollCallKind     = clock.Kind{Name: "roll-call", Phase: clock.Query}
	rollAnswerKind   = clock.Kind{Name: "roll-answer", Phase: clock.Reply}
	reconnectionKind = clock.Kind{Name: "reconnection", Phase: clock.Reply}
)

func (*submission) Kind() *clock.Kind   { return &submissionKind }
func (*order) Kind() *clock.Kind        { return &orderKind }
func (termination) Kind() *clock.Kind   { return &terminationKind }
func (*resubmission) Kind() *clock.Kind { return &resubmissionKind }
func (rollCall) Kind() *clock.Kind      { return &rollCallKind }
func (rollAnswer) Kind() *clock.Kind    { return &rollAnswerKind }
func (*reconnection) Kind() *clock.Kind { return &reconnectionKind }

// AsCause says, for a task's story, why it left its origin.
func (*order) AsCause(string) string { return "as its turn had come in a broker's queue" }

// QueueMessages lists one of each message of [Pigeon], [CentralQueue] and their brokers.
func QueueMessages() []clock.Message {
	return []clock.Message{
		&submission{}, &order{}, &nodes.Transfer{}, termination{}, &resubmission{}, rollCall{}, rollAnswer{}, &reconnection{},
	}
}

// dispatched is a protocol but for the placing of a bag.
type dispatched struct {
	agent
	cutoff clock.Duration
	missed []clock.ActorID // the workers that their brokers know this node cannot reach
}

// submit parks some tasks of one bag, and tells a broker of them.
func (d *dispatched) submit(n *nodes.Node, broker clock.ActorID, tasks []*nodes.Job, bags int) {
	s := &submission{Tasks: make([]nodes.Key, len(tasks)), Long: d.isLong(tasks[0]), Bags: bags}
	for i, j := range tasks {
		n.Park(j)
		s.Tasks[i] = j.Key
	}
	n.Send(broker, s)
}

func (d *dispatched) isLong(j *nodes.Job) bool { return estimateOf(j) > d.cutoff }

func (*dispatched) receive(n *nodes.Node, from clock.ActorID, message clock.Message) {
	switch m := message.(type) {
	case *order:
		for _, a := range m.Assignments {
			obey(n, n.Unpark(a.Task), a.To)
		}
	case *nodes.Transfer:
		accept(n, m)
	case rollCall:
		n.Send(from, rollAnswer{})
	}
}

// obey sends a task to its worker. A broker names one that is out of reach only if it has no other, and would do so for
// ever, so the task then waits for the way.
func obey(n *nodes.Node, j *nodes.Job, worker clock.ActorID) {
	if j.Recalls > 0 && slices.Contains(n.Unreached(), worker) {
		n.Migrate(j, worker, clock.Never)
	} else {
		assign(n, j, worker)
	}
}

func (*dispatched) ended(n *nodes.Node, _ *nodes.Job) {
	n.Send(n.Grid().BrokerOf(n.ID()), termination{})
}

func (d *dispatched) meetOutages(n *nodes.Node, undelivered []nodes.Undelivered) {
	for _, u := range undelivered {
		n.Park(u.Job)
		n.Send(n.Grid().BrokerOf(u.To), &resubmission{u.Job.Key, d.isLong(u.Job), u.To})
		if !slices.Contains(d.missed, u.To) {
			d.missed = append(d.missed, u.To)
		}
	}
	unreached := n.Unreached()
	stillMissed := d.missed[:0]
	for _, worker := range d.missed {
		if slices.Contains(unreached, worker) {
			stillMissed = append(stillMissed, worker)
		} else {
			n.Send(n.Grid().BrokerOf(worker), &reconnection{worker})
		}
	}
	d.missed = stillMissed
}

func (*dispatched) proceed(*nodes.Node) {}
