package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/nodes"
)

// SenderSettings are the scenario's keys for [SenderInitiated].
type SenderSettings struct {
	Radius    int            `key:"radius" default:"1" min:"1"`
	Threshold clock.Duration `key:"threshold" default:"60s"`
	MaxHops   int            `key:"max_hops" default:"2" min:"1"`
}

// SenderMessages lists one of each message that [SenderInitiated] sends.
func SenderMessages() []clock.Message { return []clock.Message{&poll{}, &answer{}, &nodes.Transfer{}} }

// SenderInitiated returns an agent that polls its subgrid for a job whose predicted wait exceeds
// the threshold, and sends it to the earliest predicted completion. There the same happens again,
// up to the limit on hops. After Shan, Oliker and Biswas (SC 2003).
func SenderInitiated(s SenderSettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return &sender{s, newPoller(s.Radius, self, grid)}
}

type sender struct {
	settings SenderSettings
	poller
}

func (s *sender) Act(n *nodes.Node, due nodes.Instant) {
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
		case *answer:
			s.note(m)
		case *poll:
			n.Send(e.From, &answer{Job: m.Job, Node: n.ID(), Forecast: n.Forecast()})
		}
	}
	for _, survey := range s.decided(n) {
		place(n, n.Unpark(survey.job.Key), survey.takeAnswers())
	}
	for _, u := range due.Undelivered {
		forwarding.Forward(n, u.Job)
	}
	for _, j := range n.Evicted() {
		s.start(n, j)
	}
	// The arrivals are all taken first, or each would find the later ones ahead of it in the forecast.
	s.consider(n, append(slices.Collect(n.Arrivals()), due.Submitted...))
	n.Schedule()
}

// predict returns when a job would run if it joined the node's queue now.
func predict(n *nodes.Node, j *nodes.Job, f *nodes.Forecast) nodes.Offer {
	if !n.Admits(j) {
		return nodes.Offer{Start: clock.Never, Finish: clock.Never}
	}
	return n.Grid().View(n.ID(), f).Offer(&j.Request, n.Now())
}

// consider queues each of the jobs that have come together, or polls the subgrid for it.
func (s *sender) consider(n *nodes.Node, jobs []*nodes.Job) {
	// A polled job is parked, and so in no forecast of the node's. From the first such job on, one forecast is
	// therefore carried along, so that no later job takes its place.
	var forecast nodes.Forecast
	polling := false
	for _, j := range jobs {
		if !n.Admits(j) {
			s.start(n, j)
			continue
		}
		mayMove := int(j.Migrations) < s.settings.MaxHops
		if mayMove && !polling {
			forecast = n.Forecast()
		}
		if mayMove && predict(n, j, &forecast).Start.Sub(n.Now()) > s.settings.Threshold {
			s.start(n, j)
			polling = polling || n.Parked(j.Key)
		} else {
			n.Enqueue(j)
		}
		if polling {
			n.Grid().View(n.ID(), &forecast).Add(&j.Request, n.Now())
		}
	}
}

// place sends a polled job to the earliest predicted completion, and adds it to that member's forecast.
func place(n *nodes.Node, j *nodes.Job, answers []*answer) {
	grid, best := n.Grid(), predict(n, j, new(n.Forecast()))
	var chosen *answer
	for _, a := range stillAdmitting(grid, j, answers) {
		if grid.View(a.Node, &a.Forecast).ImproveOrTie(&best, &j.Request, n.ID(), n.Now()) {
			chosen = a
		}
	}
	if chosen == nil {
		forwarding.EnqueueOrForward(n, j)
		return
	}
	grid.View(chosen.Node, &chosen.Forecast).Add(&j.Request, best.Ready)
	n.Migrate(j, best.Node, best.Finish)
}
