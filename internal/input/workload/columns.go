package workload

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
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
	dataRole // it has no headers, because [tableParser.findData] goes by the cells too
	hostsRole
	userRole
	groupRole
	queueRole
	bagRole
	partitionRole
	siteRole
	statusRole
	startRole
	endRole
	nodeListRole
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
	bagRole:       {"bag"},
	partitionRole: {"partition", "partitionid", "partitionnumber"},
	siteRole:      {"site", "origin", "origsiteid", "cluster", "node"},
	statusRole:    {"status", "state", "finalstate"},
	startRole:     {"start", "starttime"},
	endRole:       {"end", "endtime"},
	nodeListRole:  {"nodelist"},
}

// A column is where a role is found in a table.
type column struct {
	index   int      // -1 if the table has no such column
	header  string   // as it is written
	label   string   // the header, or what it is renamed to, without any factor
	name    string   // the header, or what it is renamed to, as [sheet.Name] gives it, without any unit
	unit    float64  // the seconds in a time that is written as a bare number; 0 if that is not known
	size    string   // the unit of an amount of memory or data that is written as a bare number
	scale   *big.Rat // the factor for its numbers; nil if there is none
	renamed bool
	zoned   bool // whether it names a time zone other than UTC
}

// timeRoles are those whose columns may hold dates.
var timeRoles = []role{submitRole, startRole, endRole}

func namesATime(name string) bool {
	return slices.ContainsFunc(timeRoles, func(r role) bool { return slices.Contains(headers[r], name) })
}

// readHeader takes a unit from a header such as "run time (min)" or run_time_ms.
func readHeader(header string) column {
	c := column{header: header, label: header, name: sheet.Name(header), unit: 1}
	name, unit := sheet.CutUnit(header)
	zone, _ := sheet.ZoneIn(unit)
	switch {
	case sheet.IsUsualUnit(unit):
		c.unit = sheet.UnitOf(unit)
	case strings.EqualFold(unit, "UTC"), strings.EqualFold(unit, "hh:mm:ss"):
	case zone != "" && sheet.IsBracketed(header) && namesATime(name):
		c.zoned = true
	case name == "memory" && strings.HasSuffix(strings.ToUpper(unit), "B"):
		c.size = sizeIn(unit)
	case name == dataHeader && sizeUnit.MatchString(unit):
		c.size = sizeIn(unit)
	case name == dataHeader && strings.EqualFold(unit, "bytes"):
		c.size = "B"
	case c.name == "timelimitraw":
		name = c.name
		c.unit = 60
	default:
		return c
	}
	c.name = name
	return c
}

var sizeUnit = regexp.MustCompile(`(?i)^([kmgtp]i?)?b$`)

// sizeIn restores the capitals of a unit such as mib, since many tables write their headers in small letters alone.
func sizeIn(unit string) string {
	if unit != strings.ToLower(unit) {
		return unit
	}
	return strings.Replace(strings.ToUpper(unit), "I", "i", 1)
}

// readRenamed keeps the unit of the header as it is written, unless the new name has one. A factor may well be meant to
// convert from that unit, so a column that is scaled keeps none.
func readRenamed(written, newName string) column {
	newName, scale := sheet.CutScale(newName)
	c, old := readHeader(newName), readHeader(written)
	c.header = written
	c.scale = scale
	c.renamed = true
	name, unit := sheet.CutUnit(newName)
	switch {
	case sheet.UnitOf(unit) > 0:
		c.name = name
		c.unit = sheet.UnitOf(unit)
	case scale != nil && (old.unit != 1 || sheet.UnitUnder(written) != 1 || c.holdsSizes()):
		c.unit = 0
	case c.holdsSizes() && c.size == "":
		_, size := sheet.CutUnit(written)
		c.size = sizeIn(sizeUnit.FindString(size))
	case old.unit != 1 && isKnown(old.name):
		c.unit = old.unit
	case c.unit == 1:
		c.unit = sheet.UnitUnder(written)
	}
	return c
}

func (c *column) holdsSizes() bool { return c.name == "memory" || c.name == dataHeader }

func isKnown(name string) bool {
	return slices.ContainsFunc(headers[:], func(names []string) bool { return slices.Contains(names, name) })
}

func readColumns(h *sheet.Header) []column {
	all := make([]column, len(h.Names))
	for i, name := range h.Names {
		if h.Renamed[i] {
			all[i] = readRenamed(h.Written[i], name)
		} else {
			all[i] = readHeader(name)
		}
		all[i].index = i
	}
	return all
}

// rank says how well the column fits a role with these names; less is better. What the user says comes first.
func (c *column) rank(names []string) (rank int, fits bool) {
	rank = slices.Index(names, c.name)
	switch {
	case rank < 0:
		return 0, false
	case c.renamed:
		return -1, true
	case c.zoned: // a file may give a time both in UTC and locally
		return len(names) + rank, true
	}
	return rank, true
}

// findColumns gives each role the column with the most fitting name. Twice is a column that fits as well as another.
func findColumns(h *sheet.Header) (found [roles]column, twice *column) {
	all := readColumns(h)
	for r, names := range headers {
		found[r] = column{index: -1}
		// A start or an end with a zone is only a last resort, so a table with run times may have any number of them.
		isSpare := (role(r) == startRole || role(r) == endRole) && found[runTimeRole].index >= 0
		best := math.MaxInt
		var rival *column
		for _, c := range all {
			switch rank, fits := c.rank(names); {
			case !fits, isSpare && c.zoned && !c.renamed:
			case rank == best && role(r) != nodeListRole:
				rival = &c
			case rank < best:
				found[r] = c
				best = rank
				rival = nil
			}
		}
		twice = cmp.Or(twice, rival)
	}
	return found, twice
}

// isSacct reports whether the columns have Slurm's own names for a job, its cores and its time.
func isSacct(h *sheet.Header) bool {
	columns, _ := findColumns(h)
	is := func(r role, names ...string) bool { return slices.Contains(names, columns[r].name) }
	return is(idRole, "", "jobid", "jobidraw") && is(runTimeRole, "", "elapsed", "elapsedraw") &&
		(is(requestedRole, "reqcpus") || is(allocatedRole, "ncpus", "alloccpus"))
}

// isSacctWithoutCores recognises an export that leaves the cores to a default, whose steps must still not be taken for jobs.
func isSacctWithoutCores(h *sheet.Header) bool {
	columns, _ := findColumns(h)
	return columns[requestedRole].index < 0 && columns[allocatedRole].index < 0 &&
		slices.Contains([]string{"elapsed", "elapsedraw"}, columns[runTimeRole].name) &&
		(h.Delimiter == "|" || slices.Contains([]string{"JobID", "JobIDRaw"}, columns[idRole].header))
}

// hasSWFNames reports whether a job's size has a name that only SWF or GWF gives it, so that a status that is
// a number is one of theirs.
func hasSWFNames(columns *[roles]column) bool {
	theirs := []string{
		"reqnprocs", "requestedprocessors", "requestednumberofprocessors", "allocatedprocessors", "numberofallocatedprocessors",
	}
	return slices.ContainsFunc(columns[:], func(c column) bool { return slices.Contains(theirs, c.name) })
}
