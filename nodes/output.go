package nodes

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
)

// Count adds an amount to one of the scheme's own counters. The sum over all actors goes into summary.json,
// and from there into runs.csv and comparisons. It is rounded to six decimals, so choose a unit to suit. A
// counter exists once some actor has counted, so count 0 to make one appear that may stay at 0. Its name has
// lower-case letters, digits and underscores.
func (e *endpoint) Count(counter string, amount float64) {
	e.context.Emit(&Increment{counter, amount})
}

// A Table is a CSV file that a scheme adds to the results. Any of its actors may add rows, and they are
// written in order of time and actor.
type Table struct {
	Name    string // of the file, without ".csv"; it has lower-case letters, digits and underscores
	Columns []string
}

// AddRow adds a row to a table, with a cell for each column. The file is made at its first row.
func (e *endpoint) AddRow(table *Table, cells ...Cell) {
	row := &Row{Table: table, Cells: make([]string, len(cells)), IsText: make([]bool, len(cells))}
	for i, cell := range cells {
		row.Cells[i], row.IsText[i] = cell.content, cell.isText
	}
	e.context.Emit(row)
}

// BeginTable makes a table's file, so that it exists even if it gets no row.
func (e *endpoint) BeginTable(table *Table) { e.context.Emit(&Row{Table: table}) }

// A Cell is one value in a table. The zero Cell is empty.
type Cell struct {
	content string
	isText  bool
}

// TextCell holds text. It stays text in a spreadsheet, even if it looks like a formula.
func TextCell(text string) Cell { return Cell{text, true} }

// NumberCell holds a number, with up to six decimals. It is empty for NaN and the infinities.
func NumberCell(x float64) Cell {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Cell{}
	}
	return Cell{content: string(quantity.AppendRounded(nil, x))}
}

// SecondsCell holds a time or a duration, in exact seconds. It is empty for Never and Forever.
func SecondsCell[T clock.Time | clock.Duration](t T) Cell {
	if clock.Time(t) >= clock.Never {
		return Cell{}
	}
	return Cell{content: string(quantity.AppendMillionths(nil, int64(t)))}
}
