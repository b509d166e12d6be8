package network

import (
	"cmp"

	"github.com/gridweave/gridweave/clock"
)

// directions collects what a file says about each direction between two vertices.
type directions struct {
	links  []Link
	byEnds map[[2]string]int // the index in links
}

// find returns the link that leads from one vertex to another, or nil. It is valid until the next is added.
func (d *directions) find(from, to string) *Link {
	if i, ok := d.byEnds[[2]string{from, to}]; ok {
		return &d.links[i]
	}
	return nil
}

func (d *directions) add(l Link) {
	if d.byEnds == nil {
		d.byEnds = map[[2]string]int{}
	}
	d.byEnds[[2]string{l.From, l.To}] = len(d.links)
	d.links = append(d.links, l)
}

// setLinks makes one link of the two directions between each pair of vertices.
func (n *Network) setLinks(d *directions, roundTrip bool) {
	var unequal []string
	hasLatency := false
	for i, l := range d.links {
		back, hasBack := d.byEnds[[2]string{l.To, l.From}]
		if hasBack && back < i {
			continue
		}
		if hasBack && l.average(d.links[back]) {
			unequal = append(unequal, l.Name())
		}
		if roundTrip {
			l.Latency = half(l.Latency)
		}
		hasLatency = hasLatency || l.Latency > 0
		n.Links = append(n.Links, l)
	}
	n.note("the two directions differ on %s, so their mean is used", "link", unequal)
	if roundTrip && !hasLatency {
		n.Notices = append(n.Notices, "the file gives no latency, so topology.round_trip has no effect")
	}
}

// average gives a link the mean of its own values and those of the other direction, and reports whether any differ. A value
// that only one direction has holds for both.
func (l *Link) average(back Link) (differs bool) {
	latency, backLatency := cmp.Or(l.Latency, back.Latency), cmp.Or(back.Latency, l.Latency)
	bandwidth, backBandwidth := cmp.Or(l.Bandwidth, back.Bandwidth), cmp.Or(back.Bandwidth, l.Bandwidth)
	delay, backDelay := cmp.Or(l.Delay, back.Delay), cmp.Or(back.Delay, l.Delay)
	l.Latency = half(latency + backLatency)
	l.Bandwidth = half(bandwidth + backBandwidth)
	if delay != nil {
		l.Delay = new(half(*delay + *backDelay))
	}
	return latency != backLatency || bandwidth != backBandwidth || !sameDelay(delay, backDelay)
}

// half rounds up, so that nothing positive becomes 0.
func half[N ~int64](n N) N { return (n + 1) / 2 }

func sameDelay(a, b *clock.Duration) bool { return a == b || a != nil && b != nil && *a == *b }
