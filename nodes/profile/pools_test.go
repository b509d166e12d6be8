package profile

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// A ledger is the slow twin of a profile and its pools. It has what is free of each in every microsecond, the cores first.
type ledger [][]int

type claim struct {
	start  clock.Time
	length clock.Duration
	cores  int
	needs  Counts
}

func (b *claim) amount(of int) int {
	if of == 0 {
		return b.cores
	}
	return int(b.needs[of-1])
}

func (l ledger) add(b claim, sign int) {
	for i := range l {
		for t := b.start; t < b.start.Add(b.length); t++ {
			l[i][t] += sign * b.amount(i)
		}
	}
}

func (l ledger) earliest(b claim, from clock.Time) clock.Time {
	for start := from; ; start++ {
		fits := true
		for i := range l {
			fits = fits && slices.Min(l[i][start:start.Add(b.length)]) >= b.amount(i)
		}
		if fits {
			return start
		}
	}
}

func TestPoolsAgreeWithTheirSlowTwin(t *testing.T) {
	const horizon = 2000
	for seed := range uint64(100) {
		random := clock.NewStream(seed, "test", "pools")
		sizes := []int{1 + random.IntN(8)}
		cores, pools, twin := New(sizes[0]), Pools{}, ledger{slices.Repeat(sizes, horizon)}
		for range 1 + random.IntN(4) {
			size := random.IntN(6)
			sizes = append(sizes, size)
			pools = append(pools, New(size))
			twin = append(twin, slices.Repeat([]int{size}, horizon))
		}
		var booked []claim
		for now := range clock.Time(80) {
			cores.Forget(now)
			pools.Forget(now)
			booked = slices.DeleteFunc(booked, func(b claim) bool { return b.start < now })

			b := claim{length: clock.Duration(1 + random.IntN(12)), cores: 1 + random.IntN(sizes[0])}
			for i := range pools {
				b.needs[i] = int32(random.IntN(2) * random.IntN(sizes[1+i]+1))
			}
			from := now.Add(clock.Duration(random.IntN(5)))
			b.start = twin.earliest(b, from)
			limit := from.Add(clock.Duration(random.IntN(40)))
			if got := pools.Earliest(cores, from, limit, b.length, b.cores, &b.needs); got != min(b.start, limit) {
				t.Fatalf("seed %d: %+v starts at %d within the limit %d", seed, b, got, limit)
			}
			cores.Take(b.start, b.length, b.cores)
			pools.Take(b.start, b.length, &b.needs)
			twin.add(b, -1)
			booked = append(booked, b)

			i := random.IntN(len(booked))
			old := booked[i]
			got := pools.Earlier(cores, now, old.start, old.length, old.cores, &old.needs)
			twin.add(old, +1)
			if want := twin.earliest(old, now); got != want {
				t.Fatalf("seed %d: %+v could move to %d, want %d", seed, old, got, want)
			}
			if random.IntN(3) > 0 {
				twin.add(old, -1)
				continue
			}
			cores.Give(old.start, old.length, old.cores)
			pools.Give(old.start, old.length, &old.needs)
			booked = slices.Delete(booked, i, i+1)
		}
		for at := clock.Time(80); at < horizon; at++ {
			for i, free := range pools.FreeAt(at) {
				if i < len(pools) && int(free) != twin[1+i][at] {
					t.Fatalf("seed %d: pool %d has %d free at %d, want %d", seed, i, free, at, twin[1+i][at])
				}
			}
		}
	}
}

func TestClosingASpanLeavesTheRest(t *testing.T) {
	p := New(4)
	p.Take(10, 10, 1)
	p.Close(5, 15)
	if want := (Profile{{0, 4}, {5, 0}, {15, 3}, {20, 4}}); !slices.Equal(p, want) {
		t.Errorf("the profile is %v, want %v", p, want)
	}
}
