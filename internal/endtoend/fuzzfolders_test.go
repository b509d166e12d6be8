package endtoend

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/internal/experiment/repeat"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/audit"
	"github.com/gridweave/gridweave/internal/results/report"
)

var word = regexp.MustCompile(`[\w.+-]+|[^\w\s]|\n`)

// An edit replaces some words of one of a folder's files. Editing a true file reaches far deeper into the readers
// than a random text does. The numbers wrap around.
type edit struct {
	file, word, words uint
	text              string
}

func (e edit) apply(dir string) {
	paths := filesUnder(dir)
	path := paths[e.file%uint(len(paths))]
	text := must(os.ReadFile(path))
	words := word.FindAllIndex(text, -1)
	first := e.word % uint(len(words))
	last := first + e.words%(uint(len(words))-first)
	must(0, os.WriteFile(path, slices.Replace(text, words[first][0], words[last][1], []byte(e.text)...), 0o666))
}

// expectReadOrRefused requires that each reader of a folder succeeds, or refuses it as bad input.
func expectReadOrRefused(t *testing.T, dir string) {
	expect := func(err error) bool {
		t.Helper()
		if err != nil && !errors.Is(err, config.ErrInvalid) {
			t.Error(err)
		}
		return err == nil
	}
	stored, err := results.Inspect(dir)
	if !expect(err) {
		return
	}
	_, err = audit.Run(t.Context(), stored)
	expect(err)
	_, err = repeat.Scenario(stored, nil)
	expect(err)
	if expect(errors.Join(stored.Damage...)) {
		expect(report.Write(t.Context(), stored, report.Options{}))
	}
}

// FuzzFolder edits the folders that have no checksums, since an edit of any other stops at those.
func FuzzFolder(f *testing.F) {
	names := []string{"power", "queues", "market", "comparison", "sweep"}
	for i := range uint(len(names)) {
		f.Add(i, 2+i, 100*i, uint(0), "-1e300")
	}
	f.Fuzz(func(t *testing.T, folder, file, word, words uint, text string) {
		dir := storedFolder(t, names[folder%uint(len(names))])
		edit{file, word, words, text}.apply(dir)
		expectReadOrRefused(t, dir)
	})
}

// FuzzFolderWithChecksums requires that a sweep's folder, with its kept runs, passes only if no edit changed it.
func FuzzFolderWithChecksums(f *testing.F) {
	f.Add(uint(1), uint(40), uint(0), "7")
	f.Fuzz(func(t *testing.T, file, word, words uint, text string) {
		dir := filepath.Join(t.TempDir(), "sweep")
		must(smallSweep(t).Run(t.Context(), optionsFor(dir), nil))
		before := contentsOf(dir)
		edit{file, word, words, text}.apply(dir)
		err := damageIn(dir)
		if err == nil && contentsOf(dir) != before || err != nil && !errors.Is(err, config.ErrInvalid) {
			t.Errorf("the error is %v", err)
		}
	})
}

var uncounted = regexp.MustCompile("\r|^\uFEFF")

func contentsOf(dir string) (all string) {
	for _, path := range filesUnder(dir) {
		all += uncounted.ReplaceAllString(string(must(os.ReadFile(path))), "")
	}
	return all
}
