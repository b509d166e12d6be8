package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// networkTotals adds up the rows of migrations.csv.
type networkTotals struct {
	bytes, transit, congestion float64 // the times are in seconds
	late                       int64
	lastArrival                clock.Time
	links                      map[linkEnds]*link
}

// linkEnds names one direction of a link.
type linkEnds struct{ from, to clock.ActorID }

func (e linkEnds) compare(other linkEnds) int {
	return cmp.Or(cmp.Compare(e.from, other.from), cmp.Compare(e.to, other.to))
}

// A link is one direction of one, and what it has carried.
type link struct {
	linkEnds
	bandwidth nodes.Bandwidth
	moves     int64
	bytes     float64
	schedule  linkSchedule
}

func (t *networkTotals) add(m *move, path []topology.Link) {
	t.bytes += float64(m.data)
	t.transit += m.arrives.Sub(m.left).Seconds()
	t.congestion += m.congestion.Seconds()
	if m.congestion > 0 {
		t.late++
	}
	t.lastArrival = max(t.lastArrival, m.arrives)
	for _, step := range path {
		l := t.linkOf(step)
		l.moves++
		l.bytes += float64(m.data)
	}
}

func (t *networkTotals) linkOf(step topology.Link) *link {
	ends := linkEnds{step.A, step.B}
	if t.links[ends] == nil {
		t.links[ends] = &link{linkEnds: ends, bandwidth: step.Bandwidth}
	}
	return t.links[ends]
}

// sortedLinks has the order of link-load.csv.
func (t *networkTotals) sortedLinks() []*link {
	return slices.SortedFunc(maps.Values(t.links), func(a, b *link) int { return a.compare(b.linkEnds) })
}

// hasLinkLoads reports whether the run must have written link-load.csv. A build that did not has no network in its summary.
func (a *auditor) hasLinkLoads() bool {
	hasOwn := slices.ContainsFunc(a.summary.Workloads, func(w results.WorkloadSummary) bool { return w.OwnData })
	return a.summary.Network != nil && (hasOwn || a.grid.Migration.Data > 0)
}

// checkNetwork checks link-load.csv, and the network in the summary.
func (a *auditor) checkNetwork() error {
	stated, t := a.summary.Network, &a.network
	if a.stored.Has(results.LinksFile) != a.hasLinkLoads() {
		a.links.failf(a.stored.Path(results.LinksFile),
			"it must be there if the jobs have data and the summary has a network, and only then")
		return nil
	}
	if stated == nil {
		if a.grid.SharesLinks() {
			a.links.failf(a.inSummary(), "the links are shared, but there is no network")
		}
		return nil
	}
	a.links.equal(a.inSummary, "network.bytes", stated.Bytes, t.bytes, 0)
	a.links.equal(a.inSummary, "network.late_moves", float64(stated.LateMoves), float64(t.late), 0)
	a.links.equal(a.inSummary, "network.mean_transit", results.OrNaN(stated.MeanTransit), mean(t.transit, float64(a.hops)), 0)
	a.links.equal(a.inSummary, "network.mean_congestion",
		results.OrNaN(stated.MeanCongestion), mean(t.congestion, float64(a.hops)), 0)
	busiest, err := a.checkLinkLoads()
	if (stated.BusiestLink == nil) != (busiest == nil) || busiest != nil && *stated.BusiestLink != *busiest {
		a.links.failf(a.inSummary(), "network.busiest_link is not the busiest of %s", results.LinksFile)
	}
	return err
}

// checkLinkLoads returns the first of the busiest links, or nil if none has carried data.
func (a *auditor) checkLinkLoads() (busiest *results.LinkLoad, _ error) {
	if !a.hasLinkLoads() {
		return nil, nil
	}
	unlisted := a.network.sortedLinks()
	seconds := max(a.jobs.end, a.network.lastArrival).Sub(a.jobs.first).Seconds()
	err := a.stored.Each(results.LinksFile, func(r *results.Reader) {
		row := results.LinkLoad{From: r.Text("from"), To: r.Text("to"), Utilisation: r.Number("utilisation")}
		i := slices.IndexFunc(unlisted, func(l *link) bool {
			return a.grid.VertexName(l.from) == row.From && a.grid.VertexName(l.to) == row.To
		})
		if i < 0 {
			a.links.failf(r.Place(), "no move went from %s to %s, or the row is repeated or out of order", row.From, row.To)
			return
		}
		a.missLinks(unlisted[:i])
		l := unlisted[i]
		unlisted = unlisted[i+1:]
		if r.Int("bandwidth") != int64(l.bandwidth) {
			a.links.failf(r.Place(), "bandwidth is %s, but the scenario gives %d", r.Text("bandwidth"), l.bandwidth)
		}
		a.links.equal(r.Place, "moves", float64(r.Int("moves")), float64(l.moves), 0)
		a.links.equal(r.Place, "bytes", r.Number("bytes"), l.bytes, 0)
		a.links.equal(r.Place, "utilisation", row.Utilisation, mean(8*l.bytes/float64(l.bandwidth), seconds), 0)
		if l.bytes > 0 && (busiest == nil || row.Utilisation > busiest.Utilisation) {
			busiest = &row
		}
	})
	a.missLinks(unlisted)
	return busiest, err
}

func (a *auditor) missLinks(missing []*link) {
	for _, l := range missing {
		a.links.failf(a.stored.Path(results.LinksFile), "the row for the link from %s to %s is missing or out of order",
			a.grid.VertexName(l.from), a.grid.VertexName(l.to))
	}
}
