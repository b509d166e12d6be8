package transcript

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/subgrid"
)

func TestEveryKindOfLine(t *testing.T) { Run(t, "testdata/*.txt") }

const (
	scenario = "nodes: [{name: a}]\nworkloads: [{node: 0, jobs: [{run_time: 10}]}]"
	lines    = "0s   a gets w0!1\n0s   a starts w0!1\n10s  a completes w0!1\n"
)

// checkText checks a file with this text, and returns what it holds afterwards.
func checkText(t *testing.T, text string, update bool, extensions ...gridweave.Extension) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "case.txt")
	catalog, err := gridweave.NewCatalog(extensions...)
	if err := errors.Join(err, os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	verdict := check(t.Context(), path, catalog, update)
	after, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(after), verdict
}

func TestADifferenceFailsAndIsShown(t *testing.T) {
	text := scenario + separator + strings.Replace(lines, "10s", "11s", 1)
	after, err := checkText(t, text, false)
	if err == nil || !strings.Contains(err.Error(), "-11s  a completes w0!1\n+10s  a completes w0!1") {
		t.Errorf("error %v", err)
	}
	if after != text {
		t.Errorf("the file was changed to\n%s", after)
	}
}

func TestAFileWithNoExpectedLinesFails(t *testing.T) {
	if _, err := checkText(t, scenario, false); err == nil || !strings.Contains(err.Error(), updateVariable) {
		t.Errorf("error %v", err)
	}
}

func TestAnUpdateWritesTheLinesAndKeepsTheScenario(t *testing.T) {
	for _, rest := range []string{"", "\n----", separator + "5s  a naps\n"} {
		if after, err := checkText(t, scenario+rest, true); err != nil || after != scenario+separator+lines {
			t.Errorf("error %v, and the file is\n%s", err, after)
		}
	}
}

func TestAFileSavedOnWindowsPasses(t *testing.T) {
	text := "\uFEFF" + strings.ReplaceAll(scenario+separator+lines+"\n", "\n", "\r\n")
	if _, err := checkText(t, text, false); err != nil {
		t.Error(err)
	}
}

func TestAMistakeInTheScenarioNamesItsLine(t *testing.T) {
	_, err := checkText(t, "\n"+scenario+"\nsede: 1"+separator, false)
	if !errors.Is(err, configs.ErrInvalid) || !strings.Contains(err.Error(), "case.txt:4") {
		t.Errorf("error %v", err)
	}
}

func TestAMessageThatItsSchemeDoesNotListFails(t *testing.T) {
	unlisted := gridweave.Scheme[subgrid.Settings]{Name: "mine", Agent: subgrid.Backfill}
	_, err := checkText(t, scenario+"\nbrokering: {kind: mine}", true, unlisted)
	if err != nil {
		t.Errorf("a lone node sends nothing, but: %v", err)
	}
	_, err = checkText(t, strings.Replace(scenario, "name: a", "count: 2", 1)+"\nbrokering: {kind: mine}", true, unlisted)
	if err == nil || !strings.Contains(err.Error(), "list it among its scheme's Messages") {
		t.Errorf("error %v", err)
	}
}
