//go:build unix

package cmd

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const quietly = " --report never"

// asBags turns the mixed scenario into one for the schemes whose tasks have one core.
const asBags = " --set workloads.0.cores=1 --set workloads.0.tasks=3 --set workloads.1.file=a.tr --set measures.long_bag=1m"

var mixed = map[string]string{
	"grid.yaml": `{nodes: [
			{count: 4, hosts: 2, cores: 2, price: 1, power: {idle: 90, full: 240}, carbon: {file: carbon.csv},
				queues: [{name: own, guarantee: 100, origin: local}, {name: guests, guarantee: 0}],
				preemption: {round_limit: 1, natural_termination: 1}},
			{count: 2, cores: 4, speed: 1.5, price: 2, memory: 8GiB}],
		topology: {kind: torus, latency: 5s}, migration: {delay: 10s, data: 1MB},
		brokering: {backoff: 1m, announce_period: 1m, heartbeat_period: 30s, heartbeat_timeout: 90s},
		outages: [{node: all, mtbf: 10m, mttr: 30s, under: local}, {link: all, mtbf: 10m, mttr: 20s, under: local},
			{broker: all, at: 3m, for: 1m, under: local}],
		workloads: [
			{model: poisson, duration: 10m, load: [1.3, 0.3], cores: [1, 2], run_time: {mean: 1m}, estimates: uniform},
			{file: a.swf, node: 1}]}`,
	"carbon.csv": "0,100\n5m,300\n",
	"a.tr":       "0 2 100 90 110\n9 3 20 10 20 30\n",
	"a.swf":      "1 0 -1 100 1 -1 -1 1 100 -1 1 1 1 1 1 1 -1 -1\n2 9 -1 20 9 -1 -1 9 200 -1 1 1 1 1 1 2 -1 -1\n",
}

func TestEverySchemeGivesTheSameFilesOnAnyNumberOfWorkers(t *testing.T) {
	s := newTestBed(t, mixed)
	counts, size := []int{1, 2, 3}, ""
	if *full {
		counts, size = append(counts, 8), " --set nodes.0.count=7"
	}
	for range slices.Max(counts) {
		s.addWorker("")
	}
	refused := s.start("check grid.yaml --set brokering.kind=unheard-of")
	variants := []string{
		"subgrid --set brokering.period=30s --shards 8", "stealing --set nodes.0.policy=capacity",
		"central-push --set brokering.costs.message=2s --set brokering.costs.job=5s",
	}
	for kind := range strings.SplitSeq(refused.says(`use one of (.*)`), ", ") {
		switch kind {
		case "sparrow", "hawk", "eagle", "pigeon", "central-queue":
			variants = append(variants, kind+" --set outages.*.under=null"+asBags)
		case "script":
			file := " --set brokering.file=" + must(filepath.Abs("../internal/endtoend/testdata/erratic.star"))
			variants = append(variants, kind+file+" --set outages.*.under=null")
		default:
			variants = append(variants, kind+" --set outages.*.under=null")
			if *full {
				variants = append(variants, kind)
			}
		}
	}
	policies := s.start("check grid.yaml --set nodes.0.policy=unheard-of").says(`use one of (.*)`)
	for policy := range strings.SplitSeq(policies, ", ") {
		if policy != "external" { // workers refuse it
			variants = append(variants, "central-push --set brokering.rule=least-loaded --set nodes.0.policy="+policy)
		}
	}
	for i, variant := range variants {
		counts := counts
		if i > 0 && !*full { // Starting the processes is most of this test, so the variants take turns.
			counts = []int{2 + i%2}
		}
		command := "run grid.yaml --set brokering.kind=" + variant + size + quietly
		here := s.start(fmt.Sprint(command, " -o ", i))
		var runs []*process
		for _, workers := range counts {
			runs = append(runs, s.start(fmt.Sprintf("%s%s --workers %d -o %d-%[3]d", command, s.join(), workers, i)))
		}
		here.exits(0)
		for k, workers := range counts {
			runs[k].exits(0, fmt.Sprintf("shards? of %d worker", workers))
			s.expectSame(fmt.Sprint(i), fmt.Sprint(i, "-", workers))
		}
	}
}

func TestAnExternalSchedulerIsForOneRunInOneProcess(t *testing.T) {
	s := newTestBed(t, map[string]string{
		"one.yaml": `{nodes: [{policy: fcfs}], brokering: {kind: local}, workloads: [{jobs: [{submit: 0, run_time: 1}]}]}`,
	})
	mute := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { must(0, mute.Close()) }()
	endpoint := "tcp://" + mute.Addr().String()
	external := " one.yaml --set nodes.0.policy=external --set nodes.0.timeout=1s --set nodes.0.endpoint=" + endpoint

	s.start("run one.yaml -o out" + quietly).exits(0)
	stored := filepath.Join(s.dir, "out", "scenario.yaml")
	text := strings.Replace(string(must(os.ReadFile(stored))),
		"policy: fcfs", "policy: external\n    timeout: 1s\n    endpoint: "+endpoint, 1)
	must(0, os.WriteFile(stored, []byte(text), 0o666))
	must(0, os.WriteFile(filepath.Join(s.dir, "out", "run.json"), []byte("{}"), 0o666)) // with no checksums to break

	s.start("check" + external).exits(0)
	for command, what := range map[string]string{
		"run" + external + " --workers 1":                            "workers",
		"compare" + external + " --brokering local,central-capacity": "a comparison",
		"sweep" + external + " --vary nodes.0.cores=1,2":             "a sweep",
		"explain out 1": "explain",
		"reproduce out": "reproduce",
	} {
		s.start(command).exits(2, "nodes.0.policy: "+what+" cannot work with an external scheduler")
	}
}

func TestWorkersOfItsOwnServeEveryCommandAndGoWithIt(t *testing.T) {
	s := newTestBed(t, mixed)
	for i, command := range []string{
		"run grid.yaml", "compare grid.yaml --seeds 2", "sweep grid.yaml --seeds 2 --vary migration.delay=0,1m --job-files",
	} {
		s.start(fmt.Sprint(command, quietly, " -o here", i)).exits(0)
		// Its output ends only when the workers, which share it, have gone too.
		s.start(fmt.Sprint(command, quietly, " --workers 2 -o there", i)).exits(0)
		s.expectSame(fmt.Sprint("here", i), fmt.Sprint("there", i))
	}
	kept := must(filepath.Glob(filepath.Join(s.dir, "there2", "runs", "*", "jobs.csv")))
	if len(kept) != 4 {
		t.Fatalf("the sweep kept %q", kept)
	}
	s.start("reproduce " + filepath.Dir(kept[0])).exits(0)

	client := s.start("run grid.yaml --workers 2 --set workloads.0.duration=1000d -o killed")
	client.says("the windows of this run are thin")
	s.awaitRows("killed")
	client.signal(syscall.SIGKILL)
	client.exits(-1)
}

// long takes some seconds on workers, and writes its first rows early.
const long = "run grid.yaml --set workloads.0.duration=2h --set workloads.0.run_time.mean=20s" + quietly

func TestAWorkerStopsWhileItBuildsAGrid(t *testing.T) {
	const scenario = "{nodes: [{}], brokering: {kind: stuck}, workloads: [{jobs: [{run_time: 1}]}]}"
	s := newTestBed(t, map[string]string{"one.yaml": scenario})
	scratch := t.TempDir()
	w := s.addProgram("stuck", "--scratch "+scratch)
	must(0, os.WriteFile(filepath.Join(w.Dir, "stick"), nil, 0o666))
	client := startProgram(t, "stuck", s.dir, "run one.yaml"+s.join())
	if !await(filepath.Join(w.Dir, "is-stuck")) {
		t.Fatal("the worker never began to build the grid")
	}
	w.signal(syscall.SIGTERM)
	w.exits(0)
	client.exits(1, "it was stopped")
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("the worker has left %v", left)
	}
}

func TestAPartitionedRunOutlivesAWorker(t *testing.T) {
	for name, harm := range map[string]func(*process, *relay){
		"the connection broke": func(w *process, _ *relay) { w.signal(syscall.SIGKILL) },
		"nothing came through": func(w *process, _ *relay) { w.signal(syscall.SIGSTOP) },
		"it was stopped":       func(w *process, _ *relay) { w.signal(syscall.SIGTERM); w.exits(0) },
		"the connection":       func(_ *process, r *relay) { r.cut() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newTestBed(t, mixed)
			s.addWorker("")
			r := newRelay(t)
			flags, survivors := "", "1 worker"
			if name == "the connection" {
				flags = r.flags()
				survivors = "[12] worker" // the worker is still there, and may be used again
			}
			victim := s.addWorker(flags)
			client := s.start(long + s.join() + " --workers 2 -o there")
			s.awaitRows("there")
			harm(victim, r)
			client.exits(0, "lost the worker "+victim.address+": "+name, "begins again on "+survivors)
			s.start(long + " -o here").exits(0)
			s.expectSame("here", "there")
		})
	}
}

func TestAPartitionedRunOutlivesALastingCutBetweenTwoWorkers(t *testing.T) {
	s := newTestBed(t, mixed)
	r := newRelay(t)
	s.addWorker("")
	s.addWorker(r.flags())
	client := s.start(long + s.join() + " --workers 2 -o there")
	s.awaitRows("there")
	r.cutAllButTheFirst()
	client.exits(0, `(?s)between it and the worker.*begins again on 2 workers.*between it and.*begins again on 1 worker`)
	s.start(long + " -o here").exits(0)
	s.expectSame("here", "there")
}

// For some seconds gossip lists the dead worker too, with the same address for sessions.
func TestARestartedWorkerGetsOnlyOnePart(t *testing.T) {
	s := newTestBed(t, mixed)
	r := newRelay(t)
	s.addWorker("")
	first := s.addWorker(r.flags())
	first.signal(syscall.SIGKILL)
	first.exits(-1)
	s.addWorker(r.flags())
	s.start(long+s.join()+" --workers 3 -o there").exits(0, "begins again on 2 workers")
	s.start(long + " -o here").exits(0)
	s.expectSame("here", "there")
}

func TestWithNoSurvivorARunFailsAndLeavesNothing(t *testing.T) {
	s := newTestBed(t, mixed)
	w := s.addWorker("")
	client := s.start("run grid.yaml --set workloads.0.duration=10000d -o out" + s.join())
	w.says("simulating")
	w.signal(syscall.SIGKILL)
	client.exits(1, "no worker is left")
	if _, err := os.Stat(filepath.Join(s.dir, "out")); err == nil {
		t.Error("the folder is there")
	}
}

func TestExperimentsOutliveWorkersAndTakeInANewOne(t *testing.T) {
	for _, command := range []string{
		"sweep grid.yaml --vary migration.delay=0,1m --seeds 3 --job-files --set workloads.0.duration=12h",
		"compare grid.yaml --brokering local,subgrid --seeds 3 --set workloads.0.duration=3h",
	} {
		t.Run(command[:5], func(t *testing.T) {
			s, command := newTestBed(t, mixed), command+quietly
			// The first worker can take no run, and is there only to be joined. The second is stopped during a run.
			s.addWorker("--cache-size 1B")
			doomed := s.addWorker("")
			client := s.start(command + s.join() + " --workers 2 -o there")
			doomed.says("simulating")
			doomed.signal(syscall.SIGSTOP)
			s.addWorker("").says("simulating")
			doomed.signal(syscall.SIGKILL)
			client.exits(0, "lost the worker "+doomed.address+".*go to the others", "larger than its cache")
			s.start(command + " -o here").exits(0)
			s.expectSame("here", "there")
		})
	}
}

func TestAWorkerDropsTheWorkOfAKilledClientAndServesTwoMore(t *testing.T) {
	s := newTestBed(t, mixed)
	w := s.addWorker("")
	s.addWorker("")
	for i, command := range []string{"run", "compare"} {
		client := s.start(command + " grid.yaml --set workloads.0.duration=10000d -o killed" + command + s.join())
		w.says(strings.Repeat(`(?s)simulating.*`, i+1))
		client.signal(syscall.SIGKILL)
		w.says(strings.Repeat(`(?s)dropped a task.*`, i+1))
	}
	const run, compare = "run grid.yaml" + quietly, "compare grid.yaml --seeds 2" + quietly
	for _, p := range []*process{
		s.start(run + s.join() + " -o a"), s.start(compare + s.join() + " -o b"),
		s.start(run + " -o c"), s.start(compare + " -o d"),
	} {
		p.exits(0)
	}
	s.expectSame("a", "c")
	s.expectSame("b", "d")
}

// All the jobs end at once, so one batch holds far more than gRPC takes in one message.
func TestAnOversizedBatchArrives(t *testing.T) {
	s := newTestBed(t, map[string]string{
		"burst.yaml": `{nodes: [{count: 2, cores: 100000}], brokering: {kind: local}, workloads: [{file: a.swf, node: 1}]}`,
		"a.swf":      strings.Repeat("1 0 -1 100 1 -1 -1 1 100 -1 1 1 1 1 1 1 -1 -1\n", 100_000),
	})
	s.start("run burst.yaml -o here" + quietly).exits(0)
	s.start("run burst.yaml --workers 2 -o there" + quietly).exits(0)
	s.expectSame("here", "there")
}

func TestOnlyTheSecretLetsAProcessIn(t *testing.T) {
	s := newTestBed(t, mixed)
	for _, name := range []string{"right", "wrong"} {
		s.start("secret -o " + name).exits(0)
	}
	s.start("secret -o right").exits(2, "exists already")
	w := s.addWorker("--secret-file " + filepath.Join(s.dir, "right"))
	s.start("members --secret-file right"+s.join()).exits(0, w.address+" +worker +1 ")
	s.start("run grid.yaml -o out --secret-file right" + quietly + s.join()).exits(0)
	for _, flags := range []string{"--secret-file wrong", ""} {
		s.start("run grid.yaml -o refused "+flags+s.join()).exits(2, "did not let this process in.*same secret")
	}
	s.start("members --secret-file a.swf"+s.join()).exits(2, "too weak")
	s.start("worker --secret-file right --listen "+w.address).exits(2, "cannot listen here")

	open := startProgram(t, "gridweave", t.TempDir(), "worker --listen 127.0.0.1:0")
	s.start("members --secret-file right --join "+open.says(`Serving at (\S+)`)).exits(2, "did not let this process in")
}

func TestAnotherBuildIsRefusedByName(t *testing.T) {
	other := filepath.Join(t.TempDir(), "gridweave")
	must(0, os.WriteFile(other, append(must(os.ReadFile(must(exec.LookPath("gridweave")))), 0), 0o777))
	s := newTestBed(t, mixed)
	w := s.addProgram(other, "")
	build := w.says(`build \S+ \((\w+)`)
	s.start("run grid.yaml -o out"+s.join()).exits(2, "worker "+w.address+`: it is the build \S+ \(`+build)
}
