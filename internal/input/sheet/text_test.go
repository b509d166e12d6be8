package sheet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, err := io.WriteString(zipper, text)
	if err := errors.Join(err, zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decoded(stored string) (string, error) {
	text, err := Decode(strings.NewReader(stored))
	if err != nil {
		return "", err
	}
	all, err := io.ReadAll(text)
	return string(all), err
}

func expectError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.40q gives the error %v, want %s", input, err, want)
	}
}

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	const littleEndian, bigEndian = "a\x00,\x00\xe9\x00", "\x00a\x00,\x00\xe9"
	for name, stored := range map[string]string{
		"UTF-8":                 "a,é",
		"marked UTF-8":          "\xef\xbb\xbfa,é",
		"little-endian":         littleEndian,
		"big-endian":            bigEndian,
		"marked little-endian":  "\xff\xfe" + littleEndian,
		"marked big-endian":     "\xfe\xff" + bigEndian,
		"gzipped":               gzipped(t, "a,é"),
		"gzipped in two pieces": gzipped(t, "a,") + gzipped(t, "é"),
		"gzipped UTF-16":        gzipped(t, littleEndian),
	} {
		if got, err := decoded(stored); err != nil || got != "a,é" {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
}

func TestAFileShorterThanAnySignatureIsText(t *testing.T) {
	for _, text := range []string{"", "1", "PK\n"} {
		if got, err := decoded(text); err != nil || got != text {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestOtherArchivesAndDamagedOnesAreRefused(t *testing.T) {
	whole := gzipped(t, strings.Repeat("1 2 3\n", 100))
	for stored, want := range map[string]string{
		"PK\x03\x04rest":       "unpack it",
		"BZh9rest":             "unpack it",
		"\xfd7zXZ\x00":         "unpack it",
		"\x28\xb5\x2f\xfdrest": "unpack it",
		whole[:5]:              "cut off or damaged",
		whole[:len(whole)-1]:   "cut off or damaged",
	} {
		_, err := decoded(stored)
		expectError(t, stored, err, want)
	}
}

func TestReadAllTakesExactlyItsLimit(t *testing.T) {
	full := strings.Repeat("x", 1<<20)
	if all, err := ReadAll(strings.NewReader(full), 1); err != nil || len(all) != len(full) {
		t.Errorf("%d bytes, %v", len(all), err)
	}
	_, err := ReadAll(strings.NewReader(full+"x"), 1)
	expectError(t, full, err, "more than 1 MiB")
}

// Reading a byte at a time puts the end of the buffer between a CR and its LF.
func TestLinesMayEndInAnyWay(t *testing.T) {
	const text = "a\nb\r\nc\rd\r\r\ne"
	want := []string{"a", "b", "c", "d", "", "e"}
	for _, reader := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		var got []string
		lines := NewLines(reader)
		for lines.Scan() {
			got = append(got, lines.Text())
			if lines.Number != len(got) {
				t.Errorf("line %d has the number %d", len(got), lines.Number)
			}
		}
		if lines.Err() != nil || !slices.Equal(got, want) {
			t.Errorf("lines %q, %v", got, lines.Err())
		}
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	text := strings.Repeat("x", maxLineBytes+1)
	lines := NewLines(strings.NewReader(text))
	if lines.Scan() {
		t.Error("the line was read")
	}
	expectError(t, text, lines.Err(), "longer than 16 MiB")
}
