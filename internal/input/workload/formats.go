package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// gwfColumns are the first columns of the Grid Workloads Format. From the 17th on they differ from SWF's.
var gwfColumns = strings.Fields(`JobID SubmitTime WaitTime RunTime NProcs AverageCPUTimeUsed UsedMemory
	ReqNProcs ReqTime ReqMemory Status UserID GroupID ExecutableID QueueID PartitionID OrigSiteID LastRunSiteID`)

const (
	gwfFields  = 29
	mostTitles = 20 // lines above a header
)

// recognise tells the format from the start of the text, unless the scenario gives it. It returns the
// parser of a line, or nil for JSON.
func (t *Trace) recognise(head []byte) (lineParser, error) {
	t.Format = t.settings.Format
	switch start := bytes.TrimSpace(head); {
	case t.Format == "batsim" || t.Format == "" && bytes.HasPrefix(start, []byte("{")):
		t.Format = "batsim"
		return nil, nil
	case bytes.HasPrefix(start, []byte("<")):
		return nil, errors.New("this is XML or a web page, not a trace; " +
			"a SimGrid platform goes under nodes, as \"platform: FILE\"")
	case bytes.HasPrefix(start, []byte("SQLite")):
		return nil, errors.New("this is a database; use the trace's .gwf file")
	case bytes.Contains(head, []byte{0}):
		return nil, errors.New("this is not text; save it as UTF-8")
	}
	first := firstLines(head)
	if t.Format == "" {
		if err := t.recogniseTasks(first); err != nil {
			return nil, err
		}
	}
	if t.Format == "tasks" {
		return t.newTasksParser(first)
	}
	return t.recogniseLines(first)
}

// A headLine is one of the first lines of a file, from which its format is told.
type headLine struct {
	number    int
	text      string
	delimiter sheet.Delimiter
	cells     []string
}

func splitLine(number int, text string) headLine {
	l := headLine{number: number, text: strings.TrimSpace(text), delimiter: sheet.DelimiterOf(text)}
	l.cells, _ = l.delimiter.Split(text, nil)
	return l
}

// firstLines returns the first lines that are neither blank nor comments.
func firstLines(head []byte) (first []headLine) {
	for lines := sheet.NewLines(bytes.NewReader(head)); len(first) < mostTitles && lines.Scan(); {
		switch l := splitLine(lines.Number, lines.Text()); {
		case l.text == "":
		case l.text[0] == '#', l.text[0] == ';', len(l.cells) == 0 && !strings.Contains(l.text, `"`):
		default:
			first = append(first, l)
		}
	}
	return first
}

// isLongRecord reports whether the line has as many fields as a record of SWF, with a number for the submit time.
func (l headLine) isLongRecord() bool {
	isRecord := func(fields []string) bool { return len(fields) >= swfFields && !isText(fields[swfSubmit]) }
	return isRecord(l.cells) || isRecord(strings.Fields(l.text))
}

// isGWF tells a record of the Grid Workloads Format from one of SWF, by its width or by names where SWF has numbers.
func (l headLine) isGWF() bool {
	if len(l.cells) >= gwfFields && !slices.ContainsFunc(l.cells[:swfStatus], isText) {
		return true
	}
	isName := func(cell string) bool { return cell != "" && isText(cell) }
	return l.delimiter == "\t" && len(l.cells) >= swfFields && slices.ContainsFunc(l.cells[swfUser:swfFields], isName)
}

func (l headLine) isWorkflowHeader() bool {
	return len(l.cells) > 0 && sheet.Name(l.cells[0]) == "workflowid"
}

func (l headLine) beginsWithNumbers() bool {
	return len(l.cells) > 1 && !isText(l.cells[0]) && !isText(l.cells[1])
}

func isText(word string) bool {
	_, err := sheet.Number(word)
	return err != nil
}

func (t *Trace) recogniseLines(first []headLine) (lineParser, error) {
	if first == nil {
		return t.recogniseRecord(headLine{delimiter: sheet.Spaces})
	}
	if slices.ContainsFunc(first, headLine.isWorkflowHeader) {
		return nil, errors.New("this is OpenDC's format for workflows, whose tasks depend on each other; " +
			"use a trace of the Grid Workloads Archive")
	}
	record := slices.IndexFunc(first, headLine.isLongRecord)
	if header := t.findHeader(record >= 0); header != nil {
		return t.newTable(header)
	}
	if t.Format == "" && t.layout.Delimiter != "" && record < 0 {
		return nil, t.errNoHeader(first[0].text)
	}
	// A line that begins with a number is a damaged record, not a title.
	titles := first[:max(record, 0)]
	if slices.ContainsFunc(titles, headLine.beginsWithNumbers) {
		titles = nil
	}
	for _, l := range titles {
		t.titles = append(t.titles, l.number)
	}
	return t.recogniseRecord(first[max(record, 0)])
}

// recogniseRecord tells the format of a file with no header from its first record.
func (t *Trace) recogniseRecord(l headLine) (lineParser, error) {
	words := strings.Fields(l.text)
	if l.delimiter != "\t" && len(words) >= swfFields && !isText(words[swfID]) {
		// Spaces alone give a whole record, so any other delimiter on the line is part of a field.
		l.delimiter = sheet.Spaces
		l.cells = words
	}
	switch {
	case t.Format == "sacct", t.Format == "" && l.delimiter == "|":
		return nil, fmt.Errorf("this is sacct's output with no header, as its first line is %.200q; export it without --noheader, "+
			"or name its columns in order, as in %s", l.text, t.keyColumns("JobID", "Submit", "Elapsed", "NCPUS"))
	case t.Format == "gwf", t.Format == "" && l.isGWF():
		t.Format = "gwf"
		return t.newTable(t.layout.NewHeader(cmp.Or(t.layout.Delimiter, l.delimiter), gwfColumns))
	case l.delimiter == sheet.Spaces || l.delimiter == "\t":
		l.delimiter = ""
	case len(l.cells) < swfFields && t.Format == "":
		t.Format = "csv"
	}
	if t.Format == "csv" {
		return nil, t.errNoHeader(l.text)
	}
	t.Format = "swf"
	return (&swfParser{Trace: t, delimiter: l.delimiter}).parse, nil
}
