package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/configs"
)

// scenarioFlags are the flags of every command that reads a scenario.
type scenarioFlags struct {
	overrides []string
	seed      string
}

func (f *scenarioFlags) addTo(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.overrides, "set", nil, "change one value of the scenario: `PATH=VALUE`, as in nodes.0.policy=easy (repeatable)")
	c.Flags().StringVar(&f.seed, "seed", "", "use the seed `N` in place of the scenario's")
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one scenario file, not %d; \"gridweave init\" lists examples", len(args))
		}
		return nil
	}
	c.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
}

func (f *scenarioFlags) load(path string) (*configs.Scenario, error) {
	scenario, err := configs.Load(path)
	if err != nil {
		return nil, err
	}
	for _, override := range f.overrides {
		key, value, ok := strings.Cut(override, "=")
		if !ok {
			return nil, configs.Invalidf("--set "+override, "there is no \"=\"; write it like nodes.0.policy=easy")
		}
		if scenario, err = scenario.Set(key, value); err != nil {
			return nil, err
		}
	}
	if f.seed != "" {
		return scenario.SetFrom("--seed "+f.seed, "seed", f.seed)
	}
	return scenario, nil
}
