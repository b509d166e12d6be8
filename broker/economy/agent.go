package economy

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Agent returns a node's side of the market: as a resource, and as the home of its own user's jobs.
func Agent(Settings, clock.ActorID, *nodes.Grid) nodes.Agent {
	return &agent{lost: map[nodes.Key]clock.Duration{}}
}

type agent struct {
	lost map[nodes.Key]clock.Duration // how long each job has run in attempts that outages ended, which is billed too
}

func (a *agent) bill(n *nodes.Node, j *nodes.Job, ran clock.Duration) {
	n.Send(n.Grid().BrokerOf(j.Origin), &receipt{j.Key, a.settle(n, j, ran)})
}

// settle returns the charge for a job that is done with this node.
func (a *agent) settle(n *nodes.Node, j *nodes.Job, ran clock.Duration) nodes.Money {
	ran += a.lost[j.Key]
	delete(a.lost, j.Key)
	return n.Spec().Charge(j.Cores, ran)
}

func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Ended {
		a.bill(n, j, n.RanFor(j))
	}
	for _, i := range due.Interrupted {
		a.lost[i.Job.Key] += i.Ran
		if i.Failed {
			a.bill(n, i.Job, 0)
		}
	}
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case enquiry:
			n.Send(e.From, &quote{n.Spec().Price})
		case *nodes.Transfer:
			n.Expect(m)
		case *surrender:
			n.GiveUp(n.Unpark(m.Job), m.Reason)
		case *dispatch:
			if m.To == n.ID() {
				n.Enqueue(n.Unpark(m.Job))
			} else {
				n.TryMigrate(n.Unpark(m.Job), m.To, m.Promised)
			}
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
	for _, u := range due.Undelivered {
		n.Park(u.Job)
		n.Send(n.Grid().BrokerOf(u.Job.Origin), &resubmission{Job: u.Job.Key, From: u.To})
	}
	for _, j := range n.Evicted() {
		n.Park(j)
		n.Send(n.Grid().BrokerOf(j.Origin), &resubmission{j.Key, n.ID(), a.settle(n, j, 0)})
	}
	var requests []nodes.Request
	bags := 0
	for _, j := range due.Submitted {
		if n.Grid().AnyAdmits(j) {
			n.Park(j)
			requests = append(requests, j.Request)
			bags += n.NoteBag(j)
		} else {
			n.RejectAsTooLarge(j)
		}
	}
	if requests != nil {
		n.Send(n.Grid().BrokerOf(n.ID()), &submission{requests, bags})
	}
}
