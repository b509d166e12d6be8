package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// CentralSettings are the scenario's keys for [CentralWith] and [CentralAgentWith].
type CentralSettings struct {
	ReportPeriod clock.Duration  `key:"report_period" default:"0"`
	HomeFirst    bool            `key:"home_first" default:"false"`
	Fallback     string          `key:"fallback" default:"none" oneof:"none local"`
	MinGain      *clock.Duration `key:"min_gain"`
}

// CentralMessages lists one of each message of [Central] and [CentralAgent].
func CentralMessages() []clock.Message {
	return []clock.Message{
		&submission{}, &order{}, &nodes.Transfer{}, &startOrder{}, &termination{}, nodes.Probe{}, &unreachedReport{},
		&homeReport{}, &queueReport{}, &moveOrder{}, &deferral{}, &declined{}, &lateReport{},
	}
}

// startOrder is timed to reach the job's node at its planned start.
type startOrder struct {
	Job     nodes.Key
	At      clock.Time
	Attempt int32 // as in an order
}

// termination reports the jobs that have ended since the last one.
type termination struct {
	Jobs []nodes.Key
}

var (
	startKind       = clock.Kind{Name: "start", Phase: clock.Reply}
	terminationKind = clock.Kind{Name: "termination", Phase: clock.Reply}
)

func (*startOrder) Kind() *clock.Kind  { return &startKind }
func (*termination) Kind() *clock.Kind { return &terminationKind }

// Central is [CentralWith] the default settings.
func Central(grid *nodes.Grid) nodes.Broker { return CentralWith(CentralSettings{}, grid) }

// CentralWith returns the centralised twin of distributed backfilling. It keeps a conservative plan of
// the whole grid, places each job where it will complete first, and places every waiting job again
// when a node reports a termination. Jobs are killed at their estimates and cores are freed early
// only on a report, so it never promises a core that it knows to be busy.
//
// In a grid where some node forecasts, joins or leaves, it plans on the nodes' forecasts and only moves jobs.
func CentralWith(s CentralSettings, grid *nodes.Grid) nodes.Broker {
	if onlyMoves(grid) {
		return newForecastBroker(s, grid)
	}
	c := &central{plan: newGridPlan(s, grid)}
	c.news = pace.Merged(c.work)
	return c
}

type central struct {
	plan *gridPlan
	news pace.Queue[*nodes.BrokerContext, clock.Event] // the messages that await a decision

	// These belong to the decision that is being carried out.
	submitted []*entry
	roomFreed bool
}

// Planned returns a job's place in the plan, and the finish that its origin offered when it was placed.
// The broker does not use it; it serves to explain a job's story.
func (c *central) Planned(key nodes.Key) (place nodes.Offer, atHome clock.Time, ok bool) {
	e := cmp.Or(c.plan.waiting.find(key), c.plan.started[key])
	if e == nil || e.guessed {
		return place, 0, false
	}
	return e.offer(), e.atHome, true
}

// work is that of placing the new jobs and, after a termination, every waiting job again. Hearing that jobs have
// started at home, or are late, takes no decision.
func (c *central) work(ctx *nodes.BrokerContext, news []clock.Event) nodes.Decision {
	d, again := nodes.Decision{Continues: true}, false
	for _, e := range news {
		switch m := e.Message.(type) {
		case *submission:
			d.Jobs++
			d.Bags += ctx.NoteBag(&m.Job)
		case *termination:
			again = true
		case *homeReport:
			if m.Ended == nil {
				continue
			}
			again = true
		case *lateReport:
			continue
		}
		d.Continues = false
	}
	d.Candidates = d.Jobs * len(ctx.Grid().Specs)
	if again && ctx.Grid().Costs.Candidate > 0 {
		d.Candidates += c.plan.waitingPairs(ctx.Now())
	}
	return d
}

func (c *central) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		c.news.AddSince(ctx, e, e.At)
	}
	c.submitted = nil
	if ctx.Returned() {
		c.submitted = c.plan.clear(ctx.Now())
	}
	// A node that answers again offers room, just as a termination does.
	c.roomFreed = c.plan.readmit(ctx)
	for _, e := range c.news.Decided(ctx) {
		c.learn(ctx.Now(), e)
	}
	slices.SortFunc(c.submitted, func(a, b *entry) int { return a.Compare(b.Key) })
	c.plan.place(ctx, c.submitted, c.roomFreed)
	nextOrder := c.plan.dispatch(ctx)
	ctx.SetTimer(min(nextOrder, c.news.Next(ctx)))
}

func (c *central) learn(now clock.Time, e clock.Event) {
	switch m := e.Message.(type) {
	case *submission:
		if m.LostTo != nil { // The plan may have the job on a node that it never reached.
			c.cancel(now, m.Job.Key)
		}
		c.submitted = append(c.submitted, newEntry(m))
	case *unreachedReport:
		c.roomFreed = c.plan.noteUnreached(m) || c.roomFreed
	case *lateReport:
		c.plan.noteLateJobs(now, e.From, m)
	case *termination:
		c.end(now, m.Jobs)
	case *homeReport:
		for _, s := range m.Started {
			if c.plan.home.fallback { // The node may have recalled a job that it had submitted.
				c.cancel(now, s.Job.Key)
			}
			c.plan.keep(now, e.From, s)
		}
		c.end(now, m.Ended)
	}
}

func (c *central) cancel(now clock.Time, job nodes.Key) {
	c.submitted = slices.DeleteFunc(c.submitted, func(e *entry) bool { return e.Key == job })
	c.roomFreed = c.plan.cancel(now, job) || c.roomFreed
}

func (c *central) end(now clock.Time, jobs []nodes.Key) {
	for _, key := range jobs {
		if c.plan.started[key] != nil {
			c.plan.end(now, key)
		} else {
			c.cancel(now, key) // Its node has recalled it, since it is late.
		}
		c.roomFreed = true
	}
}
