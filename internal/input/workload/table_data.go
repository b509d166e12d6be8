package workload

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// This file has how a table gives its jobs' data. "Data" is also the word for a date in several languages, and may be the
// name of a resource, so the header alone does not make a column one of sizes.

const dataHeader = "data"

// meantAsSize is wider than what can be read, so that a size such as 2G is an error and not a reason to pass over its column.
var meantAsSize = regexp.MustCompile(`(?i)^[-+]?[\d.,][\d.,e+\pZ]*([kmgtp]i?[bo]?|b|[a-z]*bytes?)$`)

// findData gives the role of data to the column that has it, if one does. One that the user has renamed comes first.
func (p *tableParser) findData() error {
	called := slices.DeleteFunc(readColumns(p.header), func(c column) bool { return c.name != dataHeader || p.namesResource(&c) })
	if slices.ContainsFunc(called, func(c column) bool { return c.renamed }) {
		called = slices.DeleteFunc(called, func(c column) bool { return !c.renamed })
	}
	for _, c := range called {
		switch {
		case !c.renamed && c.size == "" && !p.mayHoldSizes(&c):
		case p.has(dataRole):
			return fmt.Errorf("the columns %q and %q both give a job's data; keep one, or rename the other to %s",
				p.columns[dataRole].header, c.header, sheet.Unused)
		default:
			p.columns[dataRole] = c
		}
	}
	return nil
}

// mayHoldSizes reports whether the first rows have a size with a unit in a column, or else nothing at all. If they have only
// numbers, it says how those could be read.
func (p *tableParser) mayHoldSizes(c *column) bool {
	var filled, numbers int
	for row := range sheet.NewLines(bytes.NewReader(p.head)).Rows {
		err := p.split(row.Text)
		if err != nil || row.Line <= p.header.Line || c.index >= len(p.cells) || sheet.IsMissing(p.cells[c.index]) {
			continue
		}
		if meantAsSize.MatchString(p.cells[c.index]) {
			return true
		}
		filled++
		if !isText(p.cells[c.index]) {
			numbers++
		}
	}
	if numbers > 0 {
		p.Remarks = append(p.Remarks, fmt.Sprintf("the column %q is not read, since its numbers have no unit; "+
			"if they are what a move of each job sends, give %s", c.header, p.layout.Renaming(c.header, "data (MB)")))
	}
	return filled == 0
}

// data returns the current row's data, or noData.
func (p *tableParser) data() nodes.Bytes {
	text := p.measure(dataRole)
	if text == "" {
		return noData
	}
	size := p.size(dataRole, text, "data (MB)")
	if p.names != nil && size > p.mostData {
		p.fail(dataRole, fmt.Errorf("%v takes centuries over the narrowest link", size), "check both units")
	}
	return size
}

// size reads an amount of memory or data. The example is a name that would give its column a unit.
func (p *tableParser) size(r role, text, example string) (size nodes.Bytes) {
	c := &p.columns[r]
	if x, err := sheet.Number(text); err == nil && c.size != "" {
		text = strconv.FormatFloat(x, 'f', -1, 64) + c.size
	}
	if err := size.UnmarshalText([]byte(text)); err != nil {
		p.fail(r, err, "or give the numbers' unit, as in "+p.layout.Renaming(c.header, example))
	}
	return size
}
