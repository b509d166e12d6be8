package network

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// spareHeaders are those of columns whose numbers are not amounts.
var spareHeaders = []string{"", "id", "index", sheet.Unused}

// An edgeList is the rows of a file of links, below any title and header.
type edgeList struct {
	rows   []sheet.Row
	layout *sheet.Layout
	header *sheet.Header // it has no cells if the file has no header
	columns
}

var (
	decimalComma = regexp.MustCompile(`^[^,\s]+ +[^,\s]+( +\d+([.,]\d+)?[^,\s]*)+$`)

	errNoEdges = errors.New("the edge list is empty; write two nodes on each line")
)

// mostTitles is how many rows are searched for the header of a table.
const mostTitles = 10

func readEdgeList(rows []sheet.Row, options *Options) (*Network, error) {
	list, err := newEdgeList(rows, &options.Layout)
	if err != nil {
		return nil, err
	}
	n := &Network{IsEdgeList: true}
	var d directions
	var diagonal []string
	known := map[string]bool{}
	for _, row := range list.rows {
		l, err := list.read(row)
		if err != nil && row.Line == rows[0].Line {
			err = fmt.Errorf("%w. If the file is a matrix, its first row and its first column need the same names", err)
		}
		switch earlier := d.find(l.From, l.To); {
		case err != nil:
			return nil, &Error{row.Line, err}
		case l.From == l.To:
			diagonal = append(diagonal, l.From)
			continue
		case earlier == nil:
			d.add(l)
		case earlier.Latency != l.Latency || earlier.Bandwidth != l.Bandwidth || !sameDelay(earlier.Delay, l.Delay):
			return nil, errorAt(row.Line, "line %d already links %q to %q, with other values; keep one of the two",
				earlier.Line, l.From, l.To)
		}
		for _, name := range []string{l.From, l.To} {
			if !known[name] {
				n.Vertices = append(n.Vertices, Vertex{Name: name, Line: row.Line, IsSite: true})
			}
			known[name] = true
		}
	}
	if d.links == nil {
		return nil, errors.New("every row links a node to itself; write two different nodes on each line")
	}
	n.note("the link to itself is ignored for %s", "vertex", diagonal)
	n.setLinks(&d, options.RoundTrip)
	return n, nil
}

func newEdgeList(rows []sheet.Row, layout *sheet.Layout) (*edgeList, error) {
	if len(rows) == 0 {
		return nil, errNoEdges
	}
	delimiter := layout.DelimiterOf(rows[0].Text)
	if layout.Delimiter == "" && decimalComma.MatchString(rows[0].Text) {
		delimiter = sheet.Spaces
	}
	l := &edgeList{rows, layout, layout.NewHeader(delimiter, nil), columns{index: [roles]int{0, 1, 2, 3, -1}}}
	header := layout.FindHeader(rows[:min(len(rows), mostTitles)], func(h *sheet.Header) int {
		// Any sentence may have "from" and "to" in it, so a comment is a header only if the rows need one.
		if _, err := l.read(rows[0]); h.Commented && err == nil || !l.under(h).hasRealHeader(rows) {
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

// under returns the part of the list that is below a header.
func (l *edgeList) under(h *sheet.Header) *edgeList {
	return &edgeList{rowsBelow(h, l.rows), l.layout, h, columnsOf(h)}
}

func rowsBelow(h *sheet.Header, rows []sheet.Row) []sheet.Row {
	for len(rows) > 0 && rows[0].Line <= h.Line {
		rows = rows[1:]
	}
	return rows
}

// hasRealHeader tells a header from a link between nodes with such names as a, node-1 or source.
func (l *edgeList) hasRealHeader(all []sheet.Row) bool {
	if min(l.index[fromColumn], l.index[toColumn]) < 0 || slices.ContainsFunc(l.header.Names, isData) {
		return false
	}
	if slices.Max(l.index[latencyColumn:]) >= 0 || slices.Contains(l.header.Renamed, true) {
		return true
	}
	from, to := l.header.Names[l.index[fromColumn]], l.header.Names[l.index[toColumn]]
	recurs := func(row sheet.Row) bool {
		cells, _ := l.header.Delimiter.Split(row.Text, nil)
		return row.Line != l.header.Line && (slices.Contains(cells, from) || slices.Contains(cells, to))
	}
	return len(from) > 1 && !strings.HasPrefix(sheet.Name(from), "node") && !slices.ContainsFunc(all, recurs)
}

func isData(cell string) bool { return amountCell.MatchString(cell) || strings.HasPrefix(cell, "{") }

const rowRemedy = "write two nodes, and then a latency such as 5ms and a bandwidth such as 1Gbit/s if you like"

// read leaves out the amounts of a link from a vertex to itself, which are often 0.
func (l *edgeList) read(row sheet.Row) (Link, error) {
	values, err := l.values(row.Text)
	if err != nil {
		return Link{}, err
	}
	link := Link{From: norm.NFC.String(values[fromColumn]), To: norm.NFC.String(values[toColumn]), Line: row.Line}
	for role := latencyColumn; role < roles && link.From != link.To; role++ {
		if err := link.setAmount(role, values[role], l.units[role]); err != nil {
			return Link{}, fmt.Errorf("%w; %s. If the file has a header, %s says what its columns are",
				err, rowRemedy, l.layout.Renaming("", "from", "to", "latency (ms)"))
		}
	}
	return link, nil
}

// values returns a line's cells by their roles.
func (l *edgeList) values(line string) (values [roles]string, _ error) {
	if strings.Contains(line, "{'") {
		return values, errors.New("NetworkX's attributes are not read; " + rowRemedy)
	}
	line = strings.TrimSuffix(strings.TrimSpace(line), "{}") // NetworkX writes this after a link with no attributes
	cells, err := l.header.Delimiter.Split(line, nil)
	if err != nil {
		return values, err
	}
	for i, cell := range cells {
		switch role := slices.Index(l.index[:], i); {
		case role >= 0:
			values[role] = cell
		case cell == "":
		case i >= len(l.header.Names):
			return values, fmt.Errorf("the row has too many cells, %.40q; %s, or give %s",
				cells, rowRemedy, l.layout.Key("delimiter", "';'"))
		case amountCell.MatchString(cell) && !slices.Contains(spareHeaders, sheet.Name(l.header.Names[i])):
			return values, fmt.Errorf("the amounts under %.40q would be lost; "+
				"call the column latency, bandwidth, migration delay or unused, as in %s",
				l.header.Written[i], l.layout.Renaming(l.header.Written[i], "latency (ms)"))
		}
	}
	if values[fromColumn] == "" || values[toColumn] == "" {
		return values, fmt.Errorf("the row lacks a node, as its cells are %.40q; %s, or give %s",
			cells, rowRemedy, l.layout.Key("delimiter", "';'"))
	}
	return values, nil
}
