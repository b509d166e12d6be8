package series

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

var (
	word      = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
	bracketed = regexp.MustCompile(`[(\[（]`)
	unixTime  = regexp.MustCompile(`(?i)unix|epoch|utc`)
)

// secondsIn returns the unit of a bare time under a header such as "time (h)" or hour_of_day.
func secondsIn(header string) (float64, error) {
	_, last := sheet.CutUnit(header)
	if unit := sheet.UnitOf(last); unit > 0 && bracketed.MatchString(header) {
		return unit, nil
	}
	for _, w := range word.FindAllString(header, -1) {
		if unit := sheet.UnitOf(w); unit > 0 {
			return unit, nil
		}
	}
	if bracketed.MatchString(header) && !unixTime.MatchString(header) {
		return 0, fmt.Errorf("%.40q is no unit of time; use ms, s, min, h or d", last)
	}
	return 1, nil
}

// A scale turns a value into grams, or money, for a kWh: the value is multiplied by times and divided by over.
type scale struct{ times, over float64 }

var (
	perEnergy = regexp.MustCompile(`^(.*?)([kmg]wh)`)
	gas       = regexp.MustCompile(`co[2₂](-?eq?)?|per[^a-z]*$`)
	otherUnit = regexp.MustCompile(`(?i)[mg]wh|(^|[^a-z])(kg|lbs?)(co|[^a-z]|$)`)
	kWh       = map[string]float64{"kwh": 1, "mwh": 1e3, "gwh": 1e6}
	grams     = map[string]float64{
		"g": 1, "gram": 1, "kg": 1e3, "kilogram": 1e3, "t": 1e6, "tonne": 1e6, "lb": 453.59237, "pound": 453.59237,
	}
)

// scaleOf reads such units as EUR/MWh and kgCO2eq/kWh. Values with no unit are taken as they are, unless the text
// around them mentions another unit, which is an error because they might be a thousand times off.
func scaleOf(unit, around string, carbon bool) (scale, error) {
	const remedy = `give the series a unit, as in "unit: g/kWh" (or kg, t, lb) or "unit: EUR/MWh"`
	parts := perEnergy.FindStringSubmatch(strings.ToLower(unit))
	if parts == nil {
		if found := otherUnit.FindString(unit + " " + around); found != "" {
			return scale{}, fmt.Errorf("the file speaks of %s, but the values' header has no whole unit; %s",
				strings.Trim(found, " ,;_([/"), remedy)
		}
		return scale{1, 1}, nil
	}
	s := scale{1, kWh[parts[2]]}
	if carbon {
		words := append([]string{""}, word.FindAllString(gas.ReplaceAllString(parts[1], " "), -1)...)
		s.times = grams[strings.TrimSuffix(words[len(words)-1], "s")]
		if s.times == 0 {
			return s, fmt.Errorf("the mass in %.60q is not known; %s", unit, remedy)
		}
	}
	return s, nil
}
