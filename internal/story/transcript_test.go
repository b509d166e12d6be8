package story

import (
	"fmt"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

func jobNumber(job nodes.Key) string { return fmt.Sprint("w0!", job.Position) }

func compassName(id clock.ActorID) string { return []string{"north", "south"}[id] }

// oneSecondApart is a network in which every route takes a second.
type oneSecondApart struct{ nodes.Network }

func (oneSecondApart) Route(_, _ clock.ActorID) nodes.Route {
	return nodes.Route{Latency: clock.Second}
}

// A playedActor does what a test says at 12 s, whenever a message arrives, and as the run closes. Any of those may be nil.
type playedActor struct {
	first, last func(*clock.Context)
	receive     func(clock.Message)
}

func (playedActor) Name() string          { return "an actor" }
func (playedActor) Open(c *clock.Context) { c.WakeAt(clock.Time(12 * clock.Second)) }

func (a playedActor) Step(c *clock.Context, inbox []clock.Event) {
	if len(inbox) == 0 && a.first != nil {
		a.first(c)
	}
	for _, e := range inbox {
		if a.receive != nil {
			a.receive(e.Message)
		}
	}
}

func (a playedActor) Close(c *clock.Context, _ clock.Time) {
	if a.last != nil {
		a.last(c)
	}
}

var twoNodes = &nodes.Grid{Network: oneSecondApart{}, Specs: make([]*nodes.Spec, 2), JobName: jobNumber}

func play(t *testing.T, transcript *Transcript, north, south playedActor) {
	t.Helper()
	_, err := actors.Run(t.Context(), actors.Model{
		Layout: clock.NewLayout([]int{0, 0}, clock.Second),
		Build: func([]clock.ActorID) []clock.Actor {
			return []clock.Actor{transcript.Actor(north, twoNodes), transcript.Actor(south, twoNodes)}
		},
		Sink: func(*clock.Entry) error { return nil },
	}, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	want = strings.TrimPrefix(want, "\n")
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAPrintStandsAmongTheMessagesOfItsInstant(t *testing.T) {
	transcript := NewTranscript(twoNodes, compassName, nil, Everything, Unlimited)
	transcript.Print(1, "built")
	north := playedActor{first: func(c *clock.Context) {
		transcript.Print(0, "z")
		transcript.Print(0, "a")
		c.Send(1, clock.Second, number(1))
		transcript.Print(0, "two\nlines\tand \x1b[1m \xff é")
		c.Send(1, clock.Second, number(2))
		transcript.Print(0, "done")
	}}
	south := playedActor{
		receive: func(m clock.Message) { transcript.Print(1, fmt.Sprint("got ", m)) },
		last:    func(*clock.Context) { transcript.Print(1, "closed") },
	}
	play(t, transcript, north, south)
	expectText(t, transcript.String(), `
0s   south prints: built
12s  north prints: z
12s  north prints: a
12s  north -> south  note 1 (arrives 13s)
12s  north prints: two\nlines\tand \x1b[1m � é
12s  north -> south  note 2 (arrives 13s)
12s  north prints: done
13s  south prints: got 1
13s  south prints: got 2
end  south prints: closed
`)
	(*Transcript)(nil).Print(0, "An ordinary run has no transcript.")
}

func TestAJobKeepsThePrintsThatHaveItsNameAsAWord(t *testing.T) {
	for text, want := range map[string]int{
		"w0!1": 1, "moved w0!1.": 1, "[w0!12, w0!1]": 1, "w0!1->south": 1, "first\nw0!1": 1, "job=w0!1-": 1,
		"w0!12": 0, "w0!1_2": 0, "w0!1.5": 0, "w0!1-b": 0, "w0!1é": 0, "aw0!1": 0, "my-w0!1": 0, "1": 0,
	} {
		transcript := NewTranscript(twoNodes, compassName, nil, Selection{To: clock.Never, Job: "w0!1"}, Unlimited)
		transcript.Print(0, text)
		if got := transcript.Listing().Selected; got != want {
			t.Errorf("%q gives %d lines, want %d", text, got, want)
		}
	}
}

func TestAMessageIsDescribedBeforeItsReceiverChangesIt(t *testing.T) {
	transcript := NewTranscript(twoNodes, compassName, nil, Everything, Unlimited)
	play(t, transcript,
		playedActor{first: func(c *clock.Context) { c.Send(1, clock.Second, &mixedNote{Text: "sent"}) }},
		playedActor{receive: func(m clock.Message) { m.(*mixedNote).Text = "changed" }})
	expectText(t, transcript.String(), "12s  north -> south  note Text=sent (arrives 13s)\n")
}

func TestAListingThatOutgrowsItsRoomKeepsItsFirstInstantsWhole(t *testing.T) {
	for _, limit := range []Limit{{Lines: 20, Bytes: Unlimited.Bytes}, {Lines: Unlimited.Lines, Bytes: 2000}} {
		transcript := NewTranscript(twoNodes, compassName, nil, Everything, limit)
		for i := range 300 { // Each of 100 instants gets three lines, out of order.
			transcript.Lost(clock.Event{At: clock.Time(i * 7 % 100), To: 1, Message: number(i)})
		}
		s := transcript.Listing()
		if s.IsWhole() || s.Selected != 300 || len(s.Lines) == 0 || len(s.Lines) > 20 || len(s.Lines)%3 != 0 {
			t.Errorf("%+v: %d lines are kept of %d", limit, len(s.Lines), s.Selected)
		}
		for i, l := range s.Lines {
			if l.At != clock.Time(i/3) {
				t.Errorf("%+v: line %d is at %v", limit, i, l.At)
			}
		}
	}
}
