package sheet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Unused is what a column is renamed to, so that it is not read.
const Unused = "unused"

// A Layout is what the user says about a table. What is empty is taken from the file.
type Layout struct {
	Rename     map[string]string // the name by which to read a column, by its header in the file
	Delimiter  Delimiter
	DateFormat DateFormat
	TimeZone   Zone

	ByFlags bool // whether the user gives these as flags, and not as keys of a scenario
}

// Key spells a key and its value as the user would give them, for a message.
func (l *Layout) Key(key, value string) string {
	if l.ByFlags {
		return "--" + strings.ReplaceAll(key, "_", "-") + " " + value
	}
	return `"` + key + ": " + value + `"`
}

// Renaming spells the key that gives columns these names, for a message. An empty header stands for one that the
// user must choose.
func (l *Layout) Renaming(header string, names ...string) string {
	if strings.ContainsAny(header, " ,:#()[]{}") {
		header = "'" + header + "'"
	}
	pairs := make([]string, len(names))
	for i, name := range names {
		if strings.Contains(name, " ") {
			name = "'" + name + "'"
		}
		pairs[i] = cmp.Or(header, "HEADER") + ": " + name
		if l.ByFlags {
			pairs[i] = l.Key("rename", cmp.Or(header, "HEADER")+"="+name)
		}
	}
	if l.ByFlags {
		return strings.Join(pairs, " ")
	}
	return l.Key("rename", "{"+strings.Join(pairs, ", ")+"}")
}

// DelimiterOf returns the user's delimiter, or else the one that the line uses.
func (l *Layout) DelimiterOf(line string) Delimiter {
	return cmp.Or(l.Delimiter, DelimiterOf(line))
}

// A Header is a line that names a table's columns.
type Header struct {
	Row
	Commented bool // whether the line begins with #
	Delimiter Delimiter
	Written   []string // the cells as the file has them
	Names     []string // the same, after renaming
	Renamed   []bool

	unmatched []string // the headers that are to be renamed, but are not there
}

// FindHeader returns the row that fits best as a header, or the first of several that fit equally well. If no row
// fits, it returns the nearest comment above the first row that does. A fit of 0 means that a line is no header.
func (l *Layout) FindHeader(rows []Row, fit func(*Header) int) (best *Header) {
	most := 0
	for _, row := range rows {
		h := l.headerIn(row)
		if n := fit(h); n > most {
			best = h
			most = n
		}
	}
	if best != nil || len(rows) == 0 {
		return best
	}
	for _, comment := range slices.Backward(rows[0].Comments) {
		h := l.headerIn(comment)
		h.Commented = true
		if fit(h) > 0 {
			return h
		}
	}
	return nil
}

// headerIn splits a line as a header. Between spaces, it keeps a unit in brackets with its name.
func (l *Layout) headerIn(row Row) *Header {
	delimiter := l.DelimiterOf(row.Text)
	cells, _ := delimiter.Split(row.Text, nil) // a line that cannot be split names no columns
	var written []string
	for i, cell := range cells {
		if delimiter == Spaces && i > 0 && strings.IndexAny(cell, "([") == 0 {
			written[len(written)-1] += " " + cell
		} else {
			written = append(written, cell)
		}
	}
	h := l.NewHeader(delimiter, written)
	h.Row = row
	return h
}

// NewHeader returns a header with the given cells, which is on no line.
func (l *Layout) NewHeader(delimiter Delimiter, written []string) *Header {
	h := &Header{Delimiter: delimiter, Written: written, Names: slices.Clone(written), Renamed: make([]bool, len(written))}
	for _, old := range slices.Sorted(maps.Keys(l.Rename)) {
		exact, matched := slices.Contains(written, old), false
		for i, cell := range written {
			if !h.Renamed[i] && (cell == old || !exact && Name(cell) == Name(old) && Name(old) != "") {
				h.Names[i] = l.Rename[old]
				h.Renamed[i] = true
				matched = true
			}
		}
		if !matched {
			h.unmatched = append(h.unmatched, old)
		}
	}
	return h
}

// CheckRenaming refuses the renaming of a column that the header does not have.
func (h *Header) CheckRenaming() error {
	if h.unmatched == nil {
		return nil
	}
	return fmt.Errorf("there is no column %q to rename; %s", h.unmatched[0], h.Found())
}

// Found lists the columns, for a message.
func (h *Header) Found() string {
	const most = 150 // sacct has about 120
	var quoted []string
	for _, cell := range h.Written {
		if cell != "" && len(quoted) < most {
			quoted = append(quoted, strconv.Quote(fmt.Sprintf("%.80s", cell)))
		}
	}
	if quoted == nil {
		return "the file has no header"
	}
	return "the columns are " + strings.Join(quoted, ", ")
}
