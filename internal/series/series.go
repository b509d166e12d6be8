// Package series reads a node's carbon intensity or electricity price.
package series

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/config"
	"github.com/gridweave/gridweave/internal/sheet"
)

// A Reading is a series, and where it came from.
type Reading struct {
	*energy.Series
	SHA256  string // of its file, if it has one
	Rebased bool   // the file has dates, of which the first is time 0
	Doubt   string // a warning about its times
}

// Read takes the name by which errors are to know the series. Only a price may be negative.
func Read(place string, s *config.Series, signed bool) (r Reading, err error) {
	r.Series = new(energy.Series)
	if s.Repeat != nil {
		r.Period = *s.Repeat
	}
	if s.Value != nil {
		return r, r.add(place, 0, *s.Value, signed)
	}
	for i, step := range s.Steps {
		if err := r.add(fmt.Sprintf("%s, step %d", place, i+1), clock.Time(step.At), step.Value, signed); err != nil {
			return r, err
		}
	}
	if s.File != "" {
		err = r.readFile(s, signed)
	}
	return r, err
}

func (r *Reading) add(place string, at clock.Time, value float64, signed bool) error {
	switch last := len(r.Steps) - 1; {
	case value < 0 && !signed:
		return config.Invalidf(place, "the carbon intensity %v is negative; write grams per kWh, 0 or more", value)
	case last >= 0 && at <= r.Steps[last].At:
		return config.Invalidf(place, "the time is not after the one before; put them in order, each once (dates need an offset or UTC if the clocks change)")
	case r.Period > 0 && at >= clock.Time(r.Period):
		return config.Invalidf(place, "the time is not within the %v after which the series repeats; lengthen repeat", r.Period)
	}
	r.Steps = append(r.Steps, energy.Step{At: at, Value: value})
	return nil
}

const remedy = "write two columns, a time such as 3600, 1h or 2024-05-01 13:00, and a number"

func (r *Reading) readFile(s *config.Series, signed bool) error {
	file, err := os.Open(s.Path)
	if err != nil {
		return config.Invalidf(s.Path, "cannot read the series: %v; correct the path, which is relative to the scenario", errors.Unwrap(err))
	}
	defer file.Close()
	hash := sha256.New()
	rows, err := sheet.Rows(io.TeeReader(file, hash))
	if err != nil {
		return config.Invalidf(s.Path, "%v", err)
	}
	first := slices.IndexFunc(rows, func(row sheet.Row) bool { return begunRow.MatchString(row.Text) }) // after any title and header
	if first < 0 {
		return config.Invalidf(s.Path, "the series has no rows; %s", remedy)
	}
	p, origin := parser{separator: sheet.SeparatorOf(rows[first].Text)}, clock.Time(0)
	if err := p.findColumns(rows[max(first-1, 0)].Text, rows[first].Text, s.Column); err != nil {
		return config.Invalidf(fmt.Sprintf("%s:%d", s.Path, rows[first].Line), "%v", err)
	}
	for i, row := range rows[first:] {
		place := fmt.Sprintf("%s:%d", s.Path, row.Line)
		at, value, err := p.row(row.Text)
		if err != nil {
			return config.Invalidf(place, "%v; %s", err, remedy)
		}
		if r.Rebased = p.times.Dated && s.Dates != "unix"; r.Rebased && i == 0 {
			origin = at
		}
		if err := r.add(place, at-origin, value, signed); err != nil {
			return err
		}
	}
	r.SHA256, r.Doubt = hex.EncodeToString(hash.Sum(nil)), p.times.Doubt()
	return nil
}

// begunRow tells data from a title or a header.
var begunRow = regexp.MustCompile(`^[\s",;]*([-+.]|[A-Z][a-z]+ \d\d?, )?\d`)

var timeHeader = regexp.MustCompile(`^(time|date|at$)`)

type parser struct {
	separator   sheet.Separator
	time, value int // their columns
	width       int
	times       sheet.Column
}

// findColumns goes by the line above the first row, if that is a header. The value is in the named column, or else
// in the only other one that holds a number.
func (p *parser) findColumns(above, first, named string) error {
	header, _ := p.separator.Split(above, nil)
	cells, err := p.separator.Split(first, nil)
	if p.width = len(cells); err != nil {
		return err
	}
	if p.time = slices.IndexFunc(header, func(h string) bool { return timeHeader.MatchString(sheet.Name(h)) }); p.time < 0 || len(header) != len(cells) {
		p.time = slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	}
	var found []int
	for i, cell := range cells {
		if named == "" && strings.ContainsAny(cell, "0123456789") && i != p.time || named != "" && i < len(header) && sheet.Name(header[i]) == sheet.Name(named) {
			found = append(found, i)
		}
	}
	switch {
	case len(found) == 1 && p.time >= 0:
		p.value = found[0]
		return nil
	case len(found) > 1 || named != "":
		return fmt.Errorf("of the row's %d cells, which is the value? Give its header, as in \"column: NAME\", from %.200q", len(cells), header)
	}
	return errors.New("the row has no value; " + remedy)
}

func (p *parser) row(line string) (at clock.Time, value float64, err error) {
	cells, err := p.separator.Split(line, nil)
	if err != nil {
		return 0, 0, err
	}
	if len(cells) <= max(p.time, p.value) || strings.Join(cells[min(p.width, len(cells)):], "") != "" {
		return 0, 0, fmt.Errorf("the row has %d cells", len(cells))
	}
	if value, err = sheet.Number(cells[p.value]); err != nil {
		return 0, 0, err
	}
	if at, err = p.times.Time(cells[p.time], 1); err == nil && (at < 0 || math.Abs(value) > 1e9) {
		err = errors.New("the time is negative, or the value is above 1e9")
	}
	return at, value, err
}
