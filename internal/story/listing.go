package story

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

// A Listing is the selected lines of a run.
type Listing struct {
	// Lines is in order of time. If the selection outgrew its limit, it has only the earliest instants, each of them whole.
	Lines []*Line
	// Selected and Actors describe the whole selection, even then.
	Selected int
	Actors   map[clock.ActorID]bool

	Down        map[clock.ActorID][]outage.Span // the actors' outages in the selected time
	First, Last clock.Time                      // the times of the run's first and last lines, selected or not
	Digest      string                          // the run's digest
	Name        func(clock.ActorID) string

	limit   Limit
	bytes   nodes.Bytes // what the lines take
	horizon clock.Time  // no line is kept from this time on
}

// A Limit is the most that a listing may hold.
type Limit struct {
	Lines int
	Bytes nodes.Bytes
}

// Unlimited lets a listing be of any size.
var Unlimited = Limit{math.MaxInt, math.MaxInt64}

func newListing(name func(clock.ActorID) string, limit Limit) *Listing {
	return &Listing{
		Actors: map[clock.ActorID]bool{}, Down: map[clock.ActorID][]outage.Span{}, First: clock.Never, Name: name,
		limit: limit, horizon: clock.Never + 1,
	}
}

// IsWhole reports whether all the selected lines have been kept.
func (s *Listing) IsWhole() bool { return len(s.Lines) == s.Selected }

// noteTime is for every line of the run, selected or not.
func (s *Listing) noteTime(at clock.Time) {
	if at != clock.Never {
		s.First = min(s.First, at)
		s.Last = max(s.Last, at)
	}
}

// count notes a selected line, and reports whether it is to be kept.
func (s *Listing) count(l *Line) bool {
	s.Selected++
	s.Actors[l.Actor] = true
	s.Actors[l.Peer] = true
	return l.At < s.horizon
}

// keep adds a line. If that goes over the limit it drops the later half, so that what remains can show what would fit.
func (s *Listing) keep(l *Line) {
	s.Lines = append(s.Lines, l)
	s.bytes += l.size()
	if len(s.Lines) <= s.limit.Lines && s.bytes <= s.limit.Bytes {
		return
	}
	s.sort()
	s.horizon = s.Lines[len(s.Lines)/2].At
	s.Lines = slices.DeleteFunc(s.Lines, func(l *Line) bool { return l.At >= s.horizon })
	s.bytes = 0
	for _, l := range s.Lines {
		s.bytes += l.size()
	}
}

func (l *Line) size() nodes.Bytes {
	return nodes.Bytes(unsafe.Sizeof(l)+unsafe.Sizeof(*l)) + nodes.Bytes(len(l.Subject)+len(l.Detail))
}

func (s *Listing) sort() {
	slices.SortStableFunc(s.Lines, func(a, b *Line) int { return a.compare(b, s.Name) })
}

// WriteText writes the lines as a transcript has them, but with the times at which a message left and was handled.
func (s *Listing) WriteText(w io.Writer) error {
	width := 0
	for _, l := range s.Lines {
		width = max(width, len(l.when()))
	}
	buffer := bufio.NewWriter(w)
	for _, l := range s.Lines {
		if _, err := fmt.Fprintf(buffer, "%-*s  %s\n", width, l.when(), OneLine(l.text(s.Name, (*Line).course))); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
