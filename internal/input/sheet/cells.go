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

// A Delimiter is the text between the cells of a line.
type Delimiter string

// Spaces stands for any run of white space. It is the delimiter of a line that has no other.
const Spaces Delimiter = " "

// usualDelimiters need not be given. They are in order of preference.
const usualDelimiters = "|\t;, "

// DelimiterOf returns the delimiter that a line uses outside quotes. A comma counts only if there is no bar, tab or
// semicolon, since beside those it marks decimals or is text.
func DelimiterOf(line string) Delimiter {
	quoted := false
	best := strings.IndexByte(usualDelimiters, ' ')
	for _, r := range strings.TrimSpace(line) {
		if r == '"' {
			quoted = !quoted
		}
		if !quoted && strings.ContainsRune(usualDelimiters, r) {
			best = min(best, strings.IndexRune(usualDelimiters, r))
		}
	}
	return Delimiter(usualDelimiters[best : best+1])
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

// UnmarshalText also takes words for the two delimiters that are hard to type.
func (d *Delimiter) UnmarshalText(text []byte) error {
	switch given := string(text); {
	case given == "tab", given == `\t`:
		*d = "\t"
	case given == "space":
		*d = Spaces
	case given == "", strings.ContainsAny(given, "\"\r\n\x00\uFFFD"), Name(given) == given:
		return fmt.Errorf(`%q cannot divide cells; give the characters between them, as in ";" or "^|^", or tab or space`, given)
	default:
		*d = Delimiter(given)
	}
	return nil
}

// IsQuoting reports whether a cell that holds the delimiter can be expected in quotes, as spreadsheets write it.
// Slurm quotes nothing.
func (d Delimiter) IsQuoting() bool { return d == "," || d == ";" || d == "\t" || d == " " }

// Split returns a line's cells, trimmed, reusing the memory of cells. It returns none if all of them are empty.
func (d Delimiter) Split(line string, cells []string) ([]string, error) {
	cells = cells[:0]
	quoted := d.IsQuoting() && strings.Contains(line, `"`) || len(d) == 1 && strings.HasPrefix(line, `"`)
	switch {
	case !quoted && d == Spaces:
		return slices.AppendSeq(cells, strings.FieldsSeq(line)), nil
	case !quoted:
		cells = slices.AppendSeq(cells, strings.SplitSeq(line, string(d)))
	case strings.Count(line, `"`)%2 == 1:
		return nil, errors.New("a quotation mark is not closed on this line; close it, and keep each row on one line")
	default:
		rows := csv.NewReader(strings.NewReader(line))
		rows.Comma = rune(d[0])
		rows.LazyQuotes = true
		rows.TrimLeadingSpace = d != "\t"
		cells, _ = rows.Read() // lazy quotes leave nothing to refuse
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if d == ";" && len(cell) > 4 && thousands.MatchString(cells[i]) {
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

// A Row is a line of a table that is not blank.
type Row struct {
	Line     int
	Text     string
	Comments []Row // the comment lines since the row before, without their #
}

// Rows returns the lines of a small file that are not blank, and do not begin with #.
func Rows(file io.Reader) (rows []Row, err error) {
	text, err := Decode(file)
	if err != nil {
		return nil, err
	}
	const mostRows = 10_000_000
	lines := NewLines(text)
	for row := range lines.Rows {
		rows = append(rows, row)
		if len(rows) > mostRows {
			return nil, errors.New("the file has more than ten million rows; check that it is the one you meant")
		}
	}
	return rows, lines.Err()
}

// Trimmed returns a row's cells up to the last that is not empty.
func Trimmed(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// A spreadsheet writes these in place of a value. A row that begins with one is damaged, and is no comment.
var failedFormula = regexp.MustCompile(`^(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)[,;|\t]`)

// Rows yields the lines that are not blank, and do not begin with #.
func (l *Lines) Rows(yield func(Row) bool) {
	var comments []Row
	for l.Scan() {
		line := l.Text()
		if rest, is := strings.CutPrefix(strings.TrimSpace(line), "#"); is && !failedFormula.MatchString(rest) {
			comments = append(comments, Row{Line: l.Number, Text: rest})
		} else if strings.Trim(line, usualDelimiters+"\u00a0\"") != "" {
			if !yield(Row{l.Number, line, comments}) {
				return
			}
			comments = nil
		}
	}
}
