package experiment

import (
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
)

// DefaultSchemes is what a comparison covers unless it is told otherwise.
const DefaultSchemes = "local,neighbour,subgrid,central,central-push"

const localScheme = "local"

// Comparison returns the experiment that varies only the brokering. Schemes is a list that [ParseSchemes] reads.
// Baseline is one of its entries, or "" for the first. Labels are the texts of --label.
func Comparison(scenario *config.Scenario, schemes, baseline string, seeds int, labels ...string) (Experiment, error) {
	e := Experiment{Scenario: scenario, Paths: []string{kindPath}, Seeds: seeds}
	axis, err := ParseSchemes("--brokering", schemes)
	if err != nil {
		return e, err
	}
	for _, s := range axis.schemes {
		own, err := s.apply(scenario)
		if err != nil {
			return e, err
		}
		e.Settings = append(e.Settings, Setting{Label: s.text, Values: []string{s.kind}, Scenario: own, Verify: s.verify})
	}
	if baseline != "" {
		e.Baseline = slices.Index(axis.Values, baseline)
		if e.Baseline < 0 {
			return e, config.Invalidf("--baseline "+baseline,
				"this is not among the schemes; use one of %s", strings.Join(axis.Values, ", "))
		}
	}
	e.Reference = slices.Index(axis.Values, localScheme)
	if e.Reference < 0 {
		e.Reference = e.Baseline
	}
	e.Labels, err = Labels{}.with(Axes{axis}, labelFlags(labels))
	return e, err
}
