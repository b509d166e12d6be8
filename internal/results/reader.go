package results

import (
	"bufio"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridweave/gridweave/clock"
)

// A Reader goes through a table row by row. Like a [bufio.Scanner] it keeps its first error, so
// cells can be read without a check each.
type Reader struct {
	Columns []string
	Cells   []string // of the present row, as written

	path  string
	file  *os.File
	csv   *csv.Reader
	index map[string]int
	line  int
	err   error
}

// Read opens one of the folder's tables. The reader must be closed.
func (s *Stored) Read(name string) *Reader {
	r := &Reader{path: s.Path(name), index: map[string]int{}}
	r.file, r.err = os.Open(r.path)
	if r.err != nil {
		return r
	}
	text := transform.NewReader(r.file, unicode.BOMOverride(transform.Nop))
	r.csv = csv.NewReader(bufio.NewReaderSize(text, tableBuffer))
	r.csv.ReuseRecord = true
	if !r.Next() {
		r.Failf("the table has no header")
	}
	r.Columns = slices.Clone(r.Cells)
	for i, column := range r.Columns {
		r.index[column] = i
	}
	return r
}

// Each visits the rows of a table, until there is an error.
func (s *Stored) Each(name string, visit func(*Reader)) error {
	r := s.Read(name)
	for r.Next() {
		visit(r)
	}
	return r.Close()
}

// Next reports whether there is a further row.
func (r *Reader) Next() bool {
	if r.err != nil {
		return false
	}
	cells, err := r.csv.Read()
	if failure, ok := errors.AsType[*csv.ParseError](err); ok {
		r.line, err = failure.StartLine, failure.Err
	}
	if err == nil {
		r.Cells = cells
		r.line, _ = r.csv.FieldPos(0)
	} else if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return err == nil
}

// Close returns the first error.
func (r *Reader) Close() error {
	_ = r.file.Close()
	if r.err != nil {
		return damaged(r.Place(), r.err)
	}
	return nil
}

// Place names the present row.
func (r *Reader) Place() string {
	if r.line == 0 {
		return r.path
	}
	return r.path + ":" + strconv.Itoa(r.line)
}

// Failf ends the reading, because the present row makes no sense.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// Has reports whether the table has a column.
func (r *Reader) Has(column string) bool {
	_, ok := r.index[column]
	return ok
}

// Text returns a cell as the user gave it.
func (r *Reader) Text(column string) string {
	i, ok := r.index[column]
	if !ok {
		r.Failf("the table has no column %s", column)
		return ""
	}
	if text, marked := strings.CutPrefix(r.Cells[i], "'"); marked && isFormula(text) {
		return text
	}
	return r.Cells[i]
}

// Number returns NaN for an empty cell.
func (r *Reader) Number(column string) float64 {
	text := r.Text(column)
	if text == "" {
		return math.NaN()
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		r.Failf("%s is %q, which is not a number", column, text)
		return 0
	}
	return x
}

// Int returns a cell that must hold a whole number that is not negative.
func (r *Reader) Int(column string) int64 {
	n, err := strconv.ParseUint(r.Text(column), 10, 62)
	if err != nil {
		r.Failf("%s is %q, which is not a count", column, r.Text(column))
		return 0
	}
	return int64(n)
}

// Time returns a cell that must hold a time.
func (r *Reader) Time(column string) clock.Time {
	seconds := r.Number(column)
	if !(seconds >= 0 && seconds < clock.Never.Seconds()) {
		r.Failf("%s is %q, which is not a time", column, r.Text(column))
		return 0
	}
	// The digits are read as an integer, because a float cannot hold the microseconds of centuries.
	whole, fraction, _ := strings.Cut(r.Text(column), ".")
	if n, err := strconv.ParseInt(whole+(fraction + "000000")[:6], 10, 64); err == nil {
		return clock.Time(n)
	}
	return clock.Time(math.Round(seconds * 1e6))
}

// Duration returns a cell that must hold a span.
func (r *Reader) Duration(column string) clock.Duration { return clock.Duration(r.Time(column)) }

// Cores returns a cell's intervals of cores, each as its first and the one after its last.
func (r *Reader) Cores(column string) (intervals [][2]int64) {
	for interval := range strings.FieldsSeq(r.Text(column)) {
		from, to, wide := strings.Cut(interval, "-")
		if !wide {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 62)
		last, lastErr := strconv.ParseUint(to, 10, 62)
		if firstErr != nil || lastErr != nil || last < first {
			r.Failf("%q is not an interval of cores", interval)
			return nil
		}
		intervals = append(intervals, [2]int64{int64(first), int64(last) + 1})
	}
	return intervals
}

// JobName returns the name of the row's job, as in "w0!12".
func (r *Reader) JobName() string { return r.Text("workload_name") + "!" + r.Text("job_id") }

// DigestColumns returns how many of a table's columns, from the first, the digest covers.
func DigestColumns(name string) int {
	header := map[string]string{JobsFile: jobsHeader, NodesFile: nodesHeader, MigrationsFile: migrationsHeader}[name]
	return len(strings.FieldsFunc(header, func(r rune) bool { return r == ',' }))
}

// Digest works out a run's digest from its tables.
func (s *Stored) Digest() (string, error) {
	digest := sha256.New()
	for _, name := range []string{JobsFile, NodesFile, MigrationsFile} {
		r := s.Read(name)
		sum := sha256.New()
		columns := DigestColumns(name)
		var line []byte
		for more := r.err == nil; more; more = r.Next() {
			line = line[:0]
			for _, cell := range r.Cells[:min(columns, len(r.Cells))] {
				line = append(append(line, quote(cell)...), ',')
			}
			sum.Write(append(line[:len(line)-1], '\n'))
		}
		if err := r.Close(); err != nil {
			return "", err
		}
		digest.Write(sum.Sum(nil))
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}
