package workload

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// firstRows returns the rows among which a header may be. A line that begins with a semicolon is a comment of SWF,
// unless the file has no records of SWF: it is then a row whose first cell is empty.
func firstRows(head []byte, hasRecords bool) (rows []sheet.Row) {
	counted := 0
	for row := range sheet.NewLines(bytes.NewReader(head)).Rows {
		isComment := strings.HasPrefix(strings.TrimSpace(row.Text), ";")
		if !isComment {
			counted++
		}
		if !isComment || !hasRecords && len(rows) < mostTitles {
			rows = append(rows, row)
		}
		if counted == mostTitles {
			break
		}
	}
	return rows
}

// findHeader returns the header of a table, or nil. HasRecords says whether a line could be a record of SWF or GWF.
func (t *Trace) findHeader(hasRecords bool) *sheet.Header {
	rows := firstRows(t.head, hasRecords)
	switch {
	case len(rows) == 0:
		return nil
	case t.settings.Columns != nil:
		sample := rows[max(slices.IndexFunc(rows, func(row sheet.Row) bool { return row.Text[0] != ';' }), 0)]
		return t.layout.NewHeader(t.layout.DelimiterOf(sample.Text), t.settings.Columns)
	case t.Format == "swf":
		return nil
	}
	header := t.findKnownHeader(rows, hasRecords)
	if header != nil || t.Format == "gwf" {
		return header
	}
	header = t.findOtherHeader(rows)
	if header == nil || !hasRecords || t.Format == "csv" || len(t.layout.Rename) > 0 {
		return header
	}
	below := cellsBelow(header, rows)
	switch {
	case len(header.Written) < swfFields || len(below) < swfFields:
	case slices.ContainsFunc(below[:swfStatus], isText):
		return header
	default:
		t.Remarks = append(t.Remarks, fmt.Sprintf("line %d is passed over, and the columns are taken to be those of SWF or GWF; "+
			"if they are not, say which is which, as in %s", header.Line, t.layout.Renaming("", "submit", "run_time", "cores")))
	}
	return nil
}

// findKnownHeader returns the line that names the most columns of a trace, since a title may name a few of them too.
func (t *Trace) findKnownHeader(rows []sheet.Row, hasRecords bool) *sheet.Header {
	return t.layout.FindHeader(rows, func(h *sheet.Header) int {
		known := knownColumns(h)
		namesTooFew := known < 2 || 2*known < min(len(h.Names), 6)
		isNoteOnRecords := hasRecords && (h.Commented || len(h.Names) <= 3)
		isPlainComment := h.Commented && h.Delimiter != t.layout.DelimiterOf(rows[0].Text)
		if namesTooFew || isNoteOnRecords || isPlainComment {
			return 0
		}
		return known
	})
}

// findOtherHeader returns a header whose names are not known, so that the error can list them.
func (t *Trace) findOtherHeader(rows []sheet.Row) *sheet.Header {
	return t.layout.FindHeader(rows, func(h *sheet.Header) int {
		below := cellsBelow(h, rows)
		isComment := h.Commented || strings.HasPrefix(h.Text, "; ")
		isAsWide := len(below) == len(h.Written) || h.Delimiter != sheet.Spaces && len(below) > 1
		if isComment || !isAsWide || !standsOverFigures(h.Written, below) {
			return 0
		}
		return len(h.Written)
	})
}

// standsOverFigures reports whether the cells are mostly words, and those below them have more numbers or dates.
func standsOverFigures(cells, below []string) bool {
	return 2*countFigures(cells) < len(cells) && countFigures(cells) < countFigures(below)
}

func countFigures(cells []string) (figures int) {
	for _, cell := range cells {
		if strings.IndexAny(strings.TrimPrefix(cell, "-"), "0123456789") == 0 {
			figures++
		}
	}
	return figures
}

// cellsBelow returns the cells of the first row below a header and its ruler.
func cellsBelow(h *sheet.Header, rows []sheet.Row) (cells []string) {
	if i := slices.IndexFunc(rows, func(row sheet.Row) bool { return row.Line > h.Line && !isRuler(row.Text) }); i >= 0 {
		cells, _ = h.Delimiter.Split(rows[i].Text, nil)
	}
	return cells
}

func knownColumns(h *sheet.Header) (known int) {
	found, _ := findColumns(h)
	for _, c := range found {
		if c.index >= 0 {
			known++
		}
	}
	return known
}

// errNoHeader is the error for a table in which no line could be a header.
func (t *Trace) errNoHeader(line string) error {
	return fmt.Errorf("no header names the columns, and the first line is %.200q; add a header with submit, run_time and "+
		"cores, or name the columns in order, as in %s, or say what divides the cells, as in %s",
		line, t.keyColumns("submit", "run_time", "cores"), t.layout.Key("delimiter", "':'"))
}

// keyColumns spells the key that gives a table these columns, for a message.
func (t *Trace) keyColumns(names ...string) string {
	if t.layout.ByFlags {
		return t.layout.Key("columns", strings.Join(names, ","))
	}
	return t.layout.Key("columns", "["+strings.Join(names, ", ")+"]")
}
