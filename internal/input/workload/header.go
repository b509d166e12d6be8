package workload

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// firstRows returns the rows among which a header may be. A line that begins with a semicolon is a comment of SWF,
// unless the file has no records of SWF: it is then a row whose first cell is empty.
func firstRows(head []byte, hasRecords bool) (rows []sheet.Row) {
	counted := 0
	for row := range sheet.NewLines(bytes.NewReader(head)).Rows {
		isComment := strings.HasPrefix(strings.TrimSpace(row.Text), ";")
		if !isComment {
			counted++
		}
		if !isComment || !hasRecords && len(rows) < mostTitles {
			rows = append(rows, row)
		}
		if counted == mostTitles {
			break
		}
	}
	return rows
}

// findHeader returns the header of a table, or nil. HasRecords says whether a line could be a record of SWF or GWF.
func (t *Trace) findHeader(hasRecords bool) *sheet.Header {
	rows := firstRows(t.head, hasRecords)
	switch {
	case len(rows) == 0:
		return nil
	case t.settings.Columns != nil:
		sample := rows[max(slices.IndexFunc(rows, func(row sheet.Row) bool { return row.Text[0] != ';' }), 0)]
		return t.layout.NewHeader(t.layout.DelimiterOf(sample.Text), t.settings.Columns)
	case t.Format == "swf":
		return nil
	}
	// A title may look like a header, so the line that names the most columns wins.
	header := t.layout.FindHeader(rows, func(h *sheet.Header) int {
		known := knownColumns(h)
		if known < 2 || 2*known < min(len(h.Names), 6) || hasRecords && (h.Commented || len(h.Names) <= 3) ||
			h.Commented && h.Delimiter != t.layout.DelimiterOf(rows[0].Text) {
			return 0
		}
		return known
	})
	if header != nil || t.Format == "gwf" {
		return header
	}
	// A header that names too few columns is of use all the same, for the error to list them.
	header = t.layout.FindHeader(rows, func(h *sheet.Header) int {
		below := cellsBelow(h, rows)
		isAsWide := len(below) == len(h.Written) || h.Delimiter != " " && len(below) > 1
		if h.Commented || strings.HasPrefix(h.Text, "; ") || !standsOverFigures(h.Written, below) || !isAsWide {
			return 0
		}
		return len(h.Written)
	})
	if header == nil || !hasRecords || t.Format == "csv" || len(t.layout.Rename) > 0 {
		return header
	}
	below := cellsBelow(header, rows)
	switch {
	case len(header.Written) < swfFields || len(below) < swfFields:
	case slices.ContainsFunc(below[:swfStatus], isText):
		return header
	default:
		t.Remarks = append(t.Remarks, fmt.Sprintf("line %d is passed over, and the columns are taken to be those of SWF or GWF; "+
			"if they are not, say which is which, as in %s", header.Line, t.layout.Renaming("", "submit", "run_time", "cores")))
	}
	return nil
}

// standsOverFigures reports whether the cells are mostly words, and those below them have more numbers or dates.
func standsOverFigures(cells, below []string) bool {
	return 2*countFigures(cells) < len(cells) && countFigures(cells) < countFigures(below)
}

func countFigures(cells []string) (figures int) {
	for _, cell := range cells {
		if strings.IndexAny(strings.TrimPrefix(cell, "-"), "0123456789") == 0 {
			figures++
		}
	}
	return figures
}

// cellsBelow returns the cells of the first row below a header and its ruler.
func cellsBelow(h *sheet.Header, rows []sheet.Row) (cells []string) {
	if i := slices.IndexFunc(rows, func(row sheet.Row) bool { return row.Line > h.Line && !isRuler(row.Text) }); i >= 0 {
		cells, _ = h.Delimiter.Split(rows[i].Text, nil)
	}
	return cells
}

func knownColumns(h *sheet.Header) (known int) {
	found, _ := findColumns(h)
	for _, c := range found {
		if c.index >= 0 {
			known++
		}
	}
	return known
}

// A lineParser takes in one line of a trace. Its error ends with a remedy.
type lineParser func(line []byte) error

// newTable returns the parser of the rows below a header.
func (t *Trace) newTable(h *sheet.Header) (lineParser, error) {
	if isSacct(h) || isSacct(new(sheet.Layout).NewHeader(h.Delimiter, h.Written)) {
		t.Format = cmp.Or(t.Format, "sacct")
	}
	t.Format = cmp.Or(t.Format, "csv")
	columns, twice := findColumns(h)
	p := &tableParser{Trace: t, header: h, columns: columns, above: h.Line, site: siteRole}
	p.ruler = rulerBelow(h, t.head)
	if twice != nil {
		return nil, fmt.Errorf("two columns are called %q; keep one, or rename the other to %s. In all, %s",
			h.Names[twice.index], unusedName, h.Found())
	}
	if err := cmp.Or(h.CheckRenaming(), p.checkNewNames(), p.checkMissing()); err != nil {
		return nil, err
	}
	for _, c := range columns[:nodeListRole] {
		p.needed = max(p.needed, c.index+1)
	}
	if t.settings.NodeFrom == "partition" || !p.has(siteRole) {
		p.site = partitionRole
	}
	p.endsInFreeText, p.endsUnused = p.judgeEnd()
	p.prepareTimes()
	p.remarkOnColumns()
	return p.parse, nil
}

func (p *tableParser) has(r role) bool { return p.columns[r].index >= 0 }

func (p *tableParser) checkNewNames() error {
	for _, c := range readColumns(p.header) {
		isKnown := slices.ContainsFunc(headers[:], func(names []string) bool { return slices.Contains(names, c.name) })
		if c.renamed && !isKnown && c.name != unusedName {
			return fmt.Errorf("%q is renamed to %q, which is no column of a trace; use submit, run_time, cores, estimate, "+
				"memory, id, user, group, queue, partition, site, status, start, end or %s",
				c.header, p.header.Names[c.index], unusedName)
		}
	}
	return nil
}

func (p *tableParser) checkMissing() error {
	var missing []string
	if !p.has(submitRole) {
		missing = append(missing, "submit")
	}
	if !p.has(runTimeRole) && (!p.has(startRole) || !p.has(endRole)) {
		missing = append(missing, "run_time")
	}
	if !p.has(requestedRole) && !p.has(allocatedRole) {
		missing = append(missing, "cores")
	}
	if from := p.settings.NodeFrom; p.names != nil &&
		(from == "site" && !p.has(siteRole) || from == "partition" && !p.has(partitionRole)) {
		missing = append(missing, from)
	}
	if missing == nil {
		return nil
	}
	remedy := "say which is which, as in " + p.layout.Renaming("", missing...)
	if slices.Contains(missing, "run_time") {
		remedy += " (start and end may stand in for run_time)"
	}
	switch {
	case p.Format == "sacct" || p.ruler != nil:
		remedy += ", or export it with sacct --parsable2 --format=JobID,Submit,Elapsed,NCPUS and any others"
	case len(p.header.Written) < 3:
		remedy += ", or what divides the cells, as in " + p.layout.Key("delimiter", "':'")
	}
	return fmt.Errorf("the table has no column %s; %s; %s", strings.Join(missing, ", no "), p.header.Found(), remedy)
}

// prepareTimes gives each column of times its zone, and the order of day and month.
func (p *tableParser) prepareTimes() {
	var present []role
	for _, r := range []role{submitRole, startRole, endRole} {
		if i := p.columns[r].index; i >= 0 {
			p.times[r] = p.layout.Column(p.header.Names[i], p.header.Written[i])
			present = append(present, r)
		}
	}
	// One table writes all its dates alike, so a day above 12 in any of these columns settles them all.
	for row := range sheet.NewLines(bytes.NewReader(p.head)).Rows {
		if err := p.split(row.Text); row.Line <= p.header.Line || err != nil || len(p.cells) < p.needed || isRuler(row.Text) {
			continue
		}
		done := true
		for _, r := range present {
			for _, other := range present {
				p.times[r].Settle(p.cell(other))
			}
			done = done && (p.times[r].Settle(p.cell(r)) || r != submitRole && p.has(runTimeRole))
		}
		if done {
			return
		}
	}
}

func (p *tableParser) remarkOnColumns() {
	var unused []string
	for i, cell := range p.header.Written {
		isUsed := slices.ContainsFunc(p.columns[:], func(c column) bool { return c.index == i })
		if cell != "" && !isUsed && !p.header.Renamed[i] {
			unused = append(unused, strconv.Quote(cell))
		}
	}
	if unused != nil && p.Format != "gwf" {
		p.Remarks = append(p.Remarks, "these columns are not used: "+strings.Join(unused, ", "))
	}
	if p.columns[runTimeRole].name == "executiontime" {
		p.Remarks = append(p.Remarks, "its execution times are taken as those at speed 1, whatever they were measured on")
	}
	if p.Format == "sacct" && !p.has(idRole) {
		p.Remarks = append(p.Remarks, "without the column JobID, the steps of a job cannot be told from jobs; "+
			"add it, or export with --allocations")
	}
}

// errNoHeader is the error for a table in which no line could be a header.
func (t *Trace) errNoHeader(line string) error {
	return fmt.Errorf("no header names the columns, and the first line is %.200q; add a header with submit, run_time and "+
		"cores, or name the columns in order, as in %s, or say what divides the cells, as in %s",
		line, t.keyColumns("submit", "run_time", "cores"), t.layout.Key("delimiter", "':'"))
}

// keyColumns spells the key that gives a table these columns, for a message.
func (t *Trace) keyColumns(names ...string) string {
	if t.layout.ByFlags {
		return t.layout.Key("columns", strings.Join(names, ","))
	}
	return t.layout.Key("columns", "["+strings.Join(names, ", ")+"]")
}
