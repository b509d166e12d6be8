package story

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A scripted message names one of its two jobs.
type scripted struct{ Named, Unnamed nodes.Key }

func (scripted) Kind() *clock.Kind { return &noteKind }
func (scripted) String() string    { return "not used" }

func (s scripted) Describe(job func(nodes.Key) string, actor func(clock.ActorID) string) string {
	return "job=" + job(s.Named) + "\nto=" + actor(1)
}

// A secretive message shows nothing of its jobs.
type secretive struct {
	job    *nodes.Job
	Cached nodes.Key `wire:"-"`
}

func (secretive) Kind() *clock.Kind { return &noteKind }
func (secretive) String() string    { return "a job" }

type ring struct {
	Next *ring
	Job  nodes.Key
}

func ringOf(first, second nodes.Key) *ring {
	r := &ring{&ring{Job: second}, first}
	r.Next.Next = r
	return r
}

var compassDescriber = describer{jobName: jobNumber, actorName: compassName}

func TestAJobIsFoundInAnyMessage(t *testing.T) {
	job, other := nodes.Key{Submit: 5, Workload: 2, Position: 7}, nodes.Key{Submit: 5, Workload: 2, Position: 8}
	finder := newJobFinder()
	finder.keys = []nodes.Key{job}
	for name, holding := range map[string]func(nodes.Key) clock.Message{
		"a field": noteOf[nodes.Key],
		"a transfer": func(k nodes.Key) clock.Message {
			return &nodes.Transfer{Job: &nodes.Job{Request: nodes.Request{Key: k}}}
		},
		"a list":       func(k nodes.Key) clock.Message { return noteOf([]nodes.Booking{{}, {Request: nodes.Request{Key: k}}}) },
		"a map's key":  func(k nodes.Key) clock.Message { return noteOf(map[nodes.Key]int{k: 1}) },
		"an interface": func(k nodes.Key) clock.Message { return noteOf([]any{nil, 3, &k}) },
		"a ring":       func(k nodes.Key) clock.Message { return noteOf(ringOf(other, k)) },
		"a Describer":  func(k nodes.Key) clock.Message { return scripted{Named: k, Unnamed: job} },
		"a Stringer":   func(k nodes.Key) clock.Message { return secretive{&nodes.Job{Request: nodes.Request{Key: k}}, job} },
	} {
		if !finder.isMentionedBy(holding(job), compassDescriber) {
			t.Errorf("the job is not found in %s", name)
		}
		if finder.isMentionedBy(holding(other), compassDescriber) {
			t.Errorf("another job passes for it in %s", name)
		}
	}
}

func TestADescriberGivesItsOwnTextOnOneLine(t *testing.T) {
	expectText(t, compassDescriber.content(scripted{Named: nodes.Key{Position: 7}}), `job=w0!7\nto=south`)
}

func TestAMessageThatRefersToItselfIsDescribedOnce(t *testing.T) {
	message := noteOf(ringOf(nodes.Key{Position: 1}, nodes.Key{Position: 2}))
	expectText(t, compassDescriber.content(message), "Value={Next={Next=... Job=w0!2} Job=w0!1}")
}
