// Package quantity reads and writes whole amounts with units, such as 50ms or 64GiB.
// The arithmetic is exact: an amount is refused rather than rounded.
package quantity

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Unit is a multiple of its scale's smallest step. The first name is the one written.
type Unit struct {
	Size  int64
	Names []string
}

// A Scale describes one kind of amount.
type Scale struct {
	What     string // as in "a duration"
	Examples string
	Units    []Unit // from the largest to the smallest
	Bare     int64  // the unit of a number written alone; 0 if a unit is required
	Max      int64
}

var amount = regexp.MustCompile(`^\s*\+?(-?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(\S*)\s*$`)

// Parse returns the amount in the scale's smallest step.
func (s *Scale) Parse(text string) (int64, error) {
	malformed := fmt.Errorf("%q is not %s; write it like %s", text, s.What, s.Examples)
	parts := amount.FindStringSubmatch(text)
	if parts == nil {
		return 0, malformed
	}
	value, ok := new(big.Rat).SetString(strings.ReplaceAll(parts[1], "_", ""))
	size := s.sizeOf(parts[2])
	if !ok || size == 0 && (parts[2] != "" || value.Sign() != 0) {
		return 0, malformed
	}
	value.Mul(value, big.NewRat(size, 1))
	switch {
	case value.Sign() < 0:
		return 0, fmt.Errorf("%s is negative; write 0 or more", text)
	case value.Cmp(big.NewRat(s.Max, 1)) > 0:
		return 0, fmt.Errorf("%s is too large; write at most %s", text, s.Format(s.Max))
	case !value.IsInt():
		return 0, fmt.Errorf("%s is not a multiple of %s; round it", text, s.Format(1))
	}
	return value.Num().Int64(), nil
}

func (s *Scale) sizeOf(name string) int64 {
	if name == "" {
		return s.Bare
	}
	for _, u := range s.Units {
		if slices.Contains(u.Names, name) {
			return u.Size
		}
	}
	return 0
}

// Format writes the amount in the largest unit that divides it.
func (s *Scale) Format(value int64) string {
	if value == 0 {
		return "0"
	}
	u := s.Units[slices.IndexFunc(s.Units, func(u Unit) bool { return value%u.Size == 0 })]
	return strconv.FormatInt(value/u.Size, 10) + u.Names[0]
}
