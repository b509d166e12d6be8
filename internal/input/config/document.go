package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

func readFile(path string) ([]byte, error) {
	const mostMebibytes = 256
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := sheet.Decode(file)
	if err != nil {
		return nil, err
	}
	return sheet.ReadAll(text, mostMebibytes)
}

// parseDocument returns the tree of a text in YAML or JSON, or nil if the text is empty.
func parseDocument(path string, text []byte) (*yaml.Node, error) {
	// An invalid byte at the very start may be UTF-16's byte-order mark, which the YAML decoder understands.
	if i := bytes.IndexRune(text, utf8.RuneError); i > 0 && !utf8.Valid(text) {
		line := 1 + bytes.Count(text[:i], []byte("\n"))
		return nil, Invalidf(at(path, line), "a character here is not UTF-8; save the file as UTF-8")
	}
	text = version12.ReplaceAll(respellJSON(text), []byte("${1}1.1"))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, syntaxError(path, text, err)
	}
	for {
		var another yaml.Node
		if err := decoder.Decode(&another); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(path, text, err)
		}
		if !isNull(another.Content[0]) {
			return nil, Invalidf(at(path, another.Line), "a second document begins here; keep one in a file")
		}
	}
	return expand(path, document.Content[0])
}

// version12 matches the directive for YAML 1.2, which the decoder refuses. It can be read as 1.1, because the two differ in
// what a value's text means, and that is decided here.
var version12 = regexp.MustCompile(`(?m)^(\x{FEFF}?%YAML[ \t]+)1\.2\b`)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// respellJSON rewrites the strings of a JSON text, since YAML lacks some of JSON's escapes. It moves
// nothing to another line.
func respellJSON(text []byte) []byte {
	plain := bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !json.Valid(plain) {
		return text
	}
	return jsonString.ReplaceAllFunc(plain, func(quoted []byte) []byte {
		var s string
		_ = json.Unmarshal(quoted, &s) // the text is valid
		return strconv.AppendQuote(nil, s)
	})
}

var yamlMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?(?s:(.*))`)

func syntaxError(path string, text []byte, err error) error {
	place, line, message := path, 1, err.Error()
	if parts := yamlMessage.FindStringSubmatch(message); parts != nil {
		message = parts[2]
		if parts[1] != "" {
			line, _ = strconv.Atoi(parts[1]) // it is digits
			place = at(path, line)
		}
	}
	// The decoder either stops at the tab without naming it, or names it and gives the line on which the value before it began.
	tab := firstTabbedLine(text, line)
	if tab == line && strings.Contains(message, "cannot start any token") || tab > 0 && strings.Contains(message, "tab character") {
		return Invalidf(at(path, tab), "not valid YAML: this line is indented with a tab; replace the file's tabs with spaces")
	}
	return Invalidf(place, "not valid YAML or JSON: %s; check the brackets, the quotes and the indentation", message)
}

var tabbed = regexp.MustCompile(`^[ -]*\t`)

// firstTabbedLine returns the number of the first line, from the given one on, that has a tab in its indentation, or 0.
func firstTabbedLine(text []byte, from int) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if number >= from && tabbed.Match(line) {
			return number
		}
	}
	return 0
}
