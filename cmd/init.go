package cmd

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
)

const scriptEnding = ".star"

// startingPoints returns the shipped scenarios, and then the scripts under the names of their files.
func startingPoints() []configs.Example {
	all := configs.Examples()
	for _, script := range configs.Scripts() {
		script.Name += scriptEnding
		all = append(all, script)
	}
	return all
}

func (a *app) initCommand() *cobra.Command {
	var path string
	var force bool
	examples := startingPoints()
	var names, listing []string
	for _, e := range examples {
		names = append(names, e.Name)
		listing = append(listing, e.Name+"\t"+e.Summary)
	}
	c := &cobra.Command{
		Use:         "init [EXAMPLE]",
		Short:       "Write a commented scenario or script to start from, or list the examples",
		Args:        cobra.MaximumNArgs(1),
		ValidArgs:   listing,
		Annotations: map[string]string{ownFlags: "yes"},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print(append(listing, "", "Write one with \"gridweave init NAME\"."))
			}
			i := slices.Index(names, strings.TrimSuffix(args[0], ".yaml"))
			switch {
			case i < 0:
				return config.Invalidf(args[0], "there is no such example; use one of %s", strings.Join(names, ", "))
			case strings.HasSuffix(names[i], scriptEnding):
				return a.initScript(cmp.Or(path, names[i]), examples[i].Text, force)
			}
			return a.initScenario(cmp.Or(path, names[i]+".yaml"), examples[i].Text, force)
		},
	}
	c.Flags().StringVarP(&path, "output", "o", "", "write to `FILE` (default: EXAMPLE.yaml, or a script's own name)")
	c.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	return c
}

func (a *app) initScript(path string, text []byte, force bool) error {
	if err := writeNew(path, text, 0o666, force, addForce); err != nil {
		return err
	}
	return a.print([]string{fmt.Sprintf("Wrote %s. Name it in a scenario, as in \"brokering: {kind: script, file: %s}\".",
		path, filepath.Base(path))})
}

// initScenario also writes the script that the scenario names, if any. It writes neither if that would lose an edit.
func (a *app) initScenario(path string, text []byte, force bool) error {
	scriptPath, script := scriptBeside(path, text)
	if old, err := os.ReadFile(scriptPath); err == nil && !force && !bytes.Equal(old, script) {
		return config.Invalidf(scriptPath, "this exists already, and is not the shipped script; %s, "+
			"or name a file in another folder with -o", addForce)
	}
	if err := writeNew(path, text, 0o666, force, addForce); err != nil {
		return err
	}
	written := path
	if script != nil {
		if err := writeNew(scriptPath, script, 0o666, true, ""); err != nil {
			return err
		}
		written += " and " + scriptPath
	}
	return a.print([]string{fmt.Sprintf("Wrote %s. Simulate it with \"gridweave run %s\".", written, path)})
}

// scriptBeside returns the shipped script that a scenario names, and where it goes. Both are empty if there is none.
func scriptBeside(path string, scenario []byte) (scriptPath string, script []byte) {
	for _, s := range configs.Scripts() {
		if file := s.Name + scriptEnding; bytes.Contains(scenario, []byte("file: "+file)) {
			return filepath.Join(filepath.Dir(path), file), s.Text
		}
	}
	return "", nil
}
