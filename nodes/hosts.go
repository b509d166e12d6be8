package nodes

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/energy"
)

// A CoreRange is consecutive cores, numbered within their node.
type CoreRange struct {
	First, Count int32
}

// A placement is where a running job is.
type placement struct {
	cores []CoreRange // ascending, none touching the next
	lease energy.Lease
}

func (p *placement) reset() {
	p.cores = p.cores[:0]
	p.lease.Shares = p.lease.Shares[:0]
	p.lease.WholeHosts = 0
	p.lease.Resources = nil
}

// hosts hands out a node's cores. It takes empty hosts in runs, so the cost of placing a job
// follows its fragments and not its size.
type hosts struct {
	perHost int
	spread  bool
	free    int
	idle    bitset  // the cores that are free
	empty   bitset  // hosts with no core taken
	partial bitset  // hosts with some cores taken and some free
	taken   []int32 // by host; stays 0 for a host that is taken whole
}

func newHosts(spec *Spec) hosts {
	h := hosts{
		perHost: spec.Cores, spread: spec.Allocation == Spread, free: spec.Capacity(),
		taken: make([]int32, spec.Hosts),
	}
	// One allocation, so that on a small node they share a cache line.
	coreWords, hostWords := bitsetWords(spec.Capacity()), bitsetWords(spec.Hosts)
	words := make(bitset, coreWords+2*hostWords)
	h.idle = words[:coreWords]
	h.empty = words[coreWords:][:hostWords]
	h.partial = words[coreWords+hostWords:]
	h.idle.flip(0, spec.Capacity())
	h.empty.flip(0, spec.Hosts)
	return h
}

// demand is what remains to be placed of a job. Its first cores are the busy ones.
type demand struct {
	held, busy int
}

// take fills an empty placement. The cores must be free.
func (h *hosts) take(p *placement, d demand) {
	h.free -= d.held
	if h.spread {
		h.takeEmpty(p, &d)
		h.takeEmptiest(p, &d)
	} else {
		for host := h.partial.next(0); host >= 0 && d.held > 0; host = h.partial.next(host + 1) {
			h.takeShare(p, &d, host)
		}
		h.takeEmpty(p, &d)
	}
	p.normalise()
}

func (h *hosts) takeEmpty(p *placement, d *demand) {
	for host := h.empty.next(0); host >= 0 && d.held > 0; host = h.empty.next(host) {
		if d.busy < h.perHost {
			h.takeShare(p, d, host)
			continue
		}
		count := h.empty.run(host, d.busy/h.perHost)
		cores := count * h.perHost
		h.empty.flip(host, count)
		h.takeCores(p, host*h.perHost, cores)
		p.lease.WholeHosts += count
		d.held -= cores
		d.busy -= cores
	}
}

func (h *hosts) takeEmptiest(p *placement, d *demand) {
	for d.held > 0 {
		emptiest := h.partial.next(0)
		for host := emptiest; host >= 0; host = h.partial.next(host + 1) {
			if h.taken[host] < h.taken[emptiest] {
				emptiest = host
			}
		}
		h.takeShare(p, d, emptiest)
	}
}

// takeShare takes as many of one host's free cores as the job still needs, the lowest first.
func (h *hosts) takeShare(p *placement, d *demand, host int) {
	held := min(d.held, h.perHost-int(h.taken[host]))
	busy := min(d.busy, held)
	for core, left := host*h.perHost, held; left > 0; {
		core = h.idle.next(core)
		count := h.idle.run(core, left)
		h.takeCores(p, core, count)
		left -= count
	}
	h.account(host, held)
	p.lease.Shares = append(p.lease.Shares, energy.Share{Host: host, Held: held, Busy: busy})
	d.held -= held
	d.busy -= busy
}

func (h *hosts) takeCores(p *placement, first, count int) {
	h.idle.flip(first, count)
	p.cores = append(p.cores, CoreRange{int32(first), int32(count)})
}

// account changes the cores taken on a shared host, and moves it to the set where it now belongs.
func (h *hosts) account(host, change int) {
	h.flipMembership(host)
	h.taken[host] += int32(change)
	h.flipMembership(host)
}

func (h *hosts) freeOn(host int) int {
	if h.taken[host] == 0 && h.empty.next(host) != host {
		return 0 // it is taken whole
	}
	return h.perHost - int(h.taken[host])
}

func (h *hosts) flipMembership(host int) {
	switch taken := int(h.taken[host]); {
	case taken == 0:
		h.empty.flip(host, 1)
	case taken < h.perHost:
		h.partial.flip(host, 1)
	}
}

// release frees a placement.
func (h *hosts) release(p *placement) {
	for _, r := range p.cores {
		h.idle.flip(int(r.First), int(r.Count))
		h.free += int(r.Count)
		// Every host that lies within a range was this job's alone.
		first := (int(r.First) + h.perHost - 1) / h.perHost
		h.empty.flip(first, int(r.First+r.Count)/h.perHost-first)
	}
	for _, s := range p.lease.Shares {
		if s.Held == h.perHost {
			h.taken[s.Host] = 0 // marked as empty above
		} else {
			h.account(s.Host, -s.Held)
		}
	}
}

func (p *placement) normalise() {
	if len(p.cores) < 2 {
		return
	}
	slices.SortFunc(p.cores, func(a, b CoreRange) int { return cmp.Compare(a.First, b.First) })
	merged := p.cores[:1]
	for _, r := range p.cores[1:] {
		if last := &merged[len(merged)-1]; last.First+last.Count == r.First {
			last.Count += r.Count
		} else {
			merged = append(merged, r)
		}
	}
	p.cores = merged
}
