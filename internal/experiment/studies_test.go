package experiment

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/tools/outside"
)

var full = flag.Bool("full", false, "run every case of the studies on outside data, and not only the quick ones")

// The table is the yardstick's own: mean turnaround and speedup under local, neighbour and subgrid.
func TestTheGainOverNeighbourVanishesUnderLightLoadAndCostlyMigration(t *testing.T) {
	t.Parallel()
	y := outside.BuildYardstick(t)
	for _, row := range []struct {
		load                float64
		delay               int
		turnaround, speedup [3]float64
	}{
		{0.1, 30, [3]float64{3064, 2267, 2266}, [3]float64{0.934, 0.991, 0.991}},
		{0.5, 30, [3]float64{9831, 2540, 2359}, [3]float64{0.656, 0.914, 0.927}},
		{0.7, 30, [3]float64{17082, 2998, 2544}, [3]float64{0.510, 0.842, 0.864}},
		{0.9, 0, [3]float64{25161, 6003, 3851}, [3]float64{0.397, 0.654, 0.683}},
		{0.9, 30, [3]float64{25161, 6147, 3894}, [3]float64{0.397, 0.615, 0.646}},
		{0.9, 600, [3]float64{25161, 7052, 5835}, [3]float64{0.397, 0.451, 0.400}},
		{0.9, 6000, [3]float64{25161, 14890, 17672}, [3]float64{0.397, 0.285, 0.257}},
	} {
		if !*full && row.load != 0.1 && row.delay != 6000 {
			continue // the two ends of the table show the claim
		}
		var turnaround, speedup [3]float64
		for seed := 1; seed <= 5; seed++ {
			trace := y.Output(t, fmt.Sprintf("gen -nodes 16 -load %v -seed %d", row.load, seed))
			text := fmt.Sprintf(`{nodes: [{count: 16, cores: 64}], topology: {kind: torus, latency: 1us},
				migration: {delay: %d}, workloads: [{file: %q, node_from: partition}]}`, row.delay, trace)
			o := compare(t, text, "local,neighbour,subgrid", 1)
			for i := range turnaround {
				turnaround[i] += o.mean(i, Turnaround) / 5
				speedup[i] += o.mean(i, Speedup) / 5
			}
		}
		t.Logf("load %v, delay %d: %.0f, %.3f", row.load, row.delay, turnaround, speedup)
		for i := range turnaround {
			near(t, fmt.Sprint("turnaround ", i, " of ", row), turnaround[i], row.turnaround[i], 0.02*row.turnaround[i])
			near(t, fmt.Sprint("speedup ", i, " of ", row), speedup[i], row.speedup[i], 0.005)
		}
	}
}

func TestSubgridsOvertakeTheBrokerOnlyWhenItSaturates(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../../configs/crossover.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		nodes     int
		cost      string
		saturated bool
	}{{64, "14.8ms", false}, {400, "1.8ms", false}, {400, "14.8ms", true}} {
		o := compare(t, string(text), "subgrid,central:home_first=true", 3,
			fmt.Sprint("nodes.0.count=", c.nodes), "brokering.costs.job="+c.cost)
		subgridWins := o.mean(0, Wait) < o.mean(1, Wait)
		if subgridWins != c.saturated || (o.Settings[1].SaturatedSeeds == 3) != c.saturated || o.Settings[0].SaturatedSeeds > 0 {
			t.Errorf("%+v: %q", c, o.Verdict)
		}
	}
}

// lcgSites gives each site the cores for a load of a half, and a third of its peak demand at least.
func lcgSites(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(outside.Path(t, "traces", "LCG.sites.csv"))
	if err != nil {
		t.Fatal(err)
	}
	var sites []string
	for _, line := range strings.Fields(string(text))[1:] {
		var partition, jobs, seconds, peak float64
		if _, err := fmt.Sscanf(line, "%f,%f,%f,%f", &partition, &jobs, &seconds, &peak); err != nil {
			t.Fatal(err)
		}
		sites = append(sites, fmt.Sprintf("{cores: %v}", math.Ceil(max(seconds/(11*86400)/0.5, peak/3, 1))))
	}
	return "[" + strings.Join(sites, ", ") + "]"
}

func TestSchemesCanBeComparedOnTheLCGTrace(t *testing.T) {
	if !*full {
		t.Skip("this replays the whole trace five times; give -full")
	}
	t.Parallel()
	text, err := os.ReadFile("../../configs/lcg.yaml")
	if err != nil {
		t.Fatal(err)
	}
	trace := outside.Path(t, "traces", "LCG.swf.gz")
	o := compare(t, string(text), DefaultSchemes, 1, "nodes="+lcgSites(t), "workloads.0.file="+trace)
	for i, f := range o.Settings {
		t.Logf("%s: wait %.0f s, utilisation %.2f", f.Label, o.mean(i, Wait), o.mean(i, Utilisation))
		notRun := o.mean(i, JobsNotRun)
		wait, localWait := o.mean(i, Wait), o.mean(0, Wait)
		if notRun != 0 || f.SaturatedSeeds > 0 || i > 0 && wait >= localWait || localWait < 600 {
			t.Errorf("%s: %v jobs not run, a wait of %v s, notices %q", f.Label, notRun, wait, o.Notices)
		}
	}
}
