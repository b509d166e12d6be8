package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
)

func (a *app) initCommand() *cobra.Command {
	var path string
	var force bool
	examples := configs.Examples()
	var names, listing []string
	for _, e := range examples {
		names = append(names, e.Name)
		listing = append(listing, e.Name+"\t"+e.Summary)
	}
	c := &cobra.Command{
		Use:         "init [EXAMPLE]",
		Short:       "Write a commented scenario to start from, or list the examples",
		Args:        cobra.MaximumNArgs(1),
		ValidArgs:   listing,
		Annotations: map[string]string{ownFlags: "yes"},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print(append(listing, "", "Write one with \"gridweave init NAME\"."))
			}
			i := slices.Index(names, strings.TrimSuffix(args[0], ".yaml"))
			if i < 0 {
				return config.Invalidf(args[0], "there is no such example; use one of %s", strings.Join(names, ", "))
			}
			path = cmp.Or(path, names[i]+".yaml")
			if err := writeNew(path, examples[i].Text, 0o666, force, "add --force to replace it"); err != nil {
				return err
			}
			return a.print([]string{fmt.Sprintf("Wrote %s. Simulate it with \"gridweave run %s\".", path, path)})
		},
	}
	c.Flags().StringVarP(&path, "output", "o", "", "write to `FILE` (default: EXAMPLE.yaml)")
	c.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}
