package results

import "math"

// A bucket is the values that share their exponent and the first seven bits of their mantissa.
const (
	bucketShift = 52 - 7
	leastValue  = 0x1p-21 // below a microsecond, so 0 has a bucket to itself
	buckets     = 85 << 7
)

// percentileError is just above the relative width of a bucket.
const percentileError = 0.008

// histogram gives percentiles in constant memory. Each is a value that occurred, and is below the
// exact one by at most percentileError.
type histogram struct {
	count   int64
	max     float64
	buckets [buckets]struct {
		count int64
		least float64
	}
}

func (h *histogram) add(x float64) {
	i := (math.Float64bits(max(x, leastValue)) - math.Float64bits(leastValue)) >> bucketShift
	b := &h.buckets[min(i, buckets-1)]
	if b.count == 0 || x < b.least {
		b.least = x
	}
	b.count++
	h.count++
	h.max = max(h.max, x)
}

// percentile uses the nearest-rank method. The histogram must not be empty.
func (h *histogram) percentile(p int64) float64 {
	i := 0
	for rank := (p*h.count + 99) / 100; rank > h.buckets[i].count; i++ {
		rank -= h.buckets[i].count
	}
	return h.buckets[i].least
}

func (h *histogram) percentiles() *Percentiles {
	if h.count == 0 {
		return nil
	}
	at := func(p int64) float64 { return Rounded(h.percentile(p)) }
	return &Percentiles{P50: at(50), P90: at(90), P95: at(95), P99: at(99), Max: Rounded(h.max)}
}
