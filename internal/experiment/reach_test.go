package experiment

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/simulation"
)

// Node a has more work than it can do, and b has none.
const lopsided = `{nodes: [{name: a}, {name: b}], topology: {latency: 1s}, sweep: {seeds: 1},
	workloads: [{node: a, jobs: [{run_time: 100}, {submit: 10, run_time: 100}, {submit: 20, run_time: 100}]}]}`

const neverFails = " none of the outages, so its figures are those of a grid that never fails."

func TestAComparisonSaysWhatDoesNotReachAScheme(t *testing.T) {
	for _, c := range []struct {
		schemes, override string
		want              []string
	}{
		{"central,central-push", "outages=[{broker: all, at: 5, for: 50, under: central}]", []string{
			"central-push meets" + neverFails, `outages.0 has no effect under central-push, as set by "under".`,
		}},
		{"central,subgrid", "outages=[{broker: all, at: 5, for: 50}, {node: b, at: 5, for: 1}]", []string{
			"outages.0 has no effect under subgrid, where there is no such broker.",
		}},
		{"local,subgrid", "outages=[{link: all, at: 5, for: 50}]", []string{
			"local meets" + neverFails, "outages.0 has no effect under local, where no message is sent.",
		}},
		{"local,central,subgrid", "outages=[{node: b, at: 5, for: 1}]", nil},
		{"local,subgrid,central", "brokering={radius: 2, period: 5s, decision_time: 1s}", []string{
			"brokering.decision_time has no effect under local.",
			"brokering.radius and brokering.period have no effect under local and central.",
		}},
		{"central-push,central-push:rule=random", "brokering.report_period=1m", []string{
			"brokering.report_period has no effect under central-push:rule=random, given the scheme's other settings.",
		}},
		{"local,local:policy=easy", "nodes.1.depth=3", []string{"nodes.1.depth has no effect under local:policy=easy."}},
		{"local,subgrid", "brokering.radius=1", nil},
	} {
		var notices []string
		options := Options{Options: simulation.Options{Notice: func(text string) { notices = append(notices, text) }}}
		o := must(tryCompare(t, lopsided, c.schemes, 1, options, c.override))
		// The first two sentences rank the schemes.
		if got := o.Verdict[2:]; !slices.Equal(got, c.want) {
			t.Errorf("%s with %s says %q, want %q", c.schemes, c.override, got, c.want)
		}
		for _, sentence := range c.want {
			if !slices.Contains(notices, sentence) {
				t.Errorf("%s with %s gave no notice %q", c.schemes, c.override, sentence)
			}
		}
	}
}

// Under local the last job ends at 300 s, and under subgrid soon after 200 s.
func TestAComparisonSaysWhichRunsEndBeforeTheOutages(t *testing.T) {
	o := compare(t, lopsided, "local,subgrid", 1, "outages=[{node: a, at: 250, for: 10}]")
	want := []string{"Under subgrid, no outage fell between the first submission and the last finish."}
	if got := o.Verdict[2:]; !slices.Equal(got, want) {
		t.Errorf("it says %q, want %q", got, want)
	}
	o = compare(t, lopsided, "local,subgrid", 1, "outages=[{node: b, at: 5, for: 1}, {node: a, at: 250, for: 10}]")
	want = []string{"outages.1 has no effect under subgrid, where the last job ends before then."}
	if got := o.Verdict[2:]; !slices.Equal(got, want) {
		t.Errorf("it says %q, want %q", got, want)
	}
}

func TestASweepSaysWhatDoesNotReachACell(t *testing.T) {
	const pushOrSubgrid = "brokering.kind=subgrid,central-push"
	for vary, want := range map[string][]string{
		"brokering.report_period=0,10m | " + pushOrSubgrid: {"brokering.report_period has no effect under subgrid."},
		"brokering.rule=random,least-loaded | brokering.report_period=1s,10m | " + pushOrSubgrid: {
			"brokering.report_period and brokering.rule have no effect under subgrid.",
			"brokering.report_period has no effect under central-push with brokering.rule=random, " +
				"given the scheme's other settings.",
		},
		"migration.delay=0,10s | brokering.kind=local,subgrid": {"migration.delay changed no result under local."},
		"migration.delay=0,10s | " + pushOrSubgrid:             {},
		"outages=[{broker: all, at: 5, for: 50}] | " + pushOrSubgrid: {
			"subgrid meets" + neverFails, "outages.0 has no effect under subgrid, where there is no such broker.",
		},
		"outages=[{node: a, at: 5, for: 1}] | outages.0.at=5,1d": {
			"Under outages.0.at=1d, no outage fell between the first submission and the last finish.",
		},
	} {
		o := must(trySweep(t.Context(), lopsided, simulation.Options{Dir: t.TempDir()}, strings.Split(vary, " | ")...))
		if !slices.Equal(o.Verdict, want) {
			t.Errorf("%s says %q, want %q", vary, o.Verdict, want)
		}
	}
}
