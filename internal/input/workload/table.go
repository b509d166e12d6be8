package workload

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// tableParser reads every format whose columns have names: CSV, sacct's output and GWF.
type tableParser struct {
	*Trace
	separator sheet.Separator
	columns   [roles]column
	site      role // the column that says where a job is submitted
	above     int  // how many lines, up to the header, are yet to be skipped
	width     int  // how many cells the header has
	needed    int  // how many cells a row must have to reach the last column that is used

	cells []string // the current row
	err   error    // the first error in the current row
}

// parse is a [lineParser].
func (p *tableParser) parse(line []byte) (err error) {
	p.above--
	if p.above >= 0 {
		return nil
	}
	p.cells, err = p.separator.Split(string(line), p.cells)
	commented := len(line) > 0 && line[0] == '#'
	if len(p.cells) == 0 && err == nil || commented && (len(p.cells) != p.width || p.Format == "gwf") {
		return nil
	}
	p.Records++
	switch extra := p.cells[min(p.width, len(p.cells)):]; {
	case commented:
		p.skip(CommentedOut)
		return nil
	case err != nil:
		return err
	case len(p.cells) < p.needed:
		return fmt.Errorf("the row stops after %d of its %d cells, so the file may be cut off; complete it",
			len(p.cells), p.width)
	case p.Format != "gwf" && strings.Join(extra, "") != "":
		return fmt.Errorf("the row has %d cells and the header %d, so a cell may hold a %q; quote or remove it",
			len(p.cells), p.width, rune(p.separator))
	case p.isStep():
		p.skip(JobStep)
		return nil
	}
	return p.readJob()
}

// isStep tells Slurm's job steps, such as 7.0 and 7.batch, from PBS's jobs, such as 7.server.
func (p *tableParser) isStep() bool {
	_, step, _ := strings.Cut(p.cell(idRole), ".")
	return step == "batch" || step == "extern" ||
		p.Format == "sacct" && (step == "interactive" || strings.IndexAny(step, "0123456789") == 0)
}

func (p *tableParser) readJob() (err error) {
	p.err = nil
	requested := p.whole(requestedRole)
	r := record{
		submit: p.time(submitRole), runTime: p.runTime(), estimate: p.duration(estimateRole),
		cores: requested, node: p.settings.Targets.First,
	}
	allocated := requested
	if requested <= 0 || p.Format == "sacct" {
		allocated = p.whole(allocatedRole)
	}
	if requested <= 0 {
		r.cores = allocated
	}
	r.memory = p.memory(r.cores)
	if p.err == nil && p.admit(r.submit >= 0, r.cores > 0, r.runTime >= 0) {
		if p.settings.NodeFrom != "" {
			if r.node, err = p.nodeOf(norm.NFC.String(p.cell(p.site))); err != nil {
				return err
			}
		}
		r.user = p.owner(userRole)
		r.group = p.owner(groupRole)
		r.queue = p.owner(queueRole)
		p.add(&r, strings.Clone(p.cell(idRole)))
		status := strings.ToLower(p.cell(statusRole))
		p.countIf(max(r.user, r.group, r.queue) > firstNumbered, NamesNumbered)
		p.countIf(requested <= 0 && p.columns[requestedRole].index >= 0, SizeFromAllocated)
		p.countIf(status != "" && status != "1" && status != "completed" && status != "completed_successfully", StatusIgnored)
		p.countIf(allocated > r.cores, MoreAllocated)
	}
	return p.err
}

// unknown has the words that tables use for a missing value. An id or a site may really be called by one of them.
var unknown = []string{"-1", "-", "na", "n/a", "nan", "null", "none", "unknown", "unlimited", "partition_limit", "invalid"}

// cell returns the current row's text for a role, or "" if the value is unknown.
func (p *tableParser) cell(r role) string {
	i := p.columns[r].index
	if i < 0 {
		return ""
	}
	text := p.cells[i]
	if text != "" && (text[0] < '0' || text[0] > '9') &&
		(text == "-1" || r != idRole && r != p.site && slices.Contains(unknown, strings.ToLower(text))) {
		return ""
	}
	if len(text) > 1 && text[0] == '\'' && strings.ContainsRune("=+-@", rune(text[1])) {
		return text[1:] // it was marked as text for a spreadsheet
	}
	return text
}

func (p *tableParser) fail(r role, err error, remedy string) {
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("%s: %w; %s", p.columns[r].header, err, remedy)
	}
}

// whole reads a whole number. It returns -1 if the value is unknown, as do time, duration and runTime.
func (p *tableParser) whole(r role) int32 {
	text := p.cell(r)
	if text == "" {
		return -1
	}
	x, err := sheet.Number(text)
	if err == nil && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32) {
		err = fmt.Errorf("%v is not a whole number up to %d", x, math.MaxInt32)
	}
	p.fail(r, err, "write digits alone (sacct does with --noconvert)")
	return int32(max(min(x, math.MaxInt32), -1))
}

func (p *tableParser) time(r role) clock.Time {
	text := p.cell(r)
	if text == "" {
		return -1
	}
	t, err := p.times[r].Time(text, p.columns[r].unit)
	p.fail(r, err, "write seconds, or a date such as 2024-05-01 13:00:00")
	return t
}

func (p *tableParser) duration(r role) clock.Duration {
	text := p.cell(r)
	if text == "" {
		return -1
	}
	// Slurm means minutes and seconds by 1:30. With another separator, a spreadsheet may have meant hours and minutes.
	if p.Format == "sacct" && p.separator == '|' && strings.Count(text, ":") == 1 {
		text = "0:" + text
	}
	d, err := sheet.Duration(text, p.columns[r].unit)
	p.fail(r, err, "write seconds, or such as 1:30:00 or 90m")
	return d
}

func (p *tableParser) runTime() clock.Duration {
	if p.Format == "sacct" && (p.columns[startRole].index >= 0 && p.cell(startRole) == "" || p.cell(statusRole) == "PENDING") {
		return -1 // it never started, although its elapsed time is 0
	}
	if p.columns[runTimeRole].index >= 0 {
		return p.duration(runTimeRole)
	}
	start, end := p.time(startRole), p.time(endRole)
	if start < 0 || end < 0 {
		return -1
	}
	return end.Sub(start)
}

var slurmMemory = regexp.MustCompile(`^(\d+\.?\d*)([KMGTP]?)([nc?]?)$`)

// memory returns the memory of the whole job, or 0 if it is unknown.
func (p *tableParser) memory(cores int32) (size nodes.Bytes) {
	text := p.cell(memoryRole)
	if text == "" {
		return 0
	}
	var bytes float64
	switch parts := slurmMemory.FindStringSubmatch(text); {
	case p.columns[memoryRole].name == "reqmemory", p.columns[memoryRole].name == "requestedmemory":
		x, err := sheet.Number(text)
		p.fail(memoryRole, err, "write KiB for each processor")
		bytes = x * 1024 * float64(cores)
	case p.columns[memoryRole].name == "reqmem" && parts != nil:
		const perCPU = 1 << 31 // a flag of Slurm's, which some versions print as part of the number
		x, _ := sheet.Number(parts[1])
		if x >= perCPU && parts[2] == "M" {
			x -= perCPU
			parts[3] = "c"
		}
		bytes = x * float64(int64(1)<<(10*(1+strings.Index("KMGTP", cmp.Or(parts[2], "M")))))
		if parts[3] == "n" && x > 0 && p.columns[hostsRole].index < 0 {
			p.fail(memoryRole, fmt.Errorf("%.40q is for each node", text), "add the column NNodes")
		}
		bytes *= float64(map[string]int32{"": 1, "c": cores, "n": max(p.whole(hostsRole), 1)}[parts[3]])
	default:
		if x, err := sheet.Number(text); err == nil && p.columns[memoryRole].size != "" {
			text = strconv.FormatFloat(x, 'f', -1, 64) + p.columns[memoryRole].size
		}
		p.fail(memoryRole, size.UnmarshalText([]byte(text)), "correct it")
		return size
	}
	return nodes.Bytes(min(math.Ceil(max(bytes, 0)), float64(nodes.MaxBytes)))
}

// firstNumbered is below the numbers that stand for names, and above those that real systems use.
const firstNumbered = 2_000_000_000

// owner reads a user, a group or a queue. A name gets a number above firstNumbered, which the legend records.
func (p *tableParser) owner(r role) int32 {
	text := p.cell(r)
	if text == "" {
		return -1
	}
	if x, err := sheet.Number(text); err == nil && x == math.Trunc(x) && x >= 0 && x <= firstNumbered {
		return int32(x)
	}
	text = norm.NFC.String(text) // editors differ in how they store an accent
	column := map[role]string{userRole: "user", groupRole: "group", queueRole: "queue"}[r]
	legend := p.Numbered[column]
	if legend == nil {
		legend = Legend{}
		p.Numbered[column] = legend
	}
	if legend[text] == 0 {
		legend[strings.Clone(text)] = int32(firstNumbered + 1 + len(legend))
	}
	return legend[text]
}
