package audit

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/results"
)

// Job 1 keeps home busy, so jobs 2 and 3 run side by side as guests of host, each on 2 cores and 1 GPU, for 50 s of the
// 100 s that they ask for there. They fill the guests' share and are as large and as long as a guest may be. Job 4 is
// the host's own. Job 5 runs on brief from the moment at which that joins until after it has left.
const sites = `{brokering: {kind: subgrid}, nodes: [
	{name: home, cores: 2, power: {idle: 10, full: 30}, resources: [{name: gpu, count: 1, power: {idle: 0, busy: 0}}]},
	{name: host, hosts: 2, cores: 4, speed: 2, power: {idle: 10, epsilon: 12, full: 30},
		resources: [{name: gpu, count: 4, power: {idle: 50, busy: 400}}],
		guests: {from: [home], max_cores: 2, max_run_time: 100s, max_share: 50%}},
	{name: brief, cores: 9, joins_at: 300s, leaves_at: 310s, power: {idle: 10, full: 30}}],
	workloads: [{jobs: [
	{node: home, cores: 2, run_time: 1000},
	{node: home, submit: 1, cores: 2, run_time: 100, estimate: 200, resources: [{name: gpu}]},
	{node: home, submit: 2, cores: 2, run_time: 100, estimate: 200, resources: [{name: gpu}]},
	{node: host, submit: 10, cores: 1, run_time: 20, resources: [{name: gpu, count: 2}]},
	{node: brief, submit: 290, cores: 9, run_time: 100}]}]}`

func (f forger) replacing(old, forged string) func([]byte) []byte {
	return func(text []byte) []byte {
		if !bytes.Contains(text, []byte(old)) {
			f.Fatalf("there is no %q in\n%s", old, text)
		}
		return bytes.Replace(text, []byte(old), []byte(forged), 1)
	}
}

// Each rule is met exactly, so the least change breaks it.
func TestEachOfASitesTermsHasItsCheck(t *testing.T) {
	f := newForger(t, sites)
	for _, c := range []struct{ file, old, new, check string }{
		{results.ScenarioFile, "count: 4", "count: 3", "resources"},
		{results.JobsFile, "gpu=2", "gpu=3", "resources"},
		{results.JobsFile, ",,\n", ",gpu=1,\n", "resources"}, // on brief, which has none
		{results.JobsFile, "gpu=1", "gpu=2", "guests"},
		{results.JobsFile, "gpu=1", "fpga=1", "unreadable"},
		{results.JobsFile, ",resources,", ",other,", "unreadable"},
		{results.ScenarioFile, "from: home", "from: brief", "guests"},
		{results.ScenarioFile, "max_cores: 2", "max_cores: 1", "guests"},
		{results.ScenarioFile, "max_run_time: 100s", "max_run_time: 99.9s", "guests"},
		{results.ScenarioFile, "max_share: 50%", "max_share: 49%", "guests"},
		{results.ScenarioFile, "joins_at: 5m", "joins_at: 300.000001s", "presence"},
		{results.ScenarioFile, "leaves_at: 310s", "leaves_at: 300s", "presence"},
		{results.ScenarioFile, "busy: 400", "busy: 401", "energy"},
		{results.ScenarioFile, "idle: 50", "idle: 51", "energy"},
		{results.ScenarioFile, "joins_at: 5m", "joins_at: 299s", "energy"},
	} {
		if failed := f.with(c.file, f.replacing(c.old, c.new), true); !slices.Contains(failed, c.check) {
			t.Errorf("%q for %q in %s fails %v, want %s", c.new, c.old, c.file, failed, c.check)
		}
	}
	for _, origins := range []string{"[all]", `["0"]`, "[brief, home]"} {
		if failed := f.with(results.ScenarioFile, f.replacing("from: home", "from: "+origins), true); failed != nil {
			t.Errorf("guests from %s fail %v", origins, failed)
		}
	}
}

func TestTheGuestsShareOfTheCoresIsCheckedWithoutResources(t *testing.T) {
	f := newForger(t, strings.ReplaceAll(sites, ", resources: [{name: gpu}]", ""))
	failed := f.with(results.ScenarioFile, f.replacing("max_share: 50%", "max_share: 49%"), true)
	if !slices.Equal(failed, []string{"guests"}) {
		t.Errorf("4 of 8 cores under a share of 49%% fail %v", failed)
	}
}

// These forgeries keep every sum, as a simulator would that left a resource or an absence out of its meter.
func TestEnergyThatAddsUpMustStillFollowFromThePower(t *testing.T) {
	f := newForger(t, sites)
	for name, forge := range map[string]func(host, brief *results.Node){
		"the GPUs are off while idle": func(host, _ *results.Node) { host.Idle -= 50 * 3880 },
		"a GPU draws too much":        func(host, _ *results.Node) { host.Attributed += 400 },
		"a GPU draws too little":      func(host, _ *results.Node) { host.Attributed -= 400 },
		"an absent node is on":        func(_, brief *results.Node) { brief.Idle += 10 },
		"an absent node is down":      func(_, brief *results.Node) { brief.Down += 10 },
	} {
		a := newAuditor(f.Stored)
		must(0, a.run(t.Context()))
		forge(&a.grid.Nodes[1], &a.grid.Nodes[2])
		must(0, a.checkNodePower())
		if a.energy.Failures != 1 {
			t.Errorf("if %s, the audit finds %q", name, a.energy.Examples)
		}
	}
}

func TestAJobsEnergyMustHaveThatOfItsResources(t *testing.T) {
	f := newForger(t, sites)
	// The totals stay the same if 1,000 J go from one guest to the other, but one has then used less than its GPU did.
	shift := inRows(func(rows [][]string) [][]string {
		for row, joules := range map[int]float64{2: -1000, 3: +1000} {
			for _, column := range []string{"consumed_energy", "attributed_energy", "dynamic_energy"} {
				cell := &rows[row][slices.Index(rows[0], column)]
				*cell = strconv.FormatFloat(must(strconv.ParseFloat(*cell, 64))+joules, 'f', -1, 64)
			}
		}
		return rows
	})
	if failed := f.with(results.JobsFile, shift, true); !slices.Equal(failed, []string{"energy"}) {
		t.Errorf("it fails %v", failed)
	}
}

func TestEveryChangedFigureOfAResourceIsFound(t *testing.T) {
	f := newForger(t, sites)
	for column := range 9 {
		change := inRows(func(rows [][]string) [][]string { rows[2][column] = "1" + rows[2][column]; return rows })
		if f.with(results.ResourcesFile, change, true) == nil {
			t.Errorf("a change of column %d passes", column)
		}
	}
	for name, change := range map[string]func([][]string) [][]string{
		"a missing row":  func(rows [][]string) [][]string { return rows[:2] },
		"a repeated row": func(rows [][]string) [][]string { return append(rows, rows[1]) },
	} {
		if failed := f.with(results.ResourcesFile, inRows(change), true); !slices.Contains(failed, "figures") {
			t.Errorf("%s fails %v", name, failed)
		}
	}
	for _, key := range []string{"name", "count", "used_seconds", "utilisation", "lent_hours", "energy", "attributed_energy"} {
		pattern := regexp.MustCompile(`("resources": \[[^\]]*?"` + key + `": "?)(0\.)?`)
		failed := f.with(results.SummaryFile, func(text []byte) []byte { return pattern.ReplaceAll(text, []byte("${1}1")) }, true)
		if failed == nil || failed[0] == "unreadable" {
			t.Errorf("a change of %s fails %v", key, failed)
		}
	}
}
