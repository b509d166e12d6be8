package cmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

// simulationFlags are the flags of every command that simulates.
type simulationFlags struct {
	scenarioFlags
	dir                string
	force, json, quiet bool
	shards             uint16
}

func (f *simulationFlags) addTo(c *cobra.Command) {
	f.scenarioFlags.addTo(c)
	c.Flags().StringVarP(&f.dir, "output", "o", "", "write the results to `DIR` (default: a new folder under results/)")
	c.Flags().BoolVar(&f.force, "force", false, "replace the results that the folder already holds")
	c.Flags().BoolVar(&f.json, "json", false, "print the summary as JSON")
	c.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only errors, and the JSON if asked for")
	c.Flags().Uint16Var(&f.shards, "shards", 0, "divide the nodes among `N` shards; results do not change (default: automatic)")
	cobra.CheckErr(c.MarkFlagDirname("output"))
}

// simulate is what those commands do around their work: read the scenario, find a folder, show the
// progress and print the outcome.
func simulate[T any](
	a *app, c *cobra.Command, path string, flags *simulationFlags,
	work func(*configs.Scenario, gridweave.Options) (*T, error), describe func(outcome *T, dir string) []string,
) error {
	status := a.newStatus(flags.quiet)
	scenario, err := flags.load(c, path, status)
	if err != nil {
		return err
	}
	release, err := flags.chooseDir(path)
	if err != nil {
		return err
	}
	defer release()
	outcome, err := work(scenario, gridweave.Options{
		Dir: flags.dir, Replace: flags.force, Shards: int(flags.shards), Extensions: a.extensions, Log: a.log,
		Notice: status.notice, Progress: func(p gridweave.Progress) { status.show("jobs", p.Ended, p.Expected) },
	})
	status.clear()
	switch {
	case err != nil:
		return err
	case flags.json:
		return printJSON(a, outcome)
	case flags.quiet:
		return nil
	}
	return a.print(describe(outcome, flags.dir))
}

// chooseDir makes a new folder if none was named; making it is what keeps two runs of one second
// apart. Release removes it again if it has stayed empty.
func (f *simulationFlags) chooseDir(scenarioPath string) (release func(), err error) {
	if f.dir != "" {
		return func() {}, nil
	}
	const parent = "results"
	name := strings.TrimSuffix(filepath.Base(scenarioPath), filepath.Ext(scenarioPath)) + time.Now().Format("-20060102-150405")
	madeParent := os.Mkdir(parent, 0o777) == nil
	f.dir = filepath.Join(parent, name)
	for n := 2; ; n++ {
		if err = os.Mkdir(f.dir, 0o777); !errors.Is(err, fs.ErrExist) {
			break
		}
		f.dir = filepath.Join(parent, fmt.Sprint(name, "-", n))
	}
	if err != nil {
		return nil, configs.Invalidf(f.dir, "cannot write results here: %v; choose another folder with -o", errors.Unwrap(err))
	}
	return func() {
		if os.Remove(f.dir) == nil && madeParent {
			_ = os.Remove(parent) // fails, rightly, if another run has used it meanwhile
		}
	}, nil
}

func printJSON[T any](a *app, value *T) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
