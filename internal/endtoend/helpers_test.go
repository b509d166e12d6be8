package endtoend

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// parse reads a scenario with overrides of the form PATH=VALUE.
func parse(text string, overrides ...string) *configs.Scenario {
	scenario := must(configs.Parse("test.yaml", []byte(text)))
	for _, o := range overrides {
		path, value, _ := strings.Cut(o, "=")
		scenario = must(scenario.Set(path, value))
	}
	return scenario
}

// result is a finished run, read back as a user would read it.
type result struct {
	*gridweave.Summary
	dir string
}

func simulate(t *testing.T, text string, overrides ...string) result {
	t.Helper()
	return simulateWith(t, gridweave.Options{}, parse(text, overrides...))
}

func simulateWith(t *testing.T, options gridweave.Options, scenario *configs.Scenario) result {
	t.Helper()
	options.Dir = t.TempDir()
	summary, err := gridweave.Run(t.Context(), scenario, options)
	if err != nil {
		t.Fatal(err)
	}
	return result{summary, options.Dir}
}

// summarise runs a scenario without keeping its files.
func summarise(t *testing.T, text string, overrides ...string) *gridweave.Summary {
	t.Helper()
	summary, err := gridweave.Run(t.Context(), parse(text, overrides...), gridweave.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func (r result) file(name string) []byte { return must(os.ReadFile(filepath.Join(r.dir, name))) }

func (r result) table(name string) []row { return readTable(filepath.Join(r.dir, name+".csv")) }

func (r result) jobsByID() map[string]row {
	jobs := map[string]row{}
	for _, j := range r.table("jobs") {
		jobs[j.text("job_id")] = j
	}
	return jobs
}

func (r result) noticed(text string) bool {
	return strings.Contains(strings.Join(r.Notices, "\n"), text)
}

type row struct {
	columns map[string]int
	cells   []string
}

func readTable(path string) (rows []row) {
	var text io.Reader = bytes.NewReader(must(os.ReadFile(path)))
	if strings.HasSuffix(path, ".gz") {
		text = must(gzip.NewReader(text))
	}
	records := must(csv.NewReader(text).ReadAll())
	columns := map[string]int{}
	for i, name := range records[0] {
		columns[name] = i
	}
	for _, cells := range records[1:] {
		rows = append(rows, row{columns, cells})
	}
	return rows
}

func (r row) String() string { return strings.Join(r.cells, ",") }

func (r row) text(column string) string {
	i, ok := r.columns[column]
	if !ok {
		panic("no column " + column)
	}
	return r.cells[i]
}

func (r row) number(column string) float64 { return must(strconv.ParseFloat(r.text(column), 64)) }

func (r row) time(column string) clock.Time { return clock.Time(math.Round(r.number(column) * 1e6)) }

// expect checks cells, given as pairs of a column's name and the text wanted there.
func (r row) expect(t *testing.T, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.text(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s is %q, want %q, in %v", pairs[i], got, pairs[i+1], r)
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func catalogWith(extensions ...gridweave.Extension) *simulation.Catalog {
	return (*simulation.Catalog)(must(gridweave.NewCatalog(extensions...)))
}

func overviewOf(t testing.TB, scenario *configs.Scenario) *simulation.Overview {
	t.Helper()
	return must(simulation.Check(t.Context(), (*config.Scenario)(scenario), simulation.Options{Catalog: catalogWith()}))
}

// listed writes a workload of jobs, each "submit cores run_time" and perhaps an estimate. Their ids
// count from 1.
func listed(jobs ...string) string {
	var entries []string
	for _, j := range jobs {
		var pairs []string
		for i, value := range strings.Fields(j) {
			pairs = append(pairs, []string{"submit", "cores", "run_time", "estimate", "memory"}[i]+": "+value)
		}
		entries = append(entries, "{"+strings.Join(pairs, ", ")+"}")
	}
	return "{node: 0, jobs: [" + strings.Join(entries, ", ") + "]}"
}

func oneNode(node string, jobs ...string) string {
	return "{nodes: [{" + node + "}], workloads: [" + listed(jobs...) + "]}"
}

func repeated(n int, job string) []string {
	return strings.Split(strings.Repeat("\n"+job, n)[1:], "\n")
}

func expectColumn(t *testing.T, r result, column, want string) {
	t.Helper()
	jobs, got := r.jobsByID(), []string{}
	for id := range len(jobs) {
		got = append(got, jobs[fmt.Sprint(id+1)].text(column))
	}
	if strings.Join(got, "|") != want {
		t.Errorf("%s is %s, want %s", column, strings.Join(got, "|"), want)
	}
}

func swf(jobs ...string) (text string) {
	for _, j := range jobs {
		var id, submit, runTime int
		must(fmt.Sscan(j, &id, &submit, &runTime))
		text += fmt.Sprintf("%d %d -1 %d 1 -1 -1 1 %[3]d -1 1 1 1 -1 1 -1 -1 -1\n", id, submit, runTime)
	}
	return text
}

func example(name string) string { return string(must(os.ReadFile("../../configs/" + name + ".yaml"))) }

// batches lists jobs, each batch as "COUNT USER SUBMIT RUN_TIME CORES" and any further keys.
func batches(all ...string) string {
	var jobs []string
	for _, batch := range all {
		var count int
		f := append(strings.SplitN(batch, " ", 6), "")
		must(fmt.Sscan(f[0], &count))
		for range count {
			job := fmt.Sprintf("{user: %s, submit: %s, run_time: %s, cores: %s, %s}", f[1], f[2], f[3], f[4], f[5])
			jobs = append(jobs, job)
		}
	}
	return "workloads.0.jobs=[" + strings.Join(jobs, ", ") + "]"
}

func expectRefusals(t *testing.T, scenario string, wants map[string]string) {
	t.Helper()
	for overrides, want := range wants {
		err := gridweave.Check(t.Context(), parse(scenario, strings.Split(overrides, ";")...), gridweave.Options{})
		if !errors.Is(err, configs.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %s", overrides, err, want)
		}
	}
}

func expectSameFiles(t *testing.T, want, got result) {
	t.Helper()
	for _, entry := range must(os.ReadDir(want.dir)) {
		if name := entry.Name(); name != "run.json" && !bytes.Equal(want.file(name), got.file(name)) {
			t.Errorf("%s differs", name)
		}
	}
}
