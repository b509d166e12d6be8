package cmd

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/internal/story/diagram"
)

// A fileFormat is a form in which a listing can be written to a file.
type fileFormat struct {
	write     func(io.Writer, *story.Listing) error
	isDiagram bool
}

func formatOf(path string) (fileFormat, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return fileFormat{writeListingCSV, false}, nil
	case ".svg":
		return fileFormat{diagram.WriteSVG, true}, nil
	case ".pdf":
		return fileFormat{diagram.WritePDF, true}, nil
	}
	return fileFormat{}, config.Invalidf(path,
		"the name must end in .csv, .svg or .pdf; for text or JSON, leave out -o and redirect the output")
}

// A listedLine is a row of the CSV file, and an object of the JSON.
type listedLine struct {
	Time    json.Number `json:"time,omitempty"`
	Event   string      `json:"event"`
	Actor   string      `json:"actor"`
	Peer    string      `json:"peer,omitempty"`
	Message string      `json:"message,omitempty"`
	Job     string      `json:"job,omitempty"`
	Left    json.Number `json:"left,omitempty"`
	Arrived json.Number `json:"arrived,omitempty"`
	Handled json.Number `json:"handled,omitempty"`
	Text    string      `json:"text,omitempty"`
}

var listingHeader = []string{"time", "event", "actor", "peer", "message", "job", "left", "arrived", "handled", "text"}

func listedLineOf(s *story.Listing, l *story.Line) listedLine {
	row := listedLine{Time: exactSeconds(l.At), Event: l.Kind.String(), Actor: s.Name(l.Actor), Text: l.Detail}
	if l.IsMessage() || l.IsOfLink() {
		row.Peer = s.Name(l.Peer)
	}
	if l.IsMessage() {
		row.Message = l.Subject
	} else {
		row.Job = l.Subject
	}
	if l.Kind == story.MessageLine {
		row.Left, row.Arrived, row.Handled = exactSeconds(l.Left), exactSeconds(l.Arrived), exactSeconds(l.Handled)
	}
	return row
}

// exactSeconds is empty for a time that never comes.
func exactSeconds(t clock.Time) json.Number {
	if t == clock.Never {
		return ""
	}
	return json.Number(strings.TrimSuffix(t.String(), "s"))
}

func writeListingCSV(w io.Writer, s *story.Listing) error {
	text := func(cell string) string { return results.Inert(story.OneLine(cell)) }
	table := csv.NewWriter(w)
	_ = table.Write(listingHeader) // The writer keeps its first error for the end.
	for _, l := range s.Lines {
		r := listedLineOf(s, l)
		_ = table.Write([]string{
			string(r.Time), r.Event, text(r.Actor), text(r.Peer), text(r.Message), text(r.Job),
			string(r.Left), string(r.Arrived), string(r.Handled), text(r.Text),
		})
	}
	table.Flush()
	return table.Error()
}

// writeListingJSON encodes one line at a time, since the whole text could be larger than the memory.
func writeListingJSON(w io.Writer, s *story.Listing) error {
	buffer := bufio.NewWriter(w) // It keeps its first error for Flush.
	_, _ = fmt.Fprintf(buffer, "{\n  \"digest\": %q,\n  \"lines\": [", s.Digest)
	separator := ""
	for _, l := range s.Lines {
		object, err := json.Marshal(listedLineOf(s, l))
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(buffer, "%s\n    %s", separator, object)
		separator = ","
	}
	_, _ = buffer.WriteString("\n  ]\n}\n")
	return buffer.Flush()
}
