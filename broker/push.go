package broker

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// PushSettings are the scenario's keys for [Push] and [PushAgent].
type PushSettings struct {
	Rule string `key:"rule" default:"earliest-completion" oneof:"random round-robin least-loaded best-of earliest-completion"`

	D             int            `key:"d" default:"2" min:"1"`
	ReportPeriod  clock.Duration `key:"report_period" default:"0"`
	CountAssigned bool           `key:"count_assigned" default:"false"`
	Brokers       int            `key:"brokers" default:"1" min:"1"`
	HomeFirst     bool           `key:"home_first" default:"false"`
	Fallback      string         `key:"fallback" default:"none" oneof:"none local"`
}

// Check refuses more brokers than there are nodes.
func (s PushSettings) Check(grid *nodes.Grid) error {
	if s.Brokers > len(grid.Specs) {
		return fmt.Errorf("there are %d brokers for %d nodes; lower brokers to at most that", s.Brokers, len(grid.Specs))
	}
	return nil
}

// Needs returns what the rule needs of every node's policy.
func (s PushSettings) Needs() nodes.Abilities {
	if s.forecasts() {
		return nodes.Predicts
	}
	return 0
}

// Ignores reports whether the rule makes no use of a key.
func (s PushSettings) Ignores(key string) bool {
	switch key {
	case "d":
		return s.Rule != "best-of"
	case "report_period":
		return s.ignoresLoad() && !s.HomeFirst
	case "at":
		return s.Brokers > 1
	case "count_assigned":
		return s.ignoresLoad() || s.forecasts()
	}
	return false
}

func (s PushSettings) forecasts() bool { return s.Rule == "earliest-completion" }

func (s PushSettings) ignoresLoad() bool { return s.Rule == "random" || s.Rule == "round-robin" }

// candidates returns how many of a grid's nodes the rule examines for each job.
func (s PushSettings) candidates(size int) int {
	switch {
	case s.ignoresLoad():
		return 1
	case s.Rule == "best-of":
		return min(s.D, size)
	}
	return size
}

// countsAssigned reports whether the broker adds its own assignments to a node's last report.
func (s PushSettings) countsAssigned() bool {
	return s.forecasts() || s.CountAssigned && !s.ignoresLoad()
}

// PushMessages lists one of each message of [Push] and [PushAgent].
func PushMessages() []clock.Message {
	return []clock.Message{&submission{}, &order{}, &nodes.Transfer{}, &report{}, nodes.Probe{}, &unreachedReport{}, &declined{}}
}

// Push returns a broker that assigns each job once, on submission, by a rule.
func Push(s PushSettings, grid *nodes.Grid) nodes.Broker { return PushAs(s, grid.Broker(), grid) }

// PushAs returns one of the brokers that [PushBrokers] declares. Each places its own nodes' jobs on the whole grid,
// and knows nothing of what the others do until the nodes report it.
func PushAs(s PushSettings, self clock.ActorID, grid *nodes.Grid) nodes.Broker {
	owner, number := "broker", int(self-grid.Broker())
	if number > 0 {
		owner = fmt.Sprint("broker ", number)
	}
	p := &push{
		settings:  s,
		grid:      grid,
		unreached: unreachedNodes{},
		views:     make([]view, len(grid.Specs)),
		random:    clock.NewStream(grid.Seed, owner, s.Rule),
		nextNode:  number * len(grid.Specs) / max(s.Brokers, 1),
		all:       allNodes(grid),
	}
	p.search = newSearch(grid, func(id clock.ActorID) *nodes.Forecast { return &p.views[id].forecast })
	if s.Rule == "least-loaded" {
		p.loads = newLoadTree(len(grid.Specs))
	}
	p.news = pace.OneByOne(p.work)
	for _, node := range p.all {
		p.views[node] = emptyView(grid, node)
		p.loads.set(node, 0)
	}
	return p
}

type push struct {
	settings  PushSettings
	grid      *nodes.Grid
	news      pace.Queue[*nodes.BrokerContext, clock.Message] // the reports and submissions that await a decision
	views     []view                                          // indexed by node
	unreached unreachedNodes

	search   *search
	loads    loadTree // nil except under least-loaded
	random   *clock.Stream
	nextNode int             // the next node of the round robin
	all      []clock.ActorID // every node, in an order that each draw shuffles further
}

func (p *push) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		p.news.Add(e.Message)
	}
	news := p.news.Decided(ctx)
	for _, message := range news {
		switch m := message.(type) {
		case *report:
			p.views[m.Node].update(p.grid, m)
			p.loads.set(m.Node, p.views[m.Node].load())
		case *declined:
			p.unassign(m.Job, m.To)
		case *unreachedReport:
			p.unreached[m.Node] = m.Unreached
		}
	}
	for _, message := range news {
		if s, ok := message.(*submission); ok {
			p.assign(ctx, s)
		}
	}
	ctx.SetTimer(p.news.Next(ctx))
}

// work is that of one message: a submission is a job to place, and a report is none.
func (p *push) work(ctx *nodes.BrokerContext, news []clock.Message) nodes.Decision {
	s, isJob := news[0].(*submission)
	if !isJob {
		return nodes.Decision{}
	}
	return nodes.Decision{Jobs: 1, Bags: ctx.NoteBag(&s.Job), Candidates: p.settings.candidates(len(p.views))}
}

func (p *push) assign(ctx *nodes.BrokerContext, s *submission) {
	if s.LostTo != nil {
		p.unassign(s.Job.Key, *s.LostTo)
	}
	choice := p.choose(s, ctx.Reaches(s.Origin), p.suitability(ctx, s))
	sendOrder(ctx, s.Origin, &order{Job: s.Job.Key, To: choice.Node, Promised: choice.Finish})
	if p.settings.countsAssigned() {
		v := &p.views[choice.Node]
		v.assign(p.grid, assignment{&s.Job.Request, choice.Ready})
		p.loads.set(choice.Node, v.load())
	}
}

// suitability returns a test of whether a node admits a job and is not to be passed over. It goes by the greatest
// caution that leaves the job some node.
func (p *push) suitability(ctx *nodes.BrokerContext, s *submission) func(clock.ActorID) bool {
	if p.grid.Failures == nil {
		return func(id clock.ActorID) bool { return p.grid.Admits(id, &s.Job) }
	}
	c := avoidSilent
	suits := func(id clock.ActorID) bool {
		return p.grid.Admits(id, &s.Job) && !p.unreached.passesOver(ctx, s.Origin, id, c)
	}
	for c > avoidNone && !suits(s.Origin) && !slices.ContainsFunc(p.all, suits) {
		c--
	}
	return suits
}

// unassign takes a job that did not go to a node out of the view of that node.
func (p *push) unassign(job nodes.Key, node clock.ActorID) {
	if p.settings.countsAssigned() {
		p.views[node].unassign(p.grid, job)
		p.loads.set(node, p.views[node].load())
	}
}
