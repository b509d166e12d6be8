package results

import (
	"maps"
	"math"
	"slices"
)

// A bucket is the values that share their exponent and the first seven bits of their mantissa.
const (
	bucketShift = 52 - 7
	leastValue  = 0x1p-21 // below a microsecond, so 0 has a bucket to itself
	buckets     = 85 << 7
)

// percentileError is just above the relative width of a bucket.
const percentileError = 0.008

// A fine bucket shares 14 bits, and so is 4 microseconds wide at 100 ms. Studies of short tasks compare medians that
// differ by less than the width of an ordinary bucket.
const (
	fineBucketShift     = 52 - 14
	finePercentileError = 0.00007
)

type bucket struct {
	count int64
	least float64
}

func (b *bucket) add(x float64) {
	if b.count == 0 || x < b.least {
		b.least = x
	}
	b.count++
}

// histogram gives percentiles in constant memory. Each is a value that occurred, and is below the
// exact one by at most percentileError.
type histogram struct {
	count   int64
	max     float64
	buckets [buckets]bucket
}

func (h *histogram) add(x float64) {
	i := (math.Float64bits(max(x, leastValue)) - math.Float64bits(leastValue)) >> bucketShift
	h.buckets[min(i, buckets-1)].add(x)
	h.count++
	h.max = max(h.max, x)
}

func (h *histogram) percentiles() *Percentiles { return percentilesOf(h.buckets[:], h.count, h.max) }

// A fineHistogram is a histogram whose error is finePercentileError. It has far more buckets, so it keeps only those in use.
type fineHistogram struct {
	count   int64
	max     float64
	buckets map[uint64]bucket
}

func (h *fineHistogram) add(x float64) {
	if h.buckets == nil {
		h.buckets = map[uint64]bucket{}
	}
	key := math.Float64bits(x) >> fineBucketShift
	b := h.buckets[key]
	b.add(x)
	h.buckets[key] = b
	h.count++
	h.max = max(h.max, x)
}

func (h *fineHistogram) percentiles() *Percentiles {
	var ascending []bucket
	for _, key := range slices.Sorted(maps.Keys(h.buckets)) {
		ascending = append(ascending, h.buckets[key])
	}
	return percentilesOf(ascending, h.count, h.max)
}

// percentile uses the nearest-rank method, on buckets that hold count values between them.
func percentile(ascending []bucket, count, p int64) float64 {
	i := 0
	for rank := (p*count + 99) / 100; rank > ascending[i].count; i++ {
		rank -= ascending[i].count
	}
	return ascending[i].least
}

// percentilesOf returns nil if there are no values.
func percentilesOf(ascending []bucket, count int64, greatest float64) *Percentiles {
	if count == 0 {
		return nil
	}
	at := func(p int64) float64 { return Rounded(percentile(ascending, count, p)) }
	return &Percentiles{P50: at(50), P90: at(90), P95: at(95), P99: at(99), Max: Rounded(greatest)}
}
