package cmd

import (
	"github.com/spf13/cobra"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of scenarios, for editors",
		Example: "  gridweave schema > scenario.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := a.catalog.Choices().Schema()
			if err == nil {
				_, err = a.stdout.Write(text)
			}
			return err
		},
	}
}
