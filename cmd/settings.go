package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/gridweave/gridweave/internal/input/config"
)

const envPrefix = "GRIDWEAVE"

// settable lists the flags that may also come from the environment or the settings file.
var settable = []string{
	"advertise", "baseline", "brokering", "cache-size", "data", "force", "ignore-memory", "job-files", "join", "json", "listen",
	"log-level", "output", "quiet", "report", "scratch", "secret-file", "seed", "seeds", "set", "shards", "slots",
	"transport-address", "transport-port", "wait", "workers",
}

// Of the settable flags, these take several values, and these name a file or a folder.
var (
	repeatable = []string{"data", "join", "set"}
	paths      = []string{"data", "output", "scratch", "secret-file"}
)

// applySettings fills the flags that were not given: from the environment, or else from the file.
// Viper only finds the values. The flags parse them, since viper would read a mistake as 0.
func (a *app) applySettings(c *cobra.Command) error {
	v := viper.New()
	v.SetEnvPrefix(envPrefix)
	v.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	v.AutomaticEnv()
	if err := readSettingsFile(v, cmp.Or(c.Flag("settings").Value.String(), v.GetString("settings"))); err != nil {
		return err
	}
	a.secret = v.GetString("secret") // it has no flag, because other users could read one in the list of processes
	for _, name := range settable {
		isOwnFlag := c.Annotations[ownFlags] != "" && c.InheritedFlags().Lookup(name) == nil
		if c.Flag(name) == nil || !v.IsSet(name) || isOwnFlag || c.Flag(name).Annotations[ownFlags] != nil {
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
		if err := a.applySetting(c, name, source, values); err != nil {
			return err
		}
	}
	return nil
}

// applySetting sets one flag, unless the command line has. Settings that change the scenario are kept
// apart, so that the command line's overrides can be applied on top of them.
func (a *app) applySetting(c *cobra.Command, name, source string, values []string) error {
	if name == "brokering" && len(values) > 1 {
		values = []string{strings.Join(values, ",")}
	}
	if len(values) > 1 && !slices.Contains(repeatable, name) {
		return config.Invalidf(source, "--%s takes one value, and this is a list of %d; keep one", name, len(values))
	}
	given := c.Flag(name).Changed
	for _, value := range values {
		switch {
		case name == "set":
			a.outsideOverrides = append(a.outsideOverrides, override{source + " " + value, value})
		case given:
		case name == "seed":
			a.outsideOverrides = append(a.outsideOverrides, override{source + " " + value, "seed=" + strconv.Quote(value)})
		default:
			if err := setFlag(c, name, value); err != nil {
				return config.Invalidf(source, "%q is not a value for --%s; %v", value, name, err)
			}
		}
	}
	return nil
}

// setFlag returns an error that holds only the remedy.
func setFlag(c *cobra.Command, name, value string) error {
	// No shell has expanded the ~, and a folder of that name is dangerous to remove.
	if first, rest, _ := strings.Cut(filepath.ToSlash(value), "/"); first == "~" && slices.Contains(paths, name) {
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%w, so write the path in full", err)
		}
		value = filepath.Join(home, rest)
	}
	err := c.Flags().Set(name, value)
	if err != nil && c.Flag(name).Value.Type() == "bool" {
		return errors.New("write true or false")
	}
	return errors.Unwrap(err)
}

// ownFlags annotates a command whose flags mean something else than those of a run, and so take
// no settings. It may also annotate one such flag.
const ownFlags = "own-flags"

func readSettingsFile(v *viper.Viper, path string) error {
	if path == "" {
		path = defaultSettingsFile()
		if path == "" {
			return nil
		}
	}
	settings, err := config.LoadSettings(path, settable)
	if err != nil {
		return err
	}
	v.SetConfigFile(path)
	return v.MergeConfigMap(settings)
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
