package repeat

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// folder makes a folder with those files, but for the empty ones.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if text == "" {
			continue
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheFirstDifferenceIsNamed(t *testing.T) {
	sameVersion, otherVersion := comparer{}, comparer{otherBuild: true}
	const (
		runs, summary = results.RunsFile, results.SummaryFile
		table         = "label,seed,wait\na,1,5\nb,1,7\n"
		wider         = "label,seed,wait,counter_x\na,1,5,0\nb,1,7,2\n"
	)
	for name, c := range map[string]struct {
		comparer
		file, old, again string
		want             string // what follows the file's path; "" if there is no difference
	}{
		"equal tables": {sameVersion, runs, table, table, ""},
		"changed cell": {otherVersion, runs, table, "label,seed,wait\na,1,5\nb,1,8\n",
			`:3 (b, seed 1): wait was "7", and is now "8"`},
		"added row": {otherVersion, runs, table, table + "c,1,9\n",
			":3: the table ends here, and the repeat goes on (c, seed 1)"},
		"lost row": {otherVersion, runs, table + "c,1,9\n", table, ":4: the repeat ends before this row (c, seed 1)"},

		"column added by a later version": {otherVersion, runs, table, wider, ""},
		"column added by the same one":    {sameVersion, runs, table, wider, `:1: the column "counter_x" is missing`},
		"lost column":                     {otherVersion, runs, wider, table, `:1: the repeat has no column "counter_x"`},
		"column added within the digest": {otherVersion, results.JobsFile, "b\n1\n", "a,b\n0,1\n",
			`:1: the column "a" is missing`},
		"a sweep's names of runs": {sameVersion, runs, "run\nab\n", "run\ncd\n", ""},
		"a scheme's column run":   {sameVersion, "own.csv", "run\n1\n", "run\n2\n", `:2: run was "1", and is now "2"`},

		"missing file": {otherVersion, runs, "", table, ": the file is missing"},

		"other layout": {sameVersion, summary, `{"a": 1, "b": [2]}`, `{"b":[ 2 ],"a":1}`, ""},
		"changed key": {otherVersion, summary, `{"a": {"b": [1, 2]}, "z": 1}`, `{"a": {"b": [1, 3]}, "z": 2}`,
			": a.b.1 was 2, and is now 3"},
		"lost key":                     {otherVersion, summary, `{"a": 1}`, `{}`, ": a was 1, and is now absent"},
		"key added by a later version": {otherVersion, summary, `{}`, `{"a": 1}`, ""},
		"key added by the same one":    {sameVersion, summary, `{}`, `{"a": 1}`, ": a was absent, and is now 1"},
		"reworded by a later version":  {otherVersion, summary, `{"verdict": ["a"]}`, `{"verdict": ["b"]}`, ""},
		"reworded by the same one": {sameVersion, summary, `{"verdict": ["a"]}`, `{"verdict": ["b"]}`,
			`: verdict.0 was "a", and is now "b"`},
		"added notice":   {sameVersion, summary, `{"notices": []}`, `{"notices": ["a"]}`, ""},
		"dropped notice": {otherVersion, summary, `{"notices": ["a"]}`, `{"notices": []}`, ""},
		"a counter named notices": {otherVersion, summary, `{"counters": {"notices": 1}}`, `{"counters": {"notices": 2}}`,
			": counters.notices was 1, and is now 2"},
	} {
		old := &results.Stored{Dir: folder(t, map[string]string{c.file: c.old})}
		again := &results.Stored{Dir: folder(t, map[string]string{c.file: c.again})}
		got, err := c.firstDifference(old, again, c.file)
		if err != nil || strings.TrimPrefix(got, old.Path(c.file)) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestAnInputIsFoundByItsHash(t *testing.T) {
	const original, edited = "the trace", "another trace"
	hash, err := results.HashFile(filepath.Join(folder(t, map[string]string{"a": original}), "a"))
	if err != nil {
		t.Fatal(err)
	}
	type files = map[string]string
	for name, c := range map[string]struct {
		files         files
		want, mistake string
	}{
		"where it was":      {files: files{"old/a.swf": original, "data/a.swf": original}, want: "old/a.swf"},
		"in the folder":     {files: files{"old/a.swf": edited, "out/a.swf": original}, want: "out/a.swf"},
		"beside the folder": {files: files{"a.swf": original}, want: "a.swf"},
		"renamed":           {files: files{"data/a.swf": edited, "data/deep/b": original}, want: "data/deep/b"},
		"namesake first":    {files: files{"data/0": original, "data/z/a.swf": original}, want: "data/z/a.swf"},
		"only edited":       {files: files{"data/a.swf": edited}, mistake: "not the file that the run read"},
		"nowhere":           {files: files{"data/b.swf": edited}, mistake: "or under any --data"},
		"no data folder":    {mistake: "name a folder of traces"},
	} {
		root, err := filepath.EvalSymlinks(folder(t, c.files))
		if err != nil {
			t.Fatal(err)
		}
		s := searcher{data: []string{filepath.Join(root, "data")}, hashes: map[string]string{}}
		input := results.Input{File: `traces\a.swf`, Path: filepath.Join(root, "old", "a.swf"), SHA256: hash}
		got, err := s.find(&results.Stored{Dir: filepath.Join(root, "out")}, input)
		if c.mistake == "" && (err != nil || got != filepath.Join(root, c.want)) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
		if c.mistake != "" && (!errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), c.mistake)) {
			t.Errorf("%s: got %s, %v; want the error %q", name, got, err, c.mistake)
		}
	}
}
