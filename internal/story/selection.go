package story

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
)

// A Selection says which of a run's lines are wanted. A line must meet all its conditions.
type Selection struct {
	From, To clock.Time // both are included
	Job      string     // a name such as "w0!12", or "" for the lines of all jobs and of none

	// Kinds keeps only the messages of these kinds and the other lines of these events, such as "print". It is nil for all.
	Kinds []string

	// Actors says, for each actor and then each relay, whether its lines are wanted. It is nil if all are.
	Actors []bool
	// Between asks for both ends of a message or a link to be among the actors, and not only one.
	Between bool
}

// Everything selects all lines.
var Everything = Selection{To: clock.Never}

// covers checks a line's time, kind and actors, which needs no text.
func (s *Selection) covers(l *Line) bool {
	switch {
	case l.At < s.From || l.At > s.To:
		return false
	case s.Kinds != nil && !s.hasKindOf(l):
		return false
	case s.Actors == nil:
		return true
	case s.Between:
		return s.Actors[l.Actor] && s.Actors[l.Peer]
	}
	return s.Actors[l.Actor] || s.Actors[l.Peer]
}

func (s *Selection) hasKindOf(l *Line) bool {
	return slices.Contains(s.Kinds, l.Kind.String()) || l.IsMessage() && slices.Contains(s.Kinds, l.Subject)
}

// wholeWord matches text in which a name stands by itself. Ids such as 7_3, 7.1 and job-2 are one word each, but a
// full stop or an arrow may follow a name.
func wholeWord(name string) *regexp.Regexp {
	const (
		before = `(?:^|[^\pL\pN_.-]|(?:^|[^\pL\pN_])[.-])`
		after  = `(?:$|[^\pL\pN_.-]|[.-](?:$|[^\pL\pN_]))`
	)
	return regexp.MustCompile(before + regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")) + after)
}
