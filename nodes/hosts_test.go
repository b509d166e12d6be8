package nodes

import (
	"cmp"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// plainHosts is the slow twin: the free cores of each host.
type plainHosts [][]int

// take returns the cores and the share of each host, and sorts every host to find them.
func (p plainHosts) take(spec *Spec, d demand) (cores []int, shares []energy.Share) {
	order := make([]int, len(p))
	for host := range order {
		order[host] = host
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if spec.Allocation == Spread {
			return cmp.Compare(len(p[b]), len(p[a]))
		}
		return cmp.Compare(len(p[a])/spec.Cores, len(p[b])/spec.Cores)
	})
	for _, host := range order {
		if n := min(d.held, len(p[host])); n > 0 {
			cores = append(cores, p[host][:n]...)
			p[host] = p[host][n:]
			shares = append(shares, energy.Share{Host: host, Held: n, Busy: min(n, d.busy)})
			d = demand{d.held - n, max(d.busy-n, 0)}
		}
	}
	slices.Sort(cores)
	return cores, shares
}

func (p plainHosts) release(spec *Spec, cores []int) {
	for _, core := range cores {
		host := core / spec.Cores
		p[host] = append(slices.Clone(p[host]), core)
		slices.Sort(p[host])
	}
}

func (p *placement) list() (cores []int) {
	for _, r := range p.cores {
		for core := range r.Count {
			cores = append(cores, int(r.First+core))
		}
	}
	return cores
}

func TestHostsAgreeWithAListOfFreeCores(t *testing.T) {
	for seed := range uint64(200) {
		random := clock.NewStream(seed, "test", "hosts")
		spec := &Spec{
			Hosts:      1 + random.IntN(140),
			Cores:      []int{1, 2, 5, 64, 70}[seed%5],
			Allocation: []Allocation{Pack, Spread}[seed%2],
		}
		spec.Hosts = min(spec.Hosts, 1+640/spec.Cores)
		fast, slow := newHosts(spec), make(plainHosts, spec.Hosts)
		for core := range spec.Capacity() {
			slow.release(spec, []int{core})
		}
		var running []*placement
		for range 150 {
			if fast.free == 0 || len(running) > 0 && random.IntN(5) < 2 {
				i := random.IntN(len(running))
				fast.release(running[i])
				slow.release(spec, running[i].list())
				running = slices.Delete(running, i, i+1)
				continue
			}
			held, p := 1+random.IntN(1+random.IntN(fast.free)), new(placement)
			d := demand{held, min(held, 1+random.IntN(3*held))}
			fast.take(p, d)
			running = append(running, p)
			cores, shares := slow.take(spec, d)
			hosts := len(shares)
			shares = slices.DeleteFunc(shares, func(s energy.Share) bool { return s.Busy == spec.Cores })
			sameLease := slices.Equal(p.lease.Shares, shares) && p.lease.WholeHosts == hosts-len(shares)
			if !slices.Equal(p.list(), cores) || !sameLease {
				t.Fatalf("seed %d, %+v, %+v: %+v, want cores %v and shares %v", seed, spec, d, p, cores, shares)
			}
		}
	}
}
