package config

import (
	"cmp"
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

// spareHeaders are those of columns whose numbers are not amounts.
var spareHeaders = []string{"", "id", "index", sheet.Unused}

// An edgeList is the rows of a file of links, below any title and header.
type edgeList struct {
	rows    []sheet.Row
	layout  *sheet.Layout
	header  *sheet.Header       // it has no cells if the file has no header
	columns [edgeColumns]int    // -1 if absent
	units   [edgeColumns]string // the units that the headers give
}

var (
	amountCell   = regexp.MustCompile(`^([\d.,]*\d(?:[eE][-+]?\d+)?) *([^\d\s:]*)$`)
	decimalComma = regexp.MustCompile(`^[^,\s]+ +[^,\s]+( +\d+([.,]\d+)?[^,\s]*)+$`)
	bitRate      = regexp.MustCompile(`^([kKmMgGtT]?)(?:bps|(?i:bits?/s)|b/s)$`)
)

func newEdgeList(rows []sheet.Row, layout *sheet.Layout) (*edgeList, error) {
	const mostTitles = 10
	if len(rows) == 0 {
		return nil, errNoEdges
	}
	delimiter := layout.DelimiterOf(rows[0].Text)
	if layout.Delimiter == "" && decimalComma.MatchString(rows[0].Text) {
		delimiter = sheet.Spaces
	}
	l := &edgeList{rows: rows, layout: layout, header: layout.NewHeader(delimiter, nil), columns: [edgeColumns]int{0, 1, 2, 3}}
	header := layout.FindHeader(rows[:min(len(rows), mostTitles)], func(h *sheet.Header) int {
		// Any sentence may have "from" and "to" in it, so a comment is a header only if the rows need one.
		if _, err := l.read(rows[0].Text); h.Commented && err == nil || !l.under(h).hasRealHeader(rows) {
			return 0
		}
		return 1
	})
	if header == nil && len(layout.Rename) > 0 {
		return nil, fmt.Errorf("no header names the two nodes, even after renaming; the first line is %.200q, so add %s",
			rows[0].Text, layout.Renaming("", "from", "to"))
	}
	if header != nil {
		l = l.under(header)
	}
	if len(l.rows) == 0 {
		return nil, errNoEdges
	}
	return l, cmp.Or(l.header.CheckRenaming(), l.header.RefuseScaling())
}

var errNoEdges = errors.New("the edge list is empty; write two nodes on each line")

// under returns the part of the list that is below a header.
func (l *edgeList) under(h *sheet.Header) *edgeList {
	below := &edgeList{rows: l.rows, layout: l.layout, header: h, columns: [edgeColumns]int{-1, -1, -1, -1}}
	for len(below.rows) > 0 && below.rows[0].Line <= h.Line {
		below.rows = below.rows[1:]
	}
	for i, cell := range h.Names {
		name, unit := sheet.CutUnit(cell)
		for role, names := range edgeHeaders {
			switch {
			case below.columns[role] >= 0 && !h.Renamed[i]:
			case slices.Contains(names, sheet.Name(cell)):
				below.columns[role] = i
				if h.Renamed[i] {
					below.units[role] = unitKept(role, h.Written[i])
				}
			case slices.Contains(names, name):
				below.columns[role] = i
				below.units[role] = unit
			}
		}
	}
	return below
}

// unitKept returns the unit in the header of a column that is renamed, or "" if that is in doubt.
func unitKept(role int, header string) string {
	_, unit := sheet.CutUnit(header)
	if role == latencyColumn && sheet.UnitUnder(header) == 0 {
		return ""
	}
	return unit
}

// hasRealHeader tells a header from a link between nodes with such names as a, node-1 or source.
func (l *edgeList) hasRealHeader(all []sheet.Row) bool {
	if min(l.columns[fromColumn], l.columns[toColumn]) < 0 || slices.ContainsFunc(l.header.Names, isData) {
		return false
	}
	if max(l.columns[latencyColumn], l.columns[bandwidthColumn]) >= 0 || slices.Contains(l.header.Renamed, true) {
		return true
	}
	from, to := l.header.Names[l.columns[fromColumn]], l.header.Names[l.columns[toColumn]]
	recurs := func(row sheet.Row) bool {
		cells, _ := l.header.Delimiter.Split(row.Text, nil)
		return row.Line != l.header.Line && (slices.Contains(cells, from) || slices.Contains(cells, to))
	}
	return len(from) > 1 && !strings.HasPrefix(sheet.Name(from), "node") && !slices.ContainsFunc(all, recurs)
}

func isData(cell string) bool { return amountCell.MatchString(cell) || strings.HasPrefix(cell, "{") }

func (l *edgeList) read(line string) (edge, error) {
	const remedy = "write two nodes, and then a latency such as 5ms and a bandwidth such as 1Gbit/s if you like"
	if strings.Contains(line, "{'") {
		return edge{}, errors.New("NetworkX's attributes are not read; " + remedy)
	}
	line = strings.TrimSuffix(strings.TrimSpace(line), "{}") // NetworkX writes this after a link with no attributes
	cells, err := l.header.Delimiter.Split(line, nil)
	if err != nil {
		return edge{}, err
	}
	for i, cell := range cells {
		switch {
		case cell == "" || slices.Contains(l.columns[:], i):
		case i >= len(l.header.Names):
			return edge{}, fmt.Errorf("the row has too many cells, %.40q; %s, or give %s",
				cells, remedy, l.layout.Key("delimiter", "';'"))
		case amountCell.MatchString(cell) && !slices.Contains(spareHeaders, sheet.Name(l.header.Names[i])):
			return edge{}, fmt.Errorf("the amounts under %.40q would be lost; call the column latency, bandwidth or unused, as in %s",
				l.header.Written[i], l.layout.Renaming(l.header.Written[i], "latency (ms)"))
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
		return edge{}, fmt.Errorf("the row lacks a node, as its cells are %.40q; %s, or give %s",
			cells, remedy, l.layout.Key("delimiter", "';'"))
	}
	if err != nil {
		return edge{}, fmt.Errorf("%w; %s. If the file has a header, %s says what its columns are",
			err, remedy, l.layout.Renaming("", "from", "to", "latency (ms)"))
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
