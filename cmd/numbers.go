package cmd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A wholeFlag is a whole number within bounds. The flag library's own would read 010 as eight, and would not name the bounds.
type wholeFlag[T uint16 | int] struct {
	into        *T
	least, most T
}

func (f wholeFlag[T]) Set(text string) error {
	base := 10
	if strings.ContainsAny(text, "xXoObB_") {
		base = 0 // Go's own spellings, such as 0x10 and 1_000, are in existing scripts and settings files
	}
	n, err := strconv.ParseInt(text, base, 64)
	if err != nil || n < int64(f.least) || n > int64(f.most) {
		return fmt.Errorf("write a whole number from %d to %d", f.least, f.most)
	}
	*f.into = T(n)
	return nil
}

func (f wholeFlag[T]) String() string { return fmt.Sprint(*f.into) }
func (wholeFlag[T]) Type() string     { return "int" }

// smallFlag is a whole number of up to 65535.
func smallFlag(into *uint16, least uint16) wholeFlag[uint16] {
	return wholeFlag[uint16]{into, least, math.MaxUint16}
}

// A positiveFlag is a finite number above 0.
type positiveFlag float64

func (f *positiveFlag) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x > 0) || math.IsInf(x, 0) {
		return errors.New("write a number above 0 and below 1e308, with a point for any decimals")
	}
	*f = positiveFlag(x)
	return nil
}

func (f *positiveFlag) String() string { return fmt.Sprint(float64(*f)) }
func (*positiveFlag) Type() string     { return "float" }

// A waitFlag is a length of real time.
type waitFlag time.Duration

func (f *waitFlag) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("write a time from 0 to 2562047h, with its unit, as in 30s or 2m")
	}
	*f = waitFlag(d)
	return nil
}

func (f *waitFlag) String() string { return time.Duration(*f).String() }
func (*waitFlag) Type() string     { return "duration" }
