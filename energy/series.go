package energy

import (
	"sort"

	"github.com/gridweave/gridweave/clock"
)

// A Series is a quantity that changes in steps. Its first value also holds before its first step.
type Series struct {
	Steps  []Step         // at least one, in order of time
	Period clock.Duration // with which it repeats; if 0, the last value holds
}

// A Step gives a value from its time on.
type Step struct {
	At    clock.Time
	Value float64
}

// At returns the value at a time, and until when it is sure to hold. A nil series is always 0.
func (s *Series) At(t clock.Time) (value float64, until clock.Time) {
	if s == nil {
		return 0, clock.Never
	}
	cycle, end := clock.Time(0), clock.Never
	if s.Period > 0 {
		cycle = t - t%clock.Time(s.Period)
		end = cycle.Add(s.Period)
	}
	next := max(sort.Search(len(s.Steps), func(i int) bool { return cycle+s.Steps[i].At > t }), 1)
	if next < len(s.Steps) {
		end = cycle + s.Steps[next].At
	}
	return s.Steps[next-1].Value, end
}

// Mean returns the mean over a span that is not empty.
func (s *Series) Mean(from, to clock.Time) (mean float64) {
	for t := from; t < to; {
		value, until := s.At(t)
		until = min(until, to)
		mean += float64(value * (float64(until.Sub(t)) / float64(to.Sub(from))))
		t = until
	}
	return mean
}

// Grams is a mass of carbon dioxide, or its equivalent.
type Grams float64

// Money is in any one currency.
type Money float64

const kilowattHour = 3.6e6

// A Site is the facility around a node's hosts, and its supply of electricity.
type Site struct {
	PUE           float64 // the facility's energy over the hosts'
	Carbon, Price *Series // grams and money for a kilowatt-hour; nil if unknown
}

// A Tariff is the carbon and the price of one joule used by the hosts.
type Tariff struct {
	Carbon Grams
	Price  Money
}

// Tariff returns the site's tariff at a time, and until when it is sure to hold.
func (s *Site) Tariff(at clock.Time) (Tariff, clock.Time) {
	carbon, carbonUntil := s.Carbon.At(at)
	price, priceUntil := s.Price.At(at)
	tariff := Tariff{Grams(s.PUE * carbon / kilowattHour), Money(s.PUE * price / kilowattHour)}
	return tariff, min(carbonUntil, priceUntil)
}

// A Footprint is what some energy has emitted and cost, its facility's share included.
type Footprint struct {
	Carbon Grams
	Cost   Money
}

// Of returns the footprint of some energy.
func (t Tariff) Of(j Joules) Footprint {
	return Footprint{Grams(t.Carbon * Grams(j)), Money(t.Price * Money(j))}
}

// Plus returns both together.
func (f Footprint) Plus(other Footprint) Footprint {
	return Footprint{f.Carbon + other.Carbon, f.Cost + other.Cost}
}
