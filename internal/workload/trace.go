package workload

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridweave/gridweave/configs"
)

const (
	maxLineBytes     = 16 << 20
	maxMistakesShown = 5
	shortRecordBytes = 50
	maxRoom          = 1 << 24 // records
)

func openTrace(ctx context.Context, scenario *configs.Resolved, settings *configs.Workload, reading *Reading) (*replay, error) {
	file, err := os.Open(settings.Path)
	if err != nil {
		return nil, configs.Invalidf(settings.Path, "cannot read the trace: %v; check its permissions", errors.Unwrap(err))
	}
	defer file.Close()
	hash := sha256.New()
	text, err := decoded(io.TeeReader(file, hash))
	if err != nil {
		return nil, configs.Invalidf(settings.Path, "%v", err)
	}
	p := &replay{labels: map[int64]string{}}
	if info, err := file.Stat(); err == nil {
		// Growing would copy every record several times, and room that stays unused is never touched.
		room := min(info.Size()/shortRecordBytes, maxRoom)
		p.records, p.numbers = make([]record, 0, room), make([]int64, 0, room)
	}
	parser := swfParser{settings: settings, reading: reading, jobs: p}
	if err := parser.read(ctx, text); err != nil {
		return nil, err
	}
	reading.SHA256 = hex.EncodeToString(hash.Sum(nil))
	p.finish(scenario, settings, reading)
	reading.Path, err = filepath.Abs(settings.Path)
	return p, err
}

// decoded returns a file's text as UTF-8, whether or not it is gzipped or has a byte-order mark.
func decoded(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	var plain io.Reader = buffered
	// A file too short to peek at is plain text.
	switch magic, _ := buffered.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, damaged(err)
		}
		plain = unzipped
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")), bytes.HasPrefix(magic, []byte("BZh")),
		bytes.HasPrefix(magic, []byte("\xfd7zX")), bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		return nil, errors.New("the trace is compressed with zip, bzip2, xz or zstd; unpack it, or use gzip")
	}
	return transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), nil
}

func damaged(cause error) error {
	return fmt.Errorf("the trace is cut off or damaged (%w); fetch it again", cause)
}

// splitLines ends a line at LF, CRLF or a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if advance == 0 {
		line = bytes.TrimSuffix(data, []byte("\r")) // a LF may yet follow that one
	}
	if i := bytes.IndexByte(line, '\r'); i >= 0 {
		return i + 1, line[:i], nil
	}
	if advance == 0 {
		return 0, nil, err
	}
	return advance, line, err
}

func (p *swfParser) read(ctx context.Context, text io.Reader) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	lines.Split(splitLines)
	var mistakes []error
	number, bad := 0, 0
	place := func() string { return fmt.Sprintf("%s:%d", p.settings.Path, number) }
	for lines.Scan() {
		if number++; number%(1<<16) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		switch err := p.parse(lines.Bytes()); {
		case err == nil:
		case p.settings.OnError == "skip":
			p.reading.skip(Malformed)
		default:
			if bad++; bad <= maxMistakesShown {
				mistakes = append(mistakes, configs.Invalidf(place(), "%v, or add \"on_error: skip\" to the workload", err))
			}
		}
	}
	// What follows a damaged place is lost, so this is an error even under on_error: skip.
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		number++
		return configs.Invalidf(place(), "the line is longer than %d MiB; check that this is a trace", maxLineBytes>>20)
	} else if err != nil {
		return configs.Invalidf(place(), "%v", damaged(err))
	}
	if bad > maxMistakesShown {
		mistakes = append(mistakes, configs.Invalidf(p.settings.Path, "%d more lines like these; check that it is in the Standard Workload Format", bad-maxMistakesShown))
	}
	return errors.Join(mistakes...)
}
