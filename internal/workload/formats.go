package workload

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/sheet"
)

// gwfColumns are the first of the Grid Workloads Format. From the 17th on they are not those of SWF.
var gwfColumns = strings.Fields(`JobID SubmitTime WaitTime RunTime NProcs AverageCPUTimeUsed UsedMemory ReqNProcs ReqTime ReqMemory Status
	UserID GroupID ExecutableID QueueID PartitionID OrigSiteID LastRunSiteID`)

const (
	gwfFields  = 29
	mostTitles = 20 // lines above a header
)

// recognise tells the format from the start of the text, unless the scenario gives it. It returns the
// parser of a line, or nil for JSON.
func (t *Trace) recognise(head []byte) (parse func(line []byte) error, err error) {
	t.Format = t.settings.Format
	switch start := bytes.TrimSpace(head); {
	case t.Format == "batsim" || t.Format == "" && bytes.HasPrefix(start, []byte("{")):
		t.Format = "batsim"
		return nil, nil
	case bytes.HasPrefix(start, []byte("<")):
		return nil, errors.New("this is XML or a web page, not a trace; a SimGrid platform goes under nodes, as \"platform: FILE\"")
	case bytes.HasPrefix(start, []byte("SQLite")):
		return nil, errors.New("this is a database; use the trace's .gwf file")
	case bytes.Contains(head, []byte{0}):
		return nil, errors.New("this is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")
	}
	first, lines := "", sheet.NewLines(bytes.NewReader(head))
	for seen := 0; seen < mostTitles && lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == ';' || line[0] == '#' {
			continue
		}
		separator := sheet.SeparatorOf(line)
		cells, _ := separator.Split(lines.Text(), nil)
		if len(cells) > 0 && sheet.Name(cells[0]) == "workflowid" {
			return nil, errors.New("this is OpenDC's format for workflows, whose tasks depend on each other; use a trace of the Grid Workloads Archive")
		}
		if t.Format != "swf" && t.settings.Columns == nil && isHeader(cells) {
			return t.newTable(separator, cells, lines.Number)
		}
		if seen++; len(cells) > 0 {
			first = cmp.Or(first, line)
		}
	}
	return t.recogniseRecord(first)
}

// recogniseRecord is for a file with no header.
func (t *Trace) recogniseRecord(line string) (parse func(line []byte) error, err error) {
	separator, words := sheet.SeparatorOf(line), strings.Fields(line)
	isText := func(word string) bool { _, _, ok := parseNumber([]byte(word)); return !ok }
	switch {
	case t.settings.Columns != nil:
		return t.newTable(separator, t.settings.Columns, 0)
	case t.Format == "gwf", t.Format == "" && (len(words) >= gwfFields && !slices.ContainsFunc(words[:swfStatus], isText) ||
		separator == '\t' && len(words) >= swfFields && slices.ContainsFunc(words[swfUser:swfFields], isText)):
		if t.Format = "gwf"; separator != '\t' {
			separator = sheet.Spaces
		}
		return t.newTable(separator, gwfColumns, 0)
	case t.Format == "sacct", t.Format == "" && separator == '|':
		return nil, errors.New("this is sacct's output with no header; export it without --noheader, or name its columns in order, as in \"columns: [JobID, Submit, Elapsed, NCPUS]\" or with --columns")
	}
	p := &swfParser{Trace: t}
	if cells, _ := separator.Split(line, nil); len(words) < swfFields && (separator == ';' || separator == ',') && len(cells) >= swfFields {
		p.respell = strings.NewReplacer(string(rune(separator)), " ", ",", ".")
	} else if t.Format == "csv" || t.Format == "" && len(words) < swfFields && separator != sheet.Spaces && len(cells) < swfFields && separator != '\t' {
		return nil, errors.New("no header names the columns; it needs submit, run_time and cores, or name them in order with \"columns\"")
	}
	t.Format = "swf"
	return p.parse, nil
}
