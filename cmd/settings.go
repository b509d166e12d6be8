package cmd

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/gridweave/gridweave/configs"
)

const envPrefix = "GRIDWEAVE"

// settable lists the flags that may also come from the environment or the settings file.
var settable = []string{"force", "json", "log-level", "output", "quiet", "seed", "set", "shards"}

// applySettings fills the flags that were not given: from the environment, or else from the file.
// Viper only finds the values. The flags parse them, since viper would read a mistake as 0.
func applySettings(c *cobra.Command) error {
	v := viper.New()
	v.SetEnvPrefix(envPrefix)
	v.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	v.AutomaticEnv()
	if err := readSettingsFile(v, cmp.Or(c.Flag("settings").Value.String(), v.GetString("settings"))); err != nil {
		return err
	}
	for _, name := range settable {
		flag := c.Flag(name)
		if flag == nil || flag.Changed || !v.IsSet(name) || c.Annotations[ownFlags] != "" && c.InheritedFlags().Lookup(name) == nil {
			continue
		}
		source := envPrefix + "_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if os.Getenv(source) == "" {
			source = v.ConfigFileUsed() + ": " + name
		}
		values, isList := v.Get(name).([]any)
		if !isList {
			values = []any{v.Get(name)}
		}
		for _, value := range values {
			if err := c.Flags().Set(name, fmt.Sprint(value)); err != nil {
				return configs.Invalidf(source, "%q is not a value for --%s; see \"%s --help\"", fmt.Sprint(value), name, c.CommandPath())
			}
		}
	}
	return nil
}

// ownFlags annotates a command whose flags mean something else than those of a run, and so take
// no settings.
const ownFlags = "own-flags"

func readSettingsFile(v *viper.Viper, path string) error {
	if path == "" {
		if path = defaultSettingsFile(); path == "" {
			return nil
		}
	}
	v.SetConfigFile(path)
	if !slices.Contains(viper.SupportedExts, strings.TrimPrefix(filepath.Ext(path), ".")) {
		v.SetConfigType("yaml")
	}
	if err := v.ReadInConfig(); err != nil {
		return configs.Invalidf(path, "cannot read the settings: %v; correct or remove the file", err)
	}
	for _, key := range slices.Sorted(slices.Values(v.AllKeys())) {
		if !slices.Contains(settable, key) {
			return configs.Invalidf(path, "%q is not a setting; use one of %s", key, strings.Join(settable, ", "))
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
