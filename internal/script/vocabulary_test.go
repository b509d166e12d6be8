package script_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
)

func TestWhatANodeKnows(t *testing.T) {
	expectChecks(t, 14, `
def on_submit(node, job):
    a, b, c = all_nodes()
    if now() == 10:
        expect((node, node.name, b.number, b.cores, b.speed, b.present, b.broker), (a, "a", 1, 2, 2.0, True, None))
        expect((a.neighbours, b.neighbours, a.within(2), sorted([c, a, b])), ([b], [a, c], [b, c], [a, b, c]))
        expect((a.latency(c), a.transit(c), a.latency(a), a.transit(a)), (2, 6, 0, 0))
        expect((job.name, job.cores, job.memory, job.estimate, job.submitted), ("w0!2", 1, 0, 20, 10))
        expect((job.origin, job.node, job.moves, job.user, job.bag), (a, a, 0, 7, None))
        expect((node.demand, node.load_factor, node.free_cores, node.waiting, node.held), (1, 1, 0, [], []))
        expect(hold(job), True)
        expect((node.demand, node.held), (1, [job]))
        expect(queue(job), True)
        expect((node.demand, node.held, node.waiting), (2, [], [job]))
        expect(move(job, b), True)
        expect((move(job, b), queue(job), hold(job), reject(job)), (False, False, False, False))
    else:
        queue(job)

def on_arrival(node, job):
    expect((now(), job.node, job.moves, job.origin.name), (15, node, 1, "a"))
    queue(job)

def on_end(node, job):
    if job.moves:
        expect((now(), node.free_cores), (25, 2))
`)
}

func TestAJobThatIsAboutToStartNoLongerWaits(t *testing.T) {
	for _, policy := range []string{"conservative", "easy"} {
		expectChecks(t, 1, `
def on_end(node, job):
    if now() == 100:
        expect((node.waiting, node.free_cores, node.demand), ([], 0, 1))
`, "nodes.*.policy="+policy)
	}
}

func TestAForecastCountsTheWayAndEachJobOnce(t *testing.T) {
	for _, policy := range []string{"conservative", "easy", "fcfs"} {
		expectChecks(t, 6, `
def on_submit(node, job):
    if now() == 10 and job.cores == 1:
        expect((forecast().start(job), forecast().finish(job)), (100, 120))
        queue(job)
        expect(forecast().finish(job), 120.0)
        node.state.first = job
    elif now() == 10:
        expect(forecast().finish(job), math.inf)
        hold(job)
        send(node.neighbours, "ask", jobs=[node.state.first, job])
    else:
        queue(job)

def on_message(node, message):
    if message.kind == "ask":
        send(message.sender, "answer", jobs=message.jobs, forecast=forecast())
        return
    theirs, (narrow, wide) = message.forecast, message.jobs
    expect((theirs.node.name, theirs.start(narrow), theirs.finish(narrow)), ("b", 17, 27))
    theirs.add(narrow)
    theirs.add(narrow)
    expect(theirs.finish(narrow), 27.0)
    expect((theirs.start(wide), theirs.finish(wide)), (27, 31))
    queue(wide)
`, "nodes.*.policy="+policy,
			"workloads.0.jobs=[{run_time: 100}, {submit: 10, run_time: 20}, {submit: 10, cores: 2, run_time: 8}]")
	}
}

func TestEachReceiverGetsItsOwnCopyOfAMessage(t *testing.T) {
	expectChecks(t, 2, `
def values(node):
    return [None, True, False, -3, 1 << 70, 0.1, math.inf, "é", (node, [1]), {node: set([2, 1]), 0: {}}, []]

def on_start(node):
    if node.name == "b":
        sent = values(node)
        send(node.neighbours, "data", values=sent)
        sent.clear()

def on_message(node, message):
    expect(repr(message.values), repr(values(message.sender)))
    message.values.append("changed")
`)
}

func TestTimers(t *testing.T) {
	expectChecks(t, 1, `
def on_start(node):
    node.state.log = []
    if node.name == "a":
        after(5, note, "second")
        after(5, note, "third")
        after(0, note, "first")
        after(6, note, "cancelled").cancel()
        after(math.inf, note, "never")
        after(1000, note, "after the end")
        node.state.tick = every(30, note, "tick")

def note(node, text):
    node.state.log.append((now(), text))
    if now() == 60:
        node.state.tick.cancel()

def on_end(node, job):
    if now() == 120:
        expect(node.state.log, [(0.000001, "first"), (5, "second"), (5, "third"), (30, "tick"), (60, "tick")])
`)
}

func TestAnActorThatIsDownCatchesUpWhenItReturns(t *testing.T) {
	expectChecks(t, 1, `
def on_start(node):
    node.state.log = []
    every(20, note, "tick")
    if node.name == "b":
        after(12, lambda node: (send(node.neighbours, "sure"), send_once(node.neighbours, "once")))

def on_return(node):
    note(node, "back")

def on_message(node, message):
    node.state.log.append(message.kind)

def note(node, text):
    node.state.log.append((now(), text))
    if node.name == "c" and now() == 80:
        expect(node.state.log, [(55, "back"), (55, "tick"), "sure", (60, "tick"), (80, "tick")])
`, "outages=[{node: c, at: 5, for: 50}]", "recovery.timeout=3")
}

func TestADecisionIsCarriedOutWhenItIsPaidFor(t *testing.T) {
	summary := expectChecks(t, 4, `
def on_submit(node, job):
    decide(first, job, "more", candidates=3)

def first(node, job, more):
    expect((now() - job.submitted, more, node.held), (2 + 3 * 0.5 + 1, "more", []))
    decide(again, [job], candidates=2)

def again(node, jobs):
    expect(now() - jobs[0].submitted, 4.5 + 2 * 0.5 + 1)
    queue(jobs[0])
`, "brokering.costs={job: 2s, candidate: 0.5s}", "brokering.decision_time=1s")
	if want := (6.5 + 96.5) / 2; *summary.MeanWait != want {
		t.Errorf("the mean wait is %v, want %v", *summary.MeanWait, want)
	}
}

func TestABagIsPaidForOnce(t *testing.T) {
	expectChecks(t, 2, `
def on_submit(node, job):
    decide(place, job, candidates=0)

def place(node, job):
    expect((now(), job.bag), (3, (0, 0)))
    queue(job)
`, "brokering.costs.bag=3s", "workloads.0.jobs=[{run_time: 1, bag: x}, {run_time: 1, bag: x}]")
}

func TestBrokers(t *testing.T) {
	const handlers = `
def on_broker_start(broker):
    send(broker.nodes, "hello", at=broker.at)

def on_message(node, message):
    expect((node.broker, str(node.broker), message.at.name), (message.sender, want[node.number], want[node.number][-1]))
`
	expectChecks(t, 3, `want = ["broker@b"] * 3`+handlers)
	expectChecks(t, 3, `want = ["broker@c"] * 3`+handlers, "brokering.at=c")
	summary := expectChecks(t, 3, `want = ["root@a", "east@c", "east@c"]
def place_brokers(nodes):
    return [broker_at(nodes[0], name="root"), broker_at(nodes[2], serves=nodes[1:], name="east")]
`+handlers)
	if summary.Traits.Scheme.Brokers != 2 || summary.MessagesByType["hello"] != 3 || len(summary.MessagesByType) != 2 {
		t.Errorf("traits %+v, messages %v", summary.Traits.Scheme, summary.MessagesByType)
	}
}

func TestParametersTakeTheTypeOfTheirDefault(t *testing.T) {
	expectChecks(t, 3, `
given = [param("x", 0.5), param("n", 1), param("rule", "a"), param("flag", False), param("period", seconds=1)]
usual = [param("y", 0.5), param("delay", seconds=2)]

def on_start(node):
    expect(repr(given + usual), '[3.0, 10, "007", True, 5400.0, 0.5, 2.0]')
`, "brokering.params={x: 3, n: 010, rule: 007, flag: true, period: 1h30m}")
}

func TestArithmetic(t *testing.T) {
	expectChecks(t, 9, `
def on_start(node):
    expect(repr([math.pow(2, 3), math.pow(-2, -1), math.pow(0, 0.5), math.sqrt(9)]), "[8.0, -0.5, 0.0, 3.0]")
    expect(repr([math.floor(-1.5), math.ceil(1.2), round(2.5), round(2.675, 1), sum([1, 2]), sum([], 0.5)]), "[-2, 2, 2, 2.7, 3, 0.5]")
    expect([round(x, 12) for x in (math.exp(1), math.log(10), math.pow(2, 0.5))], [2.718281828459, 2.302585092994, 1.414213562373])
`)
}

func TestRandomDrawsHaveTheirDistributionsAndFollowTheSeed(t *testing.T) {
	const script = `
def on_start(node):
    for _ in range(3000):
        count("random", random.random())
        count("uniform", random.uniform(2, 4))
        count("randint", random.randint(-1, 2))
        count("expovariate", random.expovariate(4))
        count("choice", random.choice({1: 0, 2: 0, 6: 0}))
        drawn = random.sample(range(5), 3)
        count("sample", drawn[2])
        shuffled = [0, 1, 2]
        random.shuffle(shuffled)
        count("shuffle", shuffled[2])
        count("distinct", len(set(drawn)))
    count("at_" + node.name, random.random())
`
	got := run(t, script).Counters
	for name, mean := range map[string]float64{
		"random": 0.5, "uniform": 3, "randint": 0.5, "expovariate": 0.25, "choice": 3, "sample": 2, "shuffle": 1,
	} {
		if math.Abs(got[name]/9000-mean) > 0.06*mean {
			t.Errorf("the mean of %s is %v, want about %v", name, got[name]/9000, mean)
		}
	}
	again, other := run(t, script).Counters, run(t, script, "seed=2").Counters
	if got["distinct"] != 27000 || got["at_a"] == got["at_b"] || got["at_a"] != again["at_a"] || got["at_a"] == other["at_a"] {
		t.Errorf("counters %v, again %v, and with another seed %v", got, again, other)
	}
}

func TestAJobThatCannotStayIsForwardedOrRejected(t *testing.T) {
	summary := run(t, "def on_submit(node, job):\n    queue(job)",
		"workloads.0.jobs=[{cores: 2, run_time: 8}, {cores: 3, run_time: 8}]")
	if summary.Jobs.Completed != 1 || summary.Jobs.Rejected != 1 || summary.Migrations != 1 {
		t.Errorf("jobs %+v, migrations %d", summary.Jobs, summary.Migrations)
	}
}

func TestANodeThatLeavesOffersItsWaitingJobsAgain(t *testing.T) {
	expectChecks(t, 1, `
def on_submit(node, job):
    if not node.present:
        expect((now(), job.name), (50, "w0!2"))
    queue(job)
`, "nodes.0.leaves_at=50")
}

func TestAHeldJobKeepsTheRunAliveForAsLongAsItTakes(t *testing.T) {
	summary := run(t, `
def on_submit(node, job):
    hold(job)
    after(400 * 86400, lambda node: queue(job))
`)
	if summary.Jobs.Completed != 2 {
		t.Errorf("jobs %+v", summary.Jobs)
	}
}

func TestAHeartbeatMayGoOnBesideALongJob(t *testing.T) {
	summary := run(t, "def on_start(node):\n    every(60, lambda node: count(\"beats\"))",
		"brokering.max_events=1000", "workloads.0.jobs=[{run_time: 1d}, {submit: 3d, run_time: 1}]")
	if summary.Counters["beats"] != 3*3*1440 {
		t.Errorf("counters %v", summary.Counters)
	}
}

func TestAHeartbeatMayGoOnWhileTheOnlyJobWaitsForItsNode(t *testing.T) {
	summary := run(t, "def on_start(node):\n    every(60, lambda node: None)",
		"brokering.max_events=1000", "workloads.0.jobs=[{run_time: 10}]", "outages=[{node: a, at: 5, for: 2d}]")
	if summary.Jobs.Completed != 1 {
		t.Errorf("jobs %+v", summary.Jobs)
	}
}

func TestAForecastIsUpToDateAsAJobEndsEarly(t *testing.T) {
	expectChecks(t, 1, `
def on_submit(node, job):
    if now() == 100:
        expect((forecast().start(job), forecast().taken), (3100, 100))
    queue(job)
`, "workloads.0.jobs=[{run_time: 100, estimate: 5000}, {submit: 1, run_time: 3000}, {submit: 100, run_time: 10}]")
}

func TestABrokersForecastAllowsForItsOrder(t *testing.T) {
	summary := expectChecks(t, 1, `
def on_submit(node, job):
    hold(job)
    send(node.neighbours, "ask", job=job)

def on_message(node, message):
    if message.kind == "ask":
        send(node.broker, "offer", job=message.job, own=forecast())
    else:
        move(message.job, message.to, promised=message.finish)

def on_broker_message(broker, message):
    send(message.job.node, "order", job=message.job, to=message.sender, finish=message.own.finish(message.job))

def on_end(node, job):
    expect(now(), 58.000002)
`, "brokering.at=c", "workloads.0.jobs=[{run_time: 98}]")
	if summary.Migrations != 1 || summary.Regrets != 0 {
		t.Errorf("%d migrations, %d regrets", summary.Migrations, summary.Regrets)
	}
}

func TestARegretIsABrokenPromiseOfTheLastMove(t *testing.T) {
	for onArrival, want := range map[string]int64{
		"queue(job)": 0,
		"hold(job)\n    after(9, lambda node: queue(job))":                 1,
		"queue(job)\n    hold(job)\n    after(9, lambda node: queue(job))": 1,
		"move(job, node.neighbours[-1] if job.moves < 3 else node)":        0,
	} {
		summary := run(t, onSubmit+"move(job, node.neighbours[0], promised=55)\ndef on_arrival(node, job):\n    "+onArrival,
			"workloads.0.jobs=[{run_time: 100}]")
		if summary.Regrets != want {
			t.Errorf("%s gives %d regrets, want %d", onArrival, summary.Regrets, want)
		}
	}
}

func TestNamedResources(t *testing.T) {
	expectChecks(t, 1, onSubmit+`expect([job.resources, node.resources, node.neighbours[0].resources], [{"gpu": n} for n in (2, 0, 4)])
    queue(job)
`, "nodes.1.resources=[{name: gpu, count: 4}]", "workloads.0.jobs=[{run_time: 1, resources: [{name: gpu, count: 2}]}]")
}

func TestAScriptPlansWithAJobsOwnData(t *testing.T) {
	const script = `
def on_submit(node, job):
    expect((job.data, node.transit(all_nodes()[1], job)), (250000000, 7.0))
    queue(job)
`
	expectChecks(t, 2, script, "workloads.0.data=250MB")
	scenario, _ := scenarioWith(t, strings.Replace(script, "[1], job", "[1]", 1)+expect, "workloads.0.data=250MB")
	if _, err := gridweave.Run(t.Context(), scenario, gridweave.Options{}); !strings.Contains(fmt.Sprint(err), "transit(to, job)") {
		t.Errorf("error %v", err)
	}
}
