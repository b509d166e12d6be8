package report

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	script = "<script>alert(1)</script>"
	jobs   = "workloads: [{model: poisson, duration: 1h, load: [1.1, 0.4], cores: [1, 4], " +
		"run_time: {mean: 10m}, estimates: uniform}]"
	hostile = `{nodes: [{name: "` + script + `", cores: 4, power: {idle: 1, full: 2}}, {name: "=1+1", cores: 4}, ` +
		`{name: '[a]_b%\&é日', cores: 4}], ` + jobs + "}"
)

const sevenSchemes = "local,neighbour,subgrid,subgrid:radius=2:decision_time=1s,central,central-push," +
	"central-push:rule=best-of:d=3"

func torus(nodes int) string {
	return fmt.Sprintf("{nodes: [{count: %d, cores: 4, power: {idle: 1, full: 2}}], topology: {kind: torus}, %s}",
		nodes, jobs)
}

// write makes a folder and its report: of a run, or with schemes a comparison, or with axes a sweep.
func write(t *testing.T, text string, what ...string) *results.Stored {
	t.Helper()
	stored := simulate(t, text, what...)
	if err := Write(t.Context(), stored, Options{}); err != nil {
		t.Fatal(err)
	}
	return stored
}

// simulate is [write] without the report.
func simulate(t *testing.T, text string, what ...string) *results.Stored {
	t.Helper()
	catalog := (*simulation.Catalog)(must(gridweave.NewCatalog(countingScheme, bouncingScheme)))
	scenario := must(config.Parse("test.yaml", []byte(text)))
	options := experiment.Options{Options: simulation.Options{Dir: t.TempDir(), Catalog: catalog}, Parallel: 2}
	switch {
	case what == nil:
		must(simulation.Run(t.Context(), scenario, options.Options))
	case !strings.Contains(what[0], "."): // an axis has a path
		must(experiment.Run(t.Context(), must(experiment.Comparison(scenario, what[0], "", 2)), options))
	default:
		sweep := &experiment.Sweep{Scenario: scenario, Seeds: 2}
		for _, axis := range what {
			sweep.Vary(experiment.Axes{must(experiment.ParseAxis("", axis))})
		}
		must(sweep.Run(t.Context(), options, nil))
	}
	return must(results.Open(options.Dir))
}

func readRun(t *testing.T, stored *results.Stored) *run {
	r := &run{summary: stored.Summary}
	must(0, r.read(t.Context(), stored, Options{}))
	return r
}

func read(s *results.Stored, name string) string { return string(must(os.ReadFile(s.Path(name)))) }

func TestABrowserShowsEveryKindOfReportAndLoadsNothing(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	noisy := filepath.Join(t.TempDir(), "noisy.html")
	must(0, os.WriteFile(noisy, []byte(`<script>console.error("x")</script><img src="absent.png">`), 0o666))
	if v := b.open(noisy); len(v.troubles) < 2 || v.Scripts != 1 {
		t.Fatalf("a page with faults gives %+v", v)
	}
	toEconomy := strings.NewReplacer(
		"cores: 4", "cores: 4, price: 1", "workloads", "brokering: {kind: economy}, workloads")
	queued := `{nodes: [{cores: 8, policy: capacity, queues: [{name: "` + script + `", guarantee: 50}]}], ` + jobs + "}"
	costly := strings.Replace(hostile, "workloads", "brokering: {costs: {message: 1s}}, workloads", 1)
	threeAxes := []string{"migration.delay=0,1m,1h", "workloads.0.load=0.5,0.9", "brokering.kind=neighbour,subgrid"}
	for _, c := range []struct {
		stored *results.Stored
		charts int
		says   string
	}{
		{write(t, torus(1)), 6, "Energy by node"},
		{write(t, torus(16)), 25, "net migration"},
		{write(t, strings.Replace(torus(10_000), "1h", "5m", 1)), 26, "Arrows join squares of 10 x 10"},
		{write(t, hostile), 12, script},
		{write(t, toEconomy.Replace(hostile)), 13, "The brokers' schedules"},
		{write(t, costly), 13, "Longest backlog"},
		{write(t, queued), 5, "Cores by queue"},
		{write(t, hostile, "local,subgrid,central"), 6, script},
		{write(t, counting), 7, "The scheme's own tables"},
		{write(t, counting, "counting,local"), 6, "counter_credit"},
		{write(t, torus(49), "local,subgrid"), 7, "Quality against messages"},
		{write(t, torus(4), sevenSchemes), 8, "Max busyness"},
		{write(t, torus(4), threeAxes...), 8, "The gain in turnaround"},
		{write(t, torus(4), `nodes.0.name="`+script+`","=1+1"`, "nodes.0.speed=1,2"), 8, script},
	} {
		v := b.open(c.stored.Path(results.ReportFile))
		if v.Charts != c.charts || v.Scripts > 0 || v.troubles != nil || len(v.Overflowing) > 0 || v.WideTables > 0 ||
			!strings.Contains(v.Text, c.says) {
			t.Errorf("the page that should say %q has %d charts and %d scripts; troubles %q; overflowing %q; %d tables too wide",
				c.says, v.Charts, v.Scripts, v.troubles, v.Overflowing, v.WideTables)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	stored := write(t, hostile)
	page := read(stored, results.ReportFile)
	if strings.Contains(page, "<script") {
		t.Error("the page has a script")
	}
	expectText(t, stored, "figures/node-queues.svg", "&lt;script", `[a]_b%\&amp;é日`)
	expectText(t, stored, "figures/migration.svg", "&lt;script", `[a]_b%\&amp;é日`)
	var texts []string
	for _, path := range must(filepath.Glob(stored.Path("figures/*.svg"))) {
		svg := must(os.ReadFile(path))
		_, element, _ := strings.Cut(string(svg), "<svg")
		pdf := must(os.ReadFile(strings.TrimSuffix(path, "svg") + "pdf"))
		if element == "" || !strings.Contains(page, element) || !bytes.HasPrefix(pdf, []byte("%PDF")) {
			t.Errorf("%s is not in the page, or has no PDF", path)
		}
		for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			if e, ok := must(token, err).(xml.StartElement); ok && e.Name.Local == "script" {
				t.Errorf("%s has a script", path)
			} else if text, ok := token.(xml.CharData); ok {
				texts = append(texts, string(text))
			}
		}
	}
	if !slices.Contains(texts, "=1+1") || !slices.Contains(texts, shorten(script, 20)) {
		t.Errorf("the figures say %q", texts)
	}
	rows := must(csv.NewReader(strings.NewReader(read(stored, "tables/nodes.csv"))).ReadAll())
	if rows[1][0] != script || rows[2][0] != "'=1+1" {
		t.Errorf("rows %q", rows)
	}
	for name, cells := range map[string][]string{
		"tables/nodes.md": {`| \<script\>alert(1)\</script\> |`, "| =1+1 |", `| \[a\]\_b%\\\&é日 |`},
		"tables/nodes.tex": {
			`\textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{} &`,
			"\n=1+1 &", `{[}a{]}\_b\%\textbackslash{}\&é日 &`,
		},
	} {
		for _, cell := range cells {
			if !strings.Contains(read(stored, name), cell) {
				t.Errorf("%s lacks %s", name, cell)
			}
		}
	}
}

func TestAGanttChartPutsEachJobInItsPlace(t *testing.T) {
	t.Parallel()
	stored := write(t, `{nodes: [{name: a, cores: 2}, {name: b, cores: 4}],
		workloads: [{start_at: 1d, jobs: [{node: b, run_time: 100}, {node: a, submit: 50, cores: 3, run_time: 25}]}]}`)
	svg := read(stored, "figures/gantt-1.svg")
	encoded := regexp.MustCompile(`<image preserveAspectRatio="none" .*base64,([^"]*)`).FindStringSubmatch(svg)[1]
	picture := must(png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))))
	var got []byte
	for core := 3; core >= 0; core-- {
		for _, seconds := range []int{10, 45, 55, 70, 80} {
			switch r, _, b, _ := picture.At(seconds*ganttColumns/100, ganttRows-1-(2*core+1)*ganttRows/8).RGBA(); {
			case r > b:
				got = append(got, 'F')
			case r < b:
				got = append(got, 'o')
			default:
				got = append(got, '.')
			}
		}
		got = append(got, ' ')
	}
	if want := "..FF. ..FF. ..FF. ooooo "; string(got) != want {
		t.Errorf("the picture is %s, want %s", got, want)
	}
}

func TestAGainIsAShareOfTheBaselineAndPositiveIfBetter(t *testing.T) {
	t.Parallel()
	stored := write(t, `{nodes: [{}], workloads: [{jobs: [{run_time: 100}]}]}`,
		"nodes.0.speed=1,4,0.5", "workloads.0.jobs.0.run_time=100,200")
	s := newSweep(must(experiment.Load(stored)))
	for cell, want := range map[int]float64{1: -100, 2: 75, 3: 50, 5: -300} {
		if got := s.gainOf(cell, measureNamed(experiment.Turnaround)).percent; math.Abs(got-want) > 1e-9 {
			t.Errorf("cell %d gains %v%%, want %v%%", cell, got, want)
		}
	}
	turnaround := measureNamed(experiment.Turnaround)
	if a, b := s.gainOf(1, turnaround), s.gainOf(2, turnaround); !a.untested || a.borders(b) {
		t.Errorf("seeds that do not differ give %+v", a)
	}
}

func TestOddRunsHaveReports(t *testing.T) {
	t.Parallel()
	odd := []string{
		`{nodes: [{}], workloads: [{jobs: [{cores: 2, run_time: 1}]}]}`,
		`{nodes: [{power: {idle: 0, full: 0}}], workloads: [{jobs: [{run_time: 0}]}]}`,
		`{nodes: [{count: 2, power: {idle: 0, full: 0}}], workloads: [{node: 0, jobs: [{run_time: 1us}]}]}`,
	}
	for _, text := range odd {
		write(t, text, "local,subgrid")
		write(t, text, "nodes.0.speed=1,2", "migration.delay=0,1")
	}
	for _, kind := range []string{"ring", "star", "tree", "full", "links", "mesh"} {
		odd = append(odd, strings.Replace(torus(3), "torus", kind, 1))
	}
	for _, text := range odd {
		page := read(write(t, text), results.ReportFile)
		if strings.Contains(page, "NaN") || strings.Contains(page, "Inf") {
			t.Errorf("the page of %s has a number that is none", text)
		}
	}
}

func TestTicksAreRoundAndInRange(t *testing.T) {
	for ends, want := range map[[2]float64]string{
		{0, 100}:     "0 20 40 60 80 100",
		{-0.3, 0.3}:  "-0.3 -0.2 -0.1 0 0.1 0.2 0.3",
		{1500, 4100}: "1,500 2,000 2,500 3,000 3,500 4,000",
	} {
		var got []string
		for _, tick := range (plainTicks{}).Ticks(ends[0], ends[1]) {
			got = append(got, tick.Label)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v has the ticks %v", ends, got)
		}
	}
}
