package results

import (
	"iter"
	"math"
	"strings"
)

// A Row is a line of a small table, as columns with their cells.
type Row struct {
	columns []string
	cells   table
}

// Text adds a cell of the user's text.
func (r *Row) Text(column, text string) {
	r.columns = append(r.columns, column)
	r.cells.word(escape(text))
}

// Number adds a cell, which is empty if the value is nil or NaN.
func (r *Row) Number(column string, value *float64) {
	r.columns = append(r.columns, column)
	if value == nil || math.IsNaN(*value) {
		r.cells.empty(1)
	} else {
		r.cells.decimal(*value)
	}
}

// Count adds a whole number.
func (r *Row) Count(column string, n int64) {
	r.columns = append(r.columns, column)
	r.cells.integer(n)
}

// WriteRows writes a CSV file of one or more rows that have the same columns.
func WriteRows(files Files, name string, rows iter.Seq[*Row]) (err error) {
	var t *table
	for row := range rows {
		if t == nil {
			if t, err = newTable(files, name, strings.Join(row.columns, ",")); err != nil {
				return err
			}
		}
		t.buffer = append(t.buffer, row.cells.buffer...)
		if err := t.endRow(); err != nil {
			return err
		}
	}
	return t.close()
}
