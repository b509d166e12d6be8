package cmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/input/config"
)

// scenarioFlags are the flags of every command that reads a scenario.
type scenarioFlags struct {
	overrides []string
	seed      string
}

func (f *scenarioFlags) addTo(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.overrides, "set", nil,
		"change one value of the scenario: `PATH=VALUE`, as in nodes.0.policy=easy (repeatable)")
	c.Flags().StringVar(&f.seed, "seed", "", "use the seed `N` in place of the scenario's")
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one scenario file, not %d; \"gridweave init\" lists examples", len(args))
		}
		return nil
	}
	c.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
}

// An override is PATH=VALUE, and what to call it in messages.
type override struct {
	source, text string
}

// load reads a scenario and applies the overrides. Those from the environment and the settings file
// come first, each with a notice, because they change results without showing in the command line.
func (f *scenarioFlags) load(c *cobra.Command, path string, status *status) (*config.Scenario, error) {
	scenario, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	overrides := slices.Clone(status.app.outsideOverrides)
	for _, o := range overrides {
		status.notice("applying " + o.source)
	}
	for _, text := range f.overrides {
		overrides = append(overrides, override{"--set " + text, text})
	}
	if c.Flag("seed").Changed {
		overrides = append(overrides, override{"--seed " + f.seed, "seed=" + strconv.Quote(f.seed)})
	}
	for _, o := range overrides {
		key, value, ok := strings.Cut(o.text, "=")
		if !ok {
			return nil, config.Invalidf(o.source, "there is no \"=\"; write it like nodes.0.policy=easy")
		}
		if scenario, err = scenario.SetFrom(o.source, key, value); err != nil {
			return nil, err
		}
	}
	return scenario, nil
}
