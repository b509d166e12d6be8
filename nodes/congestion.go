package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
)

// This file is what a node does if transfers share the links. A transfer says when its job would arrive on an empty
// network, and the node believes that until the time comes and the job does not. It then puts the job off, wherever the
// agent has put it, so that every scheme meets congestion in the same way and none needs code for it.

// inflows is the jobs whose data is flowing to a node.
type inflows struct {
	coming []inflow // those that are not known to be late, in the order in which they are due
	late   []inflow
}

type inflow struct {
	flows.Move
	transfer  *Transfer  // nil once the node has given the job up
	promised  clock.Time // the transfer's first Arrival, which is later than the move is due if the job is deferred
	awaited   clock.Time // when the node next counts on the job being here, or Never
	regretted bool       // whether its hold has counted as a regret, and is gone
}

func moveOf(j *Job) flows.Move {
	return flows.Move{Workload: j.Workload, Position: j.Position, To: j.Destination, Due: j.Arrival}
}

// beginFlow tells the network of a job that is leaving.
func (n *Node) beginFlow(j *Job, data Bytes) {
	network := n.grid.Moves.Network
	if network == nil || data == 0 {
		return
	}
	begins := j.Arrival.Add(-sendingTime(data, n.grid.Route(n.id, j.Destination).Bandwidth))
	n.step.ctx.Signal(network.ID, network.Lead, &flows.Departure{Move: moveOf(j), Begins: begins, Bytes: int64(data)})
}

// takeSignals moves the network's signals from the events of an instant to the step's list, and returns the messages.
func (n *Node) takeSignals(arrived []clock.Event) []clock.Event {
	n.step.signals = n.step.signals[:0]
	return slices.DeleteFunc(arrived, func(e clock.Event) bool {
		isSignal := e.From == n.grid.Moves.Network.ID
		if isSignal {
			n.step.signals = append(n.step.signals, e.Message)
		}
		return isSignal
	})
}

// followFlows comes before the agent acts, whether the node is up or down.
func (n *Node) followFlows(arrived []clock.Event, down bool) {
	now := n.step.now
	for _, e := range arrived {
		if m, ok := e.Message.(interface{ transfer() *Transfer }); ok && m.transfer().Job.Arrival > now {
			n.ensureUnqueued().inflows.add(m.transfer(), now)
		}
	}
	for _, signal := range n.step.signals {
		switch m := signal.(type) {
		case *flows.Overdue:
			n.ensureUnqueued().inflows.markLate(m.Move)
		case *flows.Arrival:
			n.takeLateArrival(m.Move, down)
		}
	}
	if !n.awaitsLateJobs && len(n.step.signals) == 0 {
		return
	}
	in := &n.unqueuedOrNil.inflows
	n.awaitsLateJobs = len(in.late) > 0
	freed := false
	for i := range in.late {
		if f := &in.late[i]; f.awaited <= now && f.transfer != nil {
			freed = n.putOff(f) || freed
		}
	}
	if freed { // This comes last, or it would pull other late jobs forward to starts that they must then miss.
		n.step.news.Freed = true
		n.Compress()
	}
}

// add also drops the moves that have come on time.
func (in *inflows) add(t *Transfer, now clock.Time) {
	for len(in.coming) > 0 && in.coming[0].Due < now {
		in.coming = in.coming[1:]
	}
	i := len(in.coming)
	for i > 0 && in.coming[i-1].Due > t.Job.Arrival {
		i--
	}
	in.coming = slices.Insert(in.coming, i, inflow{Move: moveOf(t.Job), transfer: t, promised: t.Arrival, awaited: t.Arrival})
}

// take removes a move from a list, and returns it.
func take(list *[]inflow, m flows.Move) inflow {
	i := slices.IndexFunc(*list, func(f inflow) bool { return f.Move == m })
	if i < 0 {
		clock.Failf("a job's data has come without its transfer; send the transfer in the same step as Node.Depart returns it")
	}
	f := (*list)[i]
	*list = slices.Delete(*list, i, i+1)
	return f
}

func (in *inflows) markLate(m flows.Move) {
	f := take(&in.coming, m)
	if f.transfer != nil {
		f.transfer.Job.Arrival = clock.Never
	}
	in.late = append(in.late, f)
}

// all yields the moves whose jobs the node still has.
func (in *inflows) all(yield func(*inflow) bool) {
	for _, list := range [...][]inflow{in.coming, in.late} {
		for i := range list {
			if list[i].transfer != nil && !yield(&list[i]) {
				return
			}
		}
	}
}

// forget keeps the node from changing a job that it no longer owns.
func (in *inflows) forget(j *Job) {
	for f := range in.all {
		if f.transfer.Job == j {
			f.transfer = nil
		}
	}
}

// noteRegret keeps a job whose hold was a regret from counting again if it is late.
func (in *inflows) noteRegret(job Key) {
	for f := range in.all {
		f.regretted = f.regretted || f.transfer.Job.Key == job
	}
}

// putOff is for a job that should be here by now. It reports whether that has freed any cores.
//
// The job keeps a reservation until that falls due, since it may yet arrive in time. Only then do others get the cores.
func (n *Node) putOff(f *inflow) (freed bool) {
	j := f.transfer.Job
	n.changeArrival(f.transfer, clock.Never)
	f.awaited = clock.Never
	w := n.Find(j.Key)
	if w == nil || w.job != j {
		return false
	}
	freed = w.booking.Start <= n.step.now
	if freed {
		n.unbook(w)
	}
	w.booking.Ready = w.booking.Start
	f.awaited = w.booking.Start
	return freed
}

// takeLateArrival counts a regret for a job that has come later than its transfer said, and has it reserved afresh.
func (n *Node) takeLateArrival(m flows.Move, down bool) {
	f, now := take(&n.ensureUnqueued().inflows.late, m), n.step.now
	if f.transfer == nil {
		return
	}
	j := f.transfer.Job
	j.Arrival = now
	if now <= f.promised {
		return
	}
	n.changeArrival(f.transfer, now)
	if down { // The agent may hold the job where the node cannot see it.
		n.awaitReturn()
		n.step.ctx.WakeAt(n.downUntil())
	}
	w := n.Find(j.Key)
	if !f.regretted && (w == nil || !w.regretted) {
		n.regrets++
	}
	if w == nil || w.job != j {
		return
	}
	w.booking.Ready = now
	if n.outages.isDown() {
		n.outages.missed.unreserved = append(n.outages.missed.unreserved, w)
	} else {
		n.Reserve(w)
	}
}

// changeArrival corrects a transfer, and the list of expected jobs. It voids the transfer's promise, so that the move does
// not count as a second regret.
func (n *Node) changeArrival(t *Transfer, arrival clock.Time) {
	t.Arrival = arrival
	t.Promised = 0
	n.takePromise(t.Job.Key)
	u := n.unqueuedOrNil
	if i := slices.IndexFunc(u.expected, func(e expected) bool { return e.job == t.Job }); i >= 0 {
		u.expected = slices.Delete(u.expected, i, i+1)
		n.listExpected(t)
	}
}
