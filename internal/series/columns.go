package series

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/sheet"
)

var (
	figure     = regexp.MustCompile(`^([-+.]|PT?|[A-Z][a-z]+ )?\d`) // a number, a duration or a date
	numeral    = regexp.MustCompile(`^[-+]?[\d.,]*\d([eE][-+]?\d+)?$`)
	bracketed  = regexp.MustCompile(`[(\[（]`)
	unixTime   = regexp.MustCompile(`(?i)unix|epoch|utc`)
	timeOfDay  = regexp.MustCompile(`^\d\d?:\d\d`)
	timeHeader = regexp.MustCompile(`^(time|date|start|(at|t|from|utc|period)$)`)
)

// isData tells a row from a title or a header.
func isData(row sheet.Row) bool {
	cells, err := sheet.SeparatorOf(row.Text).Split(row.Text, nil)
	return err != nil || len(slices.DeleteFunc(cells, func(cell string) bool { return !figure.MatchString(cell) })) >= 2
}

type parser struct {
	separator         sheet.Separator
	time, hour, value int // their columns; the second is -1 unless the time of day has its own
	width             int
	unit              float64 // of a bare time, in seconds
	scale             scale
	times             sheet.Column
}

// findColumns takes the rows down to the first of the data. An error is on the line that it returns.
func (p *parser) findColumns(rows []sheet.Row, named string, carbon bool) (line int, err error) {
	first := rows[len(rows)-1]
	cells, err := p.separator.Split(first.Text, nil)
	if err != nil {
		return first.Line, err
	}
	cells = trimmed(cells)
	header := trimmed(p.separator.SplitHeader(first.Comment))
	if line = first.Line; !slices.ContainsFunc(header, isTimeHeader) {
		header = nil
		if len(rows) > 1 {
			header, line = trimmed(p.separator.SplitHeader(rows[len(rows)-2].Text)), rows[len(rows)-2].Line
		}
	}
	above := header
	switch isHeader := slices.ContainsFunc(header, isTimeHeader) || named != ""; {
	case isHeader && len(header) > 1 && len(header) < len(cells):
		return first.Line, fmt.Errorf("the row has %d cells and the header %d; if a comma marks decimals, quote the value or write a point", len(cells), len(header))
	case len(header) < len(cells) || !isHeader && len(header) > len(cells):
		header = make([]string, len(cells)) // it was a title
	}
	if err := p.choose(header, cells, named); err != nil {
		return first.Line, err
	}
	if numeral.MatchString(header[p.value]) || p.time < len(above) && isTime(above[p.time]) {
		return line, fmt.Errorf("this is neither a header nor a row; %s, or begin a title with #", remedy)
	}
	_, unit := sheet.CutUnit(header[p.time])
	if bracketed.MatchString(header[p.time]) && sheet.UnitOf(unit) == 0 && !unixTime.MatchString(unit) && numeral.MatchString(cells[p.time]) {
		return line, fmt.Errorf("%.40q is no unit of time; use ms, s, min, h or d", unit)
	}
	p.width, p.unit = max(len(header), len(cells)), cmp.Or(sheet.UnitOf(unit), sheet.UnitOf(header[p.time]), 1)
	p.scale, err = scaleOf(header[p.value], carbon)
	return line, err
}

func trimmed(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func isTime(cell string) bool {
	_, err := new(sheet.Column).Time(cell, 1)
	return err == nil
}

func isTimeHeader(header string) bool {
	name, _ := sheet.CutUnit(header)
	return timeHeader.MatchString(name) || len(header) > 1 && sheet.UnitOf(header) > 0
}

// choose finds the value in the named column, or else in the only one but the time's that holds a number.
func (p *parser) choose(header, cells []string, named string) error {
	var times, figures, values []int
	for i, cell := range cells {
		name, _ := sheet.CutUnit(header[i])
		switch {
		case named != "" && (sheet.Name(header[i]) == sheet.Name(named) || name == sheet.Name(named)):
			values = append(values, i)
		case !figure.MatchString(cell):
		case isTimeHeader(header[i]):
			times = append(times, i)
		default:
			figures = append(figures, i)
		}
	}
	if times == nil && figures != nil {
		if named != "" && len(figures) > 1 {
			return fmt.Errorf("which of %.200q is the time? Call it \"time\"", header)
		}
		times, figures = figures[:1], figures[1:]
	}
	for _, i := range figures {
		isIndex := i == 0 && header[0] == "" // as pandas writes one
		if named == "" && !isIndex && (len(figures) == 1 || numeral.MatchString(cells[i])) {
			values = append(values, i)
		}
	}
	switch {
	case len(values) > 1 || values == nil && named != "":
		return fmt.Errorf("of the row's %d cells, which is the value? Give its header, as in \"column: NAME\", from %.200q", len(cells), header)
	case values == nil || times == nil:
		return errors.New("the row has no value; " + remedy)
	}
	if p.time, p.hour, p.value = times[0], -1, values[0]; len(times) > 1 && timeOfDay.MatchString(cells[times[1]]) && !strings.Contains(cells[p.time], ":") {
		p.hour = times[1]
	}
	return nil
}

func (p *parser) row(line string) (at clock.Time, value float64, err error) {
	cells, err := p.separator.Split(line, nil)
	if err != nil {
		return 0, 0, err
	}
	if len(cells) <= max(p.time, p.hour, p.value) || len(trimmed(cells)) > p.width {
		return 0, 0, fmt.Errorf("the row has %d cells", len(cells))
	}
	if value, err = sheet.Number(cells[p.value]); err != nil {
		return 0, 0, err
	}
	if value = value * p.scale.times / p.scale.over; p.hour >= 0 {
		cells[p.time] += " " + cells[p.hour]
	}
	if at, err = p.times.Time(cells[p.time], p.unit); err == nil && (at < 0 || math.Abs(value) > 1e9) {
		err = errors.New("the time is negative, or the value is above 1e9")
	}
	return at, value, err
}

// A scale turns a value into grams, or money, for a kWh.
type scale struct{ times, over float64 }

var (
	perEnergy = regexp.MustCompile(`[^a-z]([kmg]?wh)([^a-z]|$)`)
	mass      = regexp.MustCompile(`(?:^|[^a-z])(k?g|t|tonnes?|tons?|lbs?)(?:co[2₂]|[^a-z]|$)`)
	kWh       = map[string]float64{"wh": 1e-3, "kwh": 1, "mwh": 1e3, "gwh": 1e6}
	grams     = map[string]float64{"g": 1, "kg": 1e3, "t": 1e6, "tonne": 1e6, "lb": 453.59237}
)

// scaleOf reads such units as EUR/MWh and kgCO2eq/kWh.
func scaleOf(header string, carbon bool) (scale, error) {
	s, lower := scale{1, 1}, strings.ToLower(header)
	if unit := perEnergy.FindStringSubmatch(lower); unit != nil {
		s.over = kWh[unit[1]]
	}
	if unit := mass.FindStringSubmatch(lower); unit != nil && carbon {
		if s.times = grams[strings.TrimSuffix(unit[1], "s")]; s.times == 0 {
			return s, fmt.Errorf("in %q, a ton could be short or metric; give g, kg, t or lb", header)
		}
	}
	return s, nil
}
