package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// tableParser reads every format whose columns have names: CSV, sacct's output and GWF.
type tableParser struct {
	*Trace
	header  *sheet.Header
	ruler   [][]int // where each column begins and ends, if they have fixed widths
	columns [roles]column
	site    role // the column that says where a job is submitted
	above   int  // how many lines, up to the header, are yet to be skipped
	needed  int  // how many cells a row must have to reach the last column that is needed

	resources   *resourceColumns // nil if the table has none
	end         rowEnd
	hasSWFNames bool

	parts      swfParts
	resizing   map[slurmJob]int // the position of each job whose last record ended in a change of size
	firstWidth int              // how many cells the first row has

	cells      []string   // the current row
	err        error      // the first error in the current row
	rounded    bool       // whether a count in the current row has been rounded up
	lastSubmit clock.Time // that of the row before
}

func (p *tableParser) split(line string) (err error) {
	if p.ruler != nil {
		return p.cutByRuler(line)
	}
	p.cells, err = p.header.Delimiter.Split(line, p.cells)
	return err
}

// parse is a [lineParser].
func (p *tableParser) parse(line []byte) error {
	if p.Records == 0 {
		p.parts.readComment(line)
		p.headers.readComment(line)
	}
	p.above--
	if p.above >= 0 {
		return nil
	}
	err := p.split(string(line))
	commented := len(line) > 0 && line[0] == '#'
	if len(p.cells) == 0 && err == nil || commented && (len(p.cells) != len(p.header.Written) || p.Format == "gwf") {
		return nil
	}
	if p.continuesCell() {
		p.continued++
		return nil
	}
	p.Records++
	if commented {
		p.skip(CommentedOut)
		p.loseTask()
		return nil
	}
	if err == nil {
		err = p.readRow()
	}
	if err == nil {
		return nil
	}
	p.loseTask()
	if p.longerDelimiter() != "" {
		return fmt.Errorf("the row cannot be read with %q between its cells, and the header has %q there; give %s",
			p.header.Delimiter, p.longerDelimiter(), p.layout.Key("delimiter", "'"+p.longerDelimiter()+"'"))
	}
	return err
}

func (p *tableParser) readRow() error {
	if err := p.checkWidth(); err != nil {
		return err
	}
	if p.isStep() {
		p.skip(JobStep)
		return nil
	}
	if p.ruler != nil {
		if err := p.checkWhole(); err != nil {
			return err
		}
	}
	return p.readJob()
}

func (p *tableParser) checkWidth() error {
	width, delimiter := len(p.header.Written), p.header.Delimiter
	p.firstWidth = cmp.Or(p.firstWidth, len(p.cells))
	isShort := len(p.cells) < p.needed
	switch {
	case isShort:
	case p.Format == "gwf", !p.hasSurplus():
		return nil
	case p.mayBeTwoRows() && p.Format == "sacct":
		return fmt.Errorf("the row has %d cells and the header %d, so a line end may be lost; restore it, or "+freeTextRemedy,
			len(p.cells), width, p.layout.Key("delimiter", "'^|^'"))
	case p.end.isFreeText && !p.end.mayShift:
		p.overfull++
		return nil
	}
	cause := fmt.Sprintf("the row has %d cells and the header %d, so a cell may hold a %q", len(p.cells), width, delimiter)
	remedy := "quote or remove it"
	if isShort {
		cause = fmt.Sprintf("the row stops after %d of its %d cells, so the file may be cut off", len(p.cells), width)
		remedy = "complete it"
	}
	if p.Format == "sacct" && !delimiter.IsQuoting() {
		remedy = fmt.Sprintf(freeTextRemedy, p.layout.Key("delimiter", "'^|^'"))
		if isShort {
			cause += ", or a cell may hold a line end"
		}
	}
	return fmt.Errorf("%s; %s", cause, remedy)
}

func (p *tableParser) readJob() error {
	p.err = nil
	p.rounded = false
	requested := p.whole(requestedRole)
	r := record{submit: p.time(submitRole, p.lastSubmit), cores: requested, node: p.settings.Targets.First}
	p.lastSubmit = r.submit
	allocated := requested
	if requested <= 0 || p.Format == "sacct" {
		allocated = p.whole(allocatedRole)
	}
	if requested <= 0 {
		r.cores = allocated
	}
	takesDefault := r.cores <= 0 && p.settings.Cores != nil
	if takesDefault {
		r.cores = int32(p.settings.Cores[0])
	}
	r.runTime = p.runTime(r.submit)
	r.estimate = p.duration(estimateRole)
	r.memory = p.memory(r.cores)
	data := p.data()
	if p.err != nil {
		return p.err
	}
	if joined, err := p.joinPart(&r); joined || err != nil {
		return err
	}
	if !p.admit(r.submit >= 0, r.cores > 0, r.runTime >= 0) {
		p.loseTask()
		return nil
	}
	if err := p.accept(&r, data); err != nil {
		return err
	}
	status := strings.ToLower(p.cell(statusRole))
	p.countIf(max(r.user, r.group, r.queue) > firstNumbered, NamesNumbered)
	p.countIf(requested <= 0 && p.has(requestedRole) && !takesDefault, SizeFromAllocated)
	p.countIf(takesDefault && (p.has(requestedRole) || p.has(allocatedRole)), DefaultCores)
	p.countIf(p.rounded, RoundedUp)
	p.countIf(status != "" && status != "1" && status != "completed" && status != "completed_successfully", StatusIgnored)
	p.countIf(allocated > r.cores, MoreAllocated)
	return nil
}

// accept gives a job its node, needs, owners, bag and data, and adds it.
func (p *tableParser) accept(r *record, data nodes.Bytes) (err error) {
	if p.readsOrigins() {
		if r.node, err = p.nodeOf(norm.NFC.String(p.cell(p.site))); err != nil {
			return err
		}
	}
	if err := p.checkBag(r); err != nil {
		return err
	}
	if p.resources != nil {
		if err := p.addNeeds(); err != nil {
			return err
		}
	}
	r.user = p.owner(userRole)
	r.group = p.owner(groupRole)
	r.queue = p.owner(queueRole)
	p.joinBag(r)
	p.jobs.data.add(len(p.jobs.records), data)
	p.add(r, strings.Clone(p.cell(idRole)))
	p.noteJob(r)
	return nil
}

// unknown has further words for a missing value. An id or a site may really be called by one of them.
var unknown = []string{"unknown", "unlimited", "partition_limit", "invalid"}

// cell returns the current row's text for a role, or "" if the value is unknown.
func (p *tableParser) cell(r role) string {
	i := p.columns[r].index
	if i < 0 || i >= len(p.cells) {
		return ""
	}
	text := p.cells[i]
	if text != "" && (text[0] < '0' || text[0] > '9') &&
		(text == "-1" || r != idRole && r != p.site && (sheet.IsMissing(text) || slices.Contains(unknown, strings.ToLower(text)))) {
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
	if p.columns[r].scale != nil {
		count, rounded, err := p.columns[r].count(text)
		p.rounded = p.rounded || rounded
		p.fail(r, err, "correct it or the factor")
		return count
	}
	x, err := sheet.Number(text)
	if err == nil && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32) {
		err = fmt.Errorf("%v is not a whole number up to %d", x, math.MaxInt32)
	}
	p.fail(r, err, "write digits alone (sacct does with --noconvert)")
	return int32(max(min(x, math.MaxInt32), -1))
}

// numberOrUnknown reads a cell that is only evidence, so that anything but a number is -1 and no error.
func (p *tableParser) numberOrUnknown(r role) float64 {
	if x, err := sheet.Number(p.cell(r)); err == nil {
		return x
	}
	return -1
}

// time reads a time. Earliest decides between the two instants of a local time that the clocks show twice.
func (p *tableParser) time(r role, earliest clock.Time) clock.Time {
	text := p.measure(r)
	if text == "" {
		return -1
	}
	t, err := p.times[r].Time(text, p.columns[r].unit, earliest)
	if errors.Is(err, sheet.ErrNoUnit) {
		p.fail(r, err, p.askForUnit(r))
	} else if err != nil && p.err == nil {
		p.err = fmt.Errorf("%s: %w", p.columns[r].header, err)
	}
	return t
}

func (p *tableParser) duration(r role) clock.Duration {
	text := p.measure(r)
	if text == "" {
		return -1
	}
	// Slurm means minutes and seconds by 1:30. With another delimiter, a spreadsheet may have meant hours and minutes.
	if p.Format == "sacct" && !p.header.Delimiter.IsQuoting() && strings.Count(text, ":") == 1 {
		text = "0:" + text
	}
	d, err := sheet.Duration(text, p.columns[r].unit)
	if errors.Is(err, sheet.ErrNoUnit) {
		p.fail(r, err, p.askForUnit(r))
	} else if err != nil {
		p.fail(r, err, "write seconds, or such as 1:30:00 or 90m, or "+p.askForUnit(r))
	}
	return d
}

func (p *tableParser) askForUnit(r role) string {
	c := p.columns[r]
	name := c.name
	if given := p.header.Names[c.index]; sheet.Name(given) == name {
		name = given
	}
	if c.scale != nil {
		return "give the unit that the numbers have once they are scaled, as in " +
			p.layout.Renaming(c.header, c.label+" (s)"+strings.TrimPrefix(p.header.Names[c.index], c.label))
	}
	return "give the numbers' unit (ms, s, min, h or d), as in " + p.layout.Renaming(c.header, name+" (min)")
}

// runTime also returns -1 for a job that never started, although its elapsed time is 0.
func (p *tableParser) runTime(submit clock.Time) clock.Duration {
	if p.isWaiting() {
		return -1
	}
	runTime := clock.Duration(-1)
	if p.has(runTimeRole) {
		runTime = p.duration(runTimeRole)
	} else {
		start := p.time(startRole, submit)
		if end := p.time(endRole, start); start >= 0 && end >= 0 {
			runTime = end.Sub(start)
		}
	}
	if runTime == 0 && p.neverStarted() {
		return -1
	}
	return runTime
}

var slurmMemory = regexp.MustCompile(`^(\d+\.?\d*)([KMGTP]?)([nc?]?)$`)

// memory returns the memory of the whole job, or 0 if it is unknown.
func (p *tableParser) memory(cores int32) nodes.Bytes {
	text := p.measure(memoryRole)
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
		if parts[3] == "n" && x > 0 && !p.has(hostsRole) {
			p.fail(memoryRole, fmt.Errorf("%.40q is for each node", text), "add the column NNodes")
		}
		switch parts[3] {
		case "c":
			bytes *= float64(cores)
		case "n":
			bytes *= float64(max(p.whole(hostsRole), 1))
		case "?": // Slurm does not know what the amount is for
			bytes = 0
		}
	default:
		return p.size(memoryRole, text, "memory (MiB)")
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
