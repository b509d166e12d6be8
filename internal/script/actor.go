package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// An endpoint is what a [nodes.Node] and a [nodes.BrokerContext] have in common.
type endpoint interface {
	pace.Actor
	NoteBag(*nodes.Job) int
	SendInBackground(clock.ActorID, clock.Message)
	SetBackgroundTimer(clock.Time)
	Count(counter string, amount float64)
}

// An actor is what the script keeps for a node or a broker.
type actor struct {
	in       *interpreter
	id       clock.ActorID
	endpoint endpoint // nil until it first acts
	agent    *agent   // nil for a broker

	state     state
	timers    timers
	decisions decisions
	draws     *clock.Stream // nil until it first draws
	printed   []printed     // its last few lines, for an error
	events    int           // those that it has yet to report
	moves     int           // likewise
}

type printed struct {
	at   clock.Time
	text string
}

func (in *interpreter) newActor(id clock.ActorID) actor {
	return actor{in: in, id: id, decisions: newDecisions()}
}

func (a *actor) self() *peer { return a.in.peer(a.id) }

// begin calls the handler for the actor's first step, or that for its return from an outage.
func (a *actor) begin(e endpoint, returned bool, start, resume handler) {
	h := resume
	switch {
	case a.endpoint == nil:
		a.endpoint = e
		h = start
	case !returned:
		return
	default:
		a.noteOutage()
	}
	if function := a.in.handlers[h]; function != nil {
		a.in.run(a, function, a.self())
	}
}

// finish asks for the actor's next step.
func (a *actor) finish() {
	a.endpoint.SetBackgroundTimer(min(a.timers.next(), a.decisions.queue.Next(a.endpoint)))
}

// fail stops the run. A run that fails leaves no folder to replay, so the error brings the actor's last prints.
func (a *actor) fail(where, why string) {
	for _, p := range a.printed {
		why += fmt.Sprintf("\n  at %v it printed: %s", p.at, p.text)
	}
	clock.Failf("%s: %s", where, why)
}

func (a *actor) now(c call) (starlark.Value, error) { return inSeconds(a.endpoint.Now()), c.unpack() }

func (a *actor) count(c call) (starlark.Value, error) {
	var name string
	amount := number(1)
	if err := c.unpack("name", &name, "amount?", &amount); err != nil {
		return nil, err
	}
	if err := results.CheckCount(name, float64(amount)); err != nil {
		return nil, err
	}
	a.endpoint.Count(name, float64(amount))
	return starlark.None, nil
}
