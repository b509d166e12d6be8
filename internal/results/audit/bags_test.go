package audit

import (
	"regexp"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/internal/results"
)

// Bag a is short, bag b is long, and bag c is incomplete.
const bags = `{nodes: [{cores: 1}], measures: {long_bag: 25s}, workloads: [{jobs: [
	{bag: a, run_time: 10}, {bag: a, run_time: 20}, {bag: b, submit: 1, run_time: 40},
	{bag: c, submit: 100, run_time: 5}, {bag: c, submit: 100, run_time: 5, cores: 2}, {submit: 200, run_time: 1}]}]}`

func TestAChangeInTheBagsIsFound(t *testing.T) {
	f := newForger(t, bags)
	for _, c := range []struct{ file, old, new, check string }{
		{results.BagsFile, "a,w0,0,2,short,30,20", "z,w0,0,2,short,30,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w1,0,2,short,30,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,1,2,short,30,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,0,3,short,30,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,0,2,long,30,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,0,2,brief,30,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,0,2,short,29.9999,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,0,2,short,,20", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20", "a,w0,0,2,short,30,10", "bags"},
		{results.BagsFile, "short,,5", "short,5,5", "bags"},
		{results.BagsFile, "c,w0,100,2,short,,5\n", "", "bags"},
		{results.BagsFile, "short,,5\n", "short,,5\nc,w0,100,2,short,,5\n", "bags"},
		{results.BagsFile, "a,w0,0,2,short,30,20\nb,w0,1,1,long,69,40", "b,w0,1,1,long,69,40\na,w0,0,2,short,30,20", "order"},
		{results.JobsFile, ",a\n", ",\n", "bags"},
		{results.JobsFile, ",,\n", ",,b\n", "bags"},
		{results.JobsFile, ",bag\n", ",other\n", "bags"},
		{results.ScenarioFile, "long_bag: 25s", "", "bags"},
		{results.SummaryFile, `"bags"`, `"other"`, "bags"},
	} {
		if failed := f.with(c.file, f.replacing(c.old, c.new), true); !slices.Contains(failed, c.check) {
			t.Errorf("%q for %q in %s fails %v, want %s", c.new, c.old, c.file, failed, c.check)
		}
	}
	if failed := f.with(results.BagsFile, f.replacing("\n", "\n\n"), false); !slices.Equal(failed, []string{"files"}) {
		t.Errorf("a change that only the checksum shows fails %v", failed)
	}
	for _, c := range []struct{ class, key string }{
		{"all", "count"}, {"all", "mean_response_time"}, {"all", "p50"},
		{"short", "incomplete"}, {"short", "p99"}, {"long", "measured"}, {"long", "max"},
	} {
		figure := regexp.MustCompile(`(?s)("` + c.class + `": {.*?"` + c.key + `": )`)
		forge := func(text []byte) []byte { return figure.ReplaceAll(text, []byte("${1}1")) }
		if failed := f.with(results.SummaryFile, forge, true); !slices.Equal(failed, []string{"bags"}) {
			t.Errorf("a change of bags.%s.%s fails %v", c.class, c.key, failed)
		}
	}
}
