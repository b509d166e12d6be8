package experiment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
)

// DefaultSchemes is what a comparison covers unless it is told otherwise.
const DefaultSchemes = "local,neighbour,subgrid,central,central-push"

const (
	kindPath    = "brokering.kind"
	localScheme = "local"
	policyKey   = "policy"
)

// Comparison returns the experiment that varies only the brokering. Schemes is a list such as
// "local,subgrid:radius=2,central-push:rule=best-of:d=3". Baseline is one of its entries, or "" for
// the first.
func Comparison(scenario *config.Scenario, schemes, baseline string, seeds int) (Experiment, error) {
	e := Experiment{Scenario: scenario, Paths: []string{kindPath}, Seeds: seeds}
	var labels []string
	for label := range strings.SplitSeq(strings.ReplaceAll(schemes, " ", ""), ",") {
		if slices.Contains(labels, label) {
			return e, config.Invalidf("--brokering "+schemes, "%s is listed twice; remove one", label)
		}
		setting, err := schemeSetting(scenario, label)
		if err != nil {
			return e, err
		}
		labels = append(labels, label)
		e.Settings = append(e.Settings, setting)
	}
	if baseline != "" {
		e.Baseline = slices.Index(labels, baseline)
		if e.Baseline < 0 {
			return e, config.Invalidf("--baseline "+baseline,
				"this is not among the schemes; use one of %s", strings.Join(labels, ", "))
		}
	}
	e.Reference = slices.Index(labels, localScheme)
	if e.Reference < 0 {
		e.Reference = e.Baseline
	}
	return e, nil
}

func schemeSetting(scenario *config.Scenario, label string) (s Setting, err error) {
	source, parts := "--brokering "+label, strings.Split(label, ":")
	malformed := config.Invalidf(source, "write the schemes like local,subgrid:radius=2,central-push:rule=best-of:d=3")
	if parts[0] == "" || strings.Contains(parts[0], "=") {
		return s, malformed
	}
	if scenario, err = scenario.SetFrom(source, kindPath, strconv.Quote(parts[0])); err != nil {
		return s, err
	}
	var keys []string
	for _, part := range parts[1:] {
		key, value, ok := strings.Cut(part, "=")
		if !ok {
			return s, malformed
		}
		if slices.Contains(keys, key) {
			return s, config.Invalidf(source, "%s is given twice; to compare two values, list the scheme twice", key)
		}
		path := "brokering." + key
		if key == policyKey {
			path = "nodes.*.policy" // a scheme and a policy may have to change together
		}
		if scenario, err = scenario.SetFrom(source, path, value); err != nil {
			return s, err
		}
		keys = append(keys, key)
	}
	// A scenario file may hold settings that its scheme does not use, but in a label one would only mislead.
	verify := func(r *config.Resolved) error {
		for _, key := range keys {
			if key != policyKey && !r.Brokering.Uses(key) {
				return config.Invalidf(source, "%s has no effect under %s with these settings; remove it", key, r.Brokering.Kind)
			}
		}
		return nil
	}
	return Setting{Label: label, Values: parts[:1], Scenario: scenario, Verify: verify}, nil
}
