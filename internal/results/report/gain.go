package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/results"
)

// A gain is how much better a cell is than its baseline.
type gain struct {
	percent  float64 // of the baseline's mean; NaN if there is none
	unclear  bool    // whether the difference was tested and is not significant
	untested bool    // whether it could not be tested, because the seeds did not differ
	baseline bool    // whether the cell is itself a baseline

	saturated bool // whether the cell or its baseline is saturated, so that a share would depend on the runs' length
}

// borders reports whether a line belongs between two gains: one is a significant gain or loss, and
// the other is not on the same side.
func (g gain) borders(other gain) bool {
	side := func(g gain) int {
		if g.unclear || g.untested {
			return 0
		}
		return cmp.Compare(g.percent, 0)
	}
	return !math.IsNaN(g.percent+other.percent) && side(g) != side(other)
}

func (s *sweep) gainOf(cell int, m measure) gain {
	f := &s.Settings[cell]
	figures := f.Measures[m.name]
	if figures.Difference == nil {
		return gain{percent: math.NaN(), baseline: f.Baseline == ""}
	}
	if s.restsOnSaturation(cell) {
		return gain{percent: math.NaN(), saturated: true}
	}
	baseMean := results.OrNaN(s.baselineOf(cell).Measures[m.name].Mean)
	percent := 100 * m.better * results.OrNaN(figures.Difference.Mean) / baseMean
	if math.IsInf(percent, 0) {
		percent = math.NaN()
	}
	return gain{
		percent: percent, unclear: isUnclear(figures.Difference),
		untested: figures.Difference.Significant == nil && percent != 0,
	}
}

// gainChart returns nil unless two paths vary, the measure has a better direction, and some cell has a gain.
func (s *sweep) gainChart(m measure) *chart {
	axes := s.others
	if len(axes) < 2 && s.baselineAxis >= 0 && len(s.Axes[s.baselineAxis].Values) > 1 {
		axes = append(slices.Clone(axes), s.baselineAxis)
	}
	// A busyness matters by how near it is to 1, and not by its share of the baseline's.
	if len(axes) < 2 || m.isNeutral() || m.name == experiment.MaxBusyness {
		return nil
	}
	across, up := axes[0], axes[1]
	facets := s.facets(across, up)
	if s.baselineAxis >= 0 && up != s.baselineAxis {
		facets = slices.DeleteFunc(facets, func(cell int) bool { return s.Settings[cell].Baseline == "" })
	}
	c := &chart{
		Name: "gain-" + m.fileName(), Title: "The gain in " + m.noun() + " over " + s.baselineLabel(),
		Caption: "The share by which the mean is better than the baseline's: blue gains, and orange loses. " +
			"A gain marked n.s. is not significant at 95%, one marked untested needs seeds that differ, " +
			"and black lines enclose the significant gains and the significant losses. " +
			"No share is given where the cell or its baseline is saturated." + precisionCaption(m),
		scale: &scale{label: "Gain in " + m.noun() + " over " + shorten(s.baselineLabel(), 40) + " (%)", colours: diverging},
	}
	facets = c.limit(facets)
	c.columns = min(len(facets), 2)
	c.panelHeight = 3.2 * vg.Inch
	if len(facets) > 1 {
		c.panelHeight = 2.4 * vg.Inch
	}
	columns, rows := sortAxis(s.Axes[across], s.Labels), sortAxis(s.Axes[up], s.Labels)
	most := math.Inf(-1)
	for _, facet := range facets {
		h := &heatMap{columns: len(columns.indexes), rows: len(rows.indexes), colours: c.scale}
		for _, row := range rows.indexes {
			for _, column := range columns.indexes {
				g := s.gainOf(s.Axes.With(s.Axes.With(facet, across, column), up, row), m)
				h.gains = append(h.gains, g)
				if math.Abs(g.percent) > most {
					most = math.Abs(g.percent)
				}
			}
		}
		p := newPanel(shorten(s.Labels.Axis(s.Axes[across]), 48), shorten(s.Labels.Axis(s.Axes[up]), 32))
		p.Title.Text = "Gain in " + m.noun()
		if fixed := shorten(strings.Join(s.fixed(facet, across, up), ", "), 56); len(facets) > 1 {
			p.Title.Text = fixed
		} else if fixed != "" {
			p.Title.Text += " of " + fixed
		}
		p.Add(h)
		labelXAxis(p, columns.labels, chartWidth/vg.Length(c.columns)-70)
		labelAxis(&p.Y, rows.labels, 14)
		c.panels = append(c.panels, p)
	}
	if math.IsInf(most, 0) {
		return nil
	}
	most = min(max(most, 1), 100)
	c.scale.low, c.scale.high = -most, most
	return c
}

// A heatMap holds gains row by row, beginning with the bottom row.
type heatMap struct {
	columns, rows int
	gains         []gain
	colours       *scale
}

func (h *heatMap) at(column, row int) gain { return h.gains[row*h.columns+column] }

func (h *heatMap) colour(column, row int) color.NRGBA {
	if g := h.at(column, row); !g.baseline {
		return h.colours.at(g.percent)
	}
	return rgb(0xffffff)
}

func (h *heatMap) Plot(c draw.Canvas, p *plot.Plot) {
	const mostBoxes = 2500
	if len(h.gains) > mostBoxes {
		fromTop := func(column, row int) color.NRGBA { return h.colour(column, h.rows-1-row) }
		picture := raster(h.columns, h.rows, max(800/h.columns, 1), max(400/h.rows, 1), fromTop)
		plotter.NewImage(picture, p.X.Min, p.Y.Min, p.X.Max, p.Y.Max).Plot(c, p)
		return
	}
	painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		corner := func(column, row int) vg.Point { return at(float64(column)-0.5, float64(row)-0.5) }
		var edges [][]vg.Point
		for i, g := range h.gains {
			column, row := i%h.columns, i/h.columns
			box := vg.Rectangle{Min: corner(column, row), Max: corner(column+1, row+1)}
			fillBox(&c, h.colour(column, row), box.Min, box.Max)
			g.write(&c, box, legibleOn(h.colour(column, row)))
			if column > 0 && g.borders(h.at(column-1, row)) {
				edges = append(edges, []vg.Point{box.Min, corner(column, row+1)})
			}
			if row > 0 && g.borders(h.at(column, row-1)) {
				edges = append(edges, []vg.Point{box.Min, corner(column+1, row)})
			}
		}
		c.StrokeLines(draw.LineStyle{Color: color.Black, Width: 1.4}, edges...)
	}).Plot(c, p)
}

// write puts the gain in its box, if there is room.
func (g gain) write(c *draw.Canvas, box vg.Rectangle, colour color.Color) {
	text := fmt.Sprintf("%+.1f%%", g.percent)
	switch {
	case g.baseline:
		text = "baseline"
	case g.saturated && box.Size().X < 40:
		text = "sat."
	case g.saturated:
		text = "saturated"
	case math.IsNaN(g.percent):
		text = "none"
	case math.Abs(g.percent) >= 9.95:
		text = fmt.Sprintf("%+.0f%%", g.percent)
	case math.Abs(g.percent) < 0.05:
		text = "0.0%"
	}
	style := centred(8.5, colour)
	gap := " "
	if box.Size().X < 72 {
		gap = "\n"
	}
	if g.unclear {
		text += gap + "n.s."
	} else if g.untested && !math.IsNaN(g.percent) {
		text += gap + "untested"
	}
	if style.Width("+99.9%") < box.Size().X && 2*style.Font.Size < box.Size().Y+5 {
		c.FillText(style, box.Min.Add(box.Size().Scale(0.5)), text)
	}
}
