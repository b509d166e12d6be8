package diagram

import (
	"fmt"
	"html"
	"image/color"
	"io"
	"math"
	"strings"

	"github.com/gridweave/gridweave/internal/story"
)

// WriteSVG draws a listing that [Fits].
func WriteSVG(w io.Writer, s *story.Listing) error {
	p := draw(s, story.OneLine)
	lines := []string{
		fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]dpt" height="%[2]dpt" viewBox="0 0 %[1]d %[2]d" `+
			`font-family="Liberation Sans,Arial,Helvetica,sans-serif" xml:space="preserve">`, p.size.X, p.size.Y),
	}
	for _, s := range p.shapes {
		lines = append(lines, s.svg())
	}
	for _, t := range p.texts {
		lines = append(lines, t.svg())
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n</svg>\n")
	return err
}

func (s shape) svg() string {
	pairs := make([]string, len(s.points))
	for i, p := range s.points {
		pairs[i] = fmt.Sprint(math.Round(100*p.x)/100, ",", math.Round(100*p.y)/100)
	}
	points := strings.Join(pairs, " ")
	if s.width == 0 {
		return fmt.Sprintf(`<polygon points="%s" fill="%s"/>`, points, hex(s.colour))
	}
	dashes := ""
	if s.dashed {
		dashes = ` stroke-dasharray="3 2"`
	}
	return fmt.Sprintf(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%g"%s/>`,
		points, hex(s.colour), s.width, dashes)
}

func (t text) svg() string {
	weight := ""
	if t.bold {
		weight = ` font-weight="bold"`
	}
	return fmt.Sprintf(`<text x="%d" y="%d" font-size="%d" fill="%s"%s>%s</text>`,
		t.x, t.y, t.size, hex(t.colour), weight, html.EscapeString(t.words))
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
