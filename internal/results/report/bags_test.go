package report

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// On one core, bag x takes 100.25 ms, and a task of bag z is too large.
const threeBags = `{nodes: [{name: a}], measures: {long_bag: 1s}, workloads: [{jobs: [
	{bag: x, run_time: 100ms}, {bag: x, run_time: 250us}, {bag: y, submit: 10, run_time: 2},
	{bag: z, submit: 20, run_time: 1ms, cores: 2}]}]}`

// composeOnly returns the page of what simulate writes, without the cost of drawing it.
func composeOnly(t *testing.T, simulate func(*config.Scenario, experiment.Options)) *page {
	t.Helper()
	catalog := (*simulation.Catalog)(must(gridweave.NewCatalog()))
	options := experiment.Options{Options: simulation.Options{Dir: t.TempDir(), Catalog: catalog}}
	simulate(must(config.Parse("test.yaml", []byte(threeBags))), options)
	return must(compose(t.Context(), must(results.Open(options.Dir)), Options{}))
}

func TestARunsReportGivesResponseTimesByClass(t *testing.T) {
	p := composeOnly(t, func(scenario *config.Scenario, options experiment.Options) {
		must(simulation.Run(t.Context(), scenario, options.Options))
	})
	summary, bags := p.Sections[0].Tables[0], p.Sections[1]
	text := string(summary.markdown()) + string(bags.Tables[0].markdown())
	for _, want := range []string{
		"| Bags | 3: 2 short, 1 long; 1 with no response time; 2 measured |",
		"| Response time | mean 1.0501 s, median 100.25 ms, p95 2 s, p99 2 s, worst 2 s |",
		"| short | 2 | 1 | 1 | 0.10025 | 0.10025 |",
		"| long | 1 | 0 | 1 | 2 | 2 |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in\n%s", want, text)
		}
	}
	c := bags.Charts[0]
	if err := c.render(t.Context()); err != nil || len(c.legend) != 4 || c.legend[2].text != "response time of 1 long bag" {
		t.Errorf("error %v, keys %v", err, c.legend)
	}
}

func TestASweepsReportLeadsWithResponseTimeAndMarksIncompleteBags(t *testing.T) {
	p := composeOnly(t, func(scenario *config.Scenario, options experiment.Options) {
		sweep := &experiment.Sweep{Scenario: scenario, Seeds: 1}
		sweep.Vary(experiment.Axes{must(experiment.ParseAxis("", "nodes.0.speed=1,2"))})
		sweep.Vary(experiment.Axes{must(experiment.ParseAxis("", "nodes.0.cores=1,2"))})
		sweep.Baseline = "nodes.0.cores=1"
		must(sweep.Run(t.Context(), options, nil))
	})
	c, table := p.Sections[0].Charts[0], p.Sections[2].Tables[0]
	if c.Name != "mean_response_time" || c.legend[0].text != "nodes.0.cores = 1 (some bags incomplete)" ||
		c.legend[1].text != "nodes.0.cores = 2" {
		t.Errorf("the first chart is %s, with the keys %v", c.Name, c.legend)
	}
	if table.Header[4] != "Median response time (s)" || table.Rows[0][4] != "0.10025" {
		t.Errorf("the table is\n%s", table.markdown())
	}
}
