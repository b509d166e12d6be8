package diagram

import (
	"image/color"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// A style is how some text is set, in Liberation Sans. Arial and Helvetica have the same widths.
type style struct {
	size   int
	bold   bool
	colour color.RGBA
}

func (s style) fontFile() []byte {
	if s.bold {
		return liberationsansbold.TTF
	}
	return liberationsansregular.TTF
}

// fonts has the regular and the bold one. They are parsed only when a diagram is drawn.
var fonts = sync.OnceValue(func() map[bool]*sfnt.Font {
	parsed := map[bool]*sfnt.Font{}
	for _, bold := range []bool{false, true} {
		parsed[bold], _ = sfnt.Parse(style{bold: bold}.fontFile()) // The files are a part of the program.
	}
	return parsed
})

const unitsPerEm = 2048

// advance returns the width of a character in the font's units, and whether the font has it.
func (s style) advance(r rune) (units int, ok bool) {
	f := fonts()[s.bold]
	glyph, err := f.GlyphIndex(nil, r)
	if glyph == 0 || err != nil {
		return unitsPerEm, false // A viewer takes it from another font, where it is likely to be square.
	}
	width, err := f.GlyphAdvance(nil, glyph, fixed.I(unitsPerEm), font.HintingNone)
	return width.Round(), err == nil
}

// fit returns how many bytes of some words fit in a width, and the width that those take.
func (s style) fit(words string, most int) (bytes, width int) {
	total := 0
	for i, r := range words {
		units, _ := s.advance(r)
		total += units * s.size
		if total > most*unitsPerEm {
			return i, width
		}
		width = (total + unitsPerEm - 1) / unitsPerEm
	}
	return len(words), width
}

func (s style) width(words string) int {
	const unbounded = 1 << 16
	_, width := s.fit(words, unbounded)
	return width
}

// wrap breaks words into at most so many lines, at spaces if it can. An ellipsis stands for what is left over.
func (s style) wrap(words string, width, most int) (lines []string) {
	for words != "" {
		end, _ := s.fit(words, width)
		if end == len(words) {
			return append(lines, words)
		}
		if len(lines) == most-1 {
			end, _ = s.fit(words, width-s.size)
			return append(lines, words[:wordEnd(words, end)]+"…")
		}
		end = wordEnd(words, end)
		lines = append(lines, words[:end])
		words = strings.TrimLeft(words[end:], " ")
	}
	return lines
}

// wordEnd moves a break back to a space or else a bracket, so that a number is not cut into another number.
func wordEnd(words string, end int) int {
	if space := strings.LastIndexByte(words[:end+1], ' '); space > 0 {
		return space
	}
	if bracket := strings.LastIndexAny(words[:end], "[{="); bracket > 0 {
		return bracket + 1
	}
	return end
}
