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
	starts  []int // where each cell begins in the buffer
}

func (r *Row) begin(column string) {
	r.columns = append(r.columns, escape(column))
	r.starts = append(r.starts, len(r.cells.buffer))
}

// Text adds a cell of the user's text.
func (r *Row) Text(column, text string) {
	r.begin(column)
	r.cells.word(escape(text))
}

// Number adds a cell, which is empty if the value is nil or NaN.
func (r *Row) Number(column string, value *float64) {
	r.begin(column)
	if math.IsNaN(OrNaN(value)) {
		r.cells.empty(1)
	} else {
		r.cells.decimal(*value)
	}
}

// Count adds a whole number.
func (r *Row) Count(column string, n int64) {
	r.begin(column)
	r.cells.integer(n)
}

// Len returns the number of cells.
func (r *Row) Len() int { return len(r.columns) }

// BlankFrom empties a cell and all after it.
func (r *Row) BlankFrom(cell int) {
	r.cells.buffer = r.cells.buffer[:r.starts[cell]]
	r.cells.empty(r.Len() - cell)
}

// WriteRows writes a CSV file of rows that have the same columns, if there are any.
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
