package diagram

import (
	"fmt"
	"io"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"

	"github.com/gridweave/gridweave/internal/story"
)

// WritePDF draws a listing that [Fits], on one page. It does not go through the reports' plotting library, whose PDFs
// have only the letters of western Europe.
func WritePDF(w io.Writer, s *story.Listing) error {
	p := draw(s, spellForPDF)
	const tallestPage = 14400 // Some viewers cut a page there, so a taller picture is shrunk.
	scale := min(1, tallestPage/float64(p.size.Y))
	size := fpdf.SizeType{Wd: scale * float64(p.size.X), Ht: scale * float64(p.size.Y)}
	page := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size})
	// These three make the file the same every time.
	page.SetCatalogSort(true)
	page.SetCreationDate(time.Unix(0, 0).UTC())
	page.SetModificationDate(time.Unix(0, 0).UTC())
	const family = "LiberationSans"
	weights := map[bool]string{false: "", true: "B"}
	for _, bold := range []bool{false, true} {
		page.AddUTF8FontFromBytes(family, weights[bold], style{bold: bold}.fontFile())
	}
	page.AddPage()
	page.TransformBegin()
	page.TransformScaleXY(100*scale, 0, 0)
	for _, s := range p.shapes {
		s.drawOn(page)
	}
	for _, t := range p.texts {
		page.SetFont(family, weights[t.bold], float64(t.size))
		page.SetTextColor(int(t.colour.R), int(t.colour.G), int(t.colour.B))
		page.Text(float64(t.x), float64(t.y), t.words)
	}
	page.TransformEnd()
	return page.Output(w)
}

func (s shape) drawOn(page *fpdf.Fpdf) {
	red, green, blue := int(s.colour.R), int(s.colour.G), int(s.colour.B)
	operation := "F"
	if s.width == 0 {
		page.SetFillColor(red, green, blue)
	} else {
		operation = "D"
		page.SetDrawColor(red, green, blue)
		page.SetLineWidth(s.width)
		page.SetDashPattern(map[bool][]float64{true: {3, 2}}[s.dashed], 0)
	}
	page.MoveTo(s.points[0].x, s.points[0].y)
	for _, p := range s.points[1:] {
		page.LineTo(p.x, p.y)
	}
	page.DrawPath(operation)
}

// spellForPDF gives the code of each character that the font lacks. Empty boxes would make different names look alike.
func spellForPDF(words string) string {
	var spelled strings.Builder
	for _, r := range story.OneLine(words) {
		if _, ok := (style{}).advance(r); ok {
			spelled.WriteRune(r)
		} else {
			fmt.Fprintf(&spelled, "[%U]", r)
		}
	}
	return spelled.String()
}
