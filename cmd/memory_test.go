package cmd

import (
	"encoding/json"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// onMachine runs a command in this process, as if the machine had so much memory. It returns the standard output.
func onMachine(t *testing.T, memory nodes.Bytes, line string, status int, stderrPattern string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	a := &app{catalog: (*simulation.Catalog)(must(gridweave.NewCatalog())), stdout: &stdout, stderr: &stderr, memory: memory}
	got := execute(t.Context(), append(strings.Fields(line), "--settings", os.DevNull), a)
	if got != status || !regexp.MustCompile(stderrPattern).MatchString(stderr.String()) {
		t.Fatalf("%s ended with %d and said %q, want %d and %s", line, got, stderr.String(), status, stderrPattern)
	}
	return stdout.String()
}

const tenNodes = "{nodes: [{count: 10}], workloads: [{model: bag, jobs: 1, run_time: {mean: 1m}}]}"

// withScenario enters a new folder that has s.yaml, and returns the estimate for that.
func withScenario(t *testing.T) nodes.Bytes {
	t.Chdir(t.TempDir())
	t.Setenv("GRIDWEAVE_REPORT", "never")
	must(0, os.WriteFile("s.yaml", []byte(tenNodes), 0o600))
	var result checked
	must(0, json.Unmarshal([]byte(onMachine(t, 1<<30, "check s.yaml --json", 0, "^$")), &result))
	if result.Nodes != 10 || result.Jobs != 10 || result.MemoryLimit != 1<<30 {
		t.Fatalf("check found %+v", result)
	}
	return nodes.Bytes(result.Memory)
}

func TestEveryCommandThatSimulatesRefusesWhatCannotFitUnlessItIsToldToTry(t *testing.T) {
	tooLittle := withScenario(t) - 1
	const refusal = `needs about [\d.]+ MB of memory, but this process may use only .*workers.*--ignore-memory to try anyway\n$`
	if out := onMachine(t, tooLittle, "check s.yaml", 0, "^notice: .*"+refusal); !strings.Contains(out, "Memory") {
		t.Errorf("check printed %q", out)
	}
	for _, line := range []string{
		"run s.yaml -o run", "explain run 1", "reproduce run",
		"compare s.yaml -o compared --seeds 1 --brokering local,subgrid", "reproduce compared",
		"sweep s.yaml -o swept --seeds 1 --vary nodes.0.count=2,10,5", "reproduce swept",
	} {
		before := len(must(os.ReadDir(".")))
		onMachine(t, tooLittle, line, 2, refusal)
		isSweep := strings.HasPrefix(line, "sweep") // which keeps the folder that it will continue in
		if !isSweep && len(must(os.ReadDir("."))) != before {
			t.Errorf("%s left a folder", line)
		}
		onMachine(t, tooLittle, line+" --ignore-memory", 0, "")
	}
	// A sweep that has all its runs only makes its tables again.
	onMachine(t, tooLittle, "sweep s.yaml -o swept --seeds 1 --vary nodes.0.count=2,10,5", 0, "3 of the 3 runs are kept")
	onMachine(t, tooLittle, "sweep s.yaml -o swept --seeds 2 --vary nodes.0.count=2,10,5", 2, "error: .*count.10: simulating")
}

func TestExperimentsStartOnlyAsManyRunsAsFit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	need := withScenario(t)
	const notice = "so the runs are simulated 1 at a time"
	onMachine(t, need, "sweep s.yaml -o tight --seeds 2 --vary nodes.0.count=2,10", 0, notice)
	onMachine(t, 2*need, "sweep s.yaml -o ample --seeds 2 --vary nodes.0.count=2,10", 0, "^$")
	// A comparison also keeps every job of a seed, so what fits one run exactly is too little.
	onMachine(t, need, "compare s.yaml -o compared --seeds 2 --brokering local,subgrid", 2, "the comparison: simulating")
	onMachine(t, need+10_000, "compare s.yaml -o compared --seeds 2 --brokering local,subgrid", 0, notice)
}
