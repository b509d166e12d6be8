package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

var (
	shownScript = regexp.MustCompile("(?ms)^```python\n(.*?)^```$")
	// shownStep matches a command, with the output that the page shows for it, if any.
	shownStep = regexp.MustCompile("(?m)^    (gridweave .*)\n(?:\n(?:[^ `#\n].*\n)*\n?```\n([^`]*)```)?")
)

// TestTheTutorialOnScripts runs the page's script and commands, and expects each line of the output that it shows. Unless it
// is to be full, no report is written, and the scenario is cut to some hours before the comparison, whose figures then differ.
func TestTheTutorialOnScripts(t *testing.T) {
	page := string(must(os.ReadFile("../docs/script-tutorial.md")))
	script, outputs := "", 0
	if !*full {
		script = "env GRIDWEAVE_REPORT=never\n"
	}
	for _, step := range shownStep.FindAllStringSubmatch(page, -1) {
		command, output := step[1], step[2]
		if output != "" {
			outputs++
		}
		if strings.HasPrefix(command, "gridweave compare") && !*full {
			script += "replace script.yaml 14d 4h\n"
			output = ""
		}
		script += "exec " + command + "\n"
		for line := range strings.Lines(output) {
			script += "stdout '^" + regexp.QuoteMeta(strings.TrimSuffix(line, "\n")) + "$'\n"
		}
	}
	if outputs != 2 {
		t.Errorf("the page shows %d outputs, want those of messages and compare", outputs)
	}
	file := filepath.Join(t.TempDir(), "tutorial.txt")
	must(0, os.WriteFile(file, []byte(script+"-- mine.star --\n"+shownScript.FindStringSubmatch(page)[1]), 0o666))
	testscript.Run(t, testscript.Params{Files: []string{file}, Cmds: commands})
}

func TestTheFirstScriptOfTheReferenceMovesJobs(t *testing.T) {
	dir := t.TempDir()
	script := shownScript.FindSubmatch(must(os.ReadFile("../docs/scripts.md")))[1]
	must(0, os.WriteFile(filepath.Join(dir, "spill.star"), script, 0o666))
	scenario := must(configs.Parse(filepath.Join(dir, "test.yaml"), []byte(`
nodes: [{count: 2}]
workloads: [{node: 0, jobs: [{run_time: 9}, {run_time: 9}, {run_time: 9}]}]
brokering: {kind: script, file: spill.star, params: {limit: 1.5}}`)))
	summary, err := gridweave.Run(t.Context(), scenario, gridweave.Options{})
	if err != nil || summary.Migrations != 1 {
		t.Errorf("error %v, summary %+v", err, summary)
	}
}
