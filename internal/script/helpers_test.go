package script_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

// Both jobs come to a, where the second would have to wait.
const threeNodes = `
nodes: [{name: a}, {name: b, cores: 2, speed: 2}, {name: c}]
topology: {kind: links, latency: 1s, links: [{between: [a, b]}, {between: [b, c]}]}
migration: {delay: 4s}
brokering: {kind: script, file: mine.star}
workloads: [{node: a, jobs: [{run_time: 100}, {submit: 10, run_time: 20, user: 7}]}]
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scenarioWith saves a script, and returns threeNodes beside it. An override is PATH=VALUE.
func scenarioWith(t *testing.T, script string, overrides ...string) (_ *configs.Scenario, dir string) {
	t.Helper()
	dir = t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "mine.star"), []byte(script), 0o666))
	scenario := must(configs.Parse(filepath.Join(dir, "test.yaml"), []byte(threeNodes)))
	for _, o := range overrides {
		path, value, _ := strings.Cut(o, "=")
		scenario = must(scenario.Set(path, value))
	}
	return scenario, dir
}

func run(t *testing.T, script string, overrides ...string) *gridweave.Summary {
	t.Helper()
	scenario, _ := scenarioWith(t, script, overrides...)
	summary, err := gridweave.Run(t.Context(), scenario, gridweave.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// expect lets a script check values itself. Each check is counted, so that a test can tell that it was reached.
const expect = `
def expect(got, want):
    count("checks")
    if got != want or type(got) != type(want):
        fail("got %r, want %r" % (got, want))
`

func expectChecks(t *testing.T, checks float64, script string, overrides ...string) *gridweave.Summary {
	t.Helper()
	summary := run(t, script+expect, overrides...)
	if got := summary.Counters["checks"]; got != checks {
		t.Errorf("the script made %v checks, want %v", got, checks)
	}
	return summary
}
