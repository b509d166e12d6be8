package cmd

import (
	"io"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/nodes"
)

// boastingScheme is an extension that lists no Messages, and whose message could not cross to a worker.
var boastingScheme = gridweave.Scheme[struct{}]{
	Name:  "boasting",
	Agent: func(struct{}, clock.ActorID, *nodes.Grid) nodes.Agent { return boastingAgent{} },
}

type boast struct{ job nodes.Key }

var boastKind = clock.Kind{Name: "boast"}

func (boast) Kind() *clock.Kind { return &boastKind }
func (boast) String() string    { return "=1+1\tmine" }

// A boastingAgent runs every job at home, and tells the other of two nodes.
type boastingAgent struct{}

func (boastingAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		n.Send(1-n.ID(), boast{j.Key})
		n.Enqueue(j)
	}
	n.Schedule()
}

func printed(text string, room story.Limit) *story.Listing {
	oneNode := &nodes.Grid{Specs: make([]*nodes.Spec, 1)}
	transcript := story.NewTranscript(oneNode, func(clock.ActorID) string { return "north" }, nil, story.Everything, room)
	transcript.Print(0, text)
	return transcript.Listing()
}

func TestAPrintIsInEveryFormat(t *testing.T) {
	listing := printed("=1\n<2>", story.Unlimited)
	for want, write := range map[string]func(io.Writer, *story.Listing) error{
		`0s  north prints: =1\n<2>`:    func(w io.Writer, s *story.Listing) error { return s.WriteText(w) },
		`0,print,north,,,,,,,'=1\n<2>`: must(formatOf("a.CSV")).write,
		`>prints: =1\n&lt;2&gt;<`:      must(formatOf("a.svg")).write,
		`{"time":0,"event":"print","actor":"north","text":"=1\n\u003c2\u003e"}`: writeListingJSON,
	} {
		var got strings.Builder
		if err := write(&got, listing); err != nil || !strings.Contains(got.String(), want) {
			t.Errorf("got %v and\n%s\nwant %s", err, &got, want)
		}
	}
}

func TestAListingThatDoesNotFitInMemoryIsRefused(t *testing.T) {
	err := checkSize("out", printed("long", story.Limit{Lines: 1, Bytes: 1}), &simulation.Query{}, fileFormat{})
	if err == nil || !strings.Contains(err.Error(), "1 line and 1 actor, which is too much for") {
		t.Error(err)
	}
}
