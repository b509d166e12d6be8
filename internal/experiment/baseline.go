package experiment

import (
	"context"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
)

// findBaseline finds the baseline's axis and value. A bare value that no axis has is taken for a scheme.
// If the scheme is not varied, an axis is added that sets it against the scenario's own.
func (w *sweeper) findBaseline(ctx context.Context) error {
	w.baselineAxis = w.Axes.schemeAxis()
	if w.Baseline == "" {
		return nil
	}
	if axis, index := w.Axes.FindValue(w.Baseline); axis >= 0 {
		w.baselineAxis = axis
		w.baselineIndex = index
		return nil
	}
	path, value, named := strings.Cut(w.Baseline, "=")
	if !named || strings.Contains(path, ":") {
		path, value = kindPath, w.Baseline
	}
	axis := w.Axes.Find(path)
	if path == kindPath {
		if w.baselineAxis < 0 {
			return w.addBaselineScheme(ctx, value)
		}
		axis = w.baselineAxis
	}
	if axis < 0 {
		return config.Invalidf(w.BaselineSource, "%s is not varied; use one of %s", path, strings.Join(w.Axes.paths(), ", "))
	}
	return config.Invalidf(w.BaselineSource, "%s is not among the values of %s; use one of %s",
		value, w.Axes[axis].Path, strings.Join(w.Axes[axis].Values, ", "))
}

func (w *sweeper) addBaselineScheme(ctx context.Context, baseline string) error {
	first, err := w.Axes.apply(w.Scenario, 0)
	if err != nil {
		return err
	}
	overview, err := simulation.Check(ctx, first, simulation.Options{Catalog: w.options.Catalog})
	if err != nil {
		return err
	}
	schemes := slices.Compact([]string{baseline, overview.Scenario.Brokering.Kind})
	axis := Axis{Path: kindPath, Values: schemes, source: w.BaselineSource}
	if strings.Contains(baseline, ":") {
		axis, err = ParseSchemes(w.BaselineSource+":", strings.Join(schemes, ","))
	}
	w.baselineAxis = len(w.Axes)
	w.Axes = append(w.Axes, axis)
	return err
}

// baselineOf returns the cell from which a cell's differences are taken.
func (w *sweeper) baselineOf(cell int) int {
	if w.baselineAxis < 0 {
		return 0
	}
	return w.Axes.With(cell, w.baselineAxis, w.baselineIndex)
}

// baseline returns PATH=VALUE, or "" if it is the first cell.
func (w *sweeper) baseline() string {
	if w.baselineAxis < 0 {
		return ""
	}
	return w.Axes[w.baselineAxis].nameOf(w.baselineIndex)
}
