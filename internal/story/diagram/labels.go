package diagram

import (
	"image/color"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/story"
)

const leading = 10 // from one line of text to the next

var (
	nameStyle   = style{size: 10, bold: true, colour: ink}
	timeStyle   = style{size: 9, colour: ink}
	detailStyle = style{size: 8, colour: grey}
)

// A label is some lines of text, whose places count from the start of its first baseline.
type label struct {
	texts        []text
	width, lines int
}

// add puts words on as many new lines as they need, up to a limit.
func (l *label) add(s style, words string, width, mostLines int) {
	for _, row := range s.wrap(words, width, mostLines) {
		l.texts = append(l.texts, text{s, 0, l.lines * leading, row})
		l.width = max(l.width, s.width(row))
		l.lines++
	}
}

// messageLabel has a heading and then a message's content, beside the heading if it fits there.
func (d *drawing) messageLabel(heading, content string, colour color.RGBA) (l label) {
	const space = 4
	width := d.spacing - 2*labelInset
	l.add(style{size: 9, bold: true, colour: colour}, d.spell(heading), width, 2)
	content = d.spell(strings.TrimSpace(content))
	if together := l.width + space + detailStyle.width(content); l.lines == 1 && content != "" && together <= width {
		l.texts = append(l.texts, text{detailStyle, l.width + space, 0, content})
		l.width = together
		return l
	}
	l.add(detailStyle, content, width, 3)
	return l
}

// sendingLabel also says what the arrow cannot show.
func (d *drawing) sendingLabel(l *story.Line) label {
	heading := l.Subject
	if l.Kind == story.LostLine {
		return d.messageLabel(heading+" to "+d.Name(l.Peer)+", lost", l.Detail, vermilion)
	}
	if l.Left != l.At {
		heading += ", delayed"
	}
	if l.Handled == clock.Never {
		heading += ", never handled"
	}
	return d.messageLabel(heading, l.Detail, blue)
}

// note returns the label and the marker of an event from which no arrow starts.
func (d *drawing) note(e event) (l label, mark marker, colour color.RGBA) {
	words := e.line.Action()
	switch e.line.Kind {
	case story.MessageLine:
		words, mark, colour = "handles "+e.line.Subject+" from "+d.Name(e.line.Actor), diamond, blue
	case story.SubmitLine:
		mark, colour = diamond, green
	case story.StartLine:
		mark, colour = triangle, green
	case story.CompleteLine:
		mark, colour = square, green
	case story.KillLine, story.InterruptLine, story.GiveUpLine:
		mark, colour = square, vermilion
	default:
		mark, colour = bar, ink
	}
	if e.line.IsOfLink() {
		words = "link to " + d.Name(e.line.Peer) + " " + words
	}
	l.add(style{size: 9, colour: colour}, d.spell(words), d.spacing-2*labelInset, 4)
	return l, mark, colour
}

// shorten keeps both ends of a long name, since names mostly differ at one of them.
func shorten(name string) string {
	const half = 20
	if runes := []rune(name); len(runes) > 2*half {
		return string(runes[:half]) + "…" + string(runes[len(runes)-half:])
	}
	return name
}
