package column

import "math"

// A place numbers the floats in ascending order. It is even if the float's last bit is 0.
type place int64

// binadeSize is how many floats there are from one power of two to the next.
const binadeSize = 1 << 52

func placeOf(x float64) place {
	if x < 0 {
		return -place(math.Float64bits(-x))
	}
	return place(math.Float64bits(math.Abs(x)))
}

func (p place) float() float64 {
	if p < 0 {
		return -math.Float64frombits(uint64(-p))
	}
	return math.Float64frombits(uint64(p))
}

// binade returns the first place of the binade that has p.
func (p place) binade() place { return p &^ (binadeSize - 1) }

// A shift is how far some additions move an even place, and how far an odd one. It never changes their order.
type shift struct{ even, odd place }

func (s shift) of(p place) place { return p + s.even + (p&1)*(s.odd-s.even) }

// then returns the shift that does s, and then next.
func (s shift) then(next shift) shift { return shift{next.of(s.even), next.of(1+s.odd) - 1} }

// An addition is what adding an amount does to the floats of one binade.
type addition struct {
	amount float64
	first  place // the binade's
	shift  shift
}

func newAddition(first place, amount float64) addition {
	// The spacing is a power of two, so the division is exact.
	spacing := (first + 1).float() - first.float()
	places := min(max(amount/spacing, -binadeSize), binadeSize)
	nearest := math.RoundToEven(places)
	s := shift{place(nearest), place(nearest)}
	switch places - nearest { // After a tie, an odd place becomes even by rounding the other way.
	case 0.5:
		s.odd++
	case -0.5:
		s.odd--
	}
	return addition{amount, first, s}
}

// keeps reports whether the shift is sure to be right for a place. At the binade's ends it may not be, as the spacing
// is another beyond them.
func (a *addition) keeps(p place) bool {
	p = a.shift.of(p)
	return a.first < p && p < a.first+binadeSize
}
