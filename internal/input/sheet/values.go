package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gridweave/gridweave/clock"
)

var ambiguous = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// Number takes a decimal point or comma.
func Number(text string) (float64, error) {
	plain := text
	if strings.Contains(text, ",") {
		if ambiguous.MatchString(text) {
			return 0, fmt.Errorf("the comma in %q could mark thousands or decimals", text)
		}
		plain = strings.Replace(text, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(plain, 64)
	if err != nil || strings.ContainsAny(text, "xXnN_") { // no hexadecimal, Inf or NaN
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return x, nil
}

var (
	clockFace = regexp.MustCompile(`^(?:(\d+)(?:-| days?,? |d ))?(\d+):([0-5]?\d):([0-5]\d(?:[.,]\d+)?)$`)
	twoParts  = regexp.MustCompile(`^\d+:\d\d(\.\d+)?$`)
	withUnit  = regexp.MustCompile(`^(\d+(?:[.,]\d+)?) *([a-zµ]+)[ ,]*`)
	iso       = regexp.MustCompile(`^p(\d+d)?(t|$)`) // without the T, M is months
)

var unitSeconds = map[string]float64{
	"us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600, "d": 86400, "day": 86400, "days": 86400,
}

// UnitOf returns the seconds in a unit of time, or 0 if it is none.
func UnitOf(unit string) float64 {
	return unitSeconds[strings.TrimPrefix(strings.ToLower(unit), "in ")]
}

// Duration takes a number of units, [D-]H:MM:SS, "1h 30m", "90 minutes" or PT1H30M. A number may be negative.
func Duration(text string, unit float64) (clock.Duration, error) {
	seconds, err := secondsOf(text, unit)
	if err == nil && math.Abs(seconds) > clock.MaxInput.Seconds() {
		return 0, fmt.Errorf("%.40q is centuries, so it cannot be in seconds", text)
	}
	return clock.Duration(math.Round(seconds * 1e6)), err
}

func secondsOf(text string, unit float64) (float64, error) {
	x, err := Number(text)
	if err == nil || ambiguous.MatchString(text) {
		return x * unit, err
	}
	if parts := clockFace.FindStringSubmatch(text); parts != nil {
		for i, size := range []float64{86400, 3600, 60, 1} {
			part, _ := strconv.ParseFloat(strings.Replace(parts[i+1], ",", ".", 1), 64) // absent days are 0
			x += float64(part * size)
		}
		return x, nil
	}
	if twoParts.MatchString(text) {
		return 0, fmt.Errorf("%q could be hours and minutes, or minutes and seconds", text)
	}
	rest := iso.ReplaceAllString(strings.ToLower(text), "$1")
	for parts := withUnit.FindStringSubmatch(rest); parts != nil && unitSeconds[parts[2]] > 0; parts = withUnit.FindStringSubmatch(rest) {
		part, err := Number(parts[1])
		if err != nil {
			return 0, err
		}
		if x, rest = x+float64(part*unitSeconds[parts[2]]), rest[len(parts[0]):]; rest == "" {
			return x, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a time", text)
}

var (
	yearFirst   = regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d`)
	compactDate = regexp.MustCompile(`^(19[7-9]|20\d)\d(0[1-9]|1[012])[0-3]\d(\d\d)?$`)
	yearLast    = regexp.MustCompile(`^\d\d?[-/]\d\d?[-/]\d\d`)
	dayFirst    = regexp.MustCompile(`^\d\d?\.\d\d?\.\d{4}|^\d\d?[- ][A-Za-z]{3}|^[A-Za-z]{3,9} \d`)
)

var layouts = func() (all []string) {
	for _, day := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, hour := range []string{"T15:04:05", " 15:04:05", " 15:04", "T15:04", " 3:04 PM", " 3:04:05 PM", " 3:04 pm", " 3:04:05 pm"} {
			all = append(all, day+hour, day+hour+"Z07:00", day+hour+"Z0700", day+hour+"Z07", day+hour+" Z07:00", day+hour+" Z0700", day+hour+" UTC")
		}
		all = append(all, day)
	}
	return all
}()

// A Column of times holds durations, or else dates. The zero value is ready to use.
type Column struct {
	Dated  bool
	begun  bool
	layout string // of the last date

	fractions, others bool // it has numbers with a fraction; and any that cannot be a spreadsheet's day
	undated           bool // it has a number that cannot be a date such as 20240501
}

// Doubt returns a warning if the times look like dates written as numbers, or else "".
func (c *Column) Doubt() string {
	switch {
	case c.fractions && !c.others:
		return "the times are read as seconds, but all look like a spreadsheet's day numbers; if they are dates, format them as such"
	case c.begun && !c.Dated && !c.undated:
		return "the times are read as seconds, but all look like dates such as 20240501; if they are, write them as 2024-05-01"
	}
	return ""
}

// IsDate reports whether a text begins like a date.
func IsDate(text string) bool {
	return yearFirst.MatchString(text) || dayFirst.MatchString(text) || yearLast.MatchString(text)
}

// Time reads a date as Unix time, in UTC unless it has an offset. A number is in the given unit.
func (c *Column) Time(text string, unit float64) (clock.Time, error) {
	if c.Dated {
		if date, err := time.Parse(c.layout, text); err == nil {
			return unix(date)
		}
	}
	dated := yearFirst.MatchString(text) || dayFirst.MatchString(text)
	switch {
	case !dated && yearLast.MatchString(text):
		return 0, fmt.Errorf("%.40q could have the day or the month first, so begin with the year", text)
	case c.begun && dated != c.Dated:
		return 0, fmt.Errorf("%.40q is not the same kind of time as the first", text)
	case !dated:
		d, err := Duration(text, unit)
		const day2000, day2050 = 36526 * clock.Second, 54789 * clock.Second
		c.begun, c.fractions, c.others = c.begun || err == nil, c.fractions || d%clock.Second != 0, c.others || d < day2000 || d > day2050
		c.undated = c.undated || !compactDate.MatchString(text)
		return clock.Time(d), err
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil {
			c.Dated, c.begun, c.layout = true, true, layout
			return unix(date)
		}
	}
	return 0, fmt.Errorf("%.40q is not a date", text)
}

func unix(date time.Time) (clock.Time, error) {
	if t := clock.Time(date.UnixMicro()); t >= 0 && t <= clock.Time(clock.MaxInput) {
		return t, nil
	}
	return 0, fmt.Errorf("the year %d is not between 1970 and 2242", date.Year())
}
