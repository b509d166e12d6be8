package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// forecastBroker is [Central] where that [onlyMoves] jobs. It places each new job where the nodes' forecasts have it
// complete first, and every waiting job again when a node reports new room.
//
// A job can do better than when it was last placed only if the view of its own node or of the other has changed since.
// Placing again therefore leaves out all other pairs.
type forecastBroker struct {
	grid      *nodes.Grid
	minGain   *clock.Duration // as in the settings
	all       []clock.ActorID
	search    *search
	news      pace.Queue[*nodes.BrokerContext, clock.Event] // the messages that await a decision
	unreached unreachedNodes

	views   []queueView     // by node
	changed []clock.ActorID // the nodes whose views have changed since the waiting jobs were last placed
	waiting []*queuedJob    // in submit order; out of date for the changed nodes
}

func newForecastBroker(s CentralSettings, grid *nodes.Grid) *forecastBroker {
	b := &forecastBroker{grid: grid, minGain: s.MinGain, all: allNodes(grid), unreached: unreachedNodes{}}
	b.news = pace.Merged(b.work)
	b.search = newSearch(grid, func(id clock.ActorID) *nodes.Forecast { return &b.views[id].forecast })
	b.views = make([]queueView, len(b.all))
	for _, node := range b.all {
		b.views[node].update(grid, node, &queueReport{Forecast: grid.EmptyForecast(node)})
	}
	return b
}

// work is that of placing the new jobs and, if there is new room, every waiting job again. Any other report takes no
// decision.
func (b *forecastBroker) work(_ *nodes.BrokerContext, news []clock.Event) (d nodes.Decision) {
	again := false
	for _, e := range news {
		switch m := e.Message.(type) {
		case *submission:
			d.Jobs++
		case *queueReport:
			again = again || m.Freed
		}
	}
	d.Continues = d.Jobs == 0 && !again
	d.Candidates = d.Jobs * len(b.all)
	if again && b.grid.Costs.Candidate > 0 {
		for i := range b.views {
			d.Candidates += len(b.views[i].waiting) * len(b.all)
		}
	}
	return d
}

func (b *forecastBroker) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		b.news.AddSince(ctx, e, e.At)
	}
	again := false
	for _, node := range ctx.Noticed() {
		if !ctx.Silent(node) { // A node that answers again offers room, just as a termination does.
			b.noteChange(node)
			again = true
		}
	}
	var submitted []*submission
	for _, e := range b.news.Decided(ctx) {
		if s, ok := e.Message.(*submission); ok {
			submitted = append(submitted, s)
		}
		again = b.learn(e) || again
	}
	if again {
		b.placeAllAgain(ctx)
	}
	slices.SortFunc(submitted, func(x, y *submission) int { return x.Job.Compare(y.Job.Key) })
	for _, s := range submitted {
		b.placeNew(ctx, s)
	}
	ctx.SetTimer(b.news.Next(ctx))
}

// learn brings the views up to date with a message, and reports whether there is new room.
func (b *forecastBroker) learn(e clock.Event) (freed bool) {
	switch m := e.Message.(type) {
	case *queueReport:
		b.views[e.From].update(b.grid, e.From, m)
		b.noteChange(e.From)
		return m.Freed
	case *unreachedReport:
		b.unreached[m.Node] = m.Unreached
		b.noteChange(m.Node)
	case *declined:
		b.unassign(m.Job, m.To)
	case *submission:
		if m.LostTo != nil {
			b.unassign(m.Job.Key, *m.LostTo)
		}
	}
	return false
}

// unassign takes a job out of the view of a node that it has not gone to.
func (b *forecastBroker) unassign(job nodes.Key, node clock.ActorID) {
	b.views[node].forget(job)
	b.views[node].rebuild(b.grid, node)
	b.noteChange(node)
}

func (b *forecastBroker) noteChange(node clock.ActorID) {
	if v := &b.views[node]; !v.changed {
		v.changed = true
		b.changed = append(b.changed, node)
	}
}

func (b *forecastBroker) view(node clock.ActorID) nodes.View {
	return b.grid.View(node, &b.views[node].forecast)
}

func (b *forecastBroker) query(ctx *nodes.BrokerContext, j *nodes.Job, holder clock.ActorID, c caution) query {
	return query{
		job: &j.Request, holder: holder, leaves: ctx.Now().Add(orderLatency(b.grid, holder)), minGain: b.minGain,
		excluded: func(id clock.ActorID) bool {
			return !b.grid.Admits(id, j) || b.unreached.passesOver(ctx, holder, id, c)
		},
	}
}

// placeNew orders a parked job to a node. It goes by the greatest caution that leaves the job one.
func (b *forecastBroker) placeNew(ctx *nodes.BrokerContext, s *submission) {
	leaves := ctx.Now().Add(orderLatency(b.grid, s.Origin))
	home := nodes.Offer{Finish: clock.Never}
	if b.grid.Admits(s.Origin, &s.Job) {
		home = b.view(s.Origin).Offer(&s.Job.Request, leaves)
	}
	best := nodes.Offer{Finish: clock.Never}
	for c := avoidSilent; c >= avoidNone && best.Finish == clock.Never; c-- {
		best = b.search.choose(home, b.query(ctx, &s.Job, s.Origin, c), b.all)
	}
	b.assign(&s.Job.Request, &best)
	o := order{Job: s.Job.Key, To: best.Node, Promised: best.Finish}
	if b.grid.Defers() {
		sendAndProbe(ctx, s.Origin, o.To, &deferral{o, best.Ready})
	} else {
		sendOrder(ctx, s.Origin, &o)
	}
}

func (b *forecastBroker) assign(r *nodes.Request, o *nodes.Offer) {
	v := &b.views[o.Node]
	v.unreported = append(v.unreported, assignment{r, o.Ready})
	b.view(o.Node).Take(r.Key, o)
}

// placeAllAgain goes through the waiting jobs of the whole grid in submit order.
func (b *forecastBroker) placeAllAgain(ctx *nodes.BrokerContext) {
	b.waiting = slices.DeleteFunc(b.waiting, func(j *queuedJob) bool { return b.views[j.holder].changed })
	for _, node := range b.changed {
		for i := range b.views[node].waiting {
			j := &b.views[node].waiting[i]
			place, _ := slices.BinarySearchFunc(b.waiting, j, func(x, y *queuedJob) int { return x.Compare(y.Key) })
			b.waiting = slices.Insert(b.waiting, place, j)
		}
	}
	ctx.Visited(len(b.waiting), &walkingBacklog)
	var revisit []clock.ActorID
	for _, j := range b.waiting {
		if b.placeAgain(ctx, j) {
			revisit = append(revisit, j.holder)
			b.noteChange(j.holder)
		}
	}
	for _, node := range b.changed {
		b.views[node].changed = false
	}
	b.changed = b.changed[:0]
	for _, node := range revisit {
		b.noteChange(node)
	}
}

// placeAgain moves a waiting job to where it completes first. It reports whether the job's node needs another look next
// time, since it has new room or the job could not be moved yet.
func (b *forecastBroker) placeAgain(ctx *nodes.BrokerContext, j *queuedJob) bool {
	q := b.query(ctx, j.standIn, j.holder, avoidSilent)
	q.placed = true
	if j.departs || j.Start <= q.leaves || ctx.Silent(j.holder) {
		return false // The job will have left or started, or no order would reach it.
	}
	if inTransit := j.Ready > q.leaves; inTransit {
		return true
	}
	holder := &b.views[j.holder]
	home := nodes.Offer{Node: j.holder, Ready: j.Ready, Start: j.Start, Finish: j.Start.Add(j.Length), Held: j.Held}
	candidates := b.changed
	if holder.changed || b.grid.Objective != nil { // Under an objective, what suits a job also changes with time.
		home = b.view(j.holder).OfferAgain(&j.Booking, q.leaves)
		candidates = b.all
	}
	best := b.search.choose(home, q, candidates)
	if best.Node == j.holder && best.Start == j.Start {
		return false
	}
	b.view(j.holder).Give(j.Key, j.Start, j.Length, j.Held)
	if best.Node == j.holder {
		b.view(j.holder).Take(j.Key, &best)
		j.Start = best.Start
		return true
	}
	j.departs = true
	holder.departing = append(holder.departing, j.Key)
	b.assign(&j.standIn.Request, &best)
	sendAndProbe(ctx, j.holder, best.Node, &moveOrder{Job: j.Key, To: best.Node, Promised: best.Finish})
	return true
}
