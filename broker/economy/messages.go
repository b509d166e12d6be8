package economy

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Messages lists one of each message of [Broker] and [Agent].
func Messages() []clock.Message {
	return []clock.Message{
		&submission{}, enquiry{}, &quote{}, &dispatch{}, &nodes.Transfer{}, &receipt{}, &surrender{},
		&resubmission{}, nodes.Probe{},
	}
}

type (
	// submission tells a user's broker of the jobs of one instant, which are parked at the user's node.
	submission struct {
		Jobs []nodes.Request
		Bags int // how many the broker pays for
	}

	// enquiry asks a node for its price.
	enquiry struct{}
	// quote answers an enquiry. A node with no price is not for sale.
	quote struct{ Price *nodes.Money }

	// dispatch has the node that holds a job send it to the node that is to run it.
	dispatch struct {
		Job      nodes.Key
		To       clock.ActorID
		Promised clock.Time
	}
	// resubmission says that a dispatched job did not reach its node or was evicted from it, and is parked at the sender.
	resubmission struct {
		Job    nodes.Key
		From   clock.ActorID // the node to which it was dispatched
		Charge nodes.Money   // for the attempts there that outages ended
	}
	// surrender has the node that holds a job give it up.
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

func (*submission) Kind() *clock.Kind   { return &submissionKind }
func (*resubmission) Kind() *clock.Kind { return &submissionKind }
func (enquiry) Kind() *clock.Kind       { return &enquiryKind }
func (*quote) Kind() *clock.Kind        { return &quoteKind }
func (*dispatch) Kind() *clock.Kind     { return &dispatchKind }
func (*surrender) Kind() *clock.Kind    { return &surrenderKind }
func (*receipt) Kind() *clock.Kind      { return &receiptKind }

// AsCause tells "gridweave explain" why a node that got the message moved a job.
func (*dispatch) AsCause(string) string { return "on the broker's order" }
