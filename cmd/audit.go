package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/audit"
)

func (a *app) auditCommand() *cobra.Command {
	var flags outputFlags
	c := takesFolder(&cobra.Command{
		Use:   "audit DIR",
		Short: "Check a run's files against the guarantees, without simulating",
		RunE: func(c *cobra.Command, args []string) error {
			stored, err := results.Inspect(args[0])
			if err != nil {
				return err
			}
			findings, err := audit.Run(c.Context(), stored)
			if err != nil {
				return withDamage(stored, err)
			}
			failures := []error{show(a, flags, findings, func() []string { return auditLines(findings) })}
			for _, check := range findings.Checks {
				for _, example := range check.Examples {
					failures = append(failures, errors.New(example))
				}
			}
			return errors.Join(failures...)
		},
	})
	flags.addTo(c)
	return c
}

func auditLines(f *audit.Findings) (lines []string) {
	for _, check := range f.Checks {
		verdict := "ok"
		if check.Failures > 0 {
			verdict = fmt.Sprintf("FAILED (%d)", check.Failures)
		}
		lines = append(lines, verdict+"\t"+check.Name+"\t"+check.Claim)
	}
	if f.Passed {
		return append(lines, "", "The files of these "+human.Count(f.Jobs, "job")+" keep every guarantee.")
	}
	return append(lines, "", "The files do not keep the guarantees.")
}
