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

// outputFlags are the flags of every command that simulates.
type outputFlags struct {
	dir                string
	force, json, quiet bool
	shards             uint16
}

func (f *outputFlags) addTo(c *cobra.Command) {
	c.Flags().StringVarP(&f.dir, "output", "o", "", "write the results to `DIR` (default: a new folder under results/)")
	c.Flags().BoolVar(&f.force, "force", false, "replace the results that the folder already holds")
	c.Flags().BoolVar(&f.json, "json", false, "print the summary as JSON")
	c.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only errors, and the JSON if asked for")
	c.Flags().Uint16Var(&f.shards, "shards", 0, "divide the nodes among `N` shards; results do not change (default: automatic)")
	cobra.CheckErr(c.MarkFlagDirname("output"))
}

func (a *app) runCommand() *cobra.Command {
	var input scenarioFlags
	var output outputFlags
	c := &cobra.Command{
		Use:     "run SCENARIO",
		Short:   "Simulate a scenario, print a summary and write a results folder",
		Example: "  gridweave run torus.yaml\n  gridweave run torus.yaml --set brokering.kind=local -o results/local",
		RunE: func(c *cobra.Command, args []string) error {
			status := a.newStatus(output.quiet)
			scenario, err := input.load(c, args[0], status)
			if err != nil {
				return err
			}
			release, err := output.chooseDir(args[0])
			if err != nil {
				return err
			}
			defer release()
			summary, err := gridweave.Run(c.Context(), scenario, gridweave.Options{
				Dir: output.dir, Replace: output.force, Shards: int(output.shards), Extensions: a.extensions, Log: a.log,
				Notice: status.notice, Progress: func(p gridweave.Progress) { status.show("jobs", p.Ended, p.Expected) },
			})
			status.clear()
			switch {
			case err != nil:
				return err
			case output.json:
				return printJSON(a, summary)
			case output.quiet:
				return nil
			}
			return a.print(summaryLines(summary, output.dir))
		},
	}
	input.addTo(c)
	output.addTo(c)
	return c
}

// chooseDir makes a new folder if none was named; making it is what keeps two runs of one second
// apart. Release removes it again if it has stayed empty.
func (f *outputFlags) chooseDir(scenarioPath string) (release func(), err error) {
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
