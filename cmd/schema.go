package cmd

import (
	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of scenarios, for editors",
		Example: "  gridweave schema > scenario.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := (*gridweave.Catalog)(a.catalog).Schema()
			if err == nil {
				_, err = a.stdout.Write(text)
			}
			return err
		},
	}
}
