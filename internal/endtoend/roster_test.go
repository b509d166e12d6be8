package endtoend

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/nodes"
)

var arrivalsTable = nodes.Table{Name: "arrivals", Columns: []string{"to", "time"}}

// greeter is a broker that, if it is the first, greets all other brokers as the grid begins. Each notes when that arrives.
var greeter brokerFunc = func(b *nodes.BrokerContext, inbox []clock.Event) {
	grid := b.Grid()
	if b.ID() == grid.Broker() && b.Now() == grid.Began {
		for i := range grid.Brokers()[1:] {
			b.Send(b.ID()+1+clock.ActorID(i), nodes.Probe{})
		}
	}
	for range inbox {
		b.AddRow(&arrivalsTable, nodes.TextCell(b.Name()), nodes.SecondsCell(b.Now()))
	}
}

func withBrokers(brokers ...nodes.BrokerSpec) gridweave.Scheme[none] {
	scheme := mine(keepAll)
	scheme.Messages = []clock.Message{nodes.Probe{}}
	scheme.Brokers = func(none, *nodes.Grid) []nodes.BrokerSpec { return brokers }
	scheme.NewBroker = func(none, clock.ActorID, *nodes.Grid) nodes.Broker { return greeter }
	return scheme
}

func expectFile(t *testing.T, r result, name, want string) {
	t.Helper()
	if got := string(r.file(name)); got != want {
		t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
	}
}

const oneJob = "workloads.0.jobs=[{node: a, run_time: 100}]"

func TestAMessageBetweenOwnBrokersTakesTheRouteBetweenTheirNodes(t *testing.T) {
	scheme := mine(keepAll)
	scheme.Messages = []clock.Message{nodes.Probe{}}
	scheme.OwnBroker = func(none, clock.ActorID, *nodes.Grid) nodes.Broker { return greeter }
	for _, topology := range []string{
		"{kind: mesh, width: 3, latency: 50ms}",
		"{kind: links, latency: 50ms, links: [{between: [a, b]}, {between: [b, c]}]}",
	} {
		got := simulateWith(t, with(scheme), parse(row3, "brokering.kind=mine", "topology="+topology, oneJob))
		expectFile(t, got, "arrivals.csv", "to,time\nthe broker at b,0.050002\nthe broker at c,0.100002\n")
	}
}

func TestABrokerHasAFirstStepWithOrWithoutOutages(t *testing.T) {
	scheme := mine(keepAll)
	scheme.Broker = func(none, *nodes.Grid) nodes.Broker {
		return brokerFunc(func(b *nodes.BrokerContext, _ []clock.Event) {
			b.AddRow(&arrivalsTable, nodes.TextCell(b.Name()), nodes.SecondsCell(b.Now()))
		})
	}
	for outages, first := range map[string]string{
		"[]":                               "5",
		"[{node: b, at: 1d}]":              "5",
		"[{broker: all, at: 0s, for: 1h}]": "3600", // long after all other work has ended
	} {
		got := simulateWith(t, with(scheme), parse(twoJobs, "outages="+outages))
		expectFile(t, got, "arrivals.csv", "to,time\nthe broker at a,"+first+"\n")
	}
}

func TestAnOutageTakesDownEveryBrokerBesideItsNode(t *testing.T) {
	scheme := withBrokers(nodes.BrokerSpec{At: 0}, nodes.BrokerSpec{At: 0, Name: "spare"},
		nodes.BrokerSpec{At: 2, Name: "east"}, nodes.BrokerSpec{At: 2})
	got := simulateWith(t, with(scheme), parse(row3, "brokering.kind=mine", oneJob,
		"outages=[{broker: c, at: 1s, for: 5s}, {broker: b, at: 1s}]"))

	// The greetings to c are lost, and repeated after a round trip of 4.000004 s and the timeout of 5 s.
	expectFile(t, got, "arrivals.csv",
		"to,time\nthe broker spare at a,0.000002\nthe broker east at c,11.000006\nthe broker at c,11.000006\n")
	outages := got.table("outages")
	outages[0].expect(t, "kind", "broker", "name", "c/east")
	outages[1].expect(t, "kind", "broker", "name", "c")
	if len(outages) != 2 || !got.noticed("outages.1 has no effect, since mine has no such broker") {
		t.Errorf("outages %v, notices %q", outages, got.Notices)
	}
	expectAuditPasses(t, got)
}

func TestARosterThatMakesNoSenseIsRefusedBeforeTheRun(t *testing.T) {
	b := []clock.ActorID{1}
	for want, brokers := range map[string][]nodes.BrokerSpec{
		"broker 1 sits at or serves a node that does not exist; use nodes 0 to 1": {{At: 0}, {At: 2}},
		"broker 0 sits at or serves a node that does not exist":                   {{Serves: []clock.ActorID{-1}}},
		`two brokers at node b have the name ""`:                                  {{At: 1}, {At: 1}},
		"node b is listed twice":                                                  {{At: 0, Serves: b}, {At: 1, Serves: b}},
	} {
		err := gridweave.Check(t.Context(), parse(twoJobs), with(withBrokers(brokers...)))
		if !errors.Is(err, configs.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
}

// ticking is the settings of a scheme that sends only once a minute, and that needs exactly three brokers.
type ticking struct{}

func (ticking) Tick() clock.Duration { return clock.Minute }

func (ticking) Check(grid *nodes.Grid) error {
	if brokers := len(grid.Brokers()); brokers != 3 {
		return fmt.Errorf("it has %d brokers", brokers)
	}
	return nil
}

func tickingWith(brokers ...nodes.BrokerSpec) gridweave.Options {
	return with(gridweave.Scheme[ticking]{
		Name: "mine", Messages: []clock.Message{nodes.Probe{}},
		Agent:     func(ticking, clock.ActorID, *nodes.Grid) nodes.Agent { return keepAll },
		Brokers:   func(ticking, *nodes.Grid) []nodes.BrokerSpec { return brokers },
		NewBroker: func(ticking, clock.ActorID, *nodes.Grid) nodes.Broker { return greeter },
	})
}

func TestABrokerMaySendInItsFirstStepAlthoughThatIsAtNoTick(t *testing.T) {
	options := tickingWith(nodes.BrokerSpec{At: 0}, nodes.BrokerSpec{At: 1}, nodes.BrokerSpec{At: 1, Name: "spare"})
	for options.Shards = 1; options.Shards <= 2; options.Shards++ {
		got := simulateWith(t, options, parse(twoJobs))
		expectFile(t, got, "arrivals.csv", "to,time\nthe broker at b,6.000002\nthe broker spare at b,6.000002\n")
	}
}

func TestASchemesCheckSeesItsOwnBrokers(t *testing.T) {
	err := gridweave.Check(t.Context(), parse(twoJobs), tickingWith(nodes.BrokerSpec{At: 1}))
	if err == nil || !strings.Contains(err.Error(), "mine: it has 1 brokers") {
		t.Errorf("error %v", err)
	}
}
