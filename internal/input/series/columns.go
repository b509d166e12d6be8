package series

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// newName returns the name that the user has given a column, without its unit, or "".
func (p *parser) newName(column int) string {
	if column >= len(p.header.Renamed) || !p.header.Renamed[column] {
		return ""
	}
	name, _ := sheet.CutUnit(p.header.Names[column])
	return name
}

// renamedTo returns the index of the first column that the user has given a name, or -1.
func (p *parser) renamedTo(name string) int {
	for i := range p.header.Names {
		if p.newName(i) == name {
			return i
		}
	}
	return -1
}

func (p *parser) checkNewNames() error {
	for i, renamed := range p.header.Renamed {
		switch name := p.newName(i); {
		case !renamed, name == sheet.Unused:
		case name != "time" && name != "value":
			return fmt.Errorf("%q is renamed to %q, which is no column of a series; use time, value or %s",
				p.header.Written[i], p.header.Names[i], sheet.Unused)
		case p.renamedTo(name) != i:
			return fmt.Errorf("two columns are renamed to %s; keep one. In all, %s", name, p.found())
		}
	}
	return p.header.RefuseScaling()
}

// chooseValue takes the column that the user names, or else the only one beside the time that holds numbers.
func (p *parser) chooseValue(data []sheet.Row, named string) error {
	p.value = p.renamedTo("value")
	if p.value >= 0 && named == "" {
		return nil
	}
	isNamed := func(header string) bool {
		name, _ := sheet.CutUnit(header)
		return sheet.Name(header) == sheet.Name(named) || name == sheet.Name(named)
	}
	var values []int
	for i, header := range p.header.Names {
		if p.newName(i) == sheet.Unused {
			continue
		}
		isIndex := i == 0 && header == "" // as pandas and R write one
		if named != "" && (isNamed(header) || isNamed(p.header.Written[i])) ||
			named == "" && i != p.time && !isIndex && p.holdsNumbers(data, i) {
			values = append(values, i)
		}
	}
	switch {
	case len(values) > 1 || values == nil && named != "":
		return fmt.Errorf("%s; which is the value? Give its header, as in \"column: NAME\"", p.found())
	case values == nil:
		return fmt.Errorf("the row has no value, and %s; %s, or give %s", p.found(), remedy, p.layout.Key("delimiter", "';'"))
	case values[0] == p.time:
		return fmt.Errorf("%q would be both the time and the value, as %s; say which is the time with %s",
			named, p.found(), p.layout.Renaming("", "time"))
	case p.value >= 0 && p.value != values[0]:
		return errors.New("column and rename name two different columns of values; keep one of the two")
	}
	p.value = values[0]
	return nil
}

func (p *parser) found() string {
	if strings.Join(p.header.Written, "") == "" {
		return fmt.Sprintf("the row has %d cells and no header above it", len(p.header.Written))
	}
	return p.header.Found()
}

// chooseTime takes the column that the user names, or else the first of dates, or else one whose header names a
// time, or else the first of two.
func (p *parser) chooseTime(cells []string) error {
	var figures []int
	// A column that the user has given another name is not the time, whatever it holds.
	cells = slices.Clone(cells)
	for i := range cells {
		if name := p.newName(i); name != "" && name != "time" {
			cells[i] = ""
		}
	}
	wanted := 2
	if p.renamedTo("value") >= 0 {
		wanted = 1
	}
	p.time = p.renamedTo("time")
	if p.time >= len(cells) {
		return fmt.Errorf("the row has no time under %q; rename another column to time", p.header.Written[p.time])
	}
	if p.time < 0 {
		p.time = slices.IndexFunc(cells, func(cell string) bool { return p.times.IsDate(startOf(cell)) })
	}
	p.hour = -1
	if p.time >= 0 && p.times.IsDate(cells[p.time]) && !strings.Contains(cells[p.time], ":") {
		p.hour = slices.IndexFunc(cells, timeOfDay.MatchString)
	}
	for i, cell := range cells {
		if figure.MatchString(cell) {
			figures = append(figures, i)
			if p.time < 0 && isTimeHeader(p.header.Names[i]) {
				p.time = i
			}
		}
	}
	switch {
	case p.time >= 0:
	case len(figures) != wanted:
		return fmt.Errorf("%s; which is the time? Say so with %s", p.found(), p.layout.Renaming("", "time"))
	default:
		p.time = figures[0]
	}
	return nil
}

func (p *parser) holdsNumbers(data []sheet.Row, column int) bool {
	const enough = 1000
	return slices.ContainsFunc(data[:min(len(data), enough)], func(row sheet.Row) bool {
		cells, _ := p.layout.Delimiter.Split(row.Text, nil)
		return column < len(cells) && numeral.MatchString(cells[column])
	})
}
