package cmd

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/config"
)

const envPrefix = "GRIDWEAVE"

// settable lists the flags that may also come from the environment or the settings file.
var settable = []string{
	"baseline", "brokering", "cache-size", "data", "force", "job-files", "join", "json", "listen", "log-level",
	"output", "quiet", "report", "scratch", "secret-file", "seed", "seeds", "set", "shards", "slots",
	"transport-address", "transport-port", "wait", "workers",
}

// applySettings fills the flags that were not given: from the environment, or else from the file.
// Viper only finds the values. The flags parse them, since viper would read a mistake as 0.
func (a *app) applySettings(c *cobra.Command) error {
	v := viper.NewWithOptions(viper.WithDecoderRegistry(verbatimYAML{}))
	v.SetEnvPrefix(envPrefix)
	v.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	v.AutomaticEnv()
	if err := readSettingsFile(v, cmp.Or(c.Flag("settings").Value.String(), v.GetString("settings"))); err != nil {
		return err
	}
	a.secret = v.GetString("secret") // it has no flag, because other users could read one in the list of processes
	for _, name := range settable {
		isOwnFlag := c.Annotations[ownFlags] != "" && c.InheritedFlags().Lookup(name) == nil
		if c.Flag(name) == nil || !v.IsSet(name) || isOwnFlag {
			continue
		}
		source := envPrefix + "_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if os.Getenv(source) == "" {
			source = v.ConfigFileUsed() + ": " + name
		}
		values, isList := v.Get(name).([]string)
		if !isList {
			values = []string{v.GetString(name)}
		}
		for _, value := range values {
			if err := a.applySetting(c, name, source, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// applySetting sets one flag, unless the command line has. Settings that change the scenario are kept
// apart, so that the command line's overrides can be applied on top of them.
func (a *app) applySetting(c *cobra.Command, name, source, value string) error {
	switch {
	case name == "set":
		a.outsideOverrides = append(a.outsideOverrides, override{source + " " + value, value})
	case c.Flag(name).Changed:
	case name == "seed":
		a.outsideOverrides = append(a.outsideOverrides, override{source + " " + value, "seed=" + value})
	case c.Flags().Set(name, value) != nil:
		return config.Invalidf(source, "%q is not a value for --%s; see \"%s --help\"", value, name, c.CommandPath())
	}
	return nil
}

// verbatimYAML makes viper keep each value's text, so that the seed 010 is ten, as on the command line.
type verbatimYAML struct{}

func (d verbatimYAML) Decoder(string) (viper.Decoder, error) { return d, nil }

func (verbatimYAML) Decode(text []byte, into map[string]any) error {
	var settings map[string]yaml.Node
	err := yaml.Unmarshal(text, &settings)
	for key, node := range settings {
		into[key] = node.Value
		if node.Kind != yaml.ScalarNode {
			var list []string
			err = errors.Join(err, node.Decode(&list))
			into[key] = list
		}
	}
	return err
}

// ownFlags annotates a command whose flags mean something else than those of a run, and so take
// no settings.
const ownFlags = "own-flags"

func readSettingsFile(v *viper.Viper, path string) error {
	if path == "" {
		path = defaultSettingsFile()
		if path == "" {
			return nil
		}
	}
	v.SetConfigFile(path)
	v.SetConfigType("yaml")
	if err := v.ReadInConfig(); err != nil {
		return config.Invalidf(path, "cannot read the settings: %v; correct or remove the file", err)
	}
	for _, key := range slices.Sorted(slices.Values(v.AllKeys())) {
		if !slices.Contains(settable, key) {
			return config.Invalidf(path, "%q is not a setting; use one of %s", key, strings.Join(settable, ", "))
		}
	}
	return nil
}

// defaultSettingsFile returns "" if there is none.
func defaultSettingsFile() string {
	dir, err := os.UserConfigDir()
	path := filepath.Join(dir, "gridweave", "settings.yaml")
	if _, missing := os.Stat(path); err != nil || missing != nil {
		return ""
	}
	return path
}

func newLogger(out io.Writer, level zapcore.Level) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(out)), level))
}
