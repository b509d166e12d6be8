package endtoend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/nodes"
)

// batsimRequest is what the tests' schedulers read of a request.
type batsimRequest struct {
	Now    float64
	Events []struct {
		Timestamp float64
		Type      string
		Data      struct {
			Cores int    `json:"nb_compute_resources"`
			ID    string `json:"job_id"`
			State string `json:"job_state"`
			Alloc string
			Job   struct {
				Res      int
				Walltime float64
			}
		}
	}
}

// A batsimScheduler returns the reply to a request, or else schedulerDies or schedulerHangs.
type batsimScheduler func(batsimRequest) string

const schedulerDies, schedulerHangs = "dies", "hangs"

func batsimReply(now float64, events ...string) string {
	return fmt.Sprintf(`{"now": %v, "events": [%s]}`, now, strings.Join(events, ","))
}

func batsimEvent(at float64, kind, data string) string {
	return fmt.Sprintf(`{"timestamp": %v, "type": %q, "data": {%s}}`, at, kind, data)
}

func batsimExecute(at float64, job, alloc string) string {
	return batsimEvent(at, "EXECUTE_JOB", fmt.Sprintf(`"job_id": %q, "alloc": %q`, job, alloc))
}

func batsimCall(at, later float64) string {
	return batsimEvent(at, "CALL_ME_LATER", fmt.Sprint(`"timestamp": `, later))
}

// acceptOne serves one connection on loopback, and returns the keys of a node that connects to it.
// The test does not end before the run has hung up.
func acceptOne(t *testing.T, serve func(net.Conn)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var served sync.WaitGroup
	served.Go(func() {
		if conn, err := listener.Accept(); err == nil {
			serve(conn)
			_ = conn.Close()
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		served.Wait()
	})
	return fmt.Sprintf("policy: external, endpoint: 'tcp://%s'", listener.Addr())
}

func serveBatsim(t *testing.T, answer batsimScheduler) string {
	return acceptOne(t, func(tcp net.Conn) {
		conn, err := zmq4.Open(tcp, null.Security(), zmq4.Rep, nil, true, nil)
		for err == nil {
			var message zmq4.Msg
			if message, err = conn.RecvMsg(); err != nil {
				return
			}
			var request batsimRequest
			must(0, json.Unmarshal(message.Frames[1], &request))
			switch reply := answer(request); reply {
			case schedulerDies:
				return
			case schedulerHangs:
			default:
				err = conn.SendMsg(zmq4.NewMsgFrom(nil, []byte(reply)))
			}
		}
	})
}

// batsimFCFS takes so many seconds over each request, and gives out the highest resources first.
func batsimFCFS(takes float64) batsimScheduler {
	var free, queue []string
	sizes := map[string]int{}
	return func(r batsimRequest) string {
		for _, e := range r.Events {
			for core := range e.Data.Cores {
				free = append(free, fmt.Sprint(core))
			}
			free = append(free, strings.Fields(e.Data.Alloc)...)
			if e.Type == "JOB_SUBMITTED" {
				queue = append(queue, e.Data.ID)
				sizes[e.Data.ID] = e.Data.Job.Res
			}
		}
		var events []string
		for ; len(queue) > 0 && sizes[queue[0]] <= len(free); queue = queue[1:] {
			left := len(free) - sizes[queue[0]]
			events = append(events, batsimExecute(r.Now+takes, queue[0], strings.Join(free[left:], " ")))
			free = free[:left]
		}
		return batsimReply(r.Now+takes, events...)
	}
}

// scripted gives the listed reply to the first request at each time, and otherwise decides nothing.
func scripted(replies map[float64]string) batsimScheduler {
	return func(r batsimRequest) string {
		if reply, ok := replies[r.Now]; ok {
			delete(replies, r.Now)
			return reply
		}
		return batsimReply(r.Now)
	}
}

// recording wraps a scheduler. It also returns a function that gives the requests so far, one to a line.
func recording(answer batsimScheduler) (batsimScheduler, func() string) {
	var mutex sync.Mutex
	var lines []string
	return func(r batsimRequest) string {
			line := fmt.Append(nil, r.Now, ":")
			for _, e := range r.Events {
				line = fmt.Append(line, " ", e.Timestamp, " ", e.Type, " ", e.Data.ID, " ", e.Data.State, " ", e.Data.Alloc)
				if e.Type == "JOB_SUBMITTED" {
					line = fmt.Append(line, e.Data.Job)
				}
			}
			mutex.Lock()
			defer mutex.Unlock()
			lines = append(lines, strings.Join(strings.Fields(string(line)), " "))
			return answer(r)
		}, func() string {
			mutex.Lock()
			defer mutex.Unlock()
			return strings.Join(lines, "\n")
		}
}

func expectHeard(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("the scheduler heard\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

func TestAnExternalFCFSGivesTheBuiltInOnesFiles(t *testing.T) {
	const (
		work = "workloads: [{model: poisson, duration: 1h, load: 0.8, cores: [1, 2, 3], run_time: {mean: 2m}, " +
			"estimates: uniform}]"
		plain = "{name: c, cores: 4, policy: easy}"
	)
	for name, text := range map[string]string{
		"alone": "{nodes: [{hosts: 3, cores: 2, speed: 0.7, allocation: exclusive, %s}, " +
			"{cores: 4, ties: per-event, %s}], brokering: {kind: local}, " + work + "}",
		"in a grid": "{nodes: [{cores: 6, %s}, " + plain + ", {cores: 4, speed: 2, %s}], " +
			"brokering: {kind: central-push, rule: least-loaded}, migration: {delay: 0}, " +
			"topology: {latency: 1us}, " + work + "}",
	} {
		t.Run(name, func(t *testing.T) {
			want := simulate(t, fmt.Sprintf(text, "policy: fcfs", "policy: fcfs"))
			if moves := len(want.table("migrations")); want.Jobs.Read < 50 || name == "in a grid" && moves == 0 {
				t.Fatalf("only %d jobs and %d migrations", want.Jobs.Read, moves)
			}
			for _, shards := range []int{1, 2} {
				scenario := parse(fmt.Sprintf(text, serveBatsim(t, batsimFCFS(0)), serveBatsim(t, batsimFCFS(0))))
				got := simulateWith(t, gridweave.Options{Shards: shards}, scenario)
				for _, file := range []string{"jobs.csv", "migrations.csv", "timeline.csv"} {
					if !bytes.Equal(got.file(file), want.file(file)) {
						t.Errorf("%s differs on %d shards", file, shards)
					}
				}
			}
		})
	}
}

func TestWhatAnExternalSchedulerHears(t *testing.T) {
	scheduler, heard := recording(scripted(map[float64]string{
		0:   batsimReply(0, batsimCall(0, 2)), // before any job
		5:   batsimReply(5, batsimExecute(5, "w0!1", "2-3"), batsimEvent(5, "REJECT_JOB", `"job_id": "w0!2"`)),
		7:   batsimReply(7, batsimCall(7, 8.5), batsimCall(7, 8), batsimCall(7, 1000)),
		8.5: batsimReply(8.5, batsimExecute(8.5, "w0!3", "0 1")),
	}))
	node := "hosts: 2, cores: 2, speed: 2, allocation: exclusive, " + serveBatsim(t, scheduler)
	got := simulate(t, oneNode(node, "5 1 10 10", "5 3 10", "7 2 100 30", "9 5 1"))
	expectHeard(t, heard(),
		"0: 0 SIMULATION_BEGINS",
		"2: 2 REQUESTED_CALL",
		"5: 5 JOB_SUBMITTED w0!1 {2 5} 5 JOB_SUBMITTED w0!2 {4 5}",
		"7: 7 JOB_SUBMITTED w0!3 {2 15}",
		"8: 8 REQUESTED_CALL",
		"8.5: 8.5 REQUESTED_CALL",
		"9: 9 NOTIFY",
		"10: 10 JOB_COMPLETED w0!1 COMPLETED_SUCCESSFULLY 2-3",
		"23.5: 23.5 JOB_COMPLETED w0!3 COMPLETED_WALLTIME_REACHED 0 1",
		"23.5: 23.5 SIMULATION_ENDS")
	expectColumn(t, got, "starting_time", "5||8.5|")
	got.jobsByID()["2"].expect(t, "final_state", "REJECTED", "reason", "the external scheduler rejected it")
	got.jobsByID()["1"].expect(t, "allocated_resources", "0-1")
	if !got.noticed("its alloc does not choose their hosts") {
		t.Errorf("notices %q", got.Notices)
	}
}

func TestAnExternalSchedulerMayTakeTimeToDecide(t *testing.T) {
	scheduler, heard := recording(batsimFCFS(3))
	got := simulate(t, oneNode("cores: 2, "+serveBatsim(t, scheduler), "10 1 1", "11 2 1"))
	expectHeard(t, heard(),
		"0: 0 SIMULATION_BEGINS",
		"10: 10 JOB_SUBMITTED w0!1 {1 1}",
		"13: 11 JOB_SUBMITTED w0!2 {2 1} 11 NOTIFY",
		"16: 14 JOB_COMPLETED w0!1 COMPLETED_SUCCESSFULLY 1",
		"20: 20 JOB_COMPLETED w0!2 COMPLETED_SUCCESSFULLY 0 1",
		"23: 23 SIMULATION_ENDS")
	expectColumn(t, got, "starting_time", "13|19")
}

func TestARunEndsThoughAnExternalSchedulerAsksForCallsForEver(t *testing.T) {
	polling := func(start float64) batsimScheduler {
		return func(r batsimRequest) string {
			switch kind := r.Events[len(r.Events)-1].Type; {
			case r.Now == start:
				return batsimReply(r.Now, batsimExecute(r.Now, "w0!1", "0"), batsimCall(r.Now, r.Now+10))
			case kind == "SIMULATION_BEGINS" || kind == "REQUESTED_CALL":
				return batsimReply(r.Now, batsimCall(r.Now, r.Now+10))
			}
			return batsimReply(r.Now)
		}
	}
	node := "max_idle_calls: 3, " + serveBatsim(t, polling(40))
	expectColumn(t, simulate(t, oneNode(node, "1 1 105")), "finish_time", "145")

	node = "max_idle_calls: 3, " + serveBatsim(t, polling(50))
	_, err := gridweave.Run(t.Context(), parse(oneNode(node, "1 1 105")), gridweave.Options{})
	if err == nil || !strings.Contains(err.Error(), "was called back 4 times while jobs waited") {
		t.Errorf("error %v", err)
	}
}

func TestAFaultyExternalSchedulerEndsTheRun(t *testing.T) {
	at5 := func(events ...string) string { return batsimReply(5, events...) }
	first := batsimExecute(5, "w0!1", "0")
	for _, c := range [][2]string{
		{schedulerDies, "closed the connection without a reply"},
		{"hello", `answered "hello"; a reply is JSON`},
		{`{"now": 5}`, "a reply is JSON"},
		{`{"events": []}`, "a reply is JSON"},
		{batsimReply(4), "answered with now = 4;"},
		{batsimReply(1e300), "answered with now = 1e+300;"},
		{at5(batsimExecute(6, "w0!1", "0")), "without a timestamp from 5s to 5s"},
		{batsimReply(6, batsimCall(6, 7), first), "without a timestamp from 6s to 6s"},
		{at5(`{"type": "REJECT_JOB", "data": {"job_id": "w0!1"}}`), "without a timestamp"},
		{at5(batsimCall(5, 5)), "to be called at 5; that must be later"},
		{at5(batsimEvent(5, "KILL_JOB", `"job_ids": ["w0!1"]`)), `the event "KILL_JOB", which is not supported`},
		{
			at5(batsimEvent(5, "EXECUTE_JOB", `"job_id": "w0!1", "alloc": "0", "mapping": {}`)),
			`with "mapping", which is not supported`,
		},
		{
			at5(batsimEvent(5, "EXECUTE_JOB", `"job_id": "w0!1", "alloc": 0`)),
			"without its data's alloc; give it as a string",
		},
		{at5(batsimExecute(5, "w0!9", "0")), `job "w0!9", which is not waiting here`},
		{at5(first, batsimExecute(5, "w0!1", "1")), `job "w0!1", which is not waiting here`},
		{at5(first, batsimExecute(5, "w0!2", "0-1")), `start job w0!2 on "0-1", but job w0!1 has resource 0`},
		{at5(batsimExecute(5, "w0!2", "1 1")), "job w0!2 has resource 1"},
		{at5(batsimExecute(5, "w0!2", "1")), "its res is 2"},
		{at5(batsimExecute(5, "w0!1", "0-2")), "its res is 1"},
		{at5(batsimExecute(5, "w0!1", "3")), "there is no resource 3; use 0 to 2"},
		{at5(batsimExecute(5, "w0!1", "-1")), "that is no interval set"},
		{at5(batsimExecute(5, "w0!2", "1-0")), "that is no interval set"},
	} {
		dir := filepath.Join(t.TempDir(), "out")
		node := "name: a, cores: 3, " + serveBatsim(t, scripted(map[float64]string{5: c[0]}))
		_, err := gridweave.Run(t.Context(), parse(oneNode(node, "5 1 10", "5 2 10")), gridweave.Options{Dir: dir})
		const prefix = "node a, at virtual time 5s: the scheduler at tcp://127.0.0.1:"
		if err == nil || !strings.HasPrefix(err.Error(), prefix) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s gave the error %v, want %s", c[0], err, c[1])
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s left a folder", c[0])
		}
	}
}

func TestAnExternalSchedulerThatFailsAtEitherEndOfTheRun(t *testing.T) {
	atTheEnd := func(reply string) string {
		return serveBatsim(t, func(r batsimRequest) string {
			if r.Events[0].Type == "SIMULATION_ENDS" {
				return reply
			}
			return batsimReply(r.Now)
		})
	}
	const impatient = "timeout: 50ms, "
	gone := must(net.Listen("tcp", "127.0.0.1:0"))
	cases := [][2]string{
		{impatient + serveBatsim(t, func(batsimRequest) string { return schedulerHangs }), "in 50ms"},
		{impatient + acceptOne(t, func(c net.Conn) { _, _ = io.Copy(io.Discard, c) }), "in 50ms"},
		{acceptOne(t, func(c net.Conn) { _, _ = c.Write(bytes.Repeat([]byte("HTTP"), 50)) }), "is no ZeroMQ REP socket"},
		{atTheEnd(schedulerDies), "closed the connection"},
		{atTheEnd(batsimReply(9, batsimExecute(9, "w0!1", "0"))), "when nothing was left to simulate"},
		{fmt.Sprintf(impatient+"policy: external, endpoint: 'tcp://%s'", gone.Addr()), "could not be reached in 50ms"},
	}
	must(0, gone.Close())
	for _, c := range slices.Backward(cases) { // the closed port first, before anything else can take it
		_, err := gridweave.Run(t.Context(), parse(oneNode("name: a, "+c[0], "5 1 10")), gridweave.Options{})
		if err == nil || !strings.HasPrefix(err.Error(), "node a, at the ") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("error %v, want %s", err, c[1])
		}
	}
}

func TestARunCanBeInterruptedWhileAnExternalSchedulerHangs(t *testing.T) {
	for _, from := range []float64{0, 5} {
		ctx, cancel := context.WithCancel(t.Context())
		node := serveBatsim(t, func(r batsimRequest) string {
			if r.Now < from {
				return batsimReply(r.Now)
			}
			cancel()
			return schedulerHangs
		})
		_, err := gridweave.Run(ctx, parse(oneNode("timeout: 1d, "+node, "5 1 10")), gridweave.Options{})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	}
}

// requeueingAgent takes a job back after the policy has heard of it, and queues it again.
type requeueingAgent struct{}

func (requeueingAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		w := n.Enqueue(j)
		n.Schedule()
		n.Enqueue(n.Release(w))
	}
}

func TestASchemeMayNotTakeJobsFromAnExternalScheduler(t *testing.T) {
	scheme := gridweave.Scheme[gridweave.NoSettings]{
		Name:  "fickle",
		Agent: func(gridweave.NoSettings, clock.ActorID, *nodes.Grid) nodes.Agent { return requeueingAgent{} },
	}
	scenario := parse(oneNode(serveBatsim(t, scripted(nil)), "5 1 10"), "brokering.kind=fickle")
	_, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Extensions: []gridweave.Extension{scheme}})
	if err == nil || !strings.Contains(err.Error(), "the brokering scheme moved or started a waiting job") {
		t.Errorf("error %v", err)
	}
}

func TestExternalNodesAreCheckedWithoutConnecting(t *testing.T) {
	node := acceptOne(t, func(net.Conn) { t.Error("it connected") })
	text := "{nodes: [{name: a, " + node + "}, {name: b, policy: fcfs}], brokering: {kind: local}, " +
		"workloads: [" + listed("0 1 10") + "]}"
	if err := gridweave.Check(t.Context(), parse(text, "outages=[{node: b, at: 1}]"), gridweave.Options{}); err != nil {
		t.Error(err)
	}
	_, err := gridweave.Explain(t.Context(), parse(text), "w0!1", gridweave.Options{})
	if !errors.Is(err, configs.ErrInvalid) {
		t.Errorf("explain gave the error %v", err)
	}
	expectRefusals(t, text, map[string]string{
		"nodes.0.endpoint=tcp://*:28000":   "no address to connect to",
		"nodes.0.endpoint=127.0.0.1:28000": "no address to connect to",
		"nodes.0.endpoint=tcp://127.0.0.1": "no address to connect to",
		"nodes.0.cores=2000000":            "can have at most 1048576",
		"outages=[{node: all, at: 1}]":     "node a has an external scheduler, and cannot go down",
		"brokering.kind=subgrid":           "subgrid brokering cannot work with external",

		"nodes.0.count=2;nodes.0.endpoint=tcp://127.0.0.1:65535": "there are too few",
	})
	const samePort = "nodes.0.count=2;nodes.0.endpoint=tcp://127.0.0.1:9000;" +
		"nodes.1={policy: external, endpoint: 'tcp://127.0.0.1:9001'}"
	expectRefusals(t, text, map[string]string{
		samePort: "nodes a-1 and node-2 both have the scheduler at 127.0.0.1:9001",
	})
}
