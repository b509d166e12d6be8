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

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// A Reading is a series, and where it came from.
type Reading struct {
	*energy.Series
	SHA256  string   // the file's digest; empty if the series is written in the scenario
	Account string   // how the file was understood, since its columns and units are inferred
	Rebased bool     // whether the file has dates, the first of which became time 0
	Remarks []string // what was assumed or left out in reading the file
}

// Read returns the series that s describes. Errors call it by place. Signed allows negative values, which only
// a price may have.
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
		return config.Invalidf(place, "the time is not after the one before; put them in order, each once, "+
			"and if the clocks change, give the zone of the dates, as in \"time_zone: Europe/Berlin\"")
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
		return config.Invalidf(s.Path,
			"cannot read the series: %v; correct the path, which is relative to the scenario", errors.Unwrap(err))
	}
	defer file.Close()
	hash := sha256.New()
	rows, err := sheet.Rows(io.TeeReader(file, hash))
	if err != nil {
		return config.Invalidf(s.Path, "%v", err)
	}
	p := parser{layout: s.Layout()}
	p.times = p.layout.Column()
	first := p.findData(rows)
	if first < 0 {
		return config.Invalidf(s.Path, "the series has no rows%s; %s, or give %s or %s", describeEnd(rows), remedy,
			p.layout.Key("delimiter", "';'"), p.layout.Key("date_format", "DD/MM/YYYY"))
	}
	top := p.firstGap(rows, first)
	if line, err := p.findColumns(rows, top, first, s, !signed); err != nil {
		return config.Invalidf(fmt.Sprintf("%s:%d", s.Path, line), "%v", err)
	}
	if err := r.addRows(&p, rows[top:], s, signed); err != nil {
		return err
	}
	if len(r.Steps) == 0 {
		return config.Invalidf(s.Path, "no row has a value under %q; %s, so choose another with \"column: NAME\"",
			p.header.Written[p.value], p.found())
	}
	r.SHA256 = hex.EncodeToString(hash.Sum(nil))
	r.Remarks = append(r.Remarks, p.times.Remarks()...)
	if p.scale.remark != "" {
		r.Remarks = append(r.Remarks, p.scale.remark)
	}
	r.Account = r.describe(p.header.Written[p.value], signed)
	return nil
}

func describeEnd(rows []sheet.Row) string {
	if len(rows) == 0 {
		return ""
	}
	return fmt.Sprintf(" with a time and a number, and ends with %.200q", rows[len(rows)-1].Text)
}

func (r *Reading) addRows(p *parser, rows []sheet.Row, s *config.Series, signed bool) error {
	origin := clock.Never
	var gaps, skipped []int // the lines that have no value, and those whose time does not exist
	for _, row := range rows {
		place := fmt.Sprintf("%s:%d", s.Path, row.Line)
		got, err := p.row(row.Text)
		switch {
		case errors.Is(err, sheet.ErrSkippedTime) && got.missing:
			continue
		// If the file itself names the zone, the row is at fault and not the zone.
		case errors.Is(err, sheet.ErrSkippedTime) && p.times.NamesZone():
			skipped = append(skipped, row.Line)
			continue
		case err != nil:
			return config.Invalidf(place, "%v", err)
		}
		r.Rebased = p.times.Dated && s.Dates != "unix"
		if origin == clock.Never {
			origin = got.at
		}
		if r.Rebased {
			got.at -= origin
		}
		if got.at < 0 {
			return config.Invalidf(place, "the time is before that of the first row; put them in order")
		}
		if got.missing {
			gaps = append(gaps, row.Line)
		} else if err := r.add(place, got.at, got.value, signed); err != nil {
			return err
		}
	}
	r.remarkOn(gaps, "with no value, where the last value holds, or at the start the first")
	r.remarkOn(skipped, "left out, since the clocks skip the time")
	return nil
}

func (r *Reading) remarkOn(lines []int, what string) {
	if lines != nil {
		r.Remarks = append(r.Remarks, fmt.Sprintf("%s %s; see line %d", human.Count(len(lines), "row"), what, lines[0]))
	}
}

// describe says what was read, so that a user can see whether the right column and unit were inferred.
func (r *Reading) describe(header string, isPrice bool) string {
	least, most := math.Inf(1), math.Inf(-1)
	for _, step := range r.Steps {
		least = min(least, step.Value)
		most = max(most, step.Value)
	}
	unit := "g/kWh"
	if isPrice {
		unit = "for a kWh"
	}
	span := r.Steps[len(r.Steps)-1].At.Sub(r.Steps[0].At)
	text := fmt.Sprintf("%s, from %.6g to %.6g %s, over %s",
		human.Count(len(r.Steps), "value"), least, most, unit, human.Span(span.Seconds()))
	if header != "" {
		text += fmt.Sprintf(", in the column %q", header)
	}
	return text
}
