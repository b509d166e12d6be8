// Package diagram draws a listing as a sequence diagram, in SVG or PDF.
//
// Each actor has a lifeline, and each instant a band across them, so time is in order but not to scale. All lengths are
// whole points, which makes a picture the same on every processor.
package diagram

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/story"
)

// The most that a diagram can show and still be read.
const (
	MostLines  = 200
	MostActors = 20
)

// Fits reports whether a listing is small enough to draw.
func Fits(s *story.Listing) bool {
	return s.IsWhole() && s.Selected <= MostLines && len(s.Actors) <= MostActors
}

// FitsUntil returns the last instant up to which a listing is small enough to draw. There is none if its first instant
// is too large alone.
func FitsUntil(s *story.Listing) (last clock.Time, ok bool) {
	actors := map[clock.ActorID]bool{}
	for i, l := range s.Lines {
		actors[l.Actor] = true
		actors[l.Peer] = true
		if i == MostLines || len(actors) > MostActors {
			break
		}
		if i+1 == len(s.Lines) || s.Lines[i+1].At > l.At {
			last, ok = l.At, true
		}
	}
	return last, ok
}
