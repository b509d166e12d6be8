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
	Rule          string         `key:"rule" default:"earliest-completion" oneof:"random round-robin least-loaded best-of earliest-completion"`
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
	return key == "d" && s.Rule != "best-of" || key == "report_period" && s.blind() || key == "count_assigned" && (s.blind() || s.forecasts())
}

func (s PushSettings) forecasts() bool { return s.Rule == "earliest-completion" }

func (s PushSettings) blind() bool { return s.Rule == "random" || s.Rule == "round-robin" }

// remembers says that the broker adds its own assignments to a node's last report.
func (s PushSettings) remembers() bool { return s.forecasts() || s.CountAssigned && !s.blind() }

// PushMessages lists one of each message of [Push] and [PushAgent].
func PushMessages() []clock.Message {
	return []clock.Message{&submission{}, &order{}, &nodes.Transfer{}, &report{}, nodes.Probe{}}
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

// PushAgent returns a node's side of [Push]. It reports each change, at once or at the next
// multiple of the period. A node that has not changed says nothing, so no timer runs for ever.
func PushAgent(s PushSettings, _ clock.ActorID, _ *nodes.Grid) nodes.Agent {
	return &reporter{settings: s, due: clock.Never}
}

type reporter struct {
	settings PushSettings
	due      clock.Time
	received []nodes.Key
}

func (r *reporter) Act(n *nodes.Node, due nodes.Instant) {
	changed := len(due.Ended)+len(due.Interrupted)+len(due.Rejected) > 0 || due.Returned && n.Waiting() > 0
	takeAssigned(n, due.Inbox, func(j *nodes.Job) {
		changed = true
		if r.settings.remembers() {
			r.received = append(r.received, j.Key)
		}
	})
	for _, j := range due.Submitted {
		submit(n, j)
	}
	if changed && !r.settings.blind() {
		r.due = n.Now().RoundUp(r.settings.ReportPeriod)
	}
	if r.due <= n.Now() {
		message := &report{Node: n.ID(), Demand: n.Demand(), Received: r.received}
		if r.settings.forecasts() {
			message.Forecast = n.Forecast()
		}
		n.Send(n.Grid().Broker(), message)
		r.due, r.received = clock.Never, nil
	}
	n.SetTimer(r.due)
}

// Push returns a broker that assigns each job once, on submission, by a rule.
func Push(s PushSettings, grid *nodes.Grid) nodes.Broker {
	p := &push{settings: s, grid: grid, views: make([]view, len(grid.Specs)), random: clock.NewStream(grid.Seed, "broker", s.Rule)}
	for i, spec := range grid.Specs {
		p.all = append(p.all, clock.ActorID(i))
		p.views[i] = view{spec: spec, forecast: nodes.Forecast{Free: profile.New(spec.Capacity())}}
	}
	return p
}

type push struct {
	settings PushSettings
	grid     *nodes.Grid
	news     pace.Queue[clock.Message]
	views    []view
	avoid    bool // the silent nodes, for the job in hand

	random *clock.Stream
	turn   int             // the next node of the round robin
	all    []clock.ActorID // in no order: drawing shuffles it
}

// view is what the broker believes of a node.
type view struct {
	spec       *nodes.Spec
	silent     bool
	demand     int
	forecast   nodes.Forecast
	unreported []assignment
}

type assignment struct {
	job   *nodes.Request
	ready clock.Time
}

func (p *push) Act(d *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		p.news.Add(e.Message)
	}
	news := p.news.Decided(d.Now(), p.grid.DecisionTime)
	for _, message := range news {
		if r, ok := message.(*report); ok {
			p.views[r.Node].update(r)
		}
	}
	for _, message := range news {
		if s, ok := message.(*submission); ok {
			p.assign(d, s)
		}
	}
	d.SetTimer(p.news.Next())
}

func (p *push) assign(d *nodes.BrokerContext, s *submission) {
	// Silent nodes are passed over, unless no other can hold the job.
	p.avoid = false
	for i := 0; p.grid.Failures != nil && i < len(p.views); i++ {
		v := &p.views[i]
		v.silent = d.Silent(clock.ActorID(i))
		p.avoid = p.avoid || !v.silent && v.spec.CanHold(&s.Job)
	}
	choice := p.choose(s, d.Reaches(s.Origin))
	if d.Send(s.Origin, &order{s.Job.Key, choice.Node, choice.Finish}); choice.Node != s.Origin {
		d.Probe(choice.Node)
	}
	if p.settings.remembers() {
		v, a := &p.views[choice.Node], assignment{&s.Job, choice.Ready}
		v.unreported = append(v.unreported, a)
		v.add(a)
	}
}

func (v *view) update(r *report) {
	v.demand, v.forecast = r.Demand, r.Forecast
	v.unreported = slices.DeleteFunc(v.unreported, func(a assignment) bool { return slices.Contains(r.Received, a.job.Key) })
	for _, a := range v.unreported {
		v.add(a)
	}
}

func (v *view) add(a assignment) {
	held := v.spec.Held(a.job)
	v.demand += held
	if v.forecast.Free != nil {
		v.forecast.Add(a.ready, v.spec.Length(a.job), held)
	}
}
