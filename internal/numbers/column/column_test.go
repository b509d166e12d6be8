package column

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// awkward returns a float near a scale that often has few bits, or lies just beside a power of two, so that sums tie
// and land on the ends of binades.
func awkward(random *clock.Stream, scale int) float64 {
	mantissas := []float64{
		0, 1, 1.5, 1 + random.Float64(), 1 + random.Float64(),
		1 + math.Ldexp(float64(random.IntN(8)), -52), 2 - math.Ldexp(float64(random.IntN(8)), -52),
	}
	sign := float64(1 - 2*random.IntN(2))
	return sign * math.Ldexp(mantissas[random.IntN(len(mantissas))], scale-random.IntN(4))
}

// The slow twin adds to each value in turn.
func TestAgreesBitForBitWithAddingOneByOne(t *testing.T) {
	for seed := range uint64(30) {
		keys := []uint64{10, 100, 100, 100, 3000}[seed%5] // the most make trees of three levels
		random := clock.NewStream(seed, "column", "test")
		keyBelow := func(end uint64) uint64 { return uint64(random.IntN(int(end))) }
		var c Column
		want := map[uint64]float64{}
		for key := range keys * (seed % 2) {
			want[key] = awkward(random, 0)
			c.Insert(key, want[key])
		}
		for step := range 400 {
			key := keyBelow(keys)
			if _, ok := want[key]; !ok {
				want[key] = awkward(random, 0)
				c.Insert(key, want[key])
			} else if random.IntN(3) == 0 {
				if got := c.Remove(key); got != want[key] {
					t.Fatalf("seed %d, step %d: key %d has %x, want %x", seed, step, key, got, want[key])
				}
				delete(want, key)
			}

			scale := []int{-54, -52, -50, -20, -5, 0}[random.IntN(1+int(seed%6))]
			split, below, rest := keyBelow(keys+1), awkward(random, scale), awkward(random, scale)
			c.Add(split, below, rest)
			for key := range want {
				if key < split {
					want[key] += below
				} else {
					want[key] += rest
				}
			}
			if step%20 == 0 {
				from := keyBelow(keys)
				expectSameSearches(t, &c, want, Keys{from, from + keyBelow(keys)}, awkward(random, 1))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if got := c.Remove(key); got != want[key] {
				t.Fatalf("seed %d: in the end key %d has %x, want %x", seed, key, got, want[key])
			}
		}
	}
}

func expectSameSearches(t *testing.T, c *Column, values map[uint64]float64, keys Keys, limit float64) {
	t.Helper()
	want := maps.Clone(values)
	maps.DeleteFunc(want, func(key uint64, _ float64) bool { return key < keys.From || key >= keys.To })
	if got, least := c.Least(keys), slices.Min(slices.AppendSeq([]float64{math.Inf(1)}, maps.Values(want))); got != least {
		t.Fatalf("the least under %v is %x, want %x", keys, got, least)
	}
	maps.DeleteFunc(want, func(_ uint64, value float64) bool { return value > limit })
	if got := maps.Collect(c.Small(keys, func(value float64) bool { return value <= limit })); !maps.Equal(got, want) {
		t.Fatalf("those under %v up to %v are %x, want %x", keys, limit, got, want)
	}
}
