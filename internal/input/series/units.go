package series

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

var (
	unixTime = regexp.MustCompile(`(?i)unix|epoch|utc`)
	// In time_of_day, the day is not what the numbers count.
	partOfAPeriod = regexp.MustCompile(`(?i)of\PL?(the\PL?)?(day|hour)`)
)

// secondsIn returns the unit of a bare time under a header such as "time (h)" or hour_of_day, or 0 if that is in doubt.
func secondsIn(header string) float64 {
	_, last := sheet.CutUnit(header)
	if unit := sheet.UnitOf(last); unit > 0 && sheet.IsBracketed(header) {
		return unit
	}
	for _, word := range sheet.Words(partOfAPeriod.ReplaceAllString(header, " ")) {
		if unit := sheet.UnitOf(word); unit > 0 {
			return unit
		}
	}
	if partOfAPeriod.MatchString(header) || sheet.IsBracketed(header) && !unixTime.MatchString(header) {
		return 0
	}
	return 1
}

// timeUnit returns the seconds in a time that is written as a bare number, or 0 if that is in doubt.
func (p *parser) timeUnit() float64 {
	written := p.header.Written[p.time]
	if !p.header.Renamed[p.time] {
		return secondsIn(written)
	}
	_, given := sheet.CutUnit(p.header.Names[p.time])
	return cmp.Or(sheet.UnitOf(given), sheet.UnitUnder(written))
}

func hasEnergyUnit(header string) bool { return perEnergy.MatchString(strings.ToLower(header)) }

// A scale turns a value into grams, or money, for a kWh: the value is multiplied by times and divided by over.
type scale struct {
	times, over float64
	remark      string // what the user should know of how it was chosen, or ""
}

var (
	perEnergy = regexp.MustCompile(`^(.*?)([kmg]wh)`)
	gas       = regexp.MustCompile(`co[2₂](-?eq?)?|per[^a-z]*$`)
	otherUnit = regexp.MustCompile(`(?i)[mg]wh|(/|per.?)(wh|[kmg]j)\b|(^|[^a-z])(kg|lbs?)(co|[^a-z]|$)`)
	// WattTime's marginal and average rates are in pounds for a MWh, which its files do not say.
	wattTime = regexp.MustCompile(`(?i)(^|[^a-z])([ma]oer)([^a-z]|$)`)
	kWh      = map[string]float64{"kwh": 1, "mwh": 1e3, "gwh": 1e6}
	grams    = map[string]float64{
		"g": 1, "gram": 1, "kg": 1e3, "kilogram": 1e3, "t": 1e6, "tonne": 1e6, "lb": 453.59237, "pound": 453.59237,
	}
)

const unitRemedy = `give the series a unit, as in "unit: g/kWh" (or kg, t, lb) or "unit: EUR/MWh"`

// scaleOf goes by the unit that the user gives, or else by the values' header. Values with no unit are taken as they
// are, unless the text around them points to another unit, which is an error because they might be a thousand times off.
func scaleOf(given, header, around string, carbon bool) (scale, error) {
	switch {
	case given != "" && !hasEnergyUnit(given):
		return scale{}, fmt.Errorf("the series' unit %.40q is not for a kWh, MWh or GWh; write it like g/kWh or EUR/MWh", given)
	case given != "":
		s, err := readUnit(given, carbon)
		if own, unread := readUnit(header, carbon); unread == nil && own != s {
			s.remark = fmt.Sprintf("the values are taken to be in %s, although their header is %q", given, header)
		}
		return s, err
	case hasEnergyUnit(header):
		return readUnit(header, carbon)
	}
	if found := otherUnit.FindString(header + " " + around); found != "" {
		return scale{}, fmt.Errorf("the file speaks of %s, but the values' header %.80q has no whole unit for a kWh, MWh or GWh; %s",
			strings.Trim(found, " ,;_([/"), header, unitRemedy)
	}
	if found := wattTime.FindStringSubmatch(around); found != nil && carbon {
		return scale{}, fmt.Errorf("the values' header %.80q has no unit, and WattTime gives its %s in pounds for a MWh; "+
			`if these are such, add "unit: lb/MWh", or else give their own unit`, header, found[2])
	}
	taken, example := "for a kWh", "EUR/MWh"
	if carbon {
		taken, example = "in g/kWh", "g/kWh"
	}
	return scale{1, 1, fmt.Sprintf(`the values' header has no unit, so they are taken to be %s; `+
		`give their unit, as in "unit: %s"`, taken, example)}, nil
}

// readUnit reads such units as EUR/MWh and kgCO2eq/kWh.
func readUnit(unit string, carbon bool) (scale, error) {
	parts := perEnergy.FindStringSubmatch(strings.ToLower(unit))
	if parts == nil {
		return scale{}, fmt.Errorf("%.60q has no unit; %s", unit, unitRemedy)
	}
	s := scale{times: 1, over: kWh[parts[2]]}
	if carbon {
		words := append([]string{""}, sheet.Words(gas.ReplaceAllString(parts[1], " "))...)
		s.times = grams[strings.TrimSuffix(words[len(words)-1], "s")]
		if s.times == 0 {
			return s, fmt.Errorf("the mass in %.60q is not known; %s", unit, unitRemedy)
		}
	}
	return s, nil
}
