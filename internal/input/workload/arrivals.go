package workload

import (
	"math"
	"slices"
	"sync"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/portable"
)

const (
	slotsPerDay = 48
	daySeconds  = 86400
	gapBins     = 1300
)

// arrivalPattern is the arrivals of Lublin's model. Gaps are drawn on a virtual clock, which runs
// fast in the day's busy half hours and slowly in its quiet ones.
type arrivalPattern struct {
	logGap *gamma
	tables func() *arrivalTables
}

type arrivalTables struct {
	day     cumulative // arrivals by half hour, from midnight
	gapTime cumulative // the time that is spent in gaps, by their logarithm
	meanGap float64    // seconds
}

func newArrivalPattern(logGap, slot *gamma) *arrivalPattern {
	return &arrivalPattern{logGap, sync.OnceValue(func() *arrivalTables {
		mass, sum := logGap.below(maxLogGap)
		return &arrivalTables{
			meanGap: sum / mass,
			day: newCumulative(slotsPerDay, func(i int) float64 {
				// The distribution's slots 11 to 58 are the day from 05:00 on.
				centre := float64(11 + (i+slotsPerDay-10)%slotsPerDay)
				return mean(slot.density, centre-0.5, centre+0.5)
			}),
			gapTime: newCumulative(gapBins, func(i int) float64 {
				return logGap.weighted((float64(i) + 0.5) * maxLogGap / gapBins)
			}),
		}
	})}
}

// rate returns the mean arrivals in a second, over a span that begins at midnight. The span matters because
// part of a day has more or less than its share of the day's arrivals.
func (p *arrivalPattern) rate(over clock.Duration) float64 {
	t := p.tables()
	days := over.Seconds() / daySeconds
	whole, part := math.Modf(days)
	return (whole + t.day.at(part)) / days / t.meanGap
}

// arrivalClock keeps fractions of a second. The authors' generator drops them from the printed
// time only, so its daily cycle drifts by half a second a job.
type arrivalClock struct {
	pattern *arrivalPattern
	random  *clock.Stream
	stretch float64
	virtual float64 // the next arrival on the virtual clock, in seconds
	next    float64 // the next arrival in simulated time, in seconds
}

// start begins at a random point of a gap, long gaps being likelier. Beginning with a whole gap
// would overload a short run, because gaps vary so much.
func (p *arrivalPattern) start(stretch float64, random *clock.Stream) arrivalClock {
	c := arrivalClock{pattern: p, random: random, stretch: stretch}
	gap := portable.Exp(float64(p.tables().gapTime.inverse(random.Float64()) * maxLogGap))
	c.pass(gap * random.Float64())
	return c
}

func (c *arrivalClock) advance() {
	for {
		if g := c.pattern.logGap.draw(c.random); g <= maxLogGap {
			c.pass(portable.Exp(g))
			return
		}
	}
}

func (c *arrivalClock) pass(gap float64) {
	c.virtual += float64(gap * c.stretch)
	days, share := math.Modf(c.virtual / daySeconds)
	c.next = (days + c.pattern.tables().day.inverse(share)) * daySeconds
}

// cumulative is a distribution over [0, 1] in equal bins: the share below each bin's edge.
type cumulative []float64

func newCumulative(bins int, weight func(bin int) float64) cumulative {
	c := make(cumulative, bins+1)
	for i := range bins {
		c[i+1] = c[i] + weight(i)
	}
	for i := range c {
		c[i] /= c[bins]
	}
	return c
}

// at returns the share that lies below a point less than 1.
func (c cumulative) at(x float64) float64 {
	bin, within := math.Modf(float64(x * float64(len(c)-1)))
	return mix(within, c[int(bin)+1], c[int(bin)])
}

// inverse returns the point below which the given share, less than 1, lies.
func (c cumulative) inverse(share float64) float64 {
	edge, exact := slices.BinarySearch(c, share)
	bins := float64(len(c) - 1)
	if exact {
		return float64(edge) / bins
	}
	return (float64(edge) - (c[edge]-share)/(c[edge]-c[edge-1])) / bins
}
