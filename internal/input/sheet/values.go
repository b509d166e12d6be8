package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
)

// missing has the words that tables use for a value that they lack. ENTSO-E writes n/e, for "not expected".
var missing = []string{"", "-", "na", "n/a", "#n/a", "n/e", "nan", "null", "none"}

// IsMissing reports whether a cell is empty, or says that it has no value.
func IsMissing(cell string) bool { return slices.Contains(missing, strings.ToLower(cell)) }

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

// Duration reads [D-]H:MM:SS, "1h 30m", "90 minutes", PT1H30M or a bare number, which counts units of so many
// seconds, and is refused if the unit is 0. Only a bare number may be negative.
func Duration(text string, unit float64) (clock.Duration, error) {
	seconds, err := secondsOf(text, unit)
	if err == nil && math.Abs(seconds) > clock.MaxInput.Seconds() {
		return 0, fmt.Errorf("%.40q is centuries, so it cannot be in seconds", text)
	}
	return clock.Duration(math.Round(seconds * 1e6)), err
}

func secondsOf(text string, unit float64) (float64, error) {
	x, err := Number(text)
	if err == nil && unit == 0 {
		return 0, fmt.Errorf("the unit of %.40q is %w", text, ErrNoUnit)
	}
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
		if parts == nil || UnitOf(parts[2]) == 0 {
			return 0, fmt.Errorf("%.40q is not a time", text)
		}
		part, err := Number(parts[1])
		if err != nil {
			return 0, err
		}
		x += float64(part * UnitOf(parts[2]))
		rest = rest[len(parts[0]):]
		if rest == "" {
			return x, nil
		}
	}
}
