// Package series reads a node's carbon intensity or electricity price.
package series

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/energy"
)

// A Reading is a series, and where it came from.
type Reading struct {
	*energy.Series
	SHA256 string // of its file, if it has one
	Dated  bool   // the file has dates, of which the first is time 0
}

// Read takes the name by which errors are to know the series. Only a price may be negative.
func Read(place string, s *configs.Series, signed bool) (r Reading, err error) {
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
		err = r.readFile(s.Path, signed)
	}
	return r, err
}

func (r *Reading) add(place string, at clock.Time, value float64, signed bool) error {
	switch last := len(r.Steps) - 1; {
	case value < 0 && !signed:
		return configs.Invalidf(place, "the carbon intensity %v is negative; write grams per kWh, 0 or more", value)
	case last >= 0 && at <= r.Steps[last].At:
		return configs.Invalidf(place, "the time is not after the one before; put them in order, each once (dates need an offset or UTC if the clocks change)")
	case r.Period > 0 && at >= clock.Time(r.Period):
		return configs.Invalidf(place, "the time is not within the %v after which the series repeats; lengthen repeat", r.Period)
	}
	r.Steps = append(r.Steps, energy.Step{At: at, Value: value})
	return nil
}

const remedy = "write two columns, a time such as 3600, 1h or 2024-05-01 13:00, and a number"

func (r *Reading) readFile(path string, signed bool) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return configs.Invalidf(path, "cannot read the series: %v; correct the path, which is relative to the scenario", errors.Unwrap(err))
	}
	sum := sha256.Sum256(raw)
	r.SHA256 = hex.EncodeToString(sum[:])
	rows, p := newRows(raw), parser{}
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return configs.Invalidf(path, "%v; %s", err, remedy)
		}
		line, _ := rows.FieldPos(0)
		cells = slices.DeleteFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) == "" })
		if len(cells) == 0 || r.Steps == nil && !begunRow.MatchString(cells[0]) {
			continue // an empty row, a title or the header
		}
		place := fmt.Sprintf("%s:%d", path, line)
		at, value, err := p.row(cells)
		if err != nil {
			return configs.Invalidf(place, "%v; %s", err, remedy)
		}
		if err := r.add(place, at, value, signed); err != nil {
			return err
		}
	}
	if r.Dated = p.dated; r.Steps == nil {
		return configs.Invalidf(path, "the series has no rows; %s", remedy)
	}
	return nil
}

var (
	begunRow  = regexp.MustCompile(`^\s*[-+.]?\d`)
	separator = regexp.MustCompile(`(?m)^[ "]*\d[^;\t\n]*([;\t])`)
	number    = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?$`)
)

func newRows(raw []byte) *csv.Reader {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw) // bad bytes become U+FFFD
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text)))
	rows := csv.NewReader(bytes.NewReader(text))
	rows.FieldsPerRecord, rows.LazyQuotes, rows.Comment = -1, true, '#'
	if found := separator.FindSubmatch(text); found != nil {
		rows.Comma = rune(found[1][0])
	}
	return rows
}

type parser struct {
	rows  int
	dated bool
	first time.Time
}

var ambiguous = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

func (p *parser) row(cells []string) (at clock.Time, value float64, err error) {
	if len(cells) != 2 {
		return 0, 0, fmt.Errorf("the row has %d cells", len(cells))
	}
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); ambiguous.MatchString(cell) {
			return 0, 0, fmt.Errorf("the comma in %q could mark thousands or decimals, so use a point or nothing", cell)
		}
		cells[i] = strings.Replace(cell, ",", ".", 1)
	}
	if !number.MatchString(cells[1]) {
		return 0, 0, fmt.Errorf("%q is not a number", cells[1])
	}
	value, _ = strconv.ParseFloat(cells[1], 64)
	at, err = p.time(cells[0])
	return at, value, err
}

func (p *parser) time(text string) (clock.Time, error) {
	date, dated := parseDate(text)
	if p.rows++; p.rows == 1 {
		p.dated, p.first = dated, date
	}
	var since clock.Duration
	switch {
	case dated != p.dated:
		return 0, fmt.Errorf("%q is not the same kind of time as the first", text)
	case dated:
		since = clock.Duration(date.Sub(p.first).Microseconds())
	case since.UnmarshalText([]byte(text)) != nil:
		return 0, fmt.Errorf("%q is not a time", text)
	}
	return clock.Time(since), nil
}

// parseDate takes only the year first, since day and month cannot be told apart otherwise.
func parseDate(text string) (time.Time, bool) {
	text = strings.Replace(strings.ReplaceAll(text, "/", "-"), " ", "T", 1)
	for _, layout := range []string{"", "T15:04", "T15:04:05", "T15:04Z07:00", "T15:04:05Z07:00"} {
		if t, err := time.Parse("2006-01-02"+layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
