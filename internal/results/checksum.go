package results

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A checksum is the CRC-32 of a text. It guards against accidents, not against forgery, and a second SHA-256 of
// jobs.csv would slow a run. Carriage returns do not count, because Git adds them to a folder's files on Windows.
type checksum uint32

func (c *checksum) Write(text []byte) (int, error) {
	for part := range bytes.SplitSeq(text, []byte{'\r'}) {
		*c = checksum(crc32.Update(uint32(*c), crc32.IEEETable, part))
	}
	return len(text), nil
}

func (c *checksum) String() string { return fmt.Sprintf("%08x", uint32(*c)) }

func checksumOfFile(path string) (string, error) {
	var sum checksum
	err := copyText(&sum, path)
	return sum.String(), err
}

// copyText passes over a file's byte order mark, as a [Reader] does.
func copyText(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	return err
}

// A JSON file that no other file lists vouches for itself: its last key is the checksum of all the text before that key.
const checksumKey = `"checksum":`

// withChecksum adds that key to the text of a JSON object.
func withChecksum(object json.RawMessage) []byte {
	body := bytes.TrimSpace(bytes.TrimSuffix(object, []byte("}")))
	return appendChecksum(append(body, ",\n  "...))
}

func appendChecksum(body []byte) []byte {
	var sum checksum
	_, _ = sum.Write(body)
	return fmt.Appendf(body, "%s %q\n}\n", checksumKey, &sum)
}

// matchesItsChecksum reports whether a text is as withChecksum returned it.
func matchesItsChecksum(text []byte) bool {
	text = bytes.ReplaceAll(text, []byte{'\r'}, nil)
	end := bytes.LastIndex(text, []byte(checksumKey))
	return end >= 0 && bytes.Equal(text, appendChecksum(text[:end:end]))
}
