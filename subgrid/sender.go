package subgrid

import (
	"github.com/gridweave/gridweave/clock"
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
		place(n, n.Unpark(survey.job.Key), survey.answers)
	}
	for j := range n.Arrivals() {
		s.consider(n, j)
	}
	for _, j := range due.Submitted {
		s.consider(n, j)
	}
	n.Schedule()
}

// predict returns when a job would run if it joined the node's queue now.
func predict(n *nodes.Node, r *nodes.Request) nodes.Offer {
	return n.Grid().OfferAtHome(r, n.ID(), n.Now(), n.Forecast().Free)
}

// consider queues a job here, or polls the subgrid for it.
func (s *sender) consider(n *nodes.Node, j *nodes.Job) {
	if s.keeps(n, j) {
		n.Enqueue(j)
	} else {
		s.start(n, j)
	}
}

// keeps reports whether a job fits here, and either may not move again or would start soon enough.
func (s *sender) keeps(n *nodes.Node, j *nodes.Job) bool {
	if !n.Spec().CanHold(&j.Request) {
		return false
	}
	if int(j.Migrations) >= s.settings.MaxHops {
		return true
	}
	return predict(n, &j.Request).Start.Sub(n.Now()) <= s.settings.Threshold
}

// place sends a polled job to the earliest predicted completion, and adds it to that member's forecast.
func place(n *nodes.Node, j *nodes.Job, answers []*answer) {
	best := predict(n, &j.Request)
	var chosen *answer
	for _, a := range answers {
		if n.Grid().Improve(&best, &j.Request, n.ID(), n.Now(), a.Node, a.Forecast.Free) {
			chosen = a
		}
	}
	if chosen == nil {
		n.Enqueue(j)
		return
	}
	chosen.Forecast.Add(best.Ready, best.Length(), best.Held)
	n.Migrate(j, best.Node, best.Finish)
}
