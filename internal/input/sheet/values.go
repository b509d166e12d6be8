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

// Number reads a finite decimal number, with a point or a comma. It refuses one such as 1,500, which could be either.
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
	"us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"m": 60, "min": 60, "mins": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "hours": 3600, "d": 86400, "day": 86400, "days": 86400,
}

// UnitOf returns the seconds in a unit of time, or 0 if it is none.
func UnitOf(unit string) float64 {
	return unitSeconds[strings.TrimPrefix(strings.ToLower(unit), "in ")]
}

// Duration reads [D-]H:MM:SS, "1h 30m", "90 minutes", PT1H30M or a bare number, which counts units of so many
// seconds. Only a bare number may be negative.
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
	for {
		parts := withUnit.FindStringSubmatch(rest)
		if parts == nil || unitSeconds[parts[2]] == 0 {
			return 0, fmt.Errorf("%.40q is not a time", text)
		}
		part, err := Number(parts[1])
		if err != nil {
			return 0, err
		}
		x += float64(part * unitSeconds[parts[2]])
		rest = rest[len(parts[0]):]
		if rest == "" {
			return x, nil
		}
	}
}

var (
	yearFirst   = regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d`)
	compactDate = regexp.MustCompile(`^(19[7-9]|20\d)\d(0[1-9]|1[012])[0-3]\d(\d\d)?$`)
	yearLast    = regexp.MustCompile(`^\d\d?[-/]\d\d?[-/]\d\d`)
	dayFirst    = regexp.MustCompile(`^\d\d?\.\d\d?\.\d{4}|^\d\d?[- ][A-Za-z]{3}|^[A-Za-z]{3,9} \d`)
)

// layouts are all the ways of writing a date that are understood.
var layouts = func() (all []string) {
	days := []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006",
		"2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
	}
	hours := []string{"T15:04:05", " 15:04:05", " 15:04", "T15:04", " 3:04 PM", " 3:04:05 PM", " 3:04 pm", " 3:04:05 pm"}
	zones := []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"}
	for _, day := range days {
		for _, hour := range hours {
			for _, zone := range zones {
				all = append(all, day+hour+zone)
			}
		}
		all = append(all, day)
	}
	return all
}()

// A Column of times holds durations, or else dates. The zero value is ready to use.
type Column struct {
	Dated  bool   // whether it holds dates
	begun  bool   // whether a time has been read, which settles Dated
	layout string // the layout of the last date, which is tried first

	// These are the evidence for Doubt.
	hasFraction     bool // whether some number has a fraction
	notDayNumbers   bool // whether some number cannot be a spreadsheet's day between 2000 and 2050
	notCompactDates bool // whether some number cannot be a date such as 20240501
}

// Doubt returns a warning if the times look like dates written as numbers, or else "".
func (c *Column) Doubt() string {
	switch {
	case c.hasFraction && !c.notDayNumbers:
		return "the times are read as seconds, but all look like a spreadsheet's day numbers; " +
			"if they are dates, format them as such"
	case c.begun && !c.Dated && !c.notCompactDates:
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
		c.begun = c.begun || err == nil
		c.hasFraction = c.hasFraction || d%clock.Second != 0
		c.notDayNumbers = c.notDayNumbers || d < day2000 || d > day2050
		c.notCompactDates = c.notCompactDates || !compactDate.MatchString(text)
		return clock.Time(d), err
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil {
			c.Dated = true
			c.begun = true
			c.layout = layout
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
