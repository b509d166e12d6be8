package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/results"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			b := results.ThisBuild()
			return a.print([]string{fmt.Sprintf("%s %s, built with %s for %s", b.Program, b.Version, b.Go, b.Platform)})
		},
	}
}
