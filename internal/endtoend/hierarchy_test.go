package endtoend

import (
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// hierarchy has a broker for each region of four nodes, and a root broker above them. A region deals its jobs
// out to its own nodes in turn. Beyond a quota a minute it passes them up, and the root deals them to the regions.
var hierarchy = gridweave.Scheme[none]{
	Name:     "hierarchy",
	Messages: []clock.Message{request{}, assignment{}, &nodes.Transfer{}},
	Agent:    func(none, clock.ActorID, *nodes.Grid) nodes.Agent { return agentFunc(askTheRegion) },
	Brokers: func(_ none, grid *nodes.Grid) []nodes.BrokerSpec {
		brokers := []nodes.BrokerSpec{{At: 0, Name: "root"}}
		for n := clock.ActorID(0); n < grid.Broker(); n += 4 {
			brokers = append(brokers, nodes.BrokerSpec{At: n, Name: "region", Serves: []clock.ActorID{n, n + 1, n + 2, n + 3}})
		}
		return brokers
	},
	NewBroker: func(none, clock.ActorID, *nodes.Grid) nodes.Broker { return new(dealer) },
}

type request struct {
	Job      nodes.Key
	Origin   clock.ActorID
	FromRoot bool
}

type assignment struct {
	Job nodes.Key
	To  clock.ActorID
}

var requestKind, assignmentKind = clock.Kind{Name: "request", Phase: clock.Query}, clock.Kind{Name: "assignment"}

func (request) Kind() *clock.Kind    { return &requestKind }
func (assignment) Kind() *clock.Kind { return &assignmentKind }

func askTheRegion(n *nodes.Node, due nodes.Instant) {
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
		case assignment:
			if j := n.Unpark(m.Job); m.To == n.ID() {
				n.Enqueue(j)
			} else {
				n.Migrate(j, m.To, clock.Never)
			}
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	for _, j := range due.Submitted {
		n.Park(j)
		n.Send(n.Grid().BrokerOf(n.ID()), request{Job: j.Key, Origin: n.ID()})
	}
	n.Schedule()
}

type dealer struct {
	turn, quota int
	renewal     clock.Time
}

func (d *dealer) Act(b *nodes.BrokerContext, inbox []clock.Event) {
	if b.Now() >= d.renewal {
		d.quota = 4
		d.renewal = b.Now().Add(clock.Minute)
	}
	b.SetBackgroundTimer(d.renewal)
	root, brokers := b.Grid().Broker(), b.Grid().Brokers()
	for _, e := range inbox {
		r := e.Message.(request)
		d.turn++
		switch {
		case b.ID() == root:
			b.Send(root+1+clock.ActorID(d.turn%(len(brokers)-1)), request{r.Job, r.Origin, true})
		case d.quota > 0 || r.FromRoot:
			d.quota--
			b.Send(r.Origin, assignment{r.Job, brokers[b.ID()-root].Serves[d.turn%4]})
		default:
			b.Count("passed_up", 1)
			b.Send(root, r)
		}
	}
}

func TestAHierarchyOfBrokersGivesOneDigestOnAnyNumberOfShards(t *testing.T) {
	for _, outages := range []string{"[]", "[{broker: all, mtbf: 20m, mttr: 1m}, {link: [all], mtbf: 1h, mttr: 1m}]"} {
		scenario := parse(`{nodes: [{count: 12, cores: 2}], topology: {kind: mesh, width: 4}, brokering: {kind: hierarchy},
			workloads: [{model: poisson, jobs: 50, load: 0.7, run_time: {mean: 1m}}]}`, "outages="+outages)
		options := gridweave.Options{Extensions: []gridweave.Extension{hierarchy}, Shards: 1}
		one := simulateWith(t, options, scenario)
		options.Shards = 3
		three := simulateWith(t, options, scenario)
		if one.Digest != three.Digest || three.Engine.CrossShardMessages == 0 {
			t.Errorf("digests %s and %s, from %+v", one.Digest, three.Digest, three.Engine)
		}
		// Each job is asked about once, and twice more if it goes up to the root and down again.
		up := int64(one.Counters["passed_up"])
		if one.Jobs.Completed != 600 || up == 0 || one.Outages == nil && one.MessagesByType["request"] != 600+2*up {
			t.Errorf("jobs %+v, of which %d were passed up; messages %v", one.Jobs, up, one.MessagesByType)
		}
		expectSameFiles(t, one, three)
		expectAuditPasses(t, one)
	}
}
