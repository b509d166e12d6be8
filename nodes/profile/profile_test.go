package profile

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// ticks is a slow and simple profile to compare with: the free cores at every microsecond.
type ticks []int

func (t ticks) add(b booking, sign int) {
	for at := b.start; at < b.start.Add(b.length); at++ {
		t[at] += sign * b.cores
	}
}

func (t ticks) earliest(from clock.Time, b booking) clock.Time {
	for slices.Min(t[from:from.Add(b.length)]) < b.cores {
		from++
	}
	return from
}

type booking struct {
	start  clock.Time
	length clock.Duration
	cores  int
}

func TestAgreesWithATableOfEveryMicrosecond(t *testing.T) {
	const cores = 8
	for seed := range uint64(100) {
		random := clock.NewStream(seed, "test", "profile")
		p, slow := New(cores), ticks(slices.Repeat([]int{cores}, 3000))
		var bookings []booking
		for now := clock.Time(0); now < 100; now += clock.Time(random.IntN(2)) {
			p.Forget(now)
			from := now + clock.Time(random.IntN(5))
			b := booking{length: clock.Duration(1 + random.IntN(12)), cores: 1 + random.IntN(cores)}
			var got clock.Time
			limit := clock.Never
			if i := random.IntN(2*len(bookings) + 1); i < len(bookings) && bookings[i].start >= from {
				b = bookings[i]
				bookings = append(bookings[:i:i], bookings[i+1:]...)
				got = p.Earlier(from, b.start, b.length, b.cores)
				p.Give(b.start, b.length, b.cores)
				slow.add(b, +1)
			} else {
				limit = from + clock.Time(random.IntN(200))
				got = p.Earliest(from, limit, b.length, b.cores)
			}
			b.start = slow.earliest(from, b)
			if got != min(b.start, limit) {
				t.Fatalf("seed %d: start %d for %+v from %d in %v", seed, got, b, from, p)
			}
			if random.IntN(4) > 0 {
				p.Take(b.start, b.length, b.cores)
				slow.add(b, -1)
				bookings = append(bookings, b)
			}
			if want := slow.steps(now); !slices.Equal(p, want) {
				t.Fatalf("seed %d: profile %v, want %v", seed, p, want)
			}
		}
	}
}

func (t ticks) steps(now clock.Time) (p Profile) {
	for at := now; int(at) < len(t); at++ {
		if at == now || t[at] != t[at-1] {
			p = append(p, Step{at, t[at]})
		}
	}
	return p
}

func TestCloseUntil(t *testing.T) {
	p := Profile{{5, 2}, {10, 0}, {20, 4}}
	p.CloseUntil(7)
	if !slices.Equal(p, Profile{{5, 0}, {7, 2}, {10, 0}, {20, 4}}) {
		t.Error(p)
	}
	p.CloseUntil(15)
	if !slices.Equal(p, Profile{{5, 0}, {20, 4}}) {
		t.Error(p)
	}
}

func TestImpossibleBookingsStopTheRun(t *testing.T) {
	for name, b := range map[string]booking{"overbooked": {5, 10, 2}, "endless": {20, clock.Forever, 1}} {
		t.Run(name, func(t *testing.T) {
			p := New(4)
			p.Take(0, 10, 3)
			defer func() {
				if recover() == nil {
					t.Errorf("accepted: %v", p)
				}
			}()
			p.Take(b.start, b.length, b.cores)
		})
	}
}

// BenchmarkSweep pulls each of 200 reservations forward, as a termination does.
func BenchmarkSweep(b *testing.B) {
	random, full := clock.NewStream(1, "benchmark", "profile"), New(64)
	bookings := make([]booking, 200)
	full.Take(0, 5000, 64)
	for i := range bookings {
		k := booking{length: clock.Duration(1 + random.IntN(10_000)), cores: 1 << random.IntN(7)}
		k.start = full.Earliest(0, clock.Never, k.length, k.cores)
		full.Take(k.start, k.length, k.cores)
		bookings[i] = k
	}
	full.Give(0, 5000, 64)
	var p Profile
	for b.Loop() {
		p = append(p[:0], full...)
		for _, k := range bookings {
			if start := p.Earlier(0, k.start, k.length, k.cores); start < k.start {
				p.Give(k.start, k.length, k.cores)
				p.Take(start, k.length, k.cores)
			}
		}
	}
}
