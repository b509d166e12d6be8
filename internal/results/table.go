package results

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
)

const tableBuffer = 128 << 10

// table writes one CSV file. It prints cells itself, because encoding/csv would need a string for
// each, and writing is much of a run's time.
type table struct {
	file   io.WriteCloser
	buffer []byte
	digest hash.Hash
	row    int    // where the present row begins in the buffer
	extra  int    // where its extra columns begin, if the table has any
	hashed []byte // the rows without their extra columns, for the digest; nil if the table has no such columns
	err    error
}

func newTable(files Files, name, header string) (*table, error) {
	file, err := files.Create(name)
	return &table{file: file, buffer: []byte(header + "\n"), row: len(header) + 1, digest: sha256.New()}, err
}

// extend adds extra columns to a new table. They stay outside the digest.
func (t *table) extend(header string) {
	t.hashed = slices.Clone(t.buffer)
	t.buffer = append(t.buffer[:len(t.buffer)-1], ","+header+"\n"...)
	t.row = len(t.buffer)
}

// endDigest marks the end of the row's cells that the digest covers. The extra columns follow.
func (t *table) endDigest() { t.extra = len(t.buffer) }

// A formattedRow is the cells of a row, each with its comma, as another process has formatted them.
type formattedRow struct {
	cells []byte
	extra int // where the extra columns begin, if there are any
}

func (t *table) copyRow(row *formattedRow) error {
	t.extra = t.row + row.extra
	t.buffer = append(t.buffer, row.cells...)
	return t.endRow()
}

// endRow turns the comma after the last cell into a line break. It returns the first error in writing.
func (t *table) endRow() error {
	if t.hashed != nil {
		t.hashed = append(append(t.hashed, t.buffer[t.row:t.extra-1]...), '\n')
	}
	t.buffer[len(t.buffer)-1] = '\n'
	if len(t.buffer) >= tableBuffer {
		t.flush()
	}
	t.row = len(t.buffer)
	return t.err
}

func (t *table) flush() {
	if t.hashed == nil {
		t.digest.Write(t.buffer)
	} else {
		t.digest.Write(t.hashed)
		t.hashed = t.hashed[:0]
	}
	if t.err == nil {
		_, t.err = t.file.Write(t.buffer)
	}
	t.buffer = t.buffer[:0]
}

// close does nothing for a table that was never begun.
func (t *table) close() error {
	if t == nil {
		return nil
	}
	t.flush()
	return errors.Join(t.err, t.file.Close())
}

func (t *table) empty(cells int) {
	for range cells {
		t.buffer = append(t.buffer, ',')
	}
}

// word writes text that is known to need no escaping.
func (t *table) word(s string) { t.buffer = append(append(t.buffer, s...), ',') }

func (t *table) integer(n int64) { t.buffer = append(quantity.AppendInt(t.buffer, n), ',') }

func (t *table) duration(d clock.Duration) {
	t.buffer = append(quantity.AppendMillionths(t.buffer, int64(d)), ',')
}

func (t *table) time(at clock.Time) { t.duration(clock.Duration(at)) }

// decimal writes a number with up to six decimals.
func (t *table) decimal(x float64) { t.buffer = append(quantity.AppendRounded(t.buffer, x), ',') }

// optional leaves the cell empty unless the number exists.
func (t *table) optional(exists bool, x float64) {
	if exists {
		t.decimal(x)
	} else {
		t.empty(1)
	}
}

func (t *table) optionalDuration(exists bool, d clock.Duration) {
	if exists {
		t.duration(d)
	} else {
		t.empty(1)
	}
}

// ratio leaves the cell empty if the ratio does not exist.
func (t *table) ratio(sum, count float64) {
	if count == 0 {
		t.empty(1)
	} else {
		t.decimal(sum / count)
	}
}

// escapeFrom makes a cell of the user's text that was appended from the given offset on.
func (t *table) escapeFrom(offset int) {
	// Most ids are a number, or two numbers as in 7_3.
	if text := t.buffer[offset:]; slices.ContainsFunc(text, func(c byte) bool { return (c < '0' || c > '9') && c != '_' }) {
		t.buffer = append(t.buffer[:offset], escape(string(text))...)
	}
	t.buffer = append(t.buffer, ',')
}

// escape keeps text from breaking a row, or from being run as a formula by a spreadsheet.
func escape(text string) string {
	if text == "" {
		return ""
	}
	return quote(Inert(text))
}

// Inert marks text that a spreadsheet would take for a formula.
func Inert(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// isFormula reports whether a spreadsheet would run the text. It skips leading apostrophes, so that text which
// begins with one is marked too, and a reader can tell the mark from the user's own apostrophe.
func isFormula(text string) bool {
	trimmed := strings.TrimLeft(text, " '")
	if trimmed == "" || !strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return false
	}
	_, err := strconv.ParseInt(text, 10, 64)
	return err != nil
}

func quote(text string) string {
	if strings.ContainsAny(text, "\",;\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// energy writes a cell for each amount, all empty if there is no power model.
func (t *table) energy(metered bool, amounts ...energy.Joules) {
	if !metered {
		t.empty(len(amounts))
		return
	}
	for _, amount := range amounts {
		t.decimal(float64(amount))
	}
}
