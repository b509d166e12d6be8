package report

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/internal/numbers/human"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

var (
	ink, faint, grey = rgb(0x333333), rgb(0xd8d8d8), rgb(0xb8b8b8)

	// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
	blue, orange, vermilion = rgb(0x0072b2), rgb(0xe69f00), rgb(0xd55e00)
	distinct                = []color.NRGBA{
		blue, orange, rgb(0x009e73), vermilion, rgb(0xcc79a7), rgb(0x56b4e9), rgb(0x000000),
	}

	glyphs = []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{},
		polygon{{X: -1.3}, {Y: 1.3}, {X: 1.3}, {Y: -1.3}},
		polygon{{X: -1.2, Y: 0.9}, {X: 1.2, Y: 0.9}, {Y: -1.2}},
		polygon{{X: -0.9, Y: -1.2}, {X: -0.9, Y: 1.2}, {X: 1.2}},
	}
)

// A polygon is a filled glyph, in units of its radius.
type polygon []vg.Point

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	corners := make([]vg.Point, len(p))
	for i := range p {
		corners[i] = at.Add(p[i].Scale(style.Radius))
	}
	c.FillPolygon(style.Color, corners)
}

// seriesStyle varies the shape with the colour, so that a chart also survives printing in grey.
func seriesStyle(i int) (draw.LineStyle, draw.GlyphStyle) {
	line := draw.LineStyle{Color: distinct[i%len(distinct)], Width: 1.3}
	if i >= len(distinct) {
		line.Dashes = []vg.Length{4, 2}
	}
	return line, draw.GlyphStyle{Color: line.Color, Radius: 2.8, Shape: glyphs[i%len(glyphs)]}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func centred(size vg.Length, c color.Color) text.Style {
	return text.Style{
		Color: c, Font: sans(size), XAlign: draw.XCenter, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// legibleOn returns black or white.
func legibleOn(background color.Color) color.Color {
	if color.GrayModel.Convert(background).(color.Gray).Y < 130 {
		return color.White
	}
	return color.Black
}

func shorten(label string, most int) string {
	if runes := []rune(label); len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
	}
	return label
}

func blend(a, b color.NRGBA, shareOfB float64) color.NRGBA {
	mix := func(x, y uint8) uint8 { return uint8(math.Round(float64(x) + shareOfB*(float64(y)-float64(x)))) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// These palettes change evenly in lightness: sequential from one end, and diverging from the middle.
var (
	sequential = []color.NRGBA{rgb(0xf7fbff), rgb(0xb5d4ea), rgb(0x5a9fcf), rgb(0x1763a8), rgb(0x082a5e)}
	diverging  = []color.NRGBA{rgb(0xa54100), rgb(0xefa65c), rgb(0xf7f7f7), rgb(0x7db4da), rgb(0x0a569c)}
)

// A scale gives values their colours. A value beyond an end gets the colour of that end.
type scale struct {
	label     string
	low, high float64
	colours   []color.NRGBA
	ticks     plot.Ticker // nil for round numbers
}

func (s *scale) at(x float64) color.NRGBA {
	if math.IsNaN(x) {
		return grey
	}
	stop, within := math.Modf(min(max((x-s.low)/(s.high-s.low), 0), 0.9999) * float64(len(s.colours)-1))
	return blend(s.colours[int(stop)], s.colours[int(stop)+1], within)
}

func (s *scale) panel() *plot.Plot {
	const steps = 128
	p := newPanel(s.label, "")
	colour := func(x, _ int) color.NRGBA { return s.at(s.low + (s.high-s.low)*(float64(x)+0.5)/steps) }
	p.Add(plotter.NewImage(raster(steps, 1, 1, 1, colour), s.low, 0, s.high, 1))
	p.HideY()
	p.X.Padding = 0
	if s.ticks != nil {
		p.X.Tick.Marker = s.ticks
	}
	return p
}

// plainTicks are at round numbers, written with no exponent.
type plainTicks struct {
	whole bool // whether the axis counts things, so that ticks must be at whole numbers
}

func (t plainTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/8)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 8 {
			step *= factor
		}
	}
	if t.whole {
		step = max(step, 1)
	}
	first := math.Ceil(low/step - 1e-9)
	for i := 0.0; i <= 9 && (first+i)*step <= high+step*1e-9; i++ {
		x := (first+i)*step + 0 // adding 0 turns -0 into 0
		ticks = append(ticks, plot.Tick{Value: x, Label: tickLabel(x, step)})
	}
	return ticks
}

func tickLabel(x, step float64) string {
	if step >= 1 {
		return human.Figure(x)
	}
	return human.Digits(x, 12)
}

// logTicks are at the powers of ten, and between them as far as there is room.
type logTicks struct{}

func (logTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	if decades < 0.7 {
		return plainTicks{}.Ticks(low, high)
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high)+1e-9; power++ {
		for digit := 1.0; digit < 10; digit++ {
			tick := plot.Tick{Value: digit * math.Pow(10, power)}
			if digit == 1 || decades < 2.5 && (digit == 2 || digit == 5) {
				tick.Label = tickLabel(tick.Value, tick.Value)
			}
			if tick.Value >= low && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// sparseTicks keeps at most so many of the labels, for a narrow axis. It keeps the powers of ten if there are enough.
type sparseTicks struct {
	plot.Ticker
	most int
}

func (t sparseTicks) Ticks(low, high float64) []plot.Tick {
	labelled := slices.DeleteFunc(t.Ticker.Ticks(low, high), plot.Tick.IsMinor)
	powers := slices.DeleteFunc(slices.Clone(labelled), func(tick plot.Tick) bool { return strings.Trim(tick.Label, "0.,") != "1" })
	if len(labelled) > t.most && len(powers) >= 2 {
		labelled = powers
	}
	step := (len(labelled) + t.most - 1) / t.most
	for i := range labelled {
		if i%step != 0 {
			labelled[i].Label = ""
		}
	}
	return labelled
}

func makeLogarithmic(a *plot.Axis, low, high float64) {
	a.Scale = plot.LogScale{}
	a.Tick.Marker = logTicks{}
	a.Min, a.Max = low, high
	a.Label.Text += ", log scale"
}

// labelAxis puts labels at 0, 1, 2 and so on, and leaves out some if there are more than fit.
func labelAxis(a *plot.Axis, labels []string, fit int) {
	var ticks plot.ConstantTicks
	for i := 0; i < len(labels); i += (len(labels) + fit - 1) / fit {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(labels[i], 36)})
	}
	a.Tick.Marker = ticks
	a.Min, a.Max = -0.5, float64(len(labels))-0.5
}

// labelXAxis is labelAxis for an x axis of a given width. It slants labels that would collide.
func labelXAxis(p *plot.Plot, labels []string, width vg.Length) {
	widest, short := vg.Length(0), make([]string, len(labels))
	for i, label := range labels {
		short[i] = shorten(label, 20)
		widest = max(widest, p.X.Tick.Label.Width(short[i]))
	}
	labelAxis(&p.X, short, int(width/12))
	if (widest+5)*vg.Length(len(labels)) > width {
		p.X.Tick.Label.Rotation = math.Pi / 4
		p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = draw.XRight, draw.YCenter
		p.X.Tick.Length = 6
	}
}
