// Package human writes amounts for people to read. Files for programs keep every digit instead.
package human

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Count writes "1 job" or "1,200 jobs".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Figure writes a number to at least three digits.
func Figure(x float64) string {
	if x >= 99.95 || x <= -99.95 {
		return humanize.Commaf(math.Round(x))
	}
	return Digits(x, 3)
}

// Digits writes a number to so many significant digits.
func Digits(x float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded+0, 'f', -1, 64) // adding 0 turns -0 into 0
}

// TimeUnit returns the unit in which a person would give so many seconds, and its length.
func TimeUnit(seconds float64) (name string, size float64) {
	switch {
	case seconds >= 2*86400:
		return "d", 86400
	case seconds >= 2*3600:
		return "h", 3600
	case seconds >= 600:
		return "min", 60
	}
	return "s", 1
}

// Span writes seconds in their [TimeUnit].
func Span(seconds float64) string {
	name, size := TimeUnit(seconds)
	return Figure(seconds/size) + " " + name
}

// Percent writes a share of 1.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// KilowattHour is in joules.
const KilowattHour = 3.6e6

// Joules writes an energy in joules or, where that is easier to picture, in kilowatt-hours.
func Joules(j float64) string {
	if j < KilowattHour {
		return Figure(j) + " J"
	}
	return Figure(j/KilowattHour) + " kWh"
}

// List writes "a, b and c". It needs at least one word.
func List(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
