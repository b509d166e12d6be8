package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// The columns of an edge list.
const (
	fromColumn = iota
	toColumn
	latencyColumn
	bandwidthColumn
	edgeColumns
)

var edgeHeaders = [edgeColumns][]string{
	{"from", "source", "src", "a", "node1", "nodea"}, {"to", "target", "dst", "destination", "b", "node2", "nodeb"},
	{"latency", "delay", "lat"}, {"bandwidth", "bw"},
}

// An edgeList is the rows of a file of links, below any title and header.
type edgeList struct {
	rows      []sheet.Row
	separator sheet.Separator
	header    []string            // nil if it has none
	columns   [edgeColumns]int    // -1 if absent
	units     [edgeColumns]string // the units that the headers give
}

var (
	amountCell   = regexp.MustCompile(`^([\d.,]*\d(?:[eE][-+]?\d+)?) *([^\d\s:]*)$`)
	decimalComma = regexp.MustCompile(`^[^,\s]+ +[^,\s]+( +\d+([.,]\d+)?[^,\s]*)+$`)
	bitRate      = regexp.MustCompile(`^([kKmMgGtT]?)(?:bps|bits?/s|b/s)$`)
)

func newEdgeList(rows []sheet.Row) edgeList {
	const mostTitles = 10
	for i := range min(len(rows), mostTitles) {
		if l := listUnder(rows[i].Text, rows[i+1:]); l.hasRealHeader(rows[:i]) {
			return l
		}
	}
	l := edgeList{rows: rows, separator: sheet.Spaces, columns: [edgeColumns]int{0, 1, 2, 3}}
	if len(rows) > 0 && !decimalComma.MatchString(rows[0].Text) {
		l.separator = sheet.SeparatorOf(rows[0].Text)
	}
	return l
}

func listUnder(header string, rows []sheet.Row) edgeList {
	l := edgeList{rows: rows, separator: sheet.SeparatorOf(header), columns: [edgeColumns]int{-1, -1, -1, -1}}
	l.header = l.separator.SplitHeader(header)
	for i, cell := range l.header {
		name, unit := sheet.CutUnit(cell)
		for role, names := range edgeHeaders {
			if l.columns[role] >= 0 {
				continue
			}
			if slices.Contains(names, sheet.Name(cell)) {
				l.columns[role] = i
			} else if slices.Contains(names, name) {
				l.columns[role] = i
				l.units[role] = unit
			}
		}
	}
	return l
}

// hasRealHeader tells a header from a link between nodes with such names as a, node-1 or source.
func (l *edgeList) hasRealHeader(titles []sheet.Row) bool {
	if min(l.columns[fromColumn], l.columns[toColumn]) < 0 || slices.ContainsFunc(l.header, isData) {
		return false
	}
	if max(l.columns[latencyColumn], l.columns[bandwidthColumn]) >= 0 {
		return true
	}
	from, to := l.header[l.columns[fromColumn]], l.header[l.columns[toColumn]]
	recurs := func(row sheet.Row) bool {
		cells, _ := l.separator.Split(row.Text, nil)
		return slices.Contains(cells, from) || slices.Contains(cells, to)
	}
	return len(from) > 1 && !strings.HasPrefix(sheet.Name(from), "node") &&
		!slices.ContainsFunc(titles, recurs) && !slices.ContainsFunc(l.rows, recurs)
}

func isData(cell string) bool { return amountCell.MatchString(cell) || strings.HasPrefix(cell, "{") }

func (l *edgeList) read(line string) (edge, error) {
	const remedy = "write two nodes, and then a latency such as 5ms and a bandwidth such as 1Gbit/s if you like"
	if strings.Contains(line, "{'") {
		return edge{}, errors.New("NetworkX's attributes are not read; " + remedy)
	}
	line = strings.TrimSuffix(strings.TrimSpace(line), "{}") // NetworkX writes this after a link with no attributes
	cells, err := l.separator.Split(line, nil)
	if err != nil {
		return edge{}, err
	}
	for i, cell := range cells {
		switch {
		case cell == "" || slices.Contains(l.columns[:], i):
		case i >= len(l.header):
			return edge{}, errors.New("the row has too many cells; " + remedy)
		case amountCell.MatchString(cell) && !slices.Contains([]string{"", "id", "index"}, sheet.Name(l.header[i])):
			return edge{}, fmt.Errorf(
				"the amounts under %.40q would be lost; call the column latency or bandwidth, or remove it", l.header[i])
		}
	}
	var values [edgeColumns]string
	for role, i := range l.columns {
		if i >= 0 && i < len(cells) {
			values[role] = cells[i]
		}
		if role >= latencyColumn && err == nil {
			values[role], err = withUnit(values[role], l.units[role])
		}
	}
	if values[fromColumn] == "" || values[toColumn] == "" {
		err = errors.New("the row lacks a node")
	}
	if err != nil {
		return edge{}, fmt.Errorf("%w; %s", err, remedy)
	}
	if d, err := sheet.Duration(values[latencyColumn], 1); err == nil {
		values[latencyColumn] = d.String()
	}
	return edge{values[fromColumn], values[toColumn], values[latencyColumn], values[bandwidthColumn]}, nil
}

// withUnit spells an amount as a scenario does. A bare number takes its header's unit.
func withUnit(cell, unit string) (string, error) {
	parts := amountCell.FindStringSubmatch(cell)
	if parts == nil {
		return cell, nil
	}
	x, err := sheet.Number(parts[1])
	if parts[2] != "" {
		unit = parts[2]
	}
	if rate := bitRate.FindStringSubmatch(unit); rate != nil {
		unit = strings.Replace(strings.ToUpper(rate[1]), "K", "k", 1) + "bit/s"
	}
	if err == nil && unit == "" {
		err = fmt.Errorf("%s has no unit, and no header such as \"latency (ms)\" gives one", cell)
	}
	return strconv.FormatFloat(x, 'f', -1, 64) + unit, err
}
