package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// parsed returns a command whose flags have been read from the line and from a settings file. It does not run it.
func parsed(t *testing.T, line, settings string) (*cobra.Command, *app, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GRIDWEAVE_DATA", "")
	a := new(app)
	c, args, err := a.rootCommand().Find(strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	if err := c.ParseFlags(append(args, "--settings", path)); err != nil {
		return c, a, err
	}
	return c, a, a.applySettings(c)
}

func expectRefusal(t *testing.T, line, settings, want string) {
	t.Helper()
	if _, _, err := parsed(t, line, settings); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s with the settings %q gives %v, want %s", line, settings, err, want)
	}
}

func TestAFlagWithANumberOutOfRangeNamesItsLimits(t *testing.T) {
	const huge = "100000000000000000000"
	for line, want := range map[string]string{
		"compare --seeds 100000000":       "from 1 to 65535",
		"compare --seeds 0":               "from 1 to 65535",
		"sweep --seeds 65536":             "from 1 to 65535",
		"run --shards -1":                 "from 0 to 65535",
		"run --workers 1.5":               "from 0 to 65535",
		"run --transport-port 70000":      "from 0 to 65535",
		"run --wait -1s":                  "from 0 to 2562047h",
		"run --wait 30":                   "with its unit",
		"worker --slots 0":                "from 1 to 65535",
		"trace inspect --cores " + huge:   "a whole number from 0 to ",
		"trace convert --jobs " + huge:    "a whole number from 1 to ",
		"trace convert --load 1e999":      "above 0 and below 1e308",
		"trace convert --load 0":          "above 0 and below 1e308",
		"trace convert --load-factor inf": "above 0 and below 1e308",
		"trace convert --load-factor nan": "above 0 and below 1e308",
	} {
		expectRefusal(t, line, "", want)
	}
	expectRefusal(t, "compare", "seeds: 100000000",
		`"100000000" is not a value for --seeds; write a whole number from 1 to 65535`)
}

func TestSettingsGiveFlagsTheirValues(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, c := range []struct{ line, settings, flag, want string }{
		{"compare --seeds 010", "", "seeds", "10"},
		{"compare", "seeds: 010", "seeds", "10"},
		{"compare", "%YAML 1.2\n---\nSeeds: 7", "seeds", "7"},
		{"compare", "shards: &n 3\nseeds: *n", "seeds", "3"},
		{"compare", "brokering: [local, 'subgrid:radius=2']", "brokering", "local,subgrid:radius=2"},
		{"reproduce", "data: [a, b]", "data", "[a,b]"},
		{"reproduce --data c", "data: [a, b]", "data", "[c]"},
		{"run", "join: [127.0.0.1:1, 127.0.0.1:2]", "join", "[127.0.0.1:1,127.0.0.1:2]"},
		{"run", "output: ~/out", "output", filepath.Join(home, "out")},
		{"run", "output: '~'", "output", home},
		{"run", "output: ~out", "output", "~out"},
		{"run", "shards: 0x10", "shards", "16"},
		{"run --shards 1_000", "", "shards", "1000"},
		{"run", "shards: 2\n---\n# nothing more\n", "shards", "2"},
		{"run", "output: 'null'", "output", "null"},
	} {
		command, _, err := parsed(t, c.line, c.settings)
		if got := command.Flag(c.flag).Value.String(); err != nil || got != c.want {
			t.Errorf("%s with the settings %q gives --%s %s and %v, want %s", c.line, c.settings, c.flag, got, err, c.want)
		}
	}
}

func TestASettingThatIsNullOrEmptyIsNotSet(t *testing.T) {
	for _, null := range []string{"~", "null", "", `""`} {
		var settings strings.Builder
		for _, name := range settable {
			fmt.Fprintf(&settings, "%s: %s\n", name, null)
		}
		for _, line := range []string{"compare", "sweep", "reproduce", "worker"} {
			c, a, err := parsed(t, line, settings.String())
			if err != nil || c.Flags().NFlag() != 1 || a.outsideOverrides != nil {
				t.Errorf("%s with every setting %q: %v, %d flags besides --settings, and the overrides %v",
					line, null, err, c.Flags().NFlag()-1, a.outsideOverrides)
			}
		}
	}
}

func TestSettingsThatWouldBeLostAreRefused(t *testing.T) {
	for settings, want := range map[string]string{
		"seed: [1, 2]":              "--seed takes one value",
		"shards: [1, 2]":            "--shards takes one value",
		"seed: 1\nSeed: 2":          "s.yaml:2: seed is also on line 1",
		"seed: 1\n---\nshards: 2":   "s.yaml:2: a second document",
		"set: {migration.delay: 1}": "s.yaml:1: set is neither a value nor a list of values",
		"set:\n\t- seed=1":          "s.yaml:2: not valid YAML: this line is indented with a tab",
		"quiet: yes":                "write true or false",
		"--shards 2":                "s.yaml:1: this is not a block of settings",
	} {
		expectRefusal(t, "run", settings, want)
	}
}
