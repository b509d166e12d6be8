package report

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"image/color"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// chartWidth is about the width of a journal's page.
const chartWidth = 7.5 * vg.Inch

// A chart is one figure: some panels, with the keys that they share.
type chart struct {
	Name           string // the name of its files, without the extension
	Title, Caption string
	Folded         bool // whether the page hides it until the reader opens it

	panels      []*plot.Plot // row by row; nil leaves a place empty
	aligned     bool         // whether the panels' data line up, however wide their labels are
	columns     int          // the number of panels side by side; 0 means 1
	panelHeight vg.Length    // the height of each panel
	legend      []key
	scale       *scale // the colour scale under the panels, or nil

	svg, pdf []byte
}

// A key is one entry of a legend.
type key struct {
	text  string
	marks []plot.Thumbnailer
}

func (c *chart) key(text string, marks ...plot.Thumbnailer) {
	c.legend = append(c.legend, key{shorten(text, 60), marks})
}

func newPanel(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font = sans(9.5)
	p.Title.Padding = 4
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Color = ink
		a.Padding = 3
		a.Label.TextStyle.Font = sans(9)
		a.Label.Padding = 3
		a.Tick.Label.Font = sans(8)
		a.Tick.Color = ink
		a.Tick.Length = 4
		a.Tick.Marker = plainTicks{}
	}
	return p
}

func withGrid(p *plot.Plot) *plot.Plot {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	p.Add(grid)
	return p
}

const (
	margin      = vg.Length(6)
	legendRow   = vg.Length(14)
	scaleHeight = vg.Length(46)
)

// legendRows sets the keys side by side, in as many rows as they need.
func (c *chart) legendRows() (rows [][]plot.Legend) {
	x := chartWidth
	for _, k := range c.legend {
		l := plot.NewLegend()
		l.TextStyle.Font = sans(8.5)
		l.Left, l.Top = true, true
		l.ThumbnailWidth = 18
		l.Add(k.text, k.marks...)
		width := l.ThumbnailWidth + l.TextStyle.Width(k.text) + 16
		if x+width > chartWidth-margin {
			rows = append(rows, nil)
			x = 4 * margin
		}
		l.XOffs = x
		x += width
		rows[len(rows)-1] = append(rows[len(rows)-1], l)
	}
	return rows
}

func (c *chart) tiles() draw.Tiles {
	columns := max(c.columns, 1)
	return draw.Tiles{
		Cols: columns, Rows: (len(c.panels) + columns - 1) / columns, PadX: 14, PadY: 10,
		PadLeft: margin, PadRight: 2 * margin, PadTop: margin, PadBottom: margin,
	}
}

func (c *chart) height() vg.Length {
	height := vg.Length(c.tiles().Rows)*c.panelHeight + vg.Length(len(c.legendRows()))*legendRow
	if c.scale != nil {
		height += scaleHeight
	}
	return height
}

func (c *chart) draw(on vg.Canvas) {
	canvas := draw.NewCanvas(on, chartWidth, c.height())
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	for _, row := range c.legendRows() {
		for _, l := range row {
			l.Draw(draw.Crop(canvas, 0, 0, 0, -2))
		}
		canvas.Max.Y -= legendRow
	}
	if c.scale != nil {
		c.scale.panel().Draw(draw.Crop(canvas, chartWidth/5, -chartWidth/5, 5, scaleHeight-canvas.Size().Y))
		canvas.Min.Y += scaleHeight
	}
	for i, canvas := range c.canvases(canvas) {
		if c.panels[i] != nil {
			drawPanel(c.panels[i], canvas)
		}
	}
}

func (c *chart) render(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer func() {
		// The plotting library panics on figures that it cannot place.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("drawing %s: %v", c.Name, cause)
		}
	}()
	svg, pdf := vgsvg.New(chartWidth, c.height()), vgpdf.New(chartWidth, c.height())
	c.draw(svg)
	c.draw(windows1252Canvas{pdf})
	var svgText, pdfText bytes.Buffer
	if _, err := svg.WriteTo(&svgText); err != nil {
		return err
	}
	_, err = pdf.WriteTo(&pdfText)
	// Arial and Helvetica have the same widths as Liberation Sans, so they are safe fallbacks.
	// Users' text cannot match these patterns, because its quotes are escaped.
	c.svg = []byte(strings.NewReplacer(
		`style="font-family:Liberation Sans;font-variant:none;font-weight:normal;font-style:normal;`,
		`style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
		`<image `, `<image preserveAspectRatio="none" `, // or a picture would shrink away from its axes
		`href="data:image/jpg;`, `href="data:image/png;`,
	).Replace(svgText.String()))
	c.pdf = pdfText.Bytes()
	return err
}

// Inline returns the SVG file without its prologue. The library has escaped all text in it.
func (c *chart) Inline() template.HTML {
	_, element, _ := strings.Cut(string(c.svg), "<svg")
	return template.HTML("<svg" + element)
}

// A windows1252Canvas gives a PDF its text in the only code page that the library's fonts have.
type windows1252Canvas struct{ vg.Canvas }

func (l windows1252Canvas) FillString(face font.Face, at vg.Point, text string) {
	var encoded []byte
	for _, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	l.Canvas.FillString(face, at, string(encoded))
}
