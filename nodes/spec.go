package nodes

import (
	"math"
	"math/bits"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// Allocation is how a starting job's hosts are chosen.
type Allocation string

// The allocations. Among equal hosts the lowest-numbered goes first.
const (
	Pack      Allocation = "pack"      // partly used hosts first
	Spread    Allocation = "spread"    // the emptiest hosts first
	Exclusive Allocation = "exclusive" // whole hosts only
)

// Ties is how a node handles several events at one instant.
type Ties string

// The tie rules.
const (
	PerInstant Ties = "instant"   // all completions, all arrivals, one pass
	PerEvent   Ties = "per-event" // a pass after each, in the order of the pyss simulator
)

// MaxCores bounds the cores of a node.
const MaxCores = 1 << 24

// A Spec describes a node. Its hosts are alike.
type Spec struct {
	Hosts      int
	Cores      int     // of one host
	Memory     Bytes   // of one host; 0 for unlimited
	Speed      float64 // the speed that plans go by; with a Script, that of the slowest state
	Nominal    float64 // the speed before any state scales it; a workload model's load counts against it
	Allocation Allocation
	Ties       Ties
	Power      *energy.Power // nil if energy is not modelled
	Price      *Money        // of a core for a second; nil if it has none

	// These need a Power.
	Script []Frequency   // the states from time 0 on, the first with that Power; nil for one fixed state
	Sleep  *energy.Sleep // nil if the hosts stay on
	Down   energy.Watts  // of one host during an outage
	Site   energy.Site

	// These follow from its policy's abilities.
	Shared bool // whether its jobs share cores; each job may then have only one
	Pooled bool // whether its memory is one pool, so that a job holds no extra cores for memory

	// Forecasts says that not every job gets a reservation, so a scheme must plan on forecasts and only move jobs.
	Forecasts bool

	Admission Admission // nil if its policy keeps every job that fits

	Resources []Resource       // all that the grid has, with a count of 0 for those that this node lacks
	NeedsOf   func(Key) *Needs // nil if the grid has no named resources

	Guests   *Guests   // nil if it takes the jobs of other nodes as it takes its own
	Presence *Presence // nil if it is in the grid throughout
}

// Money is in any one currency.
type Money = energy.Money

// Charge returns the price of some cores for a time. It is 0 if the node has none.
func (s *Spec) Charge(cores int, d clock.Duration) Money {
	if s.Price == nil {
		return 0
	}
	return Money(float64(*s.Price) * float64(cores) * d.Seconds())
}

// Capacity returns the node's cores in all.
func (s *Spec) Capacity() int { return s.Hosts * s.Cores }

// Load returns a demand for cores as a share of what the node can do. On a one-core node of speed 1
// it is the number of jobs.
func (s *Spec) Load(cores int) float64 { return float64(cores) / (float64(s.Capacity()) * s.Speed) }

// CanHold reports whether the job would fit if the node were empty. Its policy may still reject the job: see
// [Grid.Admits].
func (s *Spec) CanHold(r *Request) bool { return s.Held(r) <= s.Capacity() }

// Held returns the cores that the job would hold here: its own, more if their share of the memory
// is too small, and whole hosts under exclusive allocation. It is more than any node has if the job
// needs something else that this one lacks.
func (s *Spec) Held(r *Request) int {
	held := r.Cores
	if s.Memory > 0 && r.Memory > 0 && !s.Pooled {
		held = max(held, int(scaleUp(int64(r.Memory), int64(s.Cores), int64(s.Memory), math.MaxInt32)))
	}
	if s.Allocation == Exclusive {
		held = (held + s.Cores - 1) / s.Cores * s.Cores
	}
	if (s.Shared || s.Pooled || s.NeedsOf != nil) && !s.provides(r, held) {
		return math.MaxInt32
	}
	return held
}

// Length returns the time to plan for the job here. It is at least a microsecond, so that a job of
// length 0 still waits for its cores, and it allows for the longest wake-up.
func (s *Spec) Length(r *Request) clock.Duration {
	length := max(s.Scaled(r.Estimate), clock.Microsecond)
	if s.Sleep != nil {
		length += s.Sleep.Shutdown.Takes + s.Sleep.Boot.Takes
	}
	return length
}

// Scaled returns how long work lasts at this node's speed, rounded up.
func (s *Spec) Scaled(work clock.Duration) clock.Duration {
	if s.Speed == 1 {
		return work
	}
	return roundUp(float64(work), s.Speed)
}

func roundUp(work, speed float64) clock.Duration {
	// A speed such as 0.7 is not exact in binary, and must not make 7 s last 10.000001 s.
	const slack = 1 - 0x1p-50
	return clock.Duration(min(math.Ceil(work/speed*slack), float64(clock.Forever)))
}

// scaleUp returns n x times / over, rounded up, or limit if that is less.
func scaleUp(n, times, over, limit int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(times))
	if high >= uint64(over) {
		return limit
	}
	quotient, rest := bits.Div64(high, low, uint64(over))
	return int64(min(min(quotient, uint64(limit))+min(rest, 1), uint64(limit)))
}
