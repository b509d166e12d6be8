// Package sheet reads text and tables as people really save them.
//
// Its errors do not name the file, which the caller adds.
package sheet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 16 << 20
	// A gzipped file may expand to freeBytes plus maxExpansion times its size. Real logs expand some tens of
	// times, and a file that is made to exhaust memory expands a thousand times.
	maxExpansion = 300
	freeBytes    = 64 << 20
)

// Decode returns a file's text as UTF-8, whether it is gzipped or not, and in UTF-8 or UTF-16.
func Decode(file io.Reader) (io.Reader, error) {
	stored := &countingReader{Reader: file}
	buffered := bufio.NewReaderSize(stored, 64<<10)
	var plain io.Reader = buffered
	// A file too short to peek at is plain text.
	switch magic, _ := buffered.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, damaged(err)
		}
		plain = &boundedUnzipper{countingReader{Reader: unzipped}, stored}
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")), bytes.HasPrefix(magic, []byte("BZh")),
		bytes.HasPrefix(magic, []byte("\xfd7zX")), bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		return nil, errors.New("the file is a workbook, or is compressed with zip, bzip2, xz or zstd; " +
			"save it as text or unpack it, or use gzip")
	}
	text := bufio.NewReader(plain)
	start, err := text.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return transform.NewReader(text, unicode.BOMOverride(decoderFor(start))), nil
}

// decoderFor guesses the encoding of a text with no byte-order mark. In UTF-16, every other byte of ASCII text is 0.
func decoderFor(start []byte) transform.Transformer {
	switch {
	case len(start) < 4:
	case start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.Nop
}

func damaged(cause error) error {
	return fmt.Errorf("the file is cut off or damaged (%w); fetch it again", cause)
}

type countingReader struct {
	io.Reader
	bytes int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// A boundedUnzipper reads unzipped text, and fails once that is too large for the stored bytes that it came from.
type boundedUnzipper struct {
	countingReader
	stored *countingReader
}

func (f *boundedUnzipper) Read(p []byte) (int, error) {
	n, err := f.countingReader.Read(p)
	switch {
	case f.bytes > freeBytes+maxExpansion*f.stored.bytes:
		err = fmt.Errorf("the file expands more than %d times; if it is what you meant, unpack it first", maxExpansion)
	case err != nil && !errors.Is(err, io.EOF):
		err = damaged(err)
	}
	return n, err
}

// ReadAll returns a file's whole text, up to a limit.
func ReadAll(text io.Reader, mebibytes int64) ([]byte, error) {
	all, err := io.ReadAll(io.LimitReader(text, mebibytes<<20+1))
	if int64(len(all)) > mebibytes<<20 {
		return nil, fmt.Errorf("the file holds more than %d MiB; check that it is the one you meant", mebibytes)
	}
	return all, err
}

// Lines reads lines that end in LF, CRLF or a lone CR.
type Lines struct {
	*bufio.Scanner
	Number int // the current line's number, from 1
}

// NewLines returns the lines of a text that [Decode] has decoded.
func NewLines(text io.Reader) *Lines {
	l := &Lines{Scanner: bufio.NewScanner(text)}
	l.Buffer(make([]byte, 64<<10), maxLineBytes)
	l.Split(splitLines)
	return l
}

// Scan moves to the next line.
func (l *Lines) Scan() bool {
	l.Number++
	return l.Scanner.Scan()
}

// Err says why there are no more lines, unless the file has simply ended.
func (l *Lines) Err() error {
	if errors.Is(l.Scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the line is longer than %d MiB; check that this is the file you meant", maxLineBytes>>20)
	}
	return l.Scanner.Err()
}

func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if advance == 0 {
		line = bytes.TrimSuffix(data, []byte("\r")) // a CR at the end of the data may be the first half of a CRLF
	}
	if i := bytes.IndexByte(line, '\r'); i >= 0 {
		return i + 1, line[:i], nil
	}
	if advance == 0 {
		return 0, nil, err
	}
	return advance, line, err
}
