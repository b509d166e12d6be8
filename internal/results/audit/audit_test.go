package audit

import (
	"bytes"
	"encoding/csv"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/results"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Job 3 moves from a to b, and follows job 2 on its cores.
const scenario = `{nodes: [
	{name: a, cores: 2, power: {idle: 10, full: 30}}, {name: b, cores: 2, speed: 2, power: {idle: 10, full: 30}}],
	migration: {delay: 1s, data: 1MB}, measures: {timeline_step: 20s}, workloads: [{jobs: [
	{node: a, cores: 2, run_time: 100}, {node: b, cores: 2, run_time: 40, estimate: 400},
	{node: a, submit: 1, cores: 2, run_time: 50, estimate: 30}, {node: b, submit: 2, cores: 3, run_time: 1}]}]}`

// A forger changes a run's files, and gives them a digest and checksums to match.
type forger struct {
	*testing.T
	*results.Stored
}

func newForger(t *testing.T, scenario string) forger {
	dir := t.TempDir()
	must(gridweave.Run(t.Context(), must(configs.Parse("test.yaml", []byte(scenario))), gridweave.Options{Dir: dir}))
	f := forger{t, must(results.Open(dir))}
	if failed := f.audit(false); failed != nil {
		t.Fatalf("the true files fail %v", failed)
	}
	return f
}

func (f forger) findings(forge bool) (*Findings, error) {
	stored, err := results.Inspect(f.Dir)
	if err == nil && forge {
		stored.Damage = nil
		stored.Summary.Digest, err = stored.Digest()
	}
	if err != nil {
		return nil, err
	}
	return Run(f.Context(), stored)
}

// audit returns the checks that fail.
func (f forger) audit(forge bool) (failed []string) {
	findings, err := f.findings(forge)
	if err != nil {
		return []string{"unreadable"}
	}
	for _, c := range findings.Checks {
		if c.Failures > 0 {
			failed = append(failed, c.Name)
		}
	}
	if findings.Passed != (failed == nil) {
		f.Errorf("passed is %v, and %v failed", findings.Passed, failed)
	}
	return failed
}

// alter changes a file, and returns what restores it.
func (f forger) alter(name string, change func(text []byte) []byte) (restore func()) {
	original := must(os.ReadFile(f.Path(name)))
	write := func(text []byte) {
		if err := os.WriteFile(f.Path(name), text, 0o666); err != nil {
			f.Fatal(err)
		}
	}
	write(change(slices.Clone(original)))
	return func() { write(original) }
}

func (f forger) with(name string, change func(text []byte) []byte, forge bool) []string {
	restore := f.alter(name, change)
	defer restore()
	return f.audit(forge)
}

// examplesWith returns what the audit says of a forged file.
func (f forger) examplesWith(name string, change func(text []byte) []byte) string {
	restore := f.alter(name, change)
	defer restore()
	var examples []string
	for _, c := range must(f.findings(true)).Checks {
		examples = append(examples, c.Examples...)
	}
	return strings.Join(examples, "\n")
}

func inRows(change func(rows [][]string) [][]string) func([]byte) []byte {
	return func(text []byte) []byte {
		var out bytes.Buffer
		_ = csv.NewWriter(&out).WriteAll(change(must(csv.NewReader(bytes.NewReader(text)).ReadAll())))
		return out.Bytes()
	}
}

func TestEveryChangedCellIsFound(t *testing.T) {
	f := newForger(t, scenario)
	// Only the digest vouches for these, since nothing else in the files follows from them.
	free := []string{"profile", "metadata", "reason", "promised_finish", "consumed_energy", "dynamic_energy"}
	rowToChange := map[string]int{
		results.JobsFile: 3, results.NodesFile: 2, results.MigrationsFile: 1, results.TimelineFile: 2,
		results.MessageTimelineFile: 2, results.LinksFile: 1,
	}
	for name, row := range rowToChange {
		r := f.Read(name)
		for i, column := range r.Columns {
			change := inRows(func(rows [][]string) [][]string {
				if x, err := strconv.ParseFloat(rows[row][i], 64); err == nil {
					rows[row][i] = strconv.FormatFloat(x+1, 'f', -1, 64)
				} else if rows[row][i] == "a" {
					rows[row][i] = "b"
				} else {
					rows[row][i] = "a"
				}
				return rows
			})
			if f.with(name, change, false) == nil || !slices.Contains(free, column) && f.with(name, change, true) == nil {
				t.Errorf("a change of %s in %s passes", column, name)
			}
		}
		must(0, r.Close())
	}
}

func TestEveryChangedFigureOfTheSummaryIsFound(t *testing.T) {
	f := newForger(t, scenario)
	// The audit cannot derive these. Only reproducing the run finds a change in them.
	free := []string{"p50", "p90", "p95", "p99", "relative_error", "regrets", "withdrawals", "energy", "brokers"}
	text := must(os.ReadFile(f.Path(results.SummaryFile)))
	text, _, _ = bytes.Cut(text, []byte(`"records"`))
	busiest := bytes.Index(text, []byte(`"busiest_actor"`))
	for _, at := range regexp.MustCompile(`"(\w+)": ()\d`).FindAllSubmatchIndex(text, -1) {
		key := string(text[at[2]:at[3]])
		if slices.Contains(free, key) || key == "messages" && at[0] > busiest {
			continue
		}
		if f.with(results.SummaryFile, func(text []byte) []byte { return slices.Insert(text, at[4], '1') }, true) == nil {
			t.Errorf("a change of %s passes", key)
		}
	}
}

func TestEachGuaranteeHasItsCheck(t *testing.T) {
	f := newForger(t, scenario)
	replace := func(pairs ...string) func([]byte) []byte {
		return func(text []byte) []byte { return []byte(strings.NewReplacer(pairs...).Replace(string(text))) }
	}
	for _, c := range []struct {
		file, check string
		change      func([]byte) []byte
	}{
		{results.JobsFile, "jobs", inRows(func(rows [][]string) [][]string { return slices.Delete(rows, 1, 2) })},
		{results.JobsFile, "jobs", inRows(func(rows [][]string) [][]string { return append(rows, rows[1]) })},
		{results.JobsFile, "order", inRows(func(rows [][]string) [][]string { slices.Reverse(rows[1:]); return rows })},
		{results.JobsFile, "cores", replace(",0-1,", ",1-2,")},
		{results.JobsFile, "cores", replace(",0-1,", ",0 0,")},
		{results.JobsFile, "cores", inRows(func(rows [][]string) [][]string { rows[3][8] = "19"; return rows })},
		{results.JobsFile, "times", replace(",2,100,1,", ",2,99,1,")},
		{results.JobsFile, "unreadable", func(text []byte) []byte { return text[:len(text)-30] }},
		{results.ScenarioFile, "migrations", replace("delay: 1s", "delay: 2s")},
		{results.ScenarioFile, "scenario", replace("kind: subgrid", "kind: local")},
		{results.ScenarioFile, "scenario", replace("policy: conservative", "policy: easy")},
		{results.SummaryFile, "scenario", replace(`"silent": false`, `"silent": true`)},
		{results.SummaryFile, "figures", replace(`"tables": {}`, `"tables": {"../jobs.csv": 4}`)},
		{results.SummaryFile, "unreadable", replace(`"tables": {}`, `"tables": {"bids.csv": 4}`)},
		{results.ScenarioFile, "scenario", replace("warm_up: 0", "warm_up: 1")},
		{results.TimelineFile, "figures", inRows(func(rows [][]string) [][]string {
			rows[1][2], rows[3][2] = rows[3][2], rows[1][2]
			return rows
		})},
		{results.MessageTimelineFile, "figures", inRows(func(rows [][]string) [][]string { return rows[:1] })},
		{results.MessageTimelineFile, "figures", replace(",plan,", ",plot,")},
		{results.MessageTimelineFile, "order", inRows(func(rows [][]string) [][]string { return append(rows, rows[1]) })},
		{results.MigrationsFile, "migrations", inRows(func(rows [][]string) [][]string { return rows[:1] })},
		{results.NodesFile, "energy", inRows(func(rows [][]string) [][]string { rows[1][13] = "5"; return rows })},
	} {
		if failed := f.with(c.file, c.change, true); !slices.Contains(failed, c.check) {
			t.Errorf("a change of %s fails %v, want %s", c.file, failed, c.check)
		}
	}
	asOnWindows := func(text []byte) []byte { return append([]byte("\uFEFF"), replace("\n", "\r\n")(text)...) }
	if failed := f.with(results.JobsFile, asOnWindows, false); failed != nil {
		t.Errorf("Windows line ends fail %v", failed)
	}
}

func TestAChangeInTheServersTablesIsFound(t *testing.T) {
	f := newForger(t, "{brokering: {kind: central-push, costs: {message: 100ms}}, "+scenario[1:])
	set := func(row, column int, cell string) func([]byte) []byte {
		return inRows(func(rows [][]string) [][]string { rows[row][column] = cell; return rows })
	}
	const broker = 3
	for column, cell := range []string{"other", "node", "c", "0", "1.9", "0.99", "9", "0", "9", "true"} {
		if f.with(results.ServersFile, set(broker, column, cell), true) == nil {
			t.Errorf("%s in column %d of %s passes", cell, column, results.ServersFile)
		}
	}
	for column, cell := range []string{"other", "node", "9", "9", "9"} {
		if f.with(results.BacklogFile, set(2, column, cell), true) == nil {
			t.Errorf("%s in column %d of %s passes", cell, column, results.BacklogFile)
		}
	}
	if f.with(results.ServersFile, inRows(func(rows [][]string) [][]string { return slices.Delete(rows, 2, 3) }), true) == nil {
		t.Error("a missing row passes")
	}
	for _, pattern := range []string{`("max_busyness": )0`, `("busiest_server": {\s*"name": ")`} {
		forge := func(text []byte) []byte { return regexp.MustCompile(pattern).ReplaceAll(text, []byte("${1}1")) }
		if failed := f.with(results.SummaryFile, forge, true); !slices.Contains(failed, "figures") {
			t.Errorf("a change of %s fails %v", pattern, failed)
		}
	}
}
