package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what a node of [Central] tells its broker, and what it needs in order to start jobs by itself.

// homeReport takes the place of a termination where nodes may start jobs by themselves.
type homeReport struct {
	Started []homeStart
	Ended   []nodes.Key
}

// A homeStart is a job that its node has started without an order, or has reserved a start for.
type homeStart struct {
	Job nodes.Request
	At  clock.Time
}

// It has the phase of a submission, so that the two keep their order when an outage makes them arrive together.
var homeReportKind = clock.Kind{Name: "home_report", Phase: clock.Query}

func (*homeReport) Kind() *clock.Kind { return &homeReportKind }

// A centralReporter collects a node's news for the broker, until the next multiple of a period.
type centralReporter struct {
	period    clock.Duration
	hasStarts bool // whether the node may start jobs by itself
	news      homeReport
	due       clock.Time // Never if there is no news
}

func (r *centralReporter) noteStart(n *nodes.Node, s homeStart) {
	r.news.Started = append(r.news.Started, s)
	r.due = min(r.due, n.Now().RoundUp(r.period))
}

func (r *centralReporter) noteEnd(n *nodes.Node, job nodes.Key) {
	r.news.Ended = append(r.news.Ended, job)
	r.due = min(r.due, n.Now().RoundUp(r.period))
}

// send sends the news if they are due, or urgent.
func (r *centralReporter) send(n *nodes.Node, urgent bool) {
	if r.due == clock.Never || r.due > n.Now() && !urgent {
		return
	}
	if r.hasStarts {
		n.Send(n.Grid().Broker(), new(r.news))
	} else {
		n.Send(n.Grid().Broker(), &termination{r.news.Ended})
	}
	r.news = homeReport{}
	r.due = clock.Never
}

// plannedJobs are those that the broker has placed on a node and has yet to start, in submit order. The node is not
// told when they are to start. Jobs that still await the broker's word are left out, or a slow broker would keep an
// idle node from starting anything.
type plannedJobs []plannedJob

type plannedJob struct {
	nodes.Request
	ready clock.Time
}

func (p plannedJobs) search(key nodes.Key) (int, bool) {
	return slices.BinarySearchFunc(p, key, func(j plannedJob, key nodes.Key) int { return j.Compare(key) })
}

func (p *plannedJobs) add(r *nodes.Request, ready clock.Time) {
	i, _ := p.search(r.Key)
	*p = slices.Insert(*p, i, plannedJob{*r, ready})
}

func (p *plannedJobs) remove(key nodes.Key) {
	if i, found := p.search(key); found {
		*p = slices.Delete(*p, i, i+1)
	}
}

// leaveRoom reports whether a new job could start at once, if each planned job had the earliest hole first. Without
// that check, small jobs that start at home would starve a wide one.
func (p plannedJobs) leaveRoom(n *nodes.Node, r *nodes.Request) bool {
	if fits := n.FitsNow(r); !fits || len(p) == 0 {
		return fits
	}
	view := n.Grid().View(n.ID(), &nodes.Forecast{Free: slices.Clone(n.Profile()), Pools: n.Pools().Clone()})
	for i := range p {
		view.Add(&p[i].Request, p[i].ready)
	}
	return view.Fits(r, n.Now())
}
