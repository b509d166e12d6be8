package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

func (r *resolver) checkTopology() {
	t := &r.Topology
	if t.Kind == "torus" || t.Kind == "mesh" {
		r.checkWidth(t)
	}
	if t.Kind == "small-world" && t.Degree%2 != 0 {
		r.reject("topology.degree", "a small world starts as a ring with as many links to each side; write an even number")
	}
	r.choosePaths()
	seen := map[[2]clock.ActorID]int{}
	for i := range t.Links {
		l, path := &t.Links[i], entry("topology.links", i)
		l.Latency = cmp.Or(l.Latency, &t.Latency)
		l.Bandwidth = cmp.Or(l.Bandwidth, &t.Bandwidth)
		if !r.findEnds(path+".between", l) {
			continue
		}
		if earlier, twice := seen[l.Ends]; twice {
			r.reject(path, "entry %d already links these nodes; keep one of the two", earlier)
		}
		seen[l.Ends] = i
	}
	r.noteUnlinkedRelays()
	if r.Migration.Data > r.MostData() {
		r.rejectData("migration.data", r.Migration.Data)
	}
}

// choosePaths spreads equally good routes over the links, unless links fail. The path then decides which messages are lost,
// and scenarios that are stored without the key must keep their results.
func (r *resolver) choosePaths() {
	t, usual := &r.Topology, "spread"
	if slices.ContainsFunc(r.Outages, func(o Outage) bool { return o.Link != nil }) {
		usual = "lowest"
	}
	t.Paths = cmp.Or(t.Paths, usual)
	if t.SharesLinks() && t.Paths == "lowest" {
		r.notices = append(r.notices, "topology.paths is lowest, as it is by default if links fail, so equally good routes all "+
			"pass the lowest-numbered nodes, whose links may then congest; give \"paths: spread\", above all "+
			"to compare runs with and without outages")
	}
}

func (r *resolver) checkWidth(t *Topology) {
	size := len(r.Names)
	if r.byName == nil {
		return
	}
	squarest := size
	for height := 1; height*height <= size; height++ {
		if size%height == 0 {
			squarest = size / height
		}
	}
	if t.Width == nil {
		t.Width = &squarest
		if squarest == size && size > 3 {
			r.notices = append(r.notices, fmt.Sprintf("%d nodes fill no rectangle, so the %s is a single row", size, t.Kind))
		}
	} else if *t.Width > 0 && size%*t.Width != 0 {
		r.reject("topology.width", "%d nodes do not fill rows of %d; use a divisor, such as %d", size, *t.Width, squarest)
	}
}

func (r *resolver) findEnds(path string, l *Link) bool {
	if len(l.Between) != 2 {
		r.reject(path, "a link joins two nodes; write it like [a, b]")
		return false
	}
	a, foundA := r.findVertex(entry(path, 0), l.Between[0])
	b, foundB := r.findVertex(entry(path, 1), l.Between[1])
	if foundA && foundB && a == b {
		r.reject(path, "the link joins %q to itself; name two different nodes", l.Between[0])
	}
	l.Ends = [2]clock.ActorID{min(a, b), max(a, b)}
	return foundA && foundB && a != b
}
