package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A role is what a column of a table says of a job.
type role int

const (
	idRole role = iota
	submitRole
	runTimeRole
	requestedRole
	allocatedRole
	estimateRole
	memoryRole
	hostsRole
	userRole
	groupRole
	queueRole
	partitionRole
	siteRole
	statusRole
	startRole
	endRole
	roles
)

// headers has the names for each role, the most fitting first: ours, Slurm's, GWF's, Batsim's and SWF's.
var headers = [roles][]string{
	idRole:      {"id", "jobid", "jobidraw", "job", "jobnumber"},
	submitRole:  {"submit", "submittime", "submissiontime", "subtime", "arrival", "arrivaltime"},
	runTimeRole: {"runtime", "elapsedraw", "elapsed", "executiontime", "duration"},
	requestedRole: {
		"cores", "reqcpus", "reqnprocs", "requestednumberofresources", "processors", "cpus", "procs",
		"requestedprocessors", "requestednumberofprocessors",
	},
	allocatedRole: {"ncpus", "alloccpus", "nprocs", "allocatedprocessors", "numberofallocatedprocessors"},
	estimateRole:  {"estimate", "timelimit", "timelimitraw", "reqtime", "requestedtime", "walltime"},
	memoryRole:    {"memory", "reqmem", "reqmemory", "requestedmemory"},
	hostsRole:     {"nnodes", "reqnodes"},
	userRole:      {"uid", "user", "userid"},
	groupRole:     {"gid", "group", "groupid", "account"},
	queueRole:     {"queue", "queueid", "qos", "queuenumber"},
	partitionRole: {"partition", "partitionid", "partitionnumber"},
	siteRole:      {"site", "origin", "origsiteid", "cluster", "node"},
	statusRole:    {"status", "state", "finalstate"},
	startRole:     {"start", "starttime"},
	endRole:       {"end", "endtime"},
}

// A column is where a role is found in a table.
type column struct {
	index  int     // -1 if the table has no such column
	header string  // as it is written
	name   string  // the header as [sheet.Name] gives it, without any unit
	unit   float64 // the seconds in a time that is written as a bare number
	size   string  // the unit of an amount of memory that is written as a bare number
}

// readHeader takes a unit from a header such as "run time (min)" or run_time_ms.
func readHeader(index int, header string) column {
	c := column{index: index, header: header, name: sheet.Name(header), unit: 1}
	switch name, unit := sheet.CutUnit(header); {
	case sheet.UnitOf(unit) > 0:
		c.name = name
		c.unit = sheet.UnitOf(unit)
	case strings.EqualFold(unit, "UTC"), strings.EqualFold(unit, "hh:mm:ss"):
		c.name = name
	case name == "memory" && strings.HasSuffix(strings.ToUpper(unit), "B"):
		c.name = name
		c.size = unit
	}
	if c.name == "timelimitraw" {
		c.unit = 60
	}
	return c
}

// findColumns gives each role the column with the most fitting name. Twice is a header that fits as well as another.
func findColumns(cells []string) (found [roles]column, twice string) {
	all := make([]column, len(cells))
	for i, cell := range cells {
		all[i] = readHeader(i, cell)
	}
	for r, names := range headers {
		found[r] = column{index: -1}
		best := len(names)
		for _, c := range all {
			if rank := slices.Index(names, c.name); rank == best {
				twice = c.header
			} else if rank >= 0 && rank < best {
				found[r] = c
				best = rank
			}
		}
	}
	return found, twice
}

func knownColumns(cells []string) (known int) {
	found, _ := findColumns(cells)
	for _, c := range found {
		if c.index >= 0 {
			known++
		}
	}
	return known
}

func isHeader(cells []string) bool {
	known := knownColumns(cells)
	return known >= 2 && 2*known >= min(len(cells), 6) // a title may have such a word or two
}

// A lineParser takes in one line of a trace. Its error ends with a remedy.
type lineParser func(line []byte) error

// newTable returns the parser of a table's rows. HeaderLine is the number of the header's line, or 0 if the file has none.
func (t *Trace) newTable(separator sheet.Separator, header []string, headerLine int) (lineParser, error) {
	columns, twice := findColumns(header)
	has := func(r role) bool { return columns[r].index >= 0 }
	missing := ""
	switch {
	case twice != "":
		return nil, fmt.Errorf("two columns are called %q; keep one", twice)
	case !has(submitRole):
		missing = "submit"
	case !has(runTimeRole) && (!has(startRole) || !has(endRole)):
		missing = "run_time (Elapsed)"
	case !has(requestedRole) && !has(allocatedRole):
		missing = "cores (NCPUS)"
	case t.names != nil && t.settings.NodeFrom == "site" && !has(siteRole),
		t.names != nil && t.settings.NodeFrom == "partition" && !has(partitionRole):
		missing = t.settings.NodeFrom
	}
	if missing != "" {
		return nil, fmt.Errorf("the table has no column %s; add it, or rename one of %.200s", missing, strings.Join(header, ", "))
	}
	p := &tableParser{Trace: t, separator: separator, columns: columns, above: headerLine, width: len(header), site: siteRole}
	for _, c := range columns {
		p.needed = max(p.needed, c.index+1)
	}
	if t.settings.NodeFrom == "partition" || !has(siteRole) {
		p.site = partitionRole
	}
	if isSacct(&columns) {
		t.Format = cmp.Or(t.Format, "sacct")
	}
	t.Format = cmp.Or(t.Format, "csv")
	if t.Format != "gwf" {
		t.remarkOnUnused(header, columns[:])
	}
	if columns[runTimeRole].name == "executiontime" {
		t.Remarks = append(t.Remarks, "its execution times are taken as those at speed 1, whatever they were measured on")
	}
	return p.parse, nil
}

// isSacct reports whether the columns have Slurm's own names for a job, its cores and its time.
func isSacct(columns *[roles]column) bool {
	is := func(r role, names ...string) bool { return slices.Contains(names, columns[r].name) }
	return is(idRole, "", "jobid", "jobidraw") && is(runTimeRole, "", "elapsed", "elapsedraw") &&
		(is(requestedRole, "reqcpus") || is(allocatedRole, "ncpus", "alloccpus"))
}

func (t *Trace) remarkOnUnused(header []string, columns []column) {
	var unused []string
	for i, cell := range header {
		if cell != "" && !slices.ContainsFunc(columns, func(c column) bool { return c.index == i }) {
			unused = append(unused, strconv.Quote(cell))
		}
	}
	if unused != nil {
		t.Remarks = append(t.Remarks, "these columns are not used: "+strings.Join(unused, ", "))
	}
}
