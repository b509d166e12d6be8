package sheet

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// ErrNoUnit matches the error for a bare number under a header that leaves its unit in doubt.
var ErrNoUnit = errors.New("not known")

// These give the seconds in each unit of time.
var (
	usualUnits = map[string]float64{
		"us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
		"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
		"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600, "d": 86400, "day": 86400, "days": 86400,
	}
	rareUnits = map[string]float64{
		"ns": 1e-9, "nsec": 1e-9, "nanos": 1e-9, "nanoseconds": 1e-9,
		"usec": 1e-6, "micros": 1e-6, "microseconds": 1e-6,
		"msec": 1e-3, "msecs": 1e-3, "millis": 1e-3, "milliseconds": 1e-3,
	}
)

func plainUnit(unit string) string { return strings.TrimPrefix(strings.ToLower(unit), "in ") }

// UnitOf returns the seconds in a unit of time, or 0 if it is none.
func UnitOf(unit string) float64 {
	return cmp.Or(usualUnits[plainUnit(unit)], rareUnits[plainUnit(unit)])
}

// IsUsualUnit reports whether a unit of time may follow a column's name without the column being renamed.
func IsUsualUnit(unit string) bool { return usualUnits[plainUnit(unit)] > 0 }

// IsBracketed reports whether a header has a part in brackets, which is where a unit or a time zone belongs.
func IsBracketed(header string) bool { return strings.ContainsAny(header, "([（") }

// Words divides a header at its punctuation, and at each capital that follows a small letter.
func Words(header string) []string { return word.FindAllString(header, -1) }

var (
	word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
	// These end many a name whose numbers they do not measure, such as T_D and time_of_day.
	doubtfulEnding = regexp.MustCompile(`(?i)^(.|minute|hour|day)$`)
	notAUnit       = regexp.MustCompile(`(?i)unix|epoch|^hh:mm:ss$`)
)

// UnitUnder returns the seconds in a bare number under a header of the user's own, or 0 if that is in doubt. A unit
// counts in brackets, or as the header's last word. Anywhere else it is too likely to be ignored, and too unsure to be used.
func UnitUnder(header string) float64 {
	_, last := CutUnit(header)
	units := slices.DeleteFunc(Words(header), func(w string) bool { return UnitOf(w) == 0 })
	zone, _ := ZoneIn(last)
	switch bracketed := IsBracketed(header); {
	case bracketed && UnitOf(last) > 0:
		return UnitOf(last)
	case bracketed && zone == "" && !notAUnit.MatchString(last):
		return 0
	case !slices.ContainsFunc(units, func(w string) bool { return UnitOf(w) != 1 }):
		return 1
	case len(units) == 1 && units[0] == last && !doubtfulEnding.MatchString(last):
		return UnitOf(last)
	}
	return 0
}
