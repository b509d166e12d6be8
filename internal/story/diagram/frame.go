package diagram

import (
	"image"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

const (
	timeHeading = "time (s)"
	footnote    = "Time runs downward, and is not to scale. Each band is one instant."
	downNote    = " A broad grey lifeline is down."
)

// frame adds the lifelines, the bands and their times to what has been laid out, and moves it all onto the page.
func (d *drawing) frame() *picture {
	lifelines := d.drawLifelines()
	outages := d.drawOutages()
	left := d.drawTimes() - margin
	note := footnote
	if len(outages) > 0 {
		note += downNote
	}
	bottom := d.tops[len(d.instants)] + leading + bandPadding
	d.texts = append(d.texts, text{detailStyle, left + margin, bottom, note})
	right := max(d.right, left+margin+detailStyle.width(note)) + margin

	page := image.Rect(left, 0, right, bottom+margin)
	shapes := []shape{box(page, white)}
	for band := 0; band < len(d.instants); band += 2 {
		shapes = append(shapes, box(image.Rect(left, d.tops[band], right, d.tops[band+1]), paperOf(band)))
	}
	shapes = slices.Concat(shapes, outages, lifelines, d.arrows, d.backings, d.markers)
	p := &picture{size: page.Size(), shapes: shapes, texts: d.texts}
	for _, s := range p.shapes {
		for i := range s.points {
			s.points[i].x -= float64(left)
		}
	}
	for i := range p.texts {
		p.texts[i].x -= left
	}
	return p
}

// drawLifelines gives each actor a line, under a box with its name.
func (d *drawing) drawLifelines() (shapes []shape) {
	for column, actor := range d.actors {
		x, name := column*d.spacing, d.heading(actor)
		half := max(nameStyle.width(name)/2+labelInset, 20)
		header := image.Rect(x-half, margin, x+half, margin+headerHeight)
		shapes = append(shapes,
			line(grey, at(x, header.Max.Y), at(x, d.tops[len(d.instants)])), box(header, grey), box(header.Inset(1), stripe))
		d.texts = append(d.texts, text{nameStyle, x - nameStyle.width(name)/2, header.Max.Y - 6, name})
		d.left = min(d.left, header.Min.X)
		d.right = max(d.right, header.Max.X)
	}
	return shapes
}

// drawOutages broadens a lifeline in the bands in which its actor is down.
func (d *drawing) drawOutages() (shapes []shape) {
	topFrom := func(t clock.Time) int {
		band, _ := slices.BinarySearch(d.instants, t)
		if t == clock.Never {
			band = len(d.instants)
		}
		return d.tops[band]
	}
	for column, actor := range d.actors {
		for _, span := range d.Down[actor] {
			if x, top, bottom := column*d.spacing, topFrom(span.From), topFrom(span.To); top < bottom {
				shapes = append(shapes, box(image.Rect(x-4, top, x+4, bottom), silver))
			}
		}
	}
	return shapes
}

// drawTimes writes each band's time and how long after the band before it that is. It returns their left edge.
func (d *drawing) drawTimes() (left int) {
	steps, stepWidth := make([]string, len(d.instants)), 0
	for band := 1; band < len(steps); band++ {
		steps[band] = elapsed(d.instants[band-1], d.instants[band])
		stepWidth = max(stepWidth, detailStyle.width(steps[band]))
	}
	stepsBegin := d.left - labelInset - stepWidth
	timesEnd := stepsBegin - labelInset
	left = timesEnd
	write := func(s style, y int, words string) {
		d.texts = append(d.texts, text{s, timesEnd - s.width(words), y, words})
		left = min(left, timesEnd-s.width(words))
	}
	write(style{size: 9, bold: true, colour: ink}, margin+headerHeight-6, timeHeading)
	for band, time := range exactTimes(d.instants) {
		y := d.tops[band] + bandPadding + leading - 2
		write(timeStyle, y, time)
		if steps[band] != "" {
			d.texts = append(d.texts, text{detailStyle, stepsBegin, y, steps[band]})
		}
	}
	return left
}
