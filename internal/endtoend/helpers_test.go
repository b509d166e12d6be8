package endtoend

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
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
	records, columns := must(csv.NewReader(text).ReadAll()), map[string]int{}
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

// expect checks cells, given as column and text in turn.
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
