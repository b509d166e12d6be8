package report

import (
	"encoding/csv"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/gridweave/gridweave/internal/experiment"
)

func TestValuesAreLaidOutOnTheScaleThatSuitsThem(t *testing.T) {
	for values, want := range map[string]string{
		"16..4096:x4":    "x, log scale",
		"15ms,0.5ms,2ms": "x, log scale",
		"1..10":          "x",
		"0.1..0.9:0.2":   "x",
		"1,1000":         "x",
		"0s,1m,10m,2h":   "x (not to scale)",
		"1,1.01,50,1000": "x (not to scale)",
		"fcfs,easy,sjf":  "x",
	} {
		p := newPanel("x", "")
		places := sortAxis(must(experiment.ParseAxis("", "p="+values)), nil).place(p, 300)
		if p.X.Label.Text != want || !slices.IsSorted(places) || p.X.Norm(places[0]) <= 0 {
			t.Errorf("%s are at %v on %q, want %q", values, places, p.X.Label.Text, want)
		}
	}
}

func TestSmallAndLargeDifferencesAreBothLegible(t *testing.T) {
	values := newExtent()
	values.add(interval{-0.03, -0.04, -0.02})
	values.add(interval{40, 30, 50})
	values.add(interval{0, -1e-5, 1e-5}) // noise, which must not stretch the scale
	axis := &plot.New().Y
	values.fitAroundZero(axis)
	heights := []float64{0, axis.Norm(-0.03), axis.Norm(0), axis.Norm(40), 1}
	if !slices.IsSorted(heights) || heights[2]-heights[1] < 0.1 || axis.Norm(1e-5)-heights[2] > 0.001 {
		t.Errorf("-0.03, 0 and 40 are at %v", heights[1:4])
	}
}

// Only the cells with a load of 2 are saturated.
func TestASaturatedCellIsMarkedAndGivesNoGain(t *testing.T) {
	t.Parallel()
	stored := write(t, "{nodes: [{}], workloads: [{model: poisson, duration: 10m, load: 1, run_time: {mean: 1s}}]}",
		"workloads.0.load=0.2,0.3,2", "nodes.0.policy=fcfs,easy")
	s, turnaround := newSweep(must(experiment.Load(stored))), measureNamed(experiment.Turnaround)
	if g := s.gainOf(2, turnaround); g.saturated || math.IsNaN(g.percent) {
		t.Errorf("a light load gives %+v", g)
	}
	if g := s.gainOf(4, turnaround); !g.saturated || !math.IsNaN(g.percent) {
		t.Errorf("a saturated cell gives %+v", g)
	}
	s.Settings[0].SaturatedSeeds = 1
	if g := s.gainOf(2, turnaround); !math.IsNaN(g.percent) {
		t.Errorf("a saturated baseline gives %+v", g)
	}
	for file, text := range map[string]string{
		"figures/mean_turnaround.svg": ">saturated<", "figures/gain-mean_turnaround.svg": ">saturated<", "tables/sweep.md": " sat. |",
	} {
		if !strings.Contains(read(stored, file), text) {
			t.Errorf("%s lacks %s", file, text)
		}
	}
}

func TestLabelsStayText(t *testing.T) {
	t.Parallel()
	stored := write(t, torus(4), "migration.delay=0,1m", "brokering.kind=local,subgrid")
	options := Options{
		Measures: []string{"mean_wait"},
		Labels:   []string{"migration.delay as " + script, "local as =1+1", `subgrid as $x_1$ & 5%`},
	}
	must(0, Write(t.Context(), stored, options))
	for file, text := range map[string]string{
		"report.html":           "<title>A sweep of &lt;script&gt;",
		"figures/mean_wait.svg": ">$x_1$ &amp; 5%<",
		"tables/sweep.tex":      `& \$x\_1\$ \& 5\% &`,
	} {
		if got := read(stored, file); !strings.Contains(got, text) || strings.Contains(got, "<script") {
			t.Errorf("%s lacks %s, or has a script", file, text)
		}
	}
	if rows := must(csv.NewReader(strings.NewReader(read(stored, "tables/sweep.csv"))).ReadAll()); rows[1][1] != "'=1+1" {
		t.Errorf("rows %q", rows)
	}
}
