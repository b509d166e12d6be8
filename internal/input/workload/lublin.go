package workload

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/portable"
)

// This is the model of Lublin and Feitelson, "The workload on parallel supercomputers: modeling the
// characteristics of rigid jobs" (2003), with the parameters of the authors' generator.

// The logarithms of run times and of gaps, in seconds, are drawn again above these.
const (
	maxLogRunTime = 12
	maxLogGap     = 13
)

// jobClass is the parameters of one class of jobs, on 128 processors.
type jobClass struct {
	queue int32 // as the authors' generator writes it

	serial, powerOfTwo float64 // the shares of all jobs that have one core, and a power of two
	low, middle, high  float64 // bounds of log2(size), which is uniform on either side of the middle
	belowMiddle        float64 // the probability that log2(size) is below the middle

	short, long      *gamma  // the two distributions of ln(run time)
	slope, intercept float64 // give the probability of short as a linear function of size

	arrivals *arrivalPattern
}

var lublinClasses = map[int][]jobClass{
	1: {{
		queue: -1, serial: 0.244, powerOfTwo: 0.576, low: 0.8, middle: 4.5, high: 7, belowMiddle: 0.86,
		short: newGamma(4.2, 0.94), long: newGamma(312, 0.03), slope: -0.0054, intercept: 0.78,
		arrivals: newArrivalPattern(newGamma(10.2303*1.0225, 0.4871), newGamma(8.1737, 3.9631)),
	}},
	2: {{ // interactive
		queue: 0, serial: 0.1541, powerOfTwo: 0.625, low: 1, middle: 3, high: 5.5, belowMiddle: 0.705,
		short: newGamma(3.8351, 0.6605), long: newGamma(7.073, 0.6856), slope: -0.0118, intercept: 0.9156,
		arrivals: newArrivalPattern(newGamma(6.5510*0.9797, 0.6621), newGamma(8.9186, 3.6680)),
	}, { // batch
		queue: 1, serial: 0.2927, powerOfTwo: 0.6686, low: 1.2, middle: 5, high: 7, belowMiddle: 0.875,
		short: newGamma(6.57, 0.823), long: newGamma(639.1, 0.0156), slope: -0.003, intercept: 0.6986,
		arrivals: newArrivalPattern(newGamma(6.0415*1.0519, 0.8531), newGamma(6.1271, 5.2740)),
	}},
}

// lublin is the model for a node of one size.
type lublin struct {
	classes  []jobClass
	cores    int
	meanWork []float64 // by class
}

func newLublin(classes, cores int) *lublin {
	l := &lublin{cores: cores}
	for _, c := range lublinClasses[classes] {
		c.resize(cores)
		l.classes = append(l.classes, c)
		l.meanWork = append(l.meanWork, c.meanWork(cores))
	}
	return l
}

// resize moves the middle and the high end with log2(cores), as the authors advise. On a small node
// it keeps the three in order.
func (c *jobClass) resize(cores int) {
	const log128 = 7
	log := math.Round(portable.Log(float64(cores))/math.Ln2*1e9) / 1e9 // exact for powers of two
	c.low = min(c.low, log)
	c.high = max(c.high+log-log128, c.low)
	c.middle += log - log128
	if c.middle <= c.low {
		c.middle = (c.low + c.high) / 2
	}
}

func (l *lublin) rates(over clock.Duration) (jobs, work float64) {
	for i := range l.classes {
		rate := l.classes[i].arrivals.rate(over)
		jobs += rate
		work += float64(rate * l.meanWork[i])
	}
	return jobs, work
}

func (l *lublin) start(stretch float64, arrivals, shapes *clock.Stream) func() draw {
	clocks := make([]arrivalClock, len(l.classes))
	for i := range clocks {
		clocks[i] = l.classes[i].arrivals.start(stretch, arrivals)
	}
	return func() draw {
		first := 0
		for i := range clocks {
			if clocks[i].next < clocks[first].next {
				first = i
			}
		}
		c := &l.classes[first]
		d := draw{submit: clocks[first].next, cores: c.drawSize(shapes, l.cores), queue: c.queue}
		d.runTime = c.drawRunTime(shapes, d.cores)
		clocks[first].advance()
		return d
	}
}

func (c *jobClass) drawSize(s *clock.Stream, cores int) int {
	u := s.Float64()
	if u <= c.serial {
		return 1
	}
	from, to := c.middle, c.high
	if s.Float64() < c.belowMiddle {
		from, to = c.low, c.middle
	}
	x := s.Uniform(from, to)
	if u <= c.serial+c.powerOfTwo {
		x = math.Round(x)
	}
	return sizeOf(x, cores)
}

func sizeOf(log2 float64, cores int) int {
	return min(int(math.Round(portable.Exp(float64(log2*math.Ln2)))), cores)
}

func (c *jobClass) shortShare(size int) float64 {
	return min(max(float64(c.slope*float64(size))+c.intercept, 0), 1)
}

func (c *jobClass) drawRunTime(s *clock.Stream, size int) float64 {
	share := c.shortShare(size)
	for {
		component := c.long
		if s.Float64() < share {
			component = c.short
		}
		if h := component.draw(s); h <= maxLogRunTime {
			return math.Floor(portable.Exp(h))
		}
	}
}

// meanWork returns the mean of size x run time. It is integrated, not sampled, so that a target
// load is met on average whatever the seed.
func (c *jobClass) meanWork(cores int) float64 {
	shortMass, shortSum := c.short.below(maxLogRunTime)
	longMass, longSum := c.long.below(maxLogRunTime)
	work := func(size int) float64 {
		p := c.shortShare(size)
		runTime := mix(p, shortSum, longSum)/mix(p, shortMass, longMass) - 0.5 // run times are rounded down
		return float64(float64(size) * runTime)
	}
	parallel := func(x float64) float64 {
		return mix(c.powerOfTwo/(1-c.serial), work(sizeOf(math.Round(x), cores)), work(sizeOf(x, cores)))
	}
	return mix(c.serial, work(1), mix(c.belowMiddle, mean(parallel, c.low, c.middle), mean(parallel, c.middle, c.high)))
}
