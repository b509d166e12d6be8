package endtoend

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/broker"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/audit"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/policy"
)

// These tests hold Gridweave to what it promises the author of a scheme, through the public API alone.

type (
	none       = gridweave.NoSettings
	agentFunc  func(*nodes.Node, nodes.Instant)
	brokerFunc func(*nodes.BrokerContext, []clock.Event)
)

func (f agentFunc) Act(n *nodes.Node, due nodes.Instant)             { f(n, due) }
func (f brokerFunc) Act(b *nodes.BrokerContext, inbox []clock.Event) { f(b, inbox) }

// forEachSubmitted returns an agent that does one thing to every new job, and queues those that are sent to it.
func forEachSubmitted(act func(*nodes.Node, *nodes.Job)) agentFunc {
	return func(n *nodes.Node, due nodes.Instant) {
		for _, e := range due.Inbox {
			if t, ok := e.Message.(*nodes.Transfer); ok {
				n.Expect(t)
			}
		}
		for j := range n.Arrivals() {
			n.Enqueue(j)
		}
		for _, j := range due.Submitted {
			act(n, j)
		}
		n.Schedule()
	}
}

var keepAll = forEachSubmitted(func(n *nodes.Node, j *nodes.Job) { n.Enqueue(j) })

// mine returns a scheme that is called "mine", and has one agent on all nodes.
func mine(agent nodes.Agent) gridweave.Scheme[none] {
	return gridweave.Scheme[none]{Name: "mine", Agent: func(none, clock.ActorID, *nodes.Grid) nodes.Agent { return agent }}
}

func with(extensions ...gridweave.Extension) gridweave.Options {
	return gridweave.Options{Extensions: extensions}
}

// twoJobs is a and b, with two jobs submitted at a.
const twoJobs = `{nodes: [{name: a, cores: 2}, {name: b, cores: 2}], topology: {latency: 1s}, brokering: {kind: mine},
	workloads: [{node: a, jobs: [{submit: 5, run_time: 10}, {submit: 7, cores: 2, run_time: 10}]}]}`

// expectFailure runs twoJobs on one shard and on two.
func expectFailure(t *testing.T, scheme gridweave.Extension, want string) {
	t.Helper()
	for shards := 1; shards <= 2; shards++ {
		options := with(scheme)
		options.Shards = shards
		if _, err := gridweave.Run(t.Context(), parse(twoJobs), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("on %d shards: error %v, want %s", shards, err, want)
		}
	}
}

func expectAuditPasses(t *testing.T, r result) {
	t.Helper()
	for _, check := range must(audit.Run(t.Context(), must(results.Open(r.dir)))).Checks {
		if check.Failures > 0 {
			t.Errorf("the audit finds %q", check.Examples)
		}
	}
}

func TestANodeRefusesASchemesInvalidProposal(t *testing.T) {
	for want, act := range map[string]func(*nodes.Node, *nodes.Job){
		"tried to start job w0!2, but it needs 2 cores and 1 are free": func(n *nodes.Node, j *nodes.Job) {
			n.Start(n.Enqueue(j))
		},
		"tried to reserve cores for job w0!1, but it is no longer waiting": func(n *nodes.Node, j *nodes.Job) {
			w := n.Enqueue(j)
			n.Release(w)
			n.Reserve(w)
		},
		"tried to queue job w0!1, but it is too large for this node": func(n *nodes.Node, j *nodes.Job) {
			j.Cores = 3
			n.Enqueue(j)
		},
		"tried to preempt job w0!1, but it holds no cores here": func(n *nodes.Node, j *nodes.Job) { n.Preempt(j, 0) },
		"asked for job w0!1, which is not here":                 func(n *nodes.Node, j *nodes.Job) { n.Unpark(j.Key) },
		"sent a transfer to actor 9, which does not exist": func(n *nodes.Node, j *nodes.Job) {
			n.Migrate(j, 9, clock.Never)
		},
		"sent a probe to actor -1, which does not exist":   func(n *nodes.Node, _ *nodes.Job) { n.Send(-1, nodes.Probe{}) },
		"sent a probe to itself; use a timer to act later": func(n *nodes.Node, _ *nodes.Job) { n.Send(0, nodes.Probe{}) },
		"sent a probe to actor 2, which does not exist": func(n *nodes.Node, _ *nodes.Job) {
			n.Send(n.Grid().BrokerOf(n.ID()), nodes.Probe{})
		},
	} {
		expectFailure(t, mine(forEachSubmitted(act)), want)
	}
}

func TestAJobCannotMigrateToABroker(t *testing.T) {
	scheme := mine(forEachSubmitted(func(n *nodes.Node, j *nodes.Job) { n.Migrate(j, n.Grid().Broker(), clock.Never) }))
	scheme.Broker = func(none, *nodes.Grid) nodes.Broker { return brokerFunc(func(*nodes.BrokerContext, []clock.Event) {}) }
	expectFailure(t, scheme, "sent job w0!1 to the broker at a, but jobs stay on nodes")
}

// In each case the first job is dropped and the second is doubled, so the number of jobs comes out right.
func TestAJobThatIsDoubledStopsTheRunAndIsNamed(t *testing.T) {
	for want, again := range map[string]func(*nodes.Node, *nodes.Job){
		"node a, at virtual time 27s: job w0!2 has ended twice": func(n *nodes.Node, j *nodes.Job) { n.Enqueue(j) },
		"node b, at virtual time 18s: job w0!2 has ended twice": func(n *nodes.Node, j *nodes.Job) {
			n.Migrate(new(*j), 1, clock.Never)
		},
		"node a, at virtual time 17s: job w0!2 has ended twice":   func(n *nodes.Node, j *nodes.Job) { n.Reject(j, "no") },
		"node a, at the end of the run: job w0!2 has ended twice": func(n *nodes.Node, j *nodes.Job) { n.Park(j) },
	} {
		expectFailure(t, mine(forEachSubmitted(func(n *nodes.Node, j *nodes.Job) {
			if j.Cores == 2 {
				n.Enqueue(j)
				again(n, j)
			}
		})), want)
	}
}

func TestAJobThatIsLostStopsTheRunAndIsNamed(t *testing.T) {
	expectFailure(t, mine(forEachSubmitted(func(n *nodes.Node, j *nodes.Job) {
		if j.Cores == 1 {
			n.Enqueue(j)
		}
	})), "the first that was lost is job w0!2, submitted to node a at 7s")
}

var sendToB = forEachSubmitted(func(n *nodes.Node, j *nodes.Job) {
	if n.ID() == 0 {
		n.Migrate(j, 1, clock.Never)
	} else {
		n.Enqueue(j)
	}
})

func TestASchemeThatListsNoMessagesWorksOnAnyNumberOfShards(t *testing.T) {
	options := with(mine(sendToB))
	one := simulateWith(t, options, parse(twoJobs))
	expectColumn(t, one, "starting_time", "6|16")
	expectAuditPasses(t, one)
	options.Shards = 2
	expectSameFiles(t, one, simulateWith(t, options, parse(twoJobs)))
	if !one.noticed("mine sends messages but lists none") {
		t.Errorf("notices %q", one.Notices)
	}
}

func TestASchemeThatCouldBeDeclaredSilentIsToldSoOnALargeGrid(t *testing.T) {
	scheme := mine(keepAll)
	for _, silent := range []bool{false, true} {
		scheme.Silent = silent
		got := simulateWith(t, with(scheme), parse(twoJobs, "nodes.1.count=31"))
		if got.noticed("declare it Silent") == silent {
			t.Errorf("silent %v: notices %q", silent, got.Notices)
		}
	}
}

func TestPerEventTiesLoseNoMessage(t *testing.T) {
	// The job from a reaches b at the instant when two are submitted there.
	scenario := parse(twoJobs, "nodes.1.ties=per-event",
		"workloads.0={jobs: [{node: a, run_time: 10}, {node: b, submit: 1, run_time: 10}, {node: b, submit: 1, run_time: 10}]}")
	expectColumn(t, simulateWith(t, with(mine(sendToB)), scenario), "starting_time", "1|1|11")
}

func TestASilentSchemeIsStoppedAtItsFirstSend(t *testing.T) {
	scheme := mine(sendToB)
	scheme.Silent = true
	expectFailure(t, scheme, "node a, at virtual time 5s: sent a transfer, but its scheme is declared Silent")
}

func TestAPolicyThatSharesCoresPassesTheAuditUnderAnyName(t *testing.T) {
	ps := gridweave.Policy[none]{
		Name: "ps", Offers: nodes.SharesCores | nodes.RunsOnce, New: func(none) nodes.Policy { return policy.TimeShared() },
	}
	got := simulateWith(t, with(ps), parse(oneNode("policy: ps", "0 1 10", "0 1 10")))
	expectColumn(t, got, "finish_time", "20|20")
	expectAuditPasses(t, got)
}

func TestASchemeThatDuplicatesJobsPassesTheAuditUnderAnyName(t *testing.T) {
	// While b is cut off, the broker takes it for lost and runs its job again on a.
	scenario := parse(`{nodes: [{name: a, cores: 2}, {name: b}], brokering: {kind: pull, at: a},
		outages: [{link: [a, b], at: 20s, for: 200s}], workloads: [{node: a, jobs: [{run_time: 100}]}]}`)
	declared := gridweave.Scheme[broker.CapacitySettings]{
		Name: "pull", Agent: broker.CapacityAgent, Broker: broker.Capacity, Messages: broker.CapacityMessages(),
	}
	// This one has settings of its own, which do not say that it duplicates.
	fixed := broker.CapacitySettings{
		Size: "cores", AnnouncePeriod: 5 * clock.Second, Window: clock.Second,
		HeartbeatPeriod: 5 * clock.Second, HeartbeatTimeout: 15 * clock.Second,
	}
	undeclared := gridweave.Scheme[none]{
		Name: "pull", Messages: broker.CapacityMessages(),
		Agent:  func(_ none, id clock.ActorID, g *nodes.Grid) nodes.Agent { return broker.CapacityAgent(fixed, id, g) },
		Broker: func(_ none, g *nodes.Grid) nodes.Broker { return broker.Capacity(fixed, g) },
	}
	for _, pull := range []gridweave.Extension{declared, undeclared} {
		got := simulateWith(t, with(pull), scenario)
		got.table("attempts")[0].expect(t, "cause", "superseded")
		expectAuditPasses(t, got)
	}

	withCheckpoints := must(scenario.Set("nodes.0", "{name: a, policy: capacity, preemption: {checkpoint: 1m}}"))
	err := gridweave.Check(t.Context(), withCheckpoints, with(declared))
	if err == nil || !strings.Contains(err.Error(), "pull runs a lost job again from its start") {
		t.Errorf("error %v", err)
	}
}

func TestTheSummaryStoresTheTraitsUnderTheRunsSettings(t *testing.T) {
	traits := summarise(t, row3, "brokering.kind=central-push", "nodes.1.depth=5", "nodes.2.policy=capacity",
		"workloads.0.jobs=[{node: a, run_time: 1}]").Traits
	const want = "{{central-push [predicts] false 1 false} [{conservative [reserves predicts holds_back runs_once keeps_limits]} " +
		"{conservative [predicts holds_back runs_once keeps_limits]} {capacity [predicts counts_resources keeps_limits]}]}"
	if got := fmt.Sprint(*traits); got != want {
		t.Errorf("traits %s, want %s", got, want)
	}
}

type brokerWithMistypedClose struct{ brokerFunc }

func (brokerWithMistypedClose) Close() {}

type brokerWithCloseOnPointer struct{ brokerFunc }

func (*brokerWithCloseOnPointer) Close(*nodes.BrokerContext) {}

func TestAMistypedMethodOfABrokerGetsOneNotice(t *testing.T) {
	idle := func(*nodes.BrokerContext, []clock.Event) {}
	for want, mistyped := range map[string]nodes.Broker{
		"Close(), which would never be called; make it Close(*nodes.BrokerContext)": brokerWithMistypedClose{idle},
		"its method Close would never be called; return a pointer":                  brokerWithCloseOnPointer{idle},
	} {
		scheme := mine(keepAll)
		scheme.OwnBroker = func(none, clock.ActorID, *nodes.Grid) nodes.Broker { return mistyped }
		notices := simulateWith(t, with(scheme), parse(twoJobs)).Notices
		if len(notices) != 1 || !strings.Contains(notices[0], want) {
			t.Errorf("notices %q, want %s", notices, want)
		}
	}
}

func TestAnIgnoredTransferLosesItsJobAndTheErrorSaysWhatToDo(t *testing.T) {
	expectFailure(t, mine(agentFunc(func(n *nodes.Node, due nodes.Instant) {
		for _, j := range due.Submitted {
			n.Migrate(j, 1, clock.Never)
		}
	})), "pass each Transfer to Node.Expect")
}

func TestASchemeThatDoesNotPayForItsMigrationsGetsANotice(t *testing.T) {
	// The agent on b queues each job as soon as the message with it comes.
	hasty := func(send func(*nodes.Node, *nodes.Job)) gridweave.Options {
		return with(mine(agentFunc(func(n *nodes.Node, due nodes.Instant) {
			for _, j := range due.Submitted {
				send(n, j)
			}
			for _, e := range due.Inbox {
				n.Enqueue(e.Message.(*nodes.Transfer).Job)
			}
			n.Schedule()
		})))
	}
	for want, options := range map[string]gridweave.Options{
		"job w0!1 started on b at 6s, but was in transit until 66s": hasty(func(n *nodes.Node, j *nodes.Job) {
			n.Migrate(j, 1, clock.Never)
		}),
		"job w0!1 started on b at 6s, but never migrated": hasty(func(n *nodes.Node, j *nodes.Job) {
			n.Send(1, &nodes.Transfer{Job: j})
		}),
	} {
		got := simulateWith(t, options, parse(twoJobs, "migration.delay=1m"))
		if !got.noticed("the scheme did not pay for 2 migrations, so its results are too good: " + want) {
			t.Errorf("notices %q, want %s", got.Notices, want)
		}
	}
	if got := simulateWith(t, with(mine(sendToB)), parse(twoJobs, "migration.delay=1m")); got.noticed("did not pay") {
		t.Errorf("a scheme that pays gets the notices %q", got.Notices)
	}
}

func TestAnUnpaidSecondMigrationGetsANoticeToo(t *testing.T) {
	// The jobs go from a to b as they should, and the agent on b sends them back.
	for want, onB := range map[string]agentFunc{
		"job w0!1 left b at 6s, but no migration had brought it there yet": func(n *nodes.Node, due nodes.Instant) {
			for _, e := range due.Inbox {
				n.Migrate(e.Message.(*nodes.Transfer).Job, 0, clock.Never)
			}
		},
		"job w0!1 started on a at 67s, but last migrated to b": func(n *nodes.Node, due nodes.Instant) {
			for _, e := range due.Inbox {
				n.Expect(e.Message.(*nodes.Transfer))
			}
			for j := range n.Arrivals() {
				n.Send(0, &nodes.Transfer{Job: j, Arrival: n.Now()})
			}
		},
	} {
		scheme := mine(nil)
		scheme.Agent = func(_ none, id clock.ActorID, _ *nodes.Grid) nodes.Agent { return []nodes.Agent{sendToB, onB}[id] }
		got := simulateWith(t, with(scheme), parse(twoJobs, "migration.delay=1m"))
		if !got.noticed("the scheme did not pay for 2 migrations, so its results are too good: " + want) {
			t.Errorf("notices %q, want %s", got.Notices, want)
		}
	}
}

func TestAnAgentThatNeverSchedulesIsBlamedAndNotThePolicy(t *testing.T) {
	got := simulateWith(t, with(mine(agentFunc(func(n *nodes.Node, due nodes.Instant) {
		for _, j := range due.Submitted {
			n.Enqueue(j)
		}
	}))), parse(twoJobs))
	got.table("jobs")[0].expect(t, "reason", "the brokering scheme queued it but never called Node.Schedule")
}
