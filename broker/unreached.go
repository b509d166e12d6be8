package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// unreachedReport tells the broker to which nodes another cannot send jobs at present. The broker's own probes
// would not show a dead link between those two.
type unreachedReport struct {
	Node      clock.ActorID
	Unreached []clock.ActorID
}

var unreachedKind = clock.Kind{Name: "unreached", Phase: clock.Reply}

func (*unreachedReport) Kind() *clock.Kind { return &unreachedKind }

// An unreachedReporter keeps the broker told of [nodes.Node.Unreached].
type unreachedReporter struct {
	reported []clock.ActorID
}

func (r *unreachedReporter) reportChange(n *nodes.Node) {
	if unreached := n.Unreached(); !slices.Equal(unreached, r.reported) {
		r.reported = unreached
		n.Send(n.Grid().BrokerOf(n.ID()), &unreachedReport{n.ID(), unreached})
	}
}

// unreachedNodes is a broker's record of the last report from each node.
type unreachedNodes map[clock.ActorID][]clock.ActorID

// A caution says which nodes are not to get a job. A broker begins with the greatest, and lowers it only if it
// leaves no node that admits the job.
type caution int

const (
	avoidNone      caution = iota
	avoidUnreached         // those to which the job's node cannot send
	avoidSilent            // also those that do not answer the broker
)

// passesOver reports whether a node is not to get a job from another.
func (u unreachedNodes) passesOver(ctx *nodes.BrokerContext, from, to clock.ActorID, c caution) bool {
	return c >= avoidSilent && ctx.Silent(to) || c >= avoidUnreached && slices.Contains(u[from], to)
}

// exclusion returns a test of whether a node is not to get a job from another, or nil if every node may.
func (u unreachedNodes) exclusion(ctx *nodes.BrokerContext, from clock.ActorID, c caution) func(clock.ActorID) bool {
	if ctx.Grid().Failures == nil {
		return nil
	}
	return func(to clock.ActorID) bool { return u.passesOver(ctx, from, to, c) }
}
