package report

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// canvases returns the part of the whole that each panel has.
func (c *chart) canvases(whole draw.Canvas) (parts []draw.Canvas) {
	tiles := c.tiles()
	for i := range c.panels {
		parts = append(parts, tiles.At(whole, i%tiles.Cols, i/tiles.Cols))
	}
	// What labels need beside the data depends a little on a panel's size, so a second pass corrects the first.
	for pass := 0; pass < 2 && c.aligned; pass++ {
		c.align(parts, draw.Crop(whole, tiles.PadLeft, -tiles.PadRight, tiles.PadBottom, -tiles.PadTop))
	}
	return parts
}

// A border is the room that a panel's labels take on each side of its data.
type border struct{ left, right, bottom, top vg.Length }

// align moves the panels' canvases so that their data have one size, and line up in rows and columns.
func (c *chart) align(parts []draw.Canvas, whole draw.Canvas) {
	const gap = 8
	tiles := c.tiles()
	borders := make([]border, len(parts))
	lefts, rights := make([]vg.Length, tiles.Cols), make([]vg.Length, tiles.Cols)
	bottoms, tops := make([]vg.Length, tiles.Rows), make([]vg.Length, tiles.Rows)
	for i, p := range c.panels {
		if p == nil {
			continue
		}
		part, data := parts[i], withBlankTexts(p).DataCanvas(parts[i])
		b := border{data.Min.X - part.Min.X, part.Max.X - data.Max.X, data.Min.Y - part.Min.Y, part.Max.Y - data.Max.Y}
		column, row := i%tiles.Cols, i/tiles.Cols
		borders[i] = b
		lefts[column] = max(lefts[column], b.left)
		rights[column] = max(rights[column], b.right)
		bottoms[row] = max(bottoms[row], b.bottom)
		tops[row] = max(tops[row], b.top)
	}
	xs, width := spread(whole.Size().X, gap, lefts, rights)
	ys, height := spread(whole.Size().Y, gap, tops, bottoms)
	for i, b := range borders {
		x, y := whole.Min.X+xs[i%tiles.Cols], whole.Max.Y-ys[i/tiles.Cols]
		parts[i].Min = vg.Point{X: x - b.left, Y: y - height - b.bottom}
		parts[i].Max = vg.Point{X: x + width + b.right, Y: y + b.top}
	}
}

// spread divides a length into equal parts, each with some room before and after it. It returns where the parts begin.
func spread(length, gap vg.Length, before, after []vg.Length) (starts []vg.Length, each vg.Length) {
	free := length + gap
	for _, room := range slices.Concat(before, after) {
		free -= room
	}
	each = free/vg.Length(len(before)) - gap
	at := vg.Length(0)
	for i := range before {
		starts = append(starts, at+before[i])
		at += before[i] + each + after[i] + gap
	}
	return starts, each
}

// shareYAxis takes the labels off the y axes of all but the first of a row of panels, which must have one range.
func shareYAxis(row []*plot.Plot) {
	for _, p := range row[1:] {
		p.Y.Label.Text = ""
		ticks := p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max)
		for i := range ticks {
			ticks[i].Label = blank(ticks[i].Label) // a tick with no label at all would lose its grid line
		}
		p.Y.Tick.Marker = plot.ConstantTicks(ticks)
	}
}

// blank returns a text of as many lines that shows nothing.
func blank(text string) string {
	if text == "" {
		return ""
	}
	return " " + strings.Repeat("\n ", strings.Count(text, "\n"))
}

// withBlankTexts returns a copy of a panel that only leaves room for its title and its axes' labels.
func withBlankTexts(p *plot.Plot) *plot.Plot {
	bare := *p
	bare.Title.Text = blank(p.Title.Text)
	bare.X.Label.Text = blank(p.X.Label.Text)
	bare.Y.Label.Text = blank(p.Y.Label.Text)
	return &bare
}

// drawPanel centres the title and the axes' labels on the data itself. On a log scale the library would shrink the
// panel for a label.
func drawPanel(p *plot.Plot, canvas draw.Canvas) {
	bare := withBlankTexts(p)
	bare.Draw(canvas)
	data := bare.DataCanvas(canvas)
	write := func(text string, size, y vg.Length) {
		style := centred(size, color.Black)
		for line := range strings.Lines(text) {
			line = strings.TrimSuffix(line, "\n")
			x := min(data.Center().X, chartWidth-margin-style.Width(line)/2)
			canvas.FillText(style, vg.Point{X: x, Y: y}, line)
			y -= size + 1.5
		}
	}
	write(p.Title.Text, p.Title.TextStyle.Font.Size, canvas.Max.Y-4)
	write(p.X.Label.Text, p.X.Label.TextStyle.Font.Size, canvas.Min.Y+6)

	style, at := centred(9, color.Black), vg.Point{X: canvas.Min.X + 4, Y: data.Center().Y}
	style.Rotation = math.Pi / 2
	for line := range strings.SplitSeq(p.Y.Label.Text, "\n") {
		canvas.FillText(style, at, line)
		at.X += 10
	}
}
