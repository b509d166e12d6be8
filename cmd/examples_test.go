package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
)

// buildExamples builds a copy of examples/ as a module elsewhere, and returns the folder of the programs.
// The module has this one's requirements, so it needs nothing that is not in the module cache.
func buildExamples(t *testing.T) string {
	const module = "github.com/gridweave/gridweave"
	root := must(filepath.Abs(".."))
	source, programs := t.TempDir(), t.TempDir()
	must(0, os.CopyFS(source, os.DirFS("../examples")))
	requirements := strings.Replace(string(must(os.ReadFile("../go.mod"))), "module "+module, "module example.org/mine", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, root)
	must(0, os.WriteFile(filepath.Join(source, "go.mod"), []byte(requirements), 0o666))
	must(0, os.WriteFile(filepath.Join(source, "go.sum"), must(os.ReadFile("../go.sum")), 0o666))

	// Linking is most of this test, and is faster without symbols.
	build := exec.CommandContext(t.Context(), "go", "build", "-C", source,
		"-buildvcs=false", "-ldflags=-s -w", "-o", programs, "./...")
	build.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return programs
}

func TestAnotherModuleGetsTheWholeCommandLine(t *testing.T) {
	t.Parallel()
	programs := buildExamples(t)
	t.Run("the gossip script gives the same schedule", func(t *testing.T) {
		t.Parallel()
		expectGossipsAgree(t, filepath.Join(programs, "gossip"))
	})
	for _, example := range []struct{ name, key, turnedOff, builtIn string }{
		{"shortest", "overtakes", "nodes.0.overtakes=0", "nodes.0.policy=fcfs"},
		{"balancer", "interval", "brokering.interval=1000d", "brokering.kind=local"},
		{"gossip", "margin", "brokering.margin=1e9", "brokering.kind=local"},
	} {
		t.Run(example.name, func(t *testing.T) {
			t.Parallel()
			source := filepath.Join("..", "examples", example.name)
			if lines := bytes.Count(must(os.ReadFile(filepath.Join(source, "main.go"))), []byte("\n")); lines >= 100 {
				t.Errorf("it has %d lines; keep it under 100", lines)
			}
			output := func(args ...string) []byte {
				var stderr bytes.Buffer
				args = append(args, "--settings", os.DevNull)
				program := exec.CommandContext(t.Context(), filepath.Join(programs, example.name), args...)
				program.Stderr = &stderr
				out, err := program.Output()
				if err != nil {
					t.Fatalf("%q: %v: %s", args, err, &stderr)
				}
				return out
			}
			run := func(flags ...string) (summary gridweave.Summary, workers int) {
				dir := t.TempDir()
				args := []string{
					"run", filepath.Join(source, "scenario.yaml"), "--set", "workloads.0.duration=18h",
					"--json", "--report", "never", "-o", dir,
				}
				must(0, json.Unmarshal(output(append(args, flags...)...), &summary))
				var record struct{ Workers int }
				must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "run.json"))), &record))
				return summary, record.Workers
			}

			alone, _ := run()
			if alone.Jobs.Read == 0 || alone.Jobs.Completed != alone.Jobs.Read {
				t.Errorf("jobs %+v", alone.Jobs)
			}
			if shared, workers := run("--workers", "2"); shared.Digest != alone.Digest || workers != 2 {
				t.Errorf("digest %s on %d workers, and %s without", shared.Digest, workers, alone.Digest)
			}
			off, _ := run("--set", example.turnedOff)
			builtIn, _ := run("--set", example.builtIn)
			if *off.MeanWait != *builtIn.MeanWait || *alone.MeanWait >= *builtIn.MeanWait {
				t.Errorf("mean wait %v; with %s, %v; with %s, %v",
					*alone.MeanWait, example.turnedOff, *off.MeanWait, example.builtIn, *builtIn.MeanWait)
			}
			schema := string(output("schema"))
			if !strings.Contains(schema, `"`+example.name+`"`) || !strings.Contains(schema, `"`+example.key+`"`) {
				t.Errorf("its schema lacks %s or %s", example.name, example.key)
			}
		})
	}
}

// expectGossipsAgree runs the shipped script and the scheme in Go, on the example's grid and on an uneven one.
func expectGossipsAgree(t *testing.T, program string) {
	uneven := []string{
		"--set=nodes=[{count: 5, hosts: 16, cores: 4}, {count: 4, hosts: 5, cores: 8, speed: 1.7, allocation: exclusive}]",
		"--set=nodes.*.policy=easy", "--set=topology.kind=mesh", "--set=brokering.costs.message=10ms",
	}
	schedule := func(scenario string, flags ...string) string {
		dir := t.TempDir()
		args := []string{"run", scenario, "--set=workloads.0.duration=18h", "--report=never", "--settings", os.DevNull, "-o", dir}
		if out, err := exec.CommandContext(t.Context(), program, append(args, flags...)...).CombinedOutput(); err != nil {
			t.Fatalf("%q: %v: %s", flags, err, out)
		}
		read := func(name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }
		return read("jobs.csv") + read("migrations.csv")
	}
	const inGo, script = "../examples/gossip/scenario.yaml", "../configs/script.yaml"
	want := schedule(inGo)
	for _, flag := range []string{"--shards=1", "--shards=3", "--workers=2"} {
		if schedule(script, flag) != want {
			t.Errorf("with %s the script gives another schedule", flag)
		}
	}
	if schedule(script, uneven...) != schedule(inGo, uneven...) {
		t.Error("on the uneven grid the script gives another schedule")
	}
}
