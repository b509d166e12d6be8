package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// PushSettings are the scenario's keys for [Push] and [PushAgent].
type PushSettings struct {
	Rule string `key:"rule" default:"earliest-completion" oneof:"random round-robin least-loaded best-of earliest-completion"`

	D             int            `key:"d" default:"2" min:"1"`
	ReportPeriod  clock.Duration `key:"report_period" default:"0"`
	CountAssigned bool           `key:"count_assigned" default:"false"`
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
		return s.ignoresLoad()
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
	return []clock.Message{&submission{}, &order{}, &nodes.Transfer{}, &report{}, nodes.Probe{}, &unreachedReport{}}
}

// report is a node's state, as far as the rule needs it.
type report struct {
	Node     clock.ActorID
	Demand   int
	Forecast nodes.Forecast
	Received []nodes.Key // the jobs that it includes and the last one did not
}

var reportKind = clock.Kind{Name: "report", Phase: clock.Reply}

func (*report) Kind() *clock.Kind { return &reportKind }

// Push returns a broker that assigns each job once, on submission, by a rule.
func Push(s PushSettings, grid *nodes.Grid) nodes.Broker {
	p := &push{
		settings:  s,
		grid:      grid,
		unreached: unreachedNodes{},
		views:     make([]view, len(grid.Specs)),
		random:    clock.NewStream(grid.Seed, "broker", s.Rule),
	}
	p.search = newSearch(grid, func(id clock.ActorID) profile.Profile { return p.views[id].forecast.Free })
	if s.Rule == "least-loaded" {
		p.loads = newLoadTree(len(grid.Specs))
	}
	p.news = pace.OneByOne(p.work)
	for i, spec := range grid.Specs {
		p.all = append(p.all, clock.ActorID(i))
		p.views[i] = view{spec: spec}
		p.update(&report{Node: clock.ActorID(i), Forecast: nodes.Forecast{Free: profile.New(spec.Capacity())}})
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

// view is what the broker believes of a node.
type view struct {
	spec       *nodes.Spec
	demand     int
	forecast   nodes.Forecast
	unreported []assignment // the jobs sent to it that none of its reports has included yet
	report     *report      // its last one, kept only in a grid with outages
}

type assignment struct {
	job   *nodes.Request
	ready clock.Time // when the job can be at its node
}

func (p *push) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		p.news.Add(e.Message)
	}
	news := p.news.Decided(ctx)
	for _, message := range news {
		switch m := message.(type) {
		case *report:
			p.update(m)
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
func (p *push) work(_ *nodes.BrokerContext, news []clock.Message) nodes.Decision {
	if _, isJob := news[0].(*submission); !isJob {
		return nodes.Decision{}
	}
	return nodes.Decision{Jobs: 1, Candidates: p.settings.candidates(len(p.views))}
}

func (p *push) assign(ctx *nodes.BrokerContext, s *submission) {
	if s.LostTo != nil && p.settings.countsAssigned() {
		p.unassign(s.Job.Key, *s.LostTo)
	}
	choice := p.choose(s, ctx.Reaches(s.Origin), p.suitability(ctx, s))
	ctx.Send(s.Origin, &order{Job: s.Job.Key, To: choice.Node, Promised: choice.Finish})
	if choice.Node != s.Origin {
		ctx.Probe(choice.Node)
	}
	if p.settings.countsAssigned() {
		v := &p.views[choice.Node]
		a := assignment{&s.Job.Request, choice.Ready}
		v.unreported = append(v.unreported, a)
		v.add(a)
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

// unassign takes a job that did not reach a node out of the view of that node.
func (p *push) unassign(job nodes.Key, node clock.ActorID) {
	v := &p.views[node]
	v.unreported = slices.DeleteFunc(v.unreported, func(a assignment) bool { return a.job.Key == job })
	p.update(v.report)
}

// update replaces a node's view by its report, and adds the assignments that the report does not include.
func (p *push) update(r *report) {
	v := &p.views[r.Node]
	v.demand, v.forecast = r.Demand, r.Forecast
	if p.grid.Failures != nil {
		v.report = r
		v.forecast.Free = slices.Clone(r.Forecast.Free)
	}
	reported := func(a assignment) bool { return slices.Contains(r.Received, a.job.Key) }
	v.unreported = slices.DeleteFunc(v.unreported, reported)
	for _, a := range v.unreported {
		v.add(a)
	}
	p.loads.set(r.Node, v.load())
}

func (v *view) add(a assignment) {
	held := v.spec.Held(a.job)
	v.demand += held
	if v.forecast.Free != nil {
		v.forecast.Add(a.ready, v.spec.Length(a.job), held)
	}
}
