package story

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

var noteKind = clock.Kind{Name: "note"}

// A note is a message with one field of any type.
type note[T any] struct{ Value T }

func (note[T]) Kind() *clock.Kind { return &noteKind }

// Header is exported because a describer passes over an embedded struct that is not.
type Header struct{ Round, Hops int }

type mixedNote struct {
	Header
	Urgent, Final bool
	Cache         int `wire:"-"`
	private       int
	Text          string
}

func (*mixedNote) Kind() *clock.Kind { return &noteKind }

type selfDescribed struct{ Round int }

func (selfDescribed) Kind() *clock.Kind { return &noteKind }
func (s selfDescribed) String() string  { return fmt.Sprint("in round ", s.Round) }

type number int

func (number) Kind() *clock.Kind { return &noteKind }

func noteOf[T any](value T) clock.Message { return note[T]{value} }

func TestMessagesAreDescribedByTheirFields(t *testing.T) {
	d := describer{
		jobName:   func(job nodes.Key) string { return fmt.Sprint("job", job.Position) },
		actorName: func(id clock.ActorID) string { return []string{"west", "east"}[id] },
	}
	const second = clock.Time(clock.Second)
	request := nodes.Request{Key: nodes.Key{Position: 7}, Cores: 4}
	for _, c := range []struct {
		name    string
		message clock.Message
		want    string
	}{
		{"the first actor is kept", noteOf(clock.ActorID(0)), "note Value=west"},
		{"the first job is kept", noteOf(nodes.Key{}), "note Value=job0"},
		{"the first job's request is kept", noteOf(nodes.Request{}), "note Value=job0"},
		{"a zero number is left out", noteOf(0), "note"},
		{"an empty string is left out", noteOf(""), "note"},
		{"an empty slice is left out", noteOf([]int{}), "note"},
		{"an empty map is left out", noteOf(map[int]int{}), "note"},
		{"a zero struct is left out", noteOf(Header{}), "note"},
		{"a nil pointer is left out", noteOf[*nodes.Job](nil), "note"},
		{"a nil interface is left out", noteOf[any](nil), "note"},

		{"a time", noteOf(90 * second), "note Value=90s"},
		{"the end of time", noteOf(clock.Never), "note Value=never"},
		{"a job", noteOf(&nodes.Job{Request: request}), "note Value=job7"},
		{"a booking", noteOf(nodes.Booking{Request: request, Start: 5 * second}), "note Value=job7@5s"},
		{"a step of a profile", noteOf(profile.Step{At: 5 * second, Free: 3}), "note Value=3@5s"},
		{"a slice keeps its order and its zeros", noteOf([]int{2, 0, 1}), "note Value=[2 0 1]"},
		{"a nil pointer in a slice", noteOf([]*int{new(4), nil}), "note Value=[4 nil]"},
		{"a map is sorted by name", noteOf(map[clock.ActorID]int{0: 1, 1: 2}), "note Value=[east:2 west:1]"},
		{"a struct has braces", noteOf(Header{Round: 3}), "note Value={Round=3}"},

		{"an embedded struct has none", &mixedNote{Header: Header{3, 1}, Text: "hi"}, "note Round=3 Hops=1 Text=hi"},
		{"a flag is its name alone", &mixedNote{Urgent: true}, "note Urgent"},
		{"fields that do not travel are left out", &mixedNote{Cache: 1, private: 2}, "note"},
		{"a nil message", (*mixedNote)(nil), "note"},
		{"a String method replaces the fields", selfDescribed{3}, "note in round 3"},
		{"a message that is no struct", number(12), "note 12"},
	} {
		if got := strings.TrimSpace("note " + d.content(c.message)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
