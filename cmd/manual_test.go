package cmd

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var full = flag.Bool("full", false, "run the manual's commands at their full size, check its figures, "+
	"and run every scheme on every number of workers")

var (
	shownCommand = regexp.MustCompile(`(?m)^    (?:go run \./cmd/)?(gridweave .*)$`)
	days         = regexp.MustCompile(`duration: \d+d`)
	seeds        = regexp.MustCompile(`seeds: \d+`)
)

// TestTheManualsCommands runs every gridweave command that some pages show, in order and as written. Unless it is to be
// full, the scenarios are cut to some hours, a few nodes and two seeds first, which changes the figures of studies.
func TestTheManualsCommands(t *testing.T) {
	scripts, root := t.TempDir(), must(filepath.Abs(".."))
	for page, figure := range map[string]struct{ made, shown string }{
		"README.md":        {"study/figures/mean_wait.svg", "crossover.svg"},
		"docs/tutorial.md": {"study/figures/gain-mean_turnaround.svg", "break-even.svg"},
		"docs/moves.md":    {"study/figures/gain-mean_turnaround.svg", "break-even-data.svg"},
		"docs/concepts.md": {"round.svg", "round.svg"},
		"docs/messages.md": {"round.svg", "round.svg"},
	} {
		script, commands := "", shownCommand.FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join(root, page)))), -1)
		for _, command := range commands {
			script += "shorten\nexec " + command[1] + "\n"
		}
		if len(commands) < 2 {
			t.Errorf("%s shows no commands", page)
		}
		if *full || !strings.HasPrefix(figure.made, "study/") {
			script += "cmp " + figure.made + " '" + filepath.Join(root, "docs", figure.shown) + "'\n"
		}
		must(0, os.WriteFile(filepath.Join(scripts, filepath.Base(page)+".txt"), []byte(script), 0o666))
	}
	testscript.Run(t, testscript.Params{
		Dir: scripts,
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(filepath.Join(env.WorkDir, "configs"), os.DirFS("../configs"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"shorten": shorten},
	})
}

func shorten(ts *testscript.TestScript, _ bool, _ []string) {
	for pattern := range strings.FieldsSeq("*.yaml configs/*.yaml") {
		for _, path := range must(filepath.Glob(ts.MkAbs(pattern))) {
			if !*full {
				text := days.ReplaceAllString(ts.ReadFile(path), "duration: 4h")
				text = strings.ReplaceAll(text, "16..4096", "4..16")
				ts.Check(os.WriteFile(path, []byte(seeds.ReplaceAllString(text, "seeds: 2")), 0o666))
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
