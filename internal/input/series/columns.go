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
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

var (
	figure     = regexp.MustCompile(`^([-+.]|PT?|[A-Z][a-z]+ )?\d`) // a number, a duration or a date
	numeral    = regexp.MustCompile(`^[-+]?[\d.,]*\d([eE][-+]?\d+)?$`)
	timeOfDay  = regexp.MustCompile(`^\d\d?:\d\d`)
	timeHeader = regexp.MustCompile(`^(time|date|start|hour|minute|second|(at|t|from|utc|day)$)`)
)

// isData tells a row of data, which has two figures or more, from a title or a header.
func isData(row sheet.Row) bool {
	cells, err := sheet.SeparatorOf(row.Text).Split(row.Text, nil)
	figures := slices.DeleteFunc(cells, func(cell string) bool { return !figure.MatchString(cell) })
	return err != nil || len(figures) >= 2
}

// A parser reads the rows of one file, once findColumns has worked out its layout.
type parser struct {
	separator         sheet.Separator
	header            []string // its cells are empty if the file has no header
	time, hour, value int      // column indexes; hour is -1 unless the time of day has a column of its own
	unit              float64  // the seconds in a time that is written as a bare number
	scale             scale
	times             sheet.Column
}

// findColumns works out the columns and their units from the rows above the data, and from the data.
// It returns the line to which an error belongs.
func (p *parser) findColumns(above, data []sheet.Row, s *config.Series, carbon bool) (line int, err error) {
	first := data[0]
	cells, err := p.separator.Split(first.Text, nil)
	if err != nil {
		return first.Line, err
	}
	cells = trimmed(cells)
	if err := p.findHeader(above, first, len(cells)); err != nil {
		return first.Line, err
	}
	if err := p.choose(cells, data, s.Column); err != nil {
		return first.Line, err
	}
	around := slices.Concat(first.Comments, []string{first.Text})
	for _, row := range above {
		if p.isDamagedData(row, row.Line == above[len(above)-1].Line) {
			return row.Line, fmt.Errorf("this is neither a header nor a row; %s, or begin a title with #", remedy)
		}
		around = append(around, row.Comments...)
		around = append(around, row.Text)
	}
	p.unit, err = secondsIn(p.header[p.time])
	if err != nil && numeral.MatchString(cells[p.time]) {
		return first.Line, err
	}
	if s.Unit != "" && !perEnergy.MatchString(strings.ToLower(s.Unit)) {
		return first.Line, fmt.Errorf(
			"the series' unit %.40q is not for a kWh, MWh or GWh; write it like g/kWh or EUR/MWh", s.Unit)
	}
	p.scale, err = scaleOf(cmp.Or(s.Unit, p.header[p.value]), strings.Join(around, " "), carbon)
	return first.Line, err
}

// isDamagedData reports whether a row above the data looks like data itself: it has a time in the time's column,
// or it is the last such row and the value's header is a number.
func (p *parser) isDamagedData(row sheet.Row, isLast bool) bool {
	cells, _ := p.separator.Split(row.Text, nil)
	return p.time < len(cells) && isTime(cells[p.time]) || isLast && numeral.MatchString(p.header[p.value])
}

// findHeader takes the nearest line above the data that is as wide as the data. If only comments are above it,
// those that name a time are the candidates.
func (p *parser) findHeader(above []sheet.Row, first sheet.Row, width int) error {
	var lines []string
	for _, row := range above {
		lines = append(lines, row.Text)
	}
	for _, comment := range first.Comments {
		if len(above) == 0 && slices.ContainsFunc(p.separator.SplitHeader(comment), isTimeHeader) {
			lines = append(lines, comment)
		}
	}
	p.header = make([]string, width)
	for _, line := range slices.Backward(lines) {
		switch header := trimmed(p.separator.SplitHeader(line)); {
		case len(header) > width && p.separator == sheet.Spaces:
			p.header = slices.Concat(header[:width-1], []string{strings.Join(header[width-1:], " ")})
			return nil
		case len(header) >= width:
			p.header = header
			return nil
		case len(header) > 1 && slices.ContainsFunc(header, isTimeHeader):
			return fmt.Errorf("the row has %d cells and the header %d; "+
				"if a comma marks decimals, quote the value or write a point", width, len(header))
		}
	}
	return nil
}

func trimmed(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// startOf takes the first end of a span, as in "01.05.2024 00:00 - 01.05.2024 01:00".
func startOf(cell string) string {
	start, _, _ := strings.Cut(cell, " - ")
	return start
}

func isTime(cell string) bool {
	_, err := new(sheet.Column).Time(startOf(cell), 1)
	return err == nil
}

func isTimeHeader(header string) bool {
	name, _ := sheet.CutUnit(header)
	return timeHeader.MatchString(name)
}

// choose finds the columns of the time and the value. The value is in the named column, or else in the only
// other column that holds numbers.
func (p *parser) choose(cells []string, data []sheet.Row, named string) error {
	if err := p.chooseTime(cells); err != nil {
		return err
	}
	var values []int
	for i, header := range p.header {
		name, _ := sheet.CutUnit(header)
		isIndex := i == 0 && header == "" // as pandas and R write one
		if named != "" && (sheet.Name(header) == sheet.Name(named) || name == sheet.Name(named)) ||
			named == "" && i != p.time && !isIndex && p.holdsNumbers(data, i) {
			values = append(values, i)
		}
	}
	switch {
	case len(values) > 1 || values == nil && named != "":
		return fmt.Errorf("of the row's %d cells, which is the value? "+
			"Give its header, as in \"column: NAME\", from %.200q", len(cells), p.header)
	case values == nil:
		return errors.New("the row has no value; " + remedy)
	}
	p.value = values[0]
	return nil
}

// chooseTime takes the first column of dates, or else one whose header names a time, or else the first of two.
func (p *parser) chooseTime(cells []string) error {
	var figures []int
	p.time = slices.IndexFunc(cells, sheet.IsDate)
	p.hour = -1
	if p.time >= 0 && !strings.Contains(cells[p.time], ":") {
		p.hour = slices.IndexFunc(cells, timeOfDay.MatchString)
	}
	for i, cell := range cells {
		if figure.MatchString(cell) {
			figures = append(figures, i)
			if p.time < 0 && isTimeHeader(p.header[i]) {
				p.time = i
			}
		}
	}
	switch {
	case p.time >= 0:
	case len(figures) != 2:
		return fmt.Errorf("of the row's %d cells, which is the time? Give it the header \"time\"", len(cells))
	default:
		p.time = figures[0]
	}
	return nil
}

func (p *parser) holdsNumbers(data []sheet.Row, column int) bool {
	const enough = 1000
	return slices.ContainsFunc(data[:min(len(data), enough)], func(row sheet.Row) bool {
		cells, _ := p.separator.Split(row.Text, nil)
		return column < len(cells) && numeral.MatchString(cells[column])
	})
}

func (p *parser) row(line string) (at clock.Time, value float64, err error) {
	cells, err := p.separator.Split(line, nil)
	if err != nil {
		return 0, 0, err
	}
	if len(cells) <= max(p.time, p.hour, p.value) || len(trimmed(cells)) > len(p.header) {
		return 0, 0, fmt.Errorf("the row has %d cells", len(cells))
	}
	if value, err = sheet.Number(cells[p.value]); err != nil {
		return 0, 0, err
	}
	value = value * p.scale.times / p.scale.over
	if p.hour >= 0 {
		cells[p.time] += " " + cells[p.hour]
	}
	at, err = p.times.Time(startOf(cells[p.time]), p.unit)
	if err == nil && (at < 0 || math.Abs(value) > 1e9) {
		err = errors.New("the time is negative, or the value is above 1e9")
	}
	return at, value, err
}
