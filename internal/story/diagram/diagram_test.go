package diagram

import (
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"errors"
	"image"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/story"
)

var oddNames = []string{`=a<b>&"c"`, "Łódź, Москва", "東京\n"}

func listingOf(lines ...*story.Line) *story.Listing {
	s := &story.Listing{
		Lines: lines, Selected: len(lines), Actors: map[clock.ActorID]bool{},
		Name: func(id clock.ActorID) string { return oddNames[id] },
	}
	for _, l := range lines {
		s.Actors[l.Actor] = true
		s.Actors[l.Peer] = true
	}
	return s
}

// crowded has every sort of line, with labels that compete for the gaps between the lifelines.
func crowded() *story.Listing {
	const hour = clock.Time(clock.Hour)
	long := strings.Repeat("Free=[1@2s] ", 40)
	return listingOf(
		&story.Line{Kind: story.DownLine, Peer: 2},
		&story.Line{Kind: story.MessageLine, Peer: 1, Subject: "ask", Detail: long, Arrived: 1, Handled: 2},
		&story.Line{Kind: story.PrintLine, Detail: "</text>\x00\n" + strings.Repeat("x", 500)},
		&story.Line{Kind: story.MessageLine, Actor: 1, Subject: "late", Left: hour, Arrived: hour + 1, Handled: clock.Never},
		&story.Line{Kind: story.LostLine, Actor: 1, Peer: 2, Subject: "poll", Detail: long},
		&story.Line{Kind: story.MessageLine, Actor: 2, Peer: 2, Subject: "self", Arrived: 2, Handled: 2},
		&story.Line{Kind: story.StartLine, Actor: 2, Peer: 2, Subject: "w0!<1>"},
		&story.Line{At: clock.Never, Kind: story.GiveUpLine, Subject: "w0!2", Detail: "too large"},
	)
}

func TestAnSVGHasNamesAndTimesAsText(t *testing.T) {
	var file bytes.Buffer
	if err := WriteSVG(&file, crowded()); err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(file.Bytes(), &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		oddNames[0], oddNames[1], `東京\n`, "starts w0!<1>", `prints: </text>\x00\n`, "late leaves",
		"0.000001", "+1 µs", "3600.000000", "+60 min", "end",
	} {
		if !strings.Contains(strings.Join(svg.Texts, " "), want) {
			t.Errorf("%q is not among %q", want, svg.Texts)
		}
	}
}

func TestAPDFHasNamesAsTextAndIsTheSameEveryTime(t *testing.T) {
	var file, again bytes.Buffer
	if err := errors.Join(WritePDF(&file, crowded()), WritePDF(&again, crowded())); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(file.Bytes(), again.Bytes()) {
		t.Error("two files differ")
	}
	_, stream, _ := bytes.Cut(file.Bytes(), []byte("stream\n"))
	page := must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(stream)))))
	encoder := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder()
	for _, want := range []string{oddNames[0], oddNames[1], "[U+6771][U+4EAC]"} {
		if !bytes.Contains(page, must(encoder.Bytes([]byte(want)))) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNoTextCoversAnotherOrLeavesThePage(t *testing.T) {
	p := draw(crowded(), story.OneLine)
	var taken []image.Rectangle
	for _, text := range p.texts {
		r := image.Rect(text.x, text.y-text.size+1, text.x+text.width(text.words), text.y+1)
		if !r.In(image.Rectangle{Max: p.size}) || slices.ContainsFunc(taken, r.Overlaps) {
			t.Errorf("%q is at %v, on a page of %v", text.words, r, p.size)
		}
		taken = append(taken, r)
	}
}

func TestTheAdvisedEndCutsNoInstant(t *testing.T) {
	for _, c := range []struct {
		name              string
		lines, perInstant int
		actors            clock.ActorID
		want              clock.Time
		ok                bool
	}{
		{"too many lines", 300, 3, 1, MostLines/3 - 1, true},
		{"too many actors", 100, 1, 100, MostActors - 1, true},
		{"too large an instant", 300, 201, 1, 0, false},
	} {
		var lines []*story.Line
		for i := range c.lines {
			actor := clock.ActorID(i) % c.actors
			lines = append(lines, &story.Line{At: clock.Time(i / c.perInstant), Actor: actor, Peer: actor})
		}
		s := listingOf(lines...)
		if got, ok := FitsUntil(s); got != c.want || ok != c.ok || Fits(s) {
			t.Errorf("%s: got %v and %v, want %v and %v", c.name, got, ok, c.want, c.ok)
		}
	}
}
