package subgrid

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// StealingSettings are the scenario's keys for [Stealing].
type StealingSettings struct {
	Radius  int            `key:"radius" default:"1" min:"1"`
	Backoff clock.Duration `key:"backoff" default:"10s" min:"1ms" max:"30d"`
}

// maxDoublings bounds the back-off, so that a long idle node still finds new work.
const maxDoublings = 5

// StealingMessages lists one of each message that [Stealing] sends.
func StealingMessages() []clock.Message {
	return []clock.Message{&steal{}, refusal{}, &stolenJob{}, &nodes.Transfer{}}
}

// steal asks for a job that could start on arrival.
type steal struct {
	Thief clock.ActorID
	nodes.Forecast
}

// refusal answers a steal for which there is no job.
type refusal struct{}

// stolenJob is the transfer that answers a steal.
type stolenJob struct {
	nodes.Transfer
}

var (
	stealKind   = clock.Kind{Name: "steal", Phase: clock.Query, Perishable: true}
	refusalKind = clock.Kind{Name: "refusal", Phase: clock.Reply, Perishable: true}
)

func (*steal) Kind() *clock.Kind  { return &stealKind }
func (refusal) Kind() *clock.Kind { return &refusalKind }

// Stealing returns an agent that, while its node has free cores and nothing to start on them, asks
// a random member for the oldest waiting job that fits. Each refusal doubles the pause before the
// next attempt; a theft, a termination or the end of an outage ends it. Attempts never keep a run alive.
func Stealing(s StealingSettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return &thief{
		backoff:  s.Backoff,
		victims:  newNeighbourhood(grid, self, s.Radius),
		random:   clock.NewStream(grid.Seed, grid.Names[self], "stealing"),
		requests: pace.OneByOne(stealWork),
	}
}

// A thief steals from the members of its subgrid, and is in turn their victim.
type thief struct {
	backoff  clock.Duration
	victims  neighbourhood
	random   *clock.Stream
	asking   bool                            // whether a steal awaits its answer
	expires  clock.Time                      // when the lack of an answer counts as a refusal
	refusals int                             // how many have come since the last theft or termination
	resumes  clock.Time                      // when the pause after a refusal ends
	requests pace.Queue[*nodes.Node, *steal] // the steals of other nodes that await a decision
}

func (t *thief) Act(n *nodes.Node, due nodes.Instant) {
	for _, e := range due.Inbox {
		t.receive(n, e.Message)
	}
	if t.asking && t.expires <= n.Now() {
		t.receive(n, refusal{})
	}
	if len(due.Ended) > 0 || due.Returned || due.Reconnected {
		t.refusals = 0
		t.resumes = 0
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	for _, u := range due.Undelivered {
		forwarding.Forward(n, u.Job)
	}
	for _, j := range n.Evicted() {
		forwarding.Forward(n, j)
	}
	for _, j := range due.Submitted {
		forwarding.EnqueueOrForward(n, j)
	}
	n.Schedule() // This comes first, so that nothing is given away that can start here now.
	for _, s := range t.requests.Decided(n) {
		answerSteal(n, s)
	}
	n.SetBackgroundTimer(t.requests.Next(n))
	n.Schedule()
	t.tryToSteal(n)
}

func (t *thief) receive(n *nodes.Node, message clock.Message) {
	switch m := message.(type) {
	case *steal:
		t.requests.Add(m)
	case refusal:
		t.asking = false
		t.resumes = n.Now().Add(t.backoff << min(t.refusals, maxDoublings))
		t.refusals++
	case *stolenJob:
		t.asking = false
		t.refusals = 0
		n.Expect(&m.Transfer)
	case *nodes.Transfer:
		n.Expect(m)
	}
}

// answerSteal sends the thief the oldest waiting job that could start there on arrival, or a refusal.
func answerSteal(n *nodes.Node, s *steal) {
	spec, view := n.Grid().Specs[s.Thief], n.Grid().View(s.Thief, &s.Forecast)
	lastData, arrival := nodes.Bytes(-1), clock.Never // Jobs with the same data arrive at the same time.
	for w := range n.Queue() {
		b := w.Booking()
		held, length := spec.Held(&b.Request), spec.Length(&b.Request)
		if b.Start <= n.Now() || held > spec.Capacity() {
			continue
		}
		if data := n.Grid().DataOf(&b.Request); data != lastData {
			lastData, arrival = data, n.Now().Add(n.Grid().TransitOf(&b.Request, n.ID(), s.Thief))
		}
		// Most jobs lack even the cores, which is cheap to see.
		if s.Free.Fits(arrival, length, held) && n.Grid().Admits(s.Thief, w.Job()) && view.Fits(&b.Request, arrival) {
			n.Send(s.Thief, &stolenJob{n.Depart(n.Release(w), s.Thief, arrival.Add(length))})
			return
		}
	}
	n.SendInBackground(s.Thief, refusal{})
}

// tryToSteal asks a random victim for a job, if the node has idle cores and is neither asking nor pausing.
func (t *thief) tryToSteal(n *nodes.Node) {
	switch {
	case t.asking:
		n.SetBackgroundTimer(t.expires)
	case t.victims.size == 0 || n.Profile()[0].Free == 0 || !n.Grid().Present(n.ID()):
	case t.resumes > n.Now():
		n.SetBackgroundTimer(t.resumes)
	default:
		if forecast := n.Forecast(); forecast.Free[0].Free > 0 {
			t.ask(n, &steal{n.ID(), forecast})
		}
	}
}

// ask sends a steal to a random member. If none is in the grid, that counts as a refusal.
func (t *thief) ask(n *nodes.Node, request *steal) {
	victims := &t.victims
	if n.Grid().Churns {
		victims = victims.present(n.Grid())
	}
	if victims.size == 0 {
		t.receive(n, refusal{})
		n.SetBackgroundTimer(t.resumes)
		return
	}
	victim := victims.at(t.random.IntN(victims.size))
	t.asking = true
	t.expires = n.Now().Add(stealTimeout(n.Grid(), n.ID(), victim, t.victims.size+1))
	n.SendInBackground(victim, request)
	n.SetBackgroundTimer(t.expires)
}
