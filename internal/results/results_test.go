package results

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

func TestPercentilesAreWithinTheirStatedError(t *testing.T) {
	random, h := clock.NewStream(1, "test", "histogram"), new(histogram)
	values := make([]float64, 10_001)
	for i := range values {
		if i%10 > 0 {
			values[i] = math.Exp(4 * random.Normal())
		}
		h.add(values[i])
	}
	slices.Sort(values)
	for p := int64(1); p <= 100; p++ {
		if got, want := percentile(h.buckets[:], h.count, p), values[p*100]; got > want || got < want*(1-percentileError) {
			t.Errorf("percentile %d is %v, want %v", p, got, want)
		}
	}
}

func TestFinePercentilesTellMicrosecondsApartNear100Milliseconds(t *testing.T) {
	h := new(fineHistogram)
	for i := range 1000 {
		h.add((100*clock.Millisecond + clock.Duration(1000-i)).Seconds())
	}
	p := h.percentiles()
	for exact, got := range map[float64]float64{0.1005: p.P50, 0.1009: p.P90, 0.10095: p.P95, 0.10099: p.P99, 0.101: p.Max} {
		if got > exact || got < exact*(1-finePercentileError) {
			t.Errorf("the percentile is %v, want %v", got, exact)
		}
	}
}

func TestTheTimelineDoublesItsStepAndKeepsItsSums(t *testing.T) {
	line := newTimeline(5e6, clock.Second, nil)
	line.change(5e6, nodes.Change{Busy: 3})
	line.change(10_005e6, nodes.Change{Busy: -3})
	sum := 0.0
	for _, row := range line.rows {
		sum += row.busy
	}
	if line.step != 8*clock.Second || len(line.rows) != 1250 || sum != 30_000 {
		t.Errorf("%d rows of %v, with %v core-seconds", len(line.rows), line.step, sum)
	}
}

func claimed(dir string, replace bool) (*folder, error) {
	f := &folder{dir: dir, replace: replace}
	return f, f.claim()
}

// finish fills a folder with files that hold the given text.
func finish(t *testing.T, dir string, replace bool, text string) error {
	t.Helper()
	f, err := claimed(dir, replace)
	defer f.release()
	if err != nil {
		return err
	}
	for _, name := range resultFiles[1:] {
		err = errors.Join(err, writeFile(f, name, []byte(text)))
	}
	return errors.Join(err, writeJSON(f, RunFile, &Run{Build: ThisBuild()}), f.commit())
}

func TestResultsAreReplacedOnlyWhenAskedAndOnlyWhenTheNewAreWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	expect := func(want string) {
		t.Helper()
		entries, _ := os.ReadDir(dir)
		if got, _ := os.ReadFile(filepath.Join(dir, JobsFile)); string(got) != want || len(entries) != len(resultFiles) {
			t.Fatalf("the folder has %v, with %q; want %q", entries, got, want)
		}
	}
	if err := finish(t, dir, false, "first"); err != nil {
		t.Fatal(err)
	}
	err := finish(t, dir, false, "second")
	if !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), "--force") {
		t.Errorf("error %v", err)
	}
	abandoned, _ := claimed(dir, true)
	_ = writeFile(abandoned, JobsFile, []byte("third"))
	abandoned.release()
	expect("first")

	// A writer that is killed leaves its subfolder and its lock file, but holds no lock.
	killed := filepath.Join(dir, stagingPrefix+"1")
	if err := errors.Join(os.Mkdir(killed, 0o777), os.WriteFile(filepath.Join(dir, lockFile), nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	if err := finish(t, dir, true, "fifth"); err != nil {
		t.Fatal(err)
	}
	expect("fifth")
}

func TestAFolderWithAnythingElseIsNeverReplaced(t *testing.T) {
	for _, name := range []string{"notes.txt", ScenarioFile, JobsFile, RunFile} {
		dir := t.TempDir()
		if name == "notes.txt" {
			_ = finish(t, dir, false, "results")
		}
		_ = os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o666)
		if err := finish(t, dir, true, "new"); !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"site-1": "site-1", "-1": "-1", "": "", "=1+1": "'=1+1", "+A1": "'+A1", "-x": "'-x", `a"b`: `"a""b"`, "a;=1": `"a;=1"`,
		"'=1": "''=1", "'a": "'a",
	} {
		if got := escape(text); got != want {
			t.Errorf("%s becomes %s, want %s", text, got, want)
		}
	}
}
