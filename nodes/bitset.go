package nodes

import "math/bits"

// bitset is a set of the numbers below a fixed bound, read and changed a word at a time.
type bitset []uint64

func bitsetWords(bound int) int { return (bound + 63) / 64 }

// next returns the first member from i on, or -1.
func (b bitset) next(i int) int {
	if found := b.scan(i, len(b)*64, 0); found < len(b)*64 {
		return found
	}
	return -1
}

// run returns how many consecutive members there are from i on, counting no more than most.
func (b bitset) run(i, most int) int { return b.scan(i, min(i+most, len(b)*64), ^uint64(0)) - i }

func (b bitset) scan(i, end int, invert uint64) int {
	for ; i < end; i = (i/64 + 1) * 64 {
		if word := (b[i/64] ^ invert) >> (i % 64); word != 0 {
			return min(i+bits.TrailingZeros64(word), end)
		}
	}
	return end
}

// flip adds count numbers from first on, none of which is a member, or removes them if all are.
func (b bitset) flip(first, count int) {
	for count > 0 {
		n := min(count, 64-first%64)
		b[first/64] ^= ^uint64(0) >> (64 - n) << (first % 64)
		first += n
		count -= n
	}
}
