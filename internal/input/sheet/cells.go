package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A Separator divides a line into cells. Spaces stands for any run of white space.
type Separator rune

// Spaces is the separator of a line that has no other.
const Spaces Separator = ' '

// SeparatorOf returns the separator that a line uses outside quotes. A comma counts only if there is no bar, tab or
// semicolon, since beside those it marks decimals or is text.
func SeparatorOf(line string) Separator {
	quoted := false
	best := strings.IndexByte(separators, ' ')
	for _, r := range strings.TrimSpace(line) {
		if r == '"' {
			quoted = !quoted
		}
		if !quoted && strings.ContainsRune(separators, r) {
			best = min(best, strings.IndexRune(separators, r))
		}
	}
	return Separator(separators[best])
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

// separators are in order of preference.
const separators = "|\t;, "

// Split returns a line's cells, trimmed, reusing the memory of cells. It returns none if all of them are empty.
func (s Separator) Split(line string, cells []string) ([]string, error) {
	cells = cells[:0]
	switch {
	case s == Spaces && !strings.Contains(line, `"`):
		return slices.AppendSeq(cells, strings.FieldsSeq(line)), nil
	case s == '|' && !strings.HasPrefix(line, `"`) || !strings.Contains(line, `"`): // Slurm itself quotes nothing
		cells = slices.AppendSeq(cells, strings.SplitSeq(line, string(rune(s))))
	case strings.Count(line, `"`)%2 == 1:
		return nil, errors.New("a quotation mark is not closed on this line; close it, and keep each row on one line")
	default:
		rows := csv.NewReader(strings.NewReader(line))
		rows.Comma = rune(s)
		rows.LazyQuotes = true
		rows.TrimLeadingSpace = s != '\t'
		cells, _ = rows.Read() // lazy quotes leave nothing to refuse
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if s == ';' && len(cell) > 4 && thousands.MatchString(cells[i]) {
			return nil, fmt.Errorf("between semicolons, the point in %q could mark thousands or decimals; remove it", cells[i])
		}
	}
	if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
		return cells[:0], nil
	}
	return cells, nil
}

// Name returns a header in small letters and digits alone, so that "Run Time" and run_time are one.
func Name(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// CutUnit divides a header such as "Run time (min)" or run_time_min into its [Name] and what may be a unit.
func CutUnit(header string) (name, unit string) {
	header = width.Fold.String(header) // East Asian keyboards give wide brackets
	i := strings.IndexAny(header, "([")
	if i < 0 {
		i = strings.LastIndexAny(header, "_ ")
	}
	if i <= 0 {
		return Name(header), ""
	}
	return Name(header[:i]), strings.Trim(header[i+1:], ")] ")
}

// SplitHeader is Split, but between spaces it keeps a unit in brackets with its name.
func (s Separator) SplitHeader(line string) (header []string) {
	cells, _ := s.Split(line, nil)
	for i, cell := range cells {
		if s == Spaces && i > 0 && strings.IndexAny(cell, "([") == 0 {
			header[len(header)-1] += " " + cell
		} else {
			header = append(header, cell)
		}
	}
	return header
}

// A Row is a line of a small table.
type Row struct {
	Line     int
	Text     string
	Comments []string // the comment lines since the row before, without their #
}

// Rows returns the lines of a small file that are not blank, and do not begin with #.
func Rows(file io.Reader) (rows []Row, err error) {
	text, err := Decode(file)
	if err != nil {
		return nil, err
	}
	const mostRows = 10_000_000
	var comments []string
	lines := NewLines(text)
	for lines.Scan() {
		line := lines.Text()
		if rest, is := strings.CutPrefix(strings.TrimSpace(line), "#"); is {
			comments = append(comments, rest)
		} else if strings.Trim(line, separators+"\u00a0\"") != "" {
			rows = append(rows, Row{lines.Number, line, comments})
			comments = nil
		}
		if len(rows) > mostRows {
			return nil, errors.New("the file has more than ten million rows; check that it is the one you meant")
		}
	}
	return rows, lines.Err()
}
