package endtoend

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// storedFolder returns a copy of a folder as format 1 was first written, with no checksums.
func storedFolder(t *testing.T, name string) string {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "cmd", "testdata", "stored", "1", name))))
	return dir
}

func storedScenario(t *testing.T, name string) *config.Scenario {
	return must(config.Load(filepath.Join(storedFolder(t, name), results.ScenarioFile)))
}

func optionsFor(dir string) experiment.Options {
	return experiment.Options{Options: simulation.Options{Dir: dir, Catalog: catalogWith()}, Parallel: 2}
}

func filesUnder(dir string) (paths []string) {
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "README.txt" {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// whileChanged calls use with a file changed, and then restores the file.
func whileChanged(path string, change func(text []byte) []byte, use func()) {
	original := must(os.ReadFile(path))
	must(0, os.WriteFile(path, change(bytes.Clone(original)), 0o666))
	use()
	must(0, os.WriteFile(path, original, 0o666))
}

func withoutLastLine(text []byte) []byte {
	return text[:bytes.LastIndexByte(text[:len(text)-1], '\n')+1]
}

func asOnWindows(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

func cutInLastCell(text []byte) []byte { return text[:len(text)-2] }

func withOtherDigit(text []byte) []byte {
	text[max(bytes.LastIndexAny(text, "0123456789"), 0)] ^= 1
	return text
}

// damageIn returns all that is wrong with a folder, and with the runs that it keeps.
func damageIn(dir string) error {
	stored, err := results.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(stored.DamagedRuns()...)
}

func expectRefused(t *testing.T, dir, path string) {
	t.Helper()
	if err := damageIn(dir); !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), filepath.Base(path)) {
		t.Errorf("with %s changed, the error is %v", path, err)
	}
}

func smallSweep(t *testing.T) *experiment.Sweep {
	s := must(experiment.NewSweep(storedScenario(t, "sweep")))
	s.Seeds = 1
	s.JobFiles = true
	return s
}

func TestEveryCutOrAlteredFileIsNoticed(t *testing.T) {
	t.Parallel()
	comparison, sweep := t.TempDir(), t.TempDir()
	e := must(experiment.Comparison(storedScenario(t, "comparison"), "local,subgrid", "", 1))
	must(experiment.Run(t.Context(), e, optionsFor(comparison)))
	must(smallSweep(t).Run(t.Context(), optionsFor(sweep), nil))
	dirs := []string{comparison, sweep}
	for _, name := range []string{"power", "queues", "market"} {
		dirs = append(dirs, t.TempDir())
		must(simulation.Run(t.Context(), storedScenario(t, name), optionsFor(dirs[len(dirs)-1]).Options))
	}
	for _, dir := range dirs {
		for _, path := range filesUnder(dir) {
			whileChanged(path, withoutLastLine, func() { expectRefused(t, dir, path) })
			whileChanged(path, withOtherDigit, func() { expectRefused(t, dir, path) })
			whileChanged(path, asOnWindows, func() { must(0, damageIn(dir)) })
		}
	}
	timeline := filepath.Join(dirs[2], results.TimelineFile)
	must(0, os.Rename(timeline, filepath.Join(dirs[3], results.OutagesFile)))
	expectRefused(t, dirs[2], timeline)
	expectRefused(t, dirs[3], results.OutagesFile)
}

func TestEveryCutTableIsNoticedWithoutChecksums(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"power", "queues", "market", "comparison", "sweep"} {
		dir := storedFolder(t, name)
		must(results.Open(dir))
		for _, path := range must(filepath.Glob(filepath.Join(dir, "*.*"))) {
			whileChanged(path, cutInLastCell, func() { expectRefused(t, dir, path) })
			switch file := filepath.Base(path); {
			case file == results.LedgerFile || file == results.UsersFile:
				// The folder does not say how many rows a scheme's tables have.
			case file == results.ScenarioFile && name != "power" && name != "queues":
				// It ends with a key that may be left out.
			default:
				whileChanged(path, withoutLastLine, func() { expectRefused(t, dir, path) })
			}
		}
	}
}

func TestASweepTakesNothingFromDamagedFiles(t *testing.T) {
	t.Parallel()
	options := optionsFor(t.TempDir())
	var notices []string
	options.Notice = func(text string) { notices = append(notices, text) }
	runs := must(smallSweep(t).Run(t.Context(), options, nil)).Tally.Simulated
	table := filepath.Join(options.Dir, results.RunsFile)
	want := must(os.ReadFile(table))
	expectMended := func(simulated int) {
		t.Helper()
		notices = nil
		s := smallSweep(t)
		s.JobFiles = false
		got := must(s.Run(t.Context(), options, nil)).Tally
		told := strings.Count(strings.Join(notices, "\n"), "cut or altered")
		if got != (experiment.Tally{Simulated: simulated, Kept: runs - simulated}) || told != simulated {
			t.Errorf("tally %+v, with the notices %q", got, notices)
		}
		if err := damageIn(options.Dir); err != nil || !bytes.Equal(must(os.ReadFile(table)), want) {
			t.Errorf("runs.csv differs, or the error is %v", err)
		}
	}
	for _, path := range append(filesUnder(options.Dir), filepath.Join(options.Dir, "runs", "README.txt")) {
		must(0, os.WriteFile(path, asOnWindows(must(os.ReadFile(path))), 0o666))
	}
	expectMended(0)

	kept := must(filepath.Glob(filepath.Join(options.Dir, "runs", "*.json")))
	for _, text := range [][]byte{
		bytes.Replace(must(os.ReadFile(kept[0])), []byte(`"makespan":`), []byte(`"makespan":1`), 1), must(os.ReadFile(kept[1])),
	} {
		must(0, os.WriteFile(kept[0], text, 0o666))
		expectMended(1)
	}
	for _, name := range []string{results.JobsFile, results.RunFile} {
		must(0, os.Truncate(filepath.Join(strings.TrimSuffix(kept[0], ".json"), name), 0))
		expectMended(1)
	}
	summary := filepath.Join(strings.TrimSuffix(kept[0], ".json"), results.SummaryFile)
	must(0, os.Remove(summary))
	expectRefused(t, options.Dir, summary)
	expectMended(1)

	must(0, os.WriteFile(table, withoutLastLine(want), 0o666))
	_, err := smallSweep(t).Run(t.Context(), options, nil)
	if !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), "runs.csv: the file is cut") {
		t.Errorf("going on from a cut table gives %v", err)
	}
	options.Replace = true
	expectMended(0)
}
