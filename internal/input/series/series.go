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
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// A Reading is a series, and where it came from.
type Reading struct {
	*energy.Series
	SHA256  string // the file's digest; empty if the series is written in the scenario
	Rebased bool   // whether the file has dates, the first of which became time 0
	Doubt   string // a warning that the times may have been misread, or empty
	Account string // how the file was understood, since its columns and units are inferred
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
		return config.Invalidf(place, "the time is not after the one before; put them in order, each once "+
			"(dates need an offset or UTC if the clocks change)")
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
	first := slices.IndexFunc(rows, isData)
	if first < 0 {
		return config.Invalidf(s.Path, "the series has no rows; %s", remedy)
	}
	p := parser{separator: sheet.SeparatorOf(rows[first].Text)}
	if line, err := p.findColumns(rows[:first], rows[first:], s, !signed); err != nil {
		return config.Invalidf(fmt.Sprintf("%s:%d", s.Path, line), "%v", err)
	}
	var origin clock.Time
	for i, row := range rows[first:] {
		place := fmt.Sprintf("%s:%d", s.Path, row.Line)
		at, value, err := p.row(row.Text)
		if err != nil {
			return config.Invalidf(place, "%v; %s", err, remedy)
		}
		r.Rebased = p.times.Dated && s.Dates != "unix"
		if r.Rebased && i == 0 {
			origin = at
		}
		if err := r.add(place, at-origin, value, signed); err != nil {
			return err
		}
	}
	r.SHA256 = hex.EncodeToString(hash.Sum(nil))
	r.Doubt = p.times.Doubt()
	r.Account = r.describe(p.header[p.value], signed)
	return nil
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
