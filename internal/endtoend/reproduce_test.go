package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/experiment/repeat"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// studyFiles lie beside the scenario. The platform and the edge list are written into the stored scenario, and the
// others are found again by their hashes.
var studyFiles = map[string]string{
	"platform.xml": platform,
	"edges.csv":    "from,to,latency (ms)\n0,4,12\n1,4,30\n",
	"a.swf":        swf("1 5 20", "1 0 0", "3 9 40"),
	"null":         "7,3,x,2\n1,30,y,1\n",
	"old/a.swf":    swf("8 1000000 5"),
	"carbon.csv":   "time,carbon (g/kWh)\n2024-01-01 00:00,300\n2024-01-01 00:01,100\n",
}

// randomRewrites returns overrides for what raises a notice, or is stored otherwise than it was given.
func randomRewrites(g *randomGrid) (overrides []string) {
	s := g.Stream
	maybe := func(choices ...string) {
		if s.IntN(3) == 0 {
			overrides = append(overrides, strings.Split(pick(s, choices...), ";")...)
		}
	}
	awkward := func() string {
		return pick(s, `"null"`, `"~"`, `"010"`, `"1e3"`, `"yes"`, `"=a"`, `"a: b #c"`, `" a,b "`, `"é日'"`, `"*a"`)
	}
	maybe("topology.kind=mesh", "topology.kind=torus;topology.fanout=3", "topology.kind=tree;topology.width=2",
		"topology.kind=random", "topology.kind=ring;topology.rewire=0.5")
	maybe("migration.joules_per_byte=1e-9", "migration.delay=PT1M", "migration.delay=0:00:01.000001", "migration.data=1.5KiB")
	maybe("nodes.0.speed=null;nodes.0.mips=1234.56789", "nodes.0.speed=0.30000000000000004", "nodes.*.price=1e-12")
	maybe("nodes.*.carbon={file: carbon.csv}", "nodes.1.electricity_price=[{at: 5, value: -1}]", "nodes.1.carbon=0")
	maybe("measures.warm_up=3", "measures={cool_down: 1, timeline_step: 7s}", "seed=18446744073709551000")
	maybe("workloads.0.name=" + awkward())
	maybe("workloads.0.jobs.0.id=" + awkward())
	maybe("workloads.0.jobs.1.run_time=12345MI", "workloads.0.shake=2s", "workloads.0.start_at=1d",
		"workloads.0.estimates={model: rounded, factor: 3}", "workloads.0.estimates=uniform")
	maybe("sweep={vary: [migration.delay=1..2]}", "brokering.allowance=1h")
	return overrides
}

// randomSources returns further entries for the end of a random grid's workloads.
func randomSources(g *randomGrid) (text string) {
	for range g.IntN(3) {
		text += "- " + pick(g.Stream,
			"{file: a.swf, node: 1}", "{file: ./old/../a.swf, node: 3, estimates: exact}", "{file: old/a.swf, node: 0}",
			`{file: "null", node: 2, columns: [submit, run_time, other, cores]}`,
			"{model: poisson, node: 0, jobs: 3, load: [0.5, 0.7], cores: [1], run_time: {mean: 10s}}",
			"{model: bag, jobs: 1, run_time: {distribution: uniform, max: 9000MI}, estimates: trace}",
		) + "\n"
	}
	return text
}

// loadStudy writes a scenario and its files to a folder, and loads it from there.
func loadStudy(t *testing.T, text string, overrides ...string) *config.Scenario {
	dir := t.TempDir()
	must(0, os.Mkdir(filepath.Join(dir, "old"), 0o777))
	for name, content := range studyFiles {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	scenario := must(config.Parse(filepath.Join(dir, "study.yaml"), []byte(text)))
	for _, o := range overrides {
		path, value, _ := strings.Cut(o, "=")
		scenario = must(scenario.Set(path, value))
	}
	return scenario
}

func expectReproduced(t *testing.T, dir string) {
	t.Helper()
	stored, err := results.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	v, err := repeat.Run(t.Context(), stored, nil, optionsFor(""))
	if err != nil || !v.Same || len(v.Compared) < 3 {
		t.Errorf("the verdict is %+v, and the error %v", v, err)
	}
}

func TestWhateverARunWritesIsReproduced(t *testing.T) {
	for seed := range *grids / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(seed)
			g.jobs = g.jobs[:12]
			var overrides []string
			switch g.IntN(4) {
			case 0:
				overrides, _ = randomOutages(g)
			case 1:
				overrides = randomPower(g, false)
			case 2:
				g = newRandomGrid(uint64(len(kinds))*seed + 2) // its kind is central, so it is connected
				g.jobs = g.jobs[:12]
				overrides = randomShares(g, 3)
			}
			text := g.String() + randomSources(g)
			if len(overrides) == 0 && g.IntN(2) == 0 {
				text = strings.Replace(text, "\ntopology:", "\n- {platform: platform.xml, price: 1}\ntopology:", 1)
				overrides = []string{"topology={file: edges.csv, kind: star}"}
			}
			overrides = append(overrides, randomRewrites(g)...)
			t.Logf("the scenario:\n%swith %q", text, overrides)
			dir := t.TempDir()
			if _, err := simulation.Run(t.Context(), loadStudy(t, text, overrides...), optionsFor(dir).Options); err != nil {
				t.Fatal(err)
			}
			expectReproduced(t, dir)
		})
	}
}

func TestAnExperimentOverFilesIsReproduced(t *testing.T) {
	t.Parallel()
	const text = `{nodes: [{platform: platform.xml}, {count: 5}], topology: {kind: mesh, file: edges.csv},
		workloads: [{file: a.swf, node: 0}], sweep: {seeds: 2}}`
	dir := t.TempDir()
	e := must(experiment.Comparison(loadStudy(t, text), "local:policy=easy,subgrid:radius=2", "", 2))
	must(experiment.Run(t.Context(), e, optionsFor(dir)))
	expectReproduced(t, dir)
	for axis, inputs := range map[string]int{ // the trace, and what the stored scenario cannot have written out
		"workloads.0.file=a.swf,old/a.swf": 2, "nodes.*.cores=1,2": 1, "topology.kind=ring,star": 1,
		"nodes.0.speed=1,0.5": 3, "nodes.1.cores=1,2": 3, "topology.file=edges.csv,null": 3,
		"nodes.0.platform=platform.xml,null": 3,
	} {
		t.Run(axis, func(t *testing.T) {
			s, dir := must(experiment.NewSweep(loadStudy(t, text))), t.TempDir()
			s.Vary(experiment.Axes{must(experiment.ParseAxis("", axis))})
			must(s.Run(t.Context(), optionsFor(dir), nil))
			expectReproduced(t, dir)
			if got := must(results.Open(dir)).Run.Inputs; len(got) != inputs {
				t.Errorf("the inputs are %v, want %d", got, inputs)
			}
		})
	}
}
