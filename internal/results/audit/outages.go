package audit

import (
	"math"
	"sort"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// A downtime is a node's row of outages.csv, and what the attempts give for it.
type downtime struct {
	place                   string
	from, to                clock.Time
	statedJobs, statedWork  float64
	interruptions, lostWork float64
}

func (a *auditor) readOutages() error {
	a.hasOutages = a.stored.Has(results.OutagesFile)
	if a.hasOutages != (a.summary.Outages != nil) {
		a.figures.failf(a.inSummary(), "outages does not go with %s", results.OutagesFile)
	}
	if !a.hasOutages || a.summary.Outages == nil {
		return nil
	}
	var rows, recovered, recovery float64
	err := a.stored.Each(results.OutagesFile, func(r *results.Reader) {
		rows++
		if took := r.Number("time_to_recover"); !math.IsNaN(took) {
			recovered++
			recovery += took
		}
		if r.Text("kind") == "node" {
			d := downtime{
				place: r.Place(), from: r.Time("start"), to: clock.Never,
				statedJobs: r.Number("jobs_interrupted"), statedWork: r.Number("lost_work"),
			}
			if r.Text("end") != "" {
				d.to = r.Time("end")
			}
			own := &a.nodes[a.grid.In(r, "name")]
			own.downtimes = append(own.downtimes, d)
		}
	})
	stated := a.summary.Outages
	a.figures.equal(a.inSummary, "outages.count", float64(stated.Count), rows, 0)
	a.figures.equal(a.inSummary, "outages.mean_time_to_recover",
		results.OrNaN(stated.MeanTimeToRecover), mean(recovery, recovered), 0)
	return err
}

// downtimeAfter returns a node's first outage that ends after a time, or nil.
func (a *auditor) downtimeAfter(node clock.ActorID, t clock.Time) *downtime {
	all := a.nodes[node].downtimes
	if i := sort.Search(len(all), func(i int) bool { return all[i].to > t }); i < len(all) {
		return &all[i]
	}
	return nil
}

func (a *auditor) checkUp(t *allocation) {
	if d := a.downtimeAfter(t.node, t.start); d != nil && d.from < t.end {
		a.cores.failf(t.place, "the job runs from %v to %v, but its node goes down at %v", t.start, t.end, d.from)
	}
}

func (a *auditor) chargeToOutage(t *attempt) {
	if d := a.downtimeAfter(t.node, t.end); d == nil || d.from != t.end {
		a.figures.failf(t.place, "the cause is an outage, but none begins on the node at %v", t.end)
	} else {
		d.interruptions++
		d.lostWork += t.lostWork
	}
}

func (a *auditor) checkOutages() error {
	for i := range a.nodes {
		for _, d := range a.nodes[i].downtimes {
			place := func() string { return d.place }
			a.figures.equal(place, "jobs_interrupted", d.statedJobs, d.interruptions, 0)
			a.figures.equal(place, "lost_work", d.statedWork, d.lostWork, d.interruptions)
		}
	}
	return nil
}
