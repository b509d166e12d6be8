package endtoend

import (
	"fmt"
	"strings"
	"testing"
)

// shared has ten cores in two queues, with Hadoop's test settings.
const shared = `{brokering: {kind: local}, workloads: [{jobs: [{run_time: 1}]}], nodes: [{name: n, cores: 10,
	price: 1, power: {idle: 0, full: 10}, policy: capacity,
	queues: [{name: a, guarantee: 50%, users: [1]}, {name: b, guarantee: 50, users: [2]}],
	preemption: {interval: 5s, wait: 10s, round_limit: 1, natural_termination: 1}}]}`

// starts counts the jobs of each queue by their last start.
func (r result) starts() string {
	counts := map[string]int{}
	for _, j := range r.table("jobs") {
		counts[j.text("queue")+"@"+j.text("starting_time")]++
	}
	return strings.TrimPrefix(fmt.Sprint(counts), "map")
}

func TestQueuesShareANode(t *testing.T) {
	t.Parallel()
	starved := batches("10 1 0 1000 1", "5 2 101 100 1")
	gpuJobs := batches("4 1 0 100 1 resources: [{name: gpu}]", "8 2 0 100 1")
	for name, c := range map[string]struct {
		overrides []string
		want      string
	}{
		// The round at 105 warns, and that at 115 kills.
		"a starved queue regains its guarantee": {
			[]string{starved}, "[a@0:5 a@215:5 b@115:5]",
		},
		"a queue that is not preemptable loses nothing": {
			[]string{starved, "nodes.0.queues.0.preemptable=false"}, "[a@0:10 b@1000:5]",
		},
		"a child of a queue that is not preemptable loses nothing": {[]string{
			starved, "nodes.0.queues.0.preemptable=false", "nodes.0.queues.0.queues=[{name: x, guarantee: 100}]",
		}, "[a.x@0:10 b@1000:5]"},
		"nothing is regained without preemption": {
			[]string{starved, "nodes.0.preemption=null"}, "[a@0:10 b@1000:5]",
		},
		"nothing is regained if preemption only observes": {
			[]string{starved, "nodes.0.preemption.observe_only=true"}, "[a@0:10 b@1000:5]",
		},
		"nothing is regained within the dead zone": {
			[]string{starved, "nodes.0.preemption.dead_zone=1"}, "[a@0:10 b@1000:5]",
		},
		"the round limit spreads the kills": {
			[]string{starved, "nodes.0.preemption.round_limit=0.3"}, "[a@0:5 a@215:3 a@230:2 b@115:3 b@130:2]",
		},
		"a warned job that is not needed lives": {
			[]string{batches("5 1 0 110 1", "5 1 0 1000 1", "5 2 101 100 1")}, "[a@0:10 b@110:5]",
		},
		"nobody is preempted for a borrower": {
			[]string{batches("7 1 0 1000 1", "3 2 0 1000 1", "7 2 101 100 1")},
			"[a@0:5 a@415:1 a@515:1 b@0:3 b@115:2 b@215:2 b@315:2 b@415:1]",
		},
		"a wide job collects its cores": {
			[]string{batches("20 1 0 1000 1", "1 2 101 100 5"), "nodes.0.preemption.round_limit=0.2"},
			"[a@0:5 a@1000:5 a@1245:5 a@245:5 b@145:1]",
		},
		"a wide victim does not go first": {
			[]string{batches("1 1 0 1000 10", "1 2 101 10 1")}, "[a@125:1 b@115:1]",
		},
		"memory need not be in mebibytes": {
			[]string{batches("4 1 0 100 1 memory: 4GB"), "nodes.0.memory=16GB", "nodes.0.calculator=dominant"},
			"[a@0:4]",
		},
		"no room is held for what a queue has itself": {
			[]string{batches("2 1 0 1000 1 resources: [{name: gpu}]", "9 2 1 1000 1"), "nodes.0.resources=[{name: gpu}]"},
			"[a@0:1 a@1000:1 b@1:9]",
		},
		"a child's guarantee is of its parent's": {
			[]string{batches("9 1 0 100 1"), "nodes.0.queues.0.queues=[{name: x, guarantee: 80, max: 50}]"},
			"[a.x@0:5 a.x@100:4]",
		},
		"a maximum leaves cores idle": {
			[]string{batches("10 1 0 100 1"), "nodes.0.queues.0.max=70"}, "[a@0:7 a@100:3]",
		},
		"equals take turns": {
			[]string{batches("10 1 0 100 1", "10 2 0 100 1")}, "[a@0:5 a@100:5 b@0:5 b@100:5]",
		},
		"priority counts only above a guarantee": {
			[]string{
				batches("10 1 0 100 1", "10 2 0 100 1"),
				"nodes.0.queues.*.guarantee=20",
				"nodes.0.queues.1.priority=1",
			},
			"[a@0:2 a@100:8 b@0:8 b@100:2]",
		},
		"a queue with no guarantee comes last": {
			[]string{batches("10 1 0 100 1", "10 2 0 100 1"), "nodes.0.queues.0.guarantee=0"}, "[a@100:10 b@0:10]",
		},
		"the balance pass outlives its wait": {
			[]string{
				batches("8 1 0 1000 1", "10 2 0.5 2000 1"),
				"nodes.0.queues.*.guarantee=20", "nodes.0.preemption.balance=true",
			},
			"[a@0:5 a@1000:3 b@0.5:2 b@1000:2 b@2000:3 b@305:3]",
		},
		"the dominant share is what is levelled": {
			[]string{
				gpuJobs, "nodes.0.resources=[{name: gpu, count: 4}]", "nodes.0.calculator=dominant", "nodes.0.preemption=null",
			}, "[a@0:3 a@100:1 b@0:7 b@100:1]",
		},
		"by default the share of cores is levelled": {
			[]string{gpuJobs, "nodes.0.resources=[{name: gpu, count: 4}]", "nodes.0.preemption=null"},
			"[a@0:4 b@0:6 b@100:2]",
		},
		"a full parent holds up no queue outside it": {
			[]string{
				batches("1 1 0 1000 5", "1 3 1 100 2", "5 2 2 100 1"), "nodes.0.queues.1.guarantee=10",
				"nodes.0.queues.0={name: a, guarantee: 50, max: 50, users: [1, 3], " +
					"queues: [{name: x, guarantee: 50, users: 1, preemptable: false}, {name: y, guarantee: 50}]}",
			}, "[a.x@0:1 a.y@1000:1 b@2:5]",
		},
		"memory is a pool": {
			[]string{batches("3 1 0 100 1 memory: 4GiB", "8 2 0 100 1"), "nodes.0.memory=10GiB", "nodes.0.preemption=null"},
			"[a@0:2 a@100:1 b@0:8]",
		},
	} {
		if got := simulate(t, shared, c.overrides...).starts(); got != c.want {
			t.Errorf("%s: the starts are %s, want %s", name, got, c.want)
		}
	}
}

func TestAVictimLosesItsWorkSinceTheLastCheckpoint(t *testing.T) {
	// At speed 2 the job takes 1,000 s. It is killed at 115 s, and begins again at 165 s.
	jobs := batches("1 1 0 2000 5", "1 1 0 2000 5", "1 2 101 100 5")
	for checkpoint, c := range map[string]struct{ saved, execution, lost, energy string }{
		"0":   {"0", "1000", "575", "5575"},
		"50s": {"100", "900", "75", "5075"},
	} {
		got := simulate(t, shared, jobs, "nodes.0.speed=2", "nodes.0.preemption.checkpoint="+checkpoint)
		got.table("attempts")[0].expect(t, "job_id", "2", "start", "0", "end", "115", "cores", "5-9", "energy", "575",
			"cause", "preempted", "saved", c.saved, "lost_work", c.lost, "cost", "575")
		got.jobsByID()["2"].expect(t, "requested_time", "1000", "starting_time", "165", "execution_time", c.execution,
			"service_time", "1000", "interruptions", "1", "attributed_energy", c.energy, "cost", c.energy)
		got.table("queues")[0].expect(t, "queue", "a", "jobs_run", "2", "jobs_selected", "1", "warnings", "1",
			"preemptions", "1", "lost_work", c.lost, "lost_energy", c.lost)
		if fmt.Sprint(got.Lost.Work) != c.lost {
			t.Errorf("lost %+v", got.Lost)
		}
	}
	_, words := tell(t, shared, "w0!2", jobs)
	if !strings.Contains(words, "Started on n.\nWas preempted after 115 s; all that work was lost.\nJoined the queue of n") {
		t.Error(words)
	}
}

// Each job is above its guarantee, so each queue would take the node from the other for ever.
func TestTwoQueuesDoNotPreemptEachOtherForEver(t *testing.T) {
	got := simulate(t, shared, batches("1 1 0 1000000 8", "1 2 1 1000000 8"))
	if got.Jobs.Completed != 2 || got.Lost.Attempts > 2 {
		t.Errorf("jobs %+v, lost %+v", got.Jobs, got.Lost)
	}
}

func TestNoJobIsKilledUntilTheWideJobCanStart(t *testing.T) {
	const lender = `{nodes: [{cores: 100, policy: capacity, preemption: {},
		queues: [{name: own, guarantee: 100%, users: [1]}, {name: guest, guarantee: 0%, users: [2]}]}],
		workloads: [{jobs: [{run_time: 1}]}]}`
	got := simulate(t, lender, batches("100 2 0 10000 1", "1 1 500 100 40"))
	start := got.jobsByID()["101"].number("starting_time")
	if start > 500+10*60 || got.Lost.Attempts != 40 {
		t.Errorf("the wide job starts at %v, after %d kills", start, got.Lost.Attempts)
	}
	for _, kill := range got.table("attempts") {
		near(t, "a kill", kill.number("end"), start, 0)
	}
}

func TestNoJobIsKilledForOneThatCannotStart(t *testing.T) {
	for why, overrides := range map[string][]string{
		"a job above the round limit has the rest of the cores": {
			batches("1 1 0 1000 7", "3 1 0 1000 1", "1 2 101 100 5"), "nodes.0.preemption.round_limit=0.5",
		},
		"a job that is within the guarantee has the GPU": {
			batches("1 1 0 1000 1 resources: [{name: gpu}]", "9 1 0 1000 1", "1 2 101 100 1 resources: [{name: gpu}]"),
			"nodes.0.resources=[{name: gpu}]",
		},
		"it needs more than its queue is owed": {batches("10 1 0 1000 1", "1 2 101 100 7")},
	} {
		if got := simulate(t, shared, overrides...); got.Lost.Attempts > 0 {
			t.Errorf("%d kills, although %s", got.Lost.Attempts, why)
		}
	}
}

// The wide job starts on cores that came free, and the job that comes after it gets no kill without a new warning.
func TestACondemnedJobIsPardonedWhenItsRoomIsNoLongerOwed(t *testing.T) {
	got := simulate(t, shared, "nodes.0.preemption.round_limit=0.3",
		batches("1 1 0 200 7", "3 1 0 5000 1", "1 2 101 10 5", "7 1 300 5000 1", "1 2 1001 10 1"))
	got.jobsByID()["5"].expect(t, "starting_time", "200")
	got.jobsByID()["13"].expect(t, "starting_time", "1015")
	if kills := got.table("attempts"); len(kills) != 1 || kills[0].text("job_id") != "12" {
		t.Errorf("the kills are %v", kills)
	}
}

func TestASiteLendsItsIdleCoresAndTakesThemBack(t *testing.T) {
	got := simulate(t, `{nodes: [{name: borrower, policy: easy},
		{name: lender, cores: 4, policy: capacity, preemption: {round_limit: 1, natural_termination: 1},
		queues: [{name: own, guarantee: 100, origin: local}, {name: guests, guarantee: 0}]}],
		brokering: {kind: sender-initiated},
		workloads: [{jobs: [{id: guest, node: borrower, cores: 4, run_time: 1000},
		{id: owner, node: lender, submit: 100, cores: 4, run_time: 10}]}]}`)
	got.jobsByID()["owner"].expect(t, "starting_time", "117", "queue", "own")
	got.jobsByID()["guest"].expect(t, "starting_time", "127", "queue", "guests", "interruptions", "1")
}

func TestAJobThatNoQueueCanTakeIsRejectedWithTheReason(t *testing.T) {
	got := simulate(t, shared, batches("1 3 0 1 1", "1 1 0 1 8", "1 1 0 1 1 resources: [{name: gpu, count: 3}]"),
		"nodes.0.queues.0.max=70", "nodes.0.resources=[{name: gpu, count: 2}]")
	for id, reason := range map[string]string{
		"1": "no queue: none on node n takes user 3",
		"2": "queue a may use 70% of node n",
		"3": "has 1 core and 3 gpu",
	} {
		if j := got.jobsByID()[id]; j.text("final_state") != "REJECTED" || !strings.Contains(j.text("reason"), reason) {
			t.Errorf("job %v, want %s", j, reason)
		}
	}
}

func TestARejectedJobGivesItsRoomBackToTheBroker(t *testing.T) {
	got := simulate(t, shared, batches("1 3 0 1 10", "1 1 100 1 10"), "brokering.kind=central-capacity")
	expectColumn(t, got, "final_state", "REJECTED|COMPLETED_SUCCESSFULLY")
}

func TestQueuesThatMakeNoSenseAreRefused(t *testing.T) {
	expectRefusals(t, shared, map[string]string{
		"nodes.0.queues.0.guarantee=60":  "test.yaml:1: nodes.0: the guarantees of a, b add up to 110%",
		"nodes.0.queues.0.guarantee=101": "at most 100",
		"nodes.0.queues.0.guarantee=x":   "not a percentage",
		"nodes.0.queues.0.max=40":        "above its max",
		"nodes.0.queues.0.name=b":        "used twice",
		"nodes.0.queues.0.users=null":    "no job can reach queue b",
		"nodes.0.queues.0.queues=[{name: x, guarantee: 70, groups: 1}, {name: y, guarantee: 40}]": "a.x, a.y add up",
		"nodes.0.single_resource=memory":                             "does not have",
		"nodes.0.resources=[{name: gpu}];nodes.0.policy=time-shared": "the policy time-shared cannot count gpu; use fcfs",
		"workloads.0.resources=[{name: gpu}]":                        `no node has "gpu"`,
		"nodes.0.ties=per-event":                                     "all the completions of its instant",
		"brokering.kind=k-distributed":                               "cannot work with capacity",
	})
}
