package cmd

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mitchellh/go-wordwrap"

	"github.com/gridweave/gridweave/internal/results/report"
)

var trailingSpace = regexp.MustCompile(`(?m) +$`)

// print writes lines to standard output, lining up the cells between their tabs.
func (a *app) print(lines []string) error {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	if err := errors.Join(err, w.Flush()); err != nil {
		return err
	}
	_, err = io.WriteString(a.stdout, trailingSpace.ReplaceAllString(text.String(), ""))
	return err
}

// wrap breaks prose into lines that fit a terminal.
func wrap(prose string) string { return wordwrap.WrapString(prose, 100) }

// tableLines joins each row's cells with tabs, which print lines up.
func tableLines(rows ...[]string) (lines []string) {
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "\t"))
	}
	return lines
}

// experimentLines is a table with its note, and then the verdict.
func experimentLines(t *report.Table, verdict []string) []string {
	lines := slices.Concat(tableLines(t.Header), tableLines(t.Rows...), []string{"", wrap(t.Note), ""})
	for _, sentence := range verdict {
		lines = append(lines, wrap(sentence))
	}
	if len(verdict) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func printJSON[T any](a *app, value *T) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
