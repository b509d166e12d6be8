package report

import (
	"bytes"
	"encoding/csv"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// A Table holds figures as a person reads them, rounded. The folder's own CSV files have every digit.
type Table struct {
	Name   string // the name of its files, without the extension
	Header []string
	Rows   [][]string
	Note   string
	// Labels is how many of the columns, from the first, hold text. The rest are set as numbers.
	Labels int

	group int // how many columns of numbers stay together if it is divided to fit a width; 0 if it is never divided
}

// mostRows bounds the tables that have a row for each node.
const mostRows = 10_000

func (t *Table) addFigures(label string, figures ...float64) {
	row := []string{label}
	for _, x := range figures {
		row = append(row, figure(x))
	}
	t.Rows = append(t.Rows, row)
}

// figure is empty for a number that does not exist.
func figure(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return human.Figure(x)
}

// IsNumber reports whether a column is set as numbers.
func (t *Table) IsNumber(column int) bool { return column >= t.Labels }

// OnPage returns as many rows as a browser lays out quickly.
func (t *Table) OnPage() [][]string { return t.Rows[:min(len(t.Rows), 400)] }

// all returns the header and the rows, with each cell escaped.
func (t *Table) all(escape func(string) string) (rows [][]string) {
	for _, row := range slices.Concat([][]string{t.Header}, t.Rows) {
		row = slices.Clone(row)
		for i := range row {
			row[i] = escape(row[i])
		}
		rows = append(rows, row)
	}
	return rows
}

var plainNumber = regexp.MustCompile(`^[-+]?[\d,]*\.?\d+%?$`)

func (t *Table) csv() []byte {
	out := bytes.NewBufferString("\uFEFF") // without a byte order mark, Excel misreads the ±
	// A buffer cannot fail.
	_ = csv.NewWriter(out).WriteAll(t.all(func(cell string) string {
		if plainNumber.MatchString(cell) {
			return cell
		}
		return results.Inert(cell)
	}))
	return out.Bytes()
}

var markdownSigns = regexp.MustCompile("[\\\\`*_~|<>\\[\\]&$]")

func (t *Table) markdown() []byte {
	escape := func(cell string) string { return markdownSigns.ReplaceAllString(cell, `\$0`) }
	var out bytes.Buffer
	for _, row := range slices.Insert(t.all(escape), 1, t.alignments(":--", "--:")) {
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	if t.Note != "" {
		out.WriteString("\n" + escape(t.Note) + "\n")
	}
	return out.Bytes()
}

func (t *Table) alignments(text, number string) []string {
	return append(slices.Repeat([]string{text}, t.Labels), slices.Repeat([]string{number}, len(t.Header)-t.Labels)...)
}
