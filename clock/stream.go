package clock

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/gridweave/gridweave/internal/numbers/portable"
)

// A Stream is a sequence of random numbers that is the same on every processor. It uses only the
// raw output of PCG, because math/rand's distributions call functions that are not.
type Stream struct {
	pcg rand.PCG
}

// NewStream derives a stream from the run's seed, its owner's name and its purpose. Drawing from
// one stream never disturbs another.
func NewStream(seed uint64, owner, purpose string) *Stream {
	key := sha256.Sum256(fmt.Appendf(nil, "%d %d:%s %s", seed, len(owner), owner, purpose))
	s := new(Stream)
	s.pcg.Seed(binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint64(key[8:]))
	return s
}

// Branch returns the nth of many independent streams that derive from this one, which it leaves as it is. Unlike [NewStream],
// it is cheap enough to call for a single draw.
func (s *Stream) Branch(n uint64) Stream {
	branch := *s
	branch.pcg.Seed(branch.pcg.Uint64(), n)
	// Neighbouring seeds would give related sequences, so their output is the real seed.
	branch.pcg.Seed(branch.pcg.Uint64(), branch.pcg.Uint64())
	return branch
}

// Float64 draws uniformly from [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(s.pcg.Uint64()>>11) * 0x1p-53) }

// Uniform draws uniformly from [low, high).
func (s *Stream) Uniform(low, high float64) float64 { return low + float64((high-low)*s.Float64()) }

// IntN draws from 0 to n-1, with a bias below n / 2^64.
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.pcg.Uint64(), uint64(n))
	return int(high)
}

// Exponential draws from the exponential distribution with mean 1.
func (s *Stream) Exponential() float64 { return -portable.Log(1 - s.Float64()) }

// Normal draws from the standard normal distribution, by Marsaglia's polar method.
func (s *Stream) Normal() float64 {
	for {
		x, y := s.Uniform(-1, 1), s.Uniform(-1, 1)
		if r := float64(x*x) + float64(y*y); r > 0 && r < 1 {
			return float64(x * math.Sqrt(-2*portable.Log(r)/r))
		}
	}
}

// Gamma draws from the gamma distribution with a shape of at least 1 and mean shape x scale, by
// the method of Marsaglia and Tsang.
func (s *Stream) Gamma(shape, scale float64) float64 {
	d := shape - 1.0/3
	c := 1 / math.Sqrt(9*d)
	for {
		x := s.Normal()
		root := 1 + float64(c*x)
		if root <= 0 {
			continue
		}
		v := float64(root * root * root)
		if -s.Exponential() < float64(0.5*x*x)+float64(d*(1-v+portable.Log(v))) {
			return float64(d * v * scale)
		}
	}
}
