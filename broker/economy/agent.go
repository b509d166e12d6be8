package economy

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Messages lists one of each message of [Broker] and [Agent].
func Messages() []clock.Message {
	return []clock.Message{&submission{}, enquiry{}, &quote{}, &dispatch{}, &nodes.Transfer{}, &receipt{}, &surrender{}, nodes.Probe{}}
}

type (
	// submission tells a user's broker of the jobs of one instant, which are parked at the user's node.
	submission struct{ Jobs []nodes.Request }

	enquiry struct{}
	// quote answers an enquiry. A node with no price is not for sale.
	quote struct{ Price *nodes.Money }

	// dispatch has the user's node send a job on its way, and surrender has it give one up.
	dispatch struct {
		Job      nodes.Key
		To       clock.ActorID
		Promised clock.Time
	}
	surrender struct {
		Job    nodes.Key
		Reason string
	}

	// receipt returns a job to its broker, with the bill.
	receipt struct {
		Job    nodes.Key
		Charge nodes.Money
	}
)

var (
	submissionKind = clock.Kind{Name: "submission", Phase: clock.Query}
	enquiryKind    = clock.Kind{Name: "enquiry", Phase: clock.Query}
	quoteKind      = clock.Kind{Name: "quote", Phase: clock.Reply}
	dispatchKind   = clock.Kind{Name: "order", Phase: clock.Command}
	surrenderKind  = clock.Kind{Name: "surrender", Phase: clock.Command}
	receiptKind    = clock.Kind{Name: "receipt", Phase: clock.Reply}
)

func (*submission) Kind() *clock.Kind { return &submissionKind }
func (enquiry) Kind() *clock.Kind     { return &enquiryKind }
func (*quote) Kind() *clock.Kind      { return &quoteKind }
func (*dispatch) Kind() *clock.Kind   { return &dispatchKind }
func (*surrender) Kind() *clock.Kind  { return &surrenderKind }
func (*receipt) Kind() *clock.Kind    { return &receiptKind }

// AsCause tells "gridweave explain" why a node that got the message moved a job.
func (*dispatch) AsCause(string) string { return "on the broker's order" }

// Agent returns a node's side of the market: as a resource, and as the home of its own user's jobs.
func Agent(Settings, clock.ActorID, *nodes.Grid) nodes.Agent {
	return &agent{lost: map[nodes.Key]clock.Duration{}}
}

type agent struct {
	lost map[nodes.Key]clock.Duration // to outages; it is billed too
}

func (a *agent) bill(n *nodes.Node, j *nodes.Job, ran clock.Duration) {
	n.Send(n.Grid().BrokerOf(j.Origin), &receipt{j.Key, n.Spec().Charge(j.Cores, a.lost[j.Key]+ran)})
	delete(a.lost, j.Key)
}

func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Ended {
		a.bill(n, j, n.RanFor(j))
	}
	for _, i := range due.Interrupted {
		if a.lost[i.Job.Key] += i.Ran; i.Failed {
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
				n.Migrate(n.Unpark(m.Job), m.To, m.Promised)
			}
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
	var requests []nodes.Request
	for _, j := range due.Submitted {
		if n.Grid().CanHold(&j.Request) {
			n.Park(j)
			requests = append(requests, j.Request)
		} else {
			n.RejectAsTooLarge(j)
		}
	}
	if requests != nil {
		n.Send(n.Grid().BrokerOf(n.ID()), &submission{requests})
	}
}
