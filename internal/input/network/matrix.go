package network

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A matrix is a table of latencies, with a name above each column and before each row.
type matrix struct {
	header  *sheet.Header
	corner  string
	columns []string
	rows    []matrixRow
	shared  int   // how many rows have the name of a column
	err     error // of the first row that cannot be split
}

type matrixRow struct {
	line  int
	name  string
	cells []string
}

// findMatrix returns nil unless most of the rows under some header have the names of its columns, and the other way
// round. Some may not: Azure's matrix has regions with a row and no column.
func findMatrix(rows []sheet.Row, layout *sheet.Layout) *matrix {
	rows = withoutMarkdown(rows)
	var found *matrix
	layout.FindHeader(rows[:min(len(rows), mostTitles)], func(h *sheet.Header) int {
		if found != nil {
			return 0
		}
		if m := matrixUnder(h, rowsBelow(h, rows)); m.shared > 1 && 2*m.shared > max(len(m.rows), len(m.columns)) {
			found = m
			return 1
		}
		return 0
	})
	return found
}

var (
	markdownRow  = regexp.MustCompile(`^\s*\|(.*)\|\s*$`)
	markdownRule = regexp.MustCompile("^[-:| ]*---[-:| ]*$|^```")
)

// withoutMarkdown removes the frame, the fences and the bold type of a table in Markdown, in which some clouds publish.
func withoutMarkdown(rows []sheet.Row) (plain []sheet.Row) {
	for _, row := range rows {
		if inside := markdownRow.FindStringSubmatch(row.Text); inside != nil {
			row.Text = strings.ReplaceAll(inside[1], "**", "")
		}
		if !markdownRule.MatchString(row.Text) {
			row.Text = norm.NFC.String(row.Text)
			plain = append(plain, row)
		}
	}
	return plain
}

func matrixUnder(h *sheet.Header, rows []sheet.Row) *matrix {
	m := &matrix{header: h, columns: slices.Clone(sheet.Trimmed(h.Written))}
	named := map[string]string{} // the rows' names, by their small letters
	widest := 0
	for _, row := range rows {
		cells, err := h.Delimiter.Split(row.Text, nil)
		if err != nil {
			m.err = cmp.Or[error](m.err, &Error{row.Line, err})
			first, _, _ := strings.Cut(row.Text, string(h.Delimiter))
			cells = []string{strings.Trim(first, `" `)}
		}
		if len(cells) > 0 {
			m.rows = append(m.rows, matrixRow{row.Line, cells[0], cells[1:]})
			named[strings.ToLower(cells[0])] = cells[0]
			widest = max(widest, len(sheet.Trimmed(cells[1:])))
		}
	}
	switch {
	case len(m.columns) == 0:
	case amountCell.MatchString(m.columns[0]) && widest != len(m.columns):
		return m // this is a link between numbered nodes, with a weight
	case named[strings.ToLower(m.columns[0])] == "":
		// There need not be a corner: R writes none, and an empty one is lost between spaces.
		m.corner = m.columns[0]
		m.columns = m.columns[1:]
	}
	for i, column := range m.columns {
		name := named[strings.ToLower(column)]
		if name == "" {
			continue
		}
		m.shared++
		if !slices.ContainsFunc(m.rows, func(row matrixRow) bool { return row.name == column }) {
			m.columns[i] = name // headers are often put in capitals
		}
	}
	return m
}

var notLatency = regexp.MustCompile(`(?i)bandwidth|throughput|bps|(bits?|b)/s\b|\bkm\b`)

func (m *matrix) read(options *Options) (*Network, error) {
	switch {
	case m.err != nil:
		return nil, m.err
	case len(options.Rename) > 0:
		return nil, errors.New("the file is a matrix, whose columns cannot be renamed; remove topology.rename")
	case notLatency.MatchString(m.corner):
		return nil, errorAt(m.header.Line, "the corner says %.40q, but a matrix must hold latencies; "+
			"give bandwidths in an edge list", m.corner)
	}
	n := new(Network)
	unit := m.unit()
	n.Notices = []string{m.describe(unit, options.RoundTrip)}
	if err := m.addVertices(n); err != nil {
		return nil, err
	}
	latencies, err := m.latencies(n, cmp.Or(unit, "ms"))
	if err != nil {
		return nil, err
	}
	var d directions
	for _, from := range n.Vertices {
		for _, to := range n.Vertices {
			if from.Name != to.Name {
				d.add(Link{From: from.Name, To: to.Name, Line: from.Line, Latency: latencies[[2]string{from.Name, to.Name}]})
			}
		}
	}
	n.setLinks(&d, options.RoundTrip)
	return n, nil
}

// cornerUnit matches the whole of a corner, a word in brackets, or a last word in small letters: "US regions" has no unit.
var cornerUnit = regexp.MustCompile(`^(\pL+)$|[(\[](?:in )?(\pL+)[)\]]|\PL(\p{Ll}+)$`)

// unit returns the unit of time that the corner gives, or "".
func (m *matrix) unit() string {
	for _, parts := range cornerUnit.FindAllStringSubmatch(withMicroSign(m.corner), -1) {
		unit := strings.ToLower(cmp.Or(parts[1:]...))
		if seconds := sheet.UnitOf(unit); seconds > 0 && seconds <= 1 {
			return unit
		}
	}
	return ""
}

// withMicroSign replaces the Greek letter, which looks the same.
func withMicroSign(text string) string { return strings.ReplaceAll(text, "\u03bc", "\u00b5") }

func (m *matrix) describe(unit string, roundTrip bool) string {
	bare := "bare numbers are in " + cmp.Or(unit, "milliseconds")
	if roundTrip {
		return "it is read as a matrix of round trips, which are halved; " + bare
	}
	return "it is read as a matrix of one-way latencies; " + bare +
		"; if they are round trips, as clouds publish, set topology.round_trip to true"
}

var summary = regexp.MustCompile(`(?i)^((grand )?total|sum|mean|average|avg|median|min|max)\W*$`)

// addVertices goes by the order of the columns.
func (m *matrix) addVertices(n *Network) error {
	lines := map[string]int{}
	for _, row := range m.rows {
		if row.name == "" {
			return errorAt(row.line, "the row has no name; begin it with the name of a column")
		} else if lines[row.name] > 0 {
			return errorAt(row.line, "line %d is also the row of %q; keep one of the two", lines[row.name], row.name)
		}
		lines[row.name] = row.line
	}
	var unpaired []string
	for i, name := range m.columns {
		if name == "" || slices.Index(m.columns, name) < i {
			return errorAt(m.header.Line, "column %d has the name %q; give each column a name of its own", i+2, name)
		}
		if lines[name] == 0 {
			unpaired = append(unpaired, name)
		}
		n.Vertices = append(n.Vertices, Vertex{Name: name, Line: cmp.Or(lines[name], m.header.Line), IsSite: true})
	}
	for _, row := range m.rows {
		if !slices.Contains(m.columns, row.name) {
			unpaired = append(unpaired, row.name)
			n.Vertices = append(n.Vertices, Vertex{Name: row.name, Line: row.line, IsSite: true})
		}
	}
	if i := slices.IndexFunc(unpaired, summary.MatchString); i >= 0 {
		return errorAt(cmp.Or(lines[unpaired[i]], m.header.Line), "%q is no site; remove its row or column", unpaired[i])
	}
	n.note("there is only a row or only a column for %s; check the spelling", "site", unpaired)
	return nil
}

// latencies returns the values off the diagonal, by the names of their row and their column.
func (m *matrix) latencies(n *Network, unit string) (map[[2]string]clock.Duration, error) {
	latencies := map[[2]string]clock.Duration{}
	var zeros []string
	for _, row := range m.rows {
		if err := m.checkLength(row); err != nil {
			return nil, err
		}
		for i, cell := range sheet.Trimmed(row.cells) {
			column := m.columns[i]
			if column == row.name || sheet.IsMissing(cell) || strings.Trim(cell, "-–—") == "" {
				continue
			}
			switch latency, err := latencyIn(cell, unit); {
			case err != nil:
				return nil, errorAt(row.line, "under %.40q: %w; write a latency such as 12.5 or 12.5ms, or - for none", column, err)
			case latency == 0:
				zeros = append(zeros, Link{From: row.name, To: column}.Name())
			default:
				latencies[[2]string{row.name, column}] = latency
			}
		}
	}
	if len(latencies) == 0 {
		return nil, errors.New("the matrix has no latency off its diagonal; fill it in")
	}
	n.note("a latency of 0 counts as no value in %s", "cell", zeros)
	return latencies, nil
}

// checkLength lets a row be short only if it ends at the diagonal, since there is else no telling which cells it lacks.
func (m *matrix) checkLength(row matrixRow) error {
	diagonal := slices.Index(m.columns, row.name)
	endsAtDiagonal := diagonal >= 0 && (len(row.cells) == diagonal || len(row.cells) == diagonal+1)
	isShort := len(row.cells) < len(m.columns) && !endsAtDiagonal
	if isShort || len(sheet.Trimmed(row.cells)) > len(m.columns) {
		return errorAt(row.line, "the matrix has %d columns, and this row has %d; write - where there is no value, "+
			"and quote any cell that has the delimiter %q in it", len(m.columns), len(row.cells), m.header.Delimiter)
	}
	return nil
}

func latencyIn(cell, unit string) (clock.Duration, error) {
	cell = withMicroSign(strings.ReplaceAll(cell, "\u00a0", " "))
	if !amountCell.MatchString(cell) {
		return 0, fmt.Errorf("%.40q is not a latency", cell)
	}
	text, err := withUnit(cell, unit)
	if err != nil {
		return 0, err
	}
	return sheet.Duration(text, 1)
}
