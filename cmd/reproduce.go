package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/experiment/repeat"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// replayFlags are the flags of the commands that run a folder's scenario again.
type replayFlags struct {
	outputFlags
	memoryFlags
	data []string
}

func (f *replayFlags) addTo(c *cobra.Command) {
	f.outputFlags.addTo(c)
	f.memoryFlags.addTo(c)
	c.Flags().StringArrayVar(&f.data, "data", nil, "look for the traces under `DIR`, by their hashes (repeatable)")
	cobra.CheckErr(c.MarkFlagDirname("data"))
}

func (a *app) reproduceCommand() *cobra.Command {
	var flags replayFlags
	c := takesFolder(&cobra.Command{
		Use:   "reproduce DIR",
		Short: "Run a folder's run, comparison or sweep again, and compare the results",
		RunE: func(c *cobra.Command, args []string) error {
			stored, err := results.Inspect(args[0])
			if err != nil {
				return err
			}
			status := a.newStatus(flags.quiet)
			options := a.options(status, "repeating", flags.memoryFlags)
			options.Notice = nil // the folder already holds the notices
			v, err := repeat.Run(c.Context(), stored, flags.data, onAllCores(options))
			status.clear()
			if err != nil {
				return withDamage(stored, err)
			}
			failures := []error{show(a, flags.outputFlags, v, func() []string { return verdictLines(stored, v) })}
			for _, difference := range v.Differences {
				failures = append(failures, errors.New(difference))
			}
			return errors.Join(failures...)
		},
	})
	flags.addTo(c)
	return c
}

func verdictLines(stored *results.Stored, v *repeat.Verdict) (lines []string) {
	for _, input := range stored.Run.Inputs {
		lines = append(lines, fmt.Sprintf("The input %s has the same SHA-256, %.16s.", input.File, input.SHA256))
	}
	if v.Original != v.Repeated {
		lines = append(lines, fmt.Sprintf("The folder is from version %s on %s, and this is %s on %s.",
			v.Original.Version, v.Original.Platform, v.Repeated.Version, v.Repeated.Platform))
	}
	if v.Same {
		return append(lines, wrap("Reproduced: "+human.List(v.Compared)+" are the same. "+
			"The report's files are not compared; \"gridweave report\" makes them afresh from these."))
	}
	if len(stored.Damage) > 0 {
		return append(lines, "Not reproduced: the folder is not as it was written.")
	}
	lines = append(lines, fmt.Sprintf("Not reproduced: %d of the %d files differ.", len(v.Differences), len(v.Compared)))
	if repeat.MayBeOfAnotherBuild(stored) {
		lines = append(lines, wrap(repeat.Advice))
	}
	return lines
}
