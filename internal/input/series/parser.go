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

// A parser reads the rows of one file, once findColumns has worked out its layout.
type parser struct {
	layout            sheet.Layout
	header            *sheet.Header // its cells are empty if the file has no header
	time, hour, value int           // column indexes; hour is -1 unless the time of day has a column of its own
	unit              float64       // the seconds in a time that is written as a bare number
	scale             scale
	times             sheet.Column
	earliest          clock.Time // just after the time of the last row
}

func (p *parser) isFigure(cell string) bool {
	return figure.MatchString(cell) || p.times.IsDate(startOf(cell))
}

// isData tells a row of data, which has two figures or more, from a title or a header.
func (p *parser) isData(row sheet.Row, delimiter sheet.Delimiter) bool {
	cells, err := delimiter.Split(row.Text, nil)
	return err != nil || len(slices.DeleteFunc(cells, func(cell string) bool { return !p.isFigure(cell) })) >= 2
}

// findData returns the index of the first row of data, or -1, and settles the delimiter.
func (p *parser) findData(rows []sheet.Row) int {
	for i, row := range rows {
		own, above := p.layout.DelimiterOf(row.Text), p.layout.DelimiterOf(rows[max(i-1, 0)].Text)
		switch {
		case p.isData(row, own):
			p.layout.Delimiter = own
			return i
		// A cell's text may hold another delimiter than the one that the header above it has.
		case above != sheet.Spaces && p.isData(row, above):
			p.layout.Delimiter = above
			return i
		}
	}
	return -1
}

// firstGap returns the index of the first of the rows just above the data that have a time but lack their value.
func (p *parser) firstGap(rows []sheet.Row, first int) int {
	cells, _ := p.layout.Delimiter.Split(rows[first].Text, nil)
	column := slices.IndexFunc(cells, p.isFigure)
	for ; first > 0 && column >= 0; first-- {
		cells, _ = p.layout.Delimiter.Split(rows[first-1].Text, nil)
		if column >= len(cells) || !p.isTime(cells[column]) || !slices.ContainsFunc(cells, sheet.IsMissing) {
			break
		}
	}
	return first
}

// findColumns works out the columns and their units from the rows above the data, and from the data. The data begins
// at the index top, and has its first value at the index first. It returns the line to which an error belongs.
func (p *parser) findColumns(rows []sheet.Row, top, first int, s *config.Series, carbon bool) (line int, err error) {
	above, data, sample := rows[:top], rows[top:], rows[first]
	cells, err := p.layout.Delimiter.Split(sample.Text, nil)
	if err != nil {
		return sample.Line, err
	}
	cells = sheet.Trimmed(cells)
	if err := p.findHeader(above, data[0], len(cells)); err != nil {
		return sample.Line, err
	}
	if err := p.chooseTime(cells); err != nil {
		return sample.Line, err
	}
	if err := p.chooseValue(rows[first:], s.Column); err != nil {
		return sample.Line, err
	}
	for i, row := range above {
		if p.isDamagedData(row, i == len(above)-1) {
			return row.Line, fmt.Errorf("this is neither a header nor a row: %.200q; %s, or begin a title with #", row.Text, remedy)
		}
	}
	p.prepareTimes(data, s.Dates != "unix")
	p.unit = p.timeUnit()
	// The new name of the values has the say only if it gives a unit.
	header := p.header.Names[p.value]
	if !hasEnergyUnit(header) {
		header = p.header.Written[p.value]
	}
	p.scale, err = scaleOf(s.Unit, header, textOf(append(slices.Clip(above), data[0])), carbon)
	return sample.Line, err
}

func textOf(rows []sheet.Row) string {
	var text []string
	for _, row := range rows {
		text = append(text, textOf(row.Comments), row.Text)
	}
	return strings.Join(text, " ")
}

// prepareTimes gives the column of times its zone, and the order of day and month.
func (p *parser) prepareTimes(data []sheet.Row, relative bool) {
	headers := []string{p.header.Names[p.time], p.header.Written[p.time]}
	if p.hour >= 0 {
		headers = append(headers, p.header.Names[p.hour], p.header.Written[p.hour])
	}
	p.times = p.layout.Column(headers...)
	p.times.Relative = relative
	for _, row := range data {
		if cells, _ := p.layout.Delimiter.Split(row.Text, nil); p.time < len(cells) && p.times.Settle(cells[p.time]) {
			return
		}
	}
}

// isDamagedData reports whether a row above the data looks like data itself: it has a time in the time's column,
// or it is the last such row and the value's header is a number.
func (p *parser) isDamagedData(row sheet.Row, isLast bool) bool {
	cells, _ := p.layout.Delimiter.Split(row.Text, nil)
	return p.time < len(cells) && p.isTime(cells[p.time]) || isLast && numeral.MatchString(p.header.Names[p.value])
}

// findHeader takes the nearest line above the data that is as wide as the data, or that names a time.
func (p *parser) findHeader(above []sheet.Row, first sheet.Row, width int) error {
	p.header = p.layout.FindHeader(append(slices.Clip(above), first), func(h *sheet.Header) int {
		cells, namesTime := len(sheet.Trimmed(h.Written)), slices.ContainsFunc(h.Names, isTimeHeader)
		isPlainComment := h.Commented && (len(above) > 0 || !namesTime)
		isTitle := cells < width && (cells < 2 || !namesTime)
		if h.Line == first.Line || isPlainComment || isTitle {
			return 0
		}
		return h.Line
	})
	written := make([]string, width)
	if p.header != nil {
		written = sheet.Trimmed(p.header.Written)
	}
	switch {
	case len(written) < width:
		return fmt.Errorf("the row has %d cells and the header %d; if a comma marks decimals, quote the value or "+
			"write a point, and if %q does not divide the cells, give %s",
			width, len(written), p.layout.Delimiter, p.layout.Key("delimiter", "';'"))
	case len(written) > width && p.layout.Delimiter == sheet.Spaces:
		written = append(written[:width-1], strings.Join(written[width-1:], " "))
	}
	p.header = p.layout.NewHeader(p.layout.Delimiter, written)
	return cmp.Or(p.header.CheckRenaming(), p.checkNewNames())
}

// startOf takes the first end of a span, as in "01.05.2024 00:00 - 01.05.2024 01:00".
func startOf(cell string) string {
	start, _, _ := strings.Cut(cell, " - ")
	return start
}

func (p *parser) isTime(cell string) bool {
	column := p.layout.Column()
	column.Settle(cell)
	_, err := column.Time(startOf(cell), 1, 0)
	return err == nil
}

func isTimeHeader(header string) bool {
	name, _ := sheet.CutUnit(header)
	return timeHeader.MatchString(name)
}

// A point is what a row says.
type point struct {
	at      clock.Time
	value   float64
	missing bool // whether the row has no value
}

func (p *parser) row(line string) (got point, err error) {
	cells, err := p.layout.Delimiter.Split(line, nil)
	if err != nil {
		return got, err
	}
	if len(cells) <= max(p.time, p.hour, p.value) || len(sheet.Trimmed(cells)) > len(p.header.Names) {
		return got, fmt.Errorf("the row has %d cells, %.40q, and the first %d; complete it, or if %q does not divide them, give %s",
			len(cells), cells, len(p.header.Names), p.layout.Delimiter, p.layout.Key("delimiter", "';'"))
	}
	got.missing = sheet.IsMissing(cells[p.value])
	if !got.missing {
		if got.value, err = sheet.Number(cells[p.value]); err != nil {
			return got, fmt.Errorf("%w; %s", err, remedy)
		}
	}
	got.value = got.value * p.scale.times / p.scale.over
	if p.hour >= 0 {
		cells[p.time] += " " + cells[p.hour]
	}
	if got.at, err = p.times.Time(startOf(cells[p.time]), p.unit, p.earliest); err != nil {
		return got, p.withRemedy(err, cells)
	}
	p.earliest = got.at + 1
	if got.at < 0 || math.Abs(got.value) > 1e9 {
		return got, errors.New("the time is negative, or the value is above 1e9; correct it")
	}
	return got, nil
}

// withRemedy adds to the error for a row's time what only the header can tell.
func (p *parser) withRemedy(err error, cells []string) error {
	if header := p.header.Written[p.time]; errors.Is(err, sheet.ErrNoUnit) {
		return fmt.Errorf("%w, since %.80q names no unit of time for certain; give it (ms, s, min, h or d), as in %s",
			err, header, p.layout.Renaming(header, "time (h)"))
	}
	for i, header := range p.header.Written[:min(len(cells), len(p.header.Written))] {
		if zone, vague := sheet.ZoneIn(header); errors.Is(err, sheet.ErrVagueZone) && zone != "" && !vague && p.isTime(cells[i]) {
			return fmt.Errorf("%w, or take the times from another column, as in %s", err, p.layout.Renaming(header, "time"))
		}
	}
	return err
}
