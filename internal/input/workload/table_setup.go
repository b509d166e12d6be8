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

// A lineParser takes in one line of a trace. Its error ends with a remedy.
type lineParser func(line []byte) error

// newTable returns the parser of the rows below a header.
func (t *Trace) newTable(h *sheet.Header) (lineParser, error) {
	if isSacct(h) || isSacctWithoutCores(h) || isSacct(new(sheet.Layout).NewHeader(h.Delimiter, h.Written)) {
		t.Format = cmp.Or(t.Format, "sacct")
	}
	t.Format = cmp.Or(t.Format, "csv")
	columns, twice := findColumns(h)
	p := &tableParser{Trace: t, header: h, columns: columns, above: h.Line, site: siteRole, resizing: map[slurmJob]int{}}
	p.ruler = rulerBelow(h, t.head)
	if twice != nil {
		return nil, fmt.Errorf("two columns are called %q; keep one, or rename the other to %s. In all, %s",
			h.Names[twice.index], sheet.Unused, h.Found())
	}
	err := cmp.Or(h.CheckRenaming(), p.checkNewNames(), p.checkMissing(), p.findResources(), p.findBags(), p.findData())
	if err != nil {
		return nil, err
	}
	for _, c := range p.columns[:nodeListRole] {
		p.needed = max(p.needed, c.index+1)
	}
	for _, index := range p.resources.used() {
		if !p.resources.optional {
			p.needed = max(p.needed, index+1)
		}
	}
	if t.settings.NodeFrom == "partition" || !p.has(siteRole) {
		p.site = partitionRole
	}
	p.end = p.judgeEnd()
	p.hasSWFNames = hasSWFNames(&columns)
	p.prepareTimes()
	p.remarkOnColumns()
	return p.parse, nil
}

func (p *tableParser) has(r role) bool { return p.columns[r].index >= 0 }

func (p *tableParser) checkNewNames() error {
	for _, c := range readColumns(p.header) {
		if !c.renamed {
			continue
		}
		if err := p.checkScale(&c); err != nil {
			return err
		}
		if !isKnown(c.name) && c.name != dataHeader && c.name != sheet.Unused && !isTRES(c.name) && !p.namesResource(&c) {
			return fmt.Errorf("%q is renamed to %q, which is no column of a trace; use submit, run_time, cores, estimate, "+
				"memory, data, id, user, group, queue, bag, partition, site, status, start, end or %s, "+
				"or for a resource gpus or gres/NAME",
				c.header, p.header.Names[c.index], sheet.Unused)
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
	if !p.has(requestedRole) && !p.has(allocatedRole) && p.settings.Cores == nil {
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
	if slices.Contains(missing, "cores") {
		remedy += ", or give every job the same cores, as in " + p.keyCores(1)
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
	var read []*sheet.Column
	for _, r := range timeRoles {
		if i := p.columns[r].index; i >= 0 {
			p.times[r] = p.layout.Column(p.header.Names[i], p.header.Written[i])
			present = append(present, r)
		}
		if r == submitRole || !p.has(runTimeRole) {
			read = append(read, &p.times[r])
		}
	}
	sheet.ShareZone(read...)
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
		isUsed := slices.ContainsFunc(p.columns[:], func(c column) bool { return c.index == i }) ||
			slices.Contains(p.resources.used(), i)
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
