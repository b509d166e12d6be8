package workload

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// The fields of the Standard Workload Format, version 2.2. In each, -1 means unknown.
const (
	swfID = iota
	swfSubmit
	swfWait
	swfRunTime
	swfAllocated
	swfCPUTime
	swfUsedMemory
	swfRequested
	swfEstimate
	swfMemory // KiB for each processor
	swfStatus
	swfUser
	swfGroup
	swfExecutable
	swfQueue
	swfPartition
	swfPreceding
	swfThinkTime
	swfFields
)

var swfNames = [swfFields]string{
	"job number", "submit time", "wait time", "run time", "allocated processors", "CPU time", "used memory",
	"requested processors", "requested time", "requested memory", "status", "user", "group", "executable",
	"queue", "partition", "preceding job", "think time",
}

// swfParser takes little from the header, which real files get wrong or leave out.
type swfParser struct {
	*Trace
	fields     [swfFields]float64
	delimiter  sheet.Delimiter   // empty for white space
	partitions map[string]string // their names by number, if the file is one of ours
	parts      swfParts
}

// OwnSWF is the line that marks the files that we write. In others, a partition's name is free text.
const OwnSWF = "; Conversion: Gridweave"

var (
	declaredSize   = regexp.MustCompile(`^;\s*Max(Procs|Nodes):\s*(\d{1,3}(?:[,.' ]\d{3}){1,2}\b|\d{1,9})`)
	namedPartition = regexp.MustCompile(`^; Partition: (\d+) (.+)`)
)

// parse is a [lineParser].
func (p *swfParser) parse(line []byte) error {
	line = bytes.TrimSpace(line)
	if len(line) > 0 && (line[0] == ';' || line[0] == '#') {
		p.readComment(line)
		return nil
	}
	var err error
	if p.delimiter != "" {
		line, err = p.respell(line)
	}
	if len(line) == 0 && err == nil {
		return nil
	}
	p.Records++
	if err != nil {
		return err
	}
	rest, err := p.split(line)
	if err != nil {
		return err
	}
	if err := p.checkRanges(); err != nil {
		return err
	}
	part := p.part()
	if joined, err := p.parts.join(p.Trace, part); joined || err != nil {
		return err
	}
	f := &p.fields
	cores := f[swfRequested]
	if cores <= 0 {
		cores = f[swfAllocated]
	}
	neverRan := f[swfRunTime] == 0 && wasCancelledUnstarted(f[swfStatus], f[swfAllocated])
	if !p.admit(f[swfSubmit] >= 0, cores > 0, f[swfRunTime] >= 0 && !neverRan) {
		return nil
	}
	return p.accept(part, cores, len(rest) > 0)
}

func (p *swfParser) part() swfPart {
	part := swfPart{number: int64(p.fields[swfID]), status: p.fields[swfStatus], submit: -1, runTime: -1}
	if p.fields[swfSubmit] >= 0 {
		part.submit = clock.Time(p.duration(swfSubmit))
	}
	if p.fields[swfRunTime] >= 0 {
		part.runTime = p.duration(swfRunTime)
	}
	return part
}

// A machine's size is whole, so a mark before three digits is one for thousands.
var thousandsMarks = strings.NewReplacer(",", "", ".", "", "'", "", " ", "")

func (p *swfParser) readComment(line []byte) {
	if found := declaredSize.FindSubmatch(line); found != nil && (p.Declared == 0 || string(found[1]) == "Procs") {
		p.Declared, _ = strconv.Atoi(thousandsMarks.Replace(string(found[2])))
	}
	p.parts.readComment(line)
	p.headers.readComment(line)
	if string(line) == OwnSWF {
		p.partitions = map[string]string{}
	} else if found := namedPartition.FindSubmatch(line); found != nil && p.partitions != nil {
		p.partitions[string(found[1])] = string(found[2])
	}
}

// respell puts spaces between the fields of a line that a spreadsheet has saved with another delimiter.
func (p *swfParser) respell(line []byte) ([]byte, error) {
	cells, err := p.delimiter.Split(string(line), nil)
	if i := slices.Index(cells, ""); i >= 0 && i < swfFields {
		err = fmt.Errorf("field %d (%s) is empty; write -1 for what is unknown", i+1, swfNames[i])
	}
	return bytes.TrimSpace([]byte(strings.Join(cells, " "))), err
}

// origin returns the node of the record's partition.
func (p *swfParser) origin() (clock.ActorID, error) {
	// Usually the k-th partition is simply the k-th node, and going by way of names is slow.
	byNumber := p.settings.NodeFrom != "site" && len(p.settings.Sites) == 0 && len(p.partitions) == 0
	if k := int(p.fields[swfPartition]); byNumber && 1 <= k && k <= len(p.names) {
		return clock.ActorID(k - 1), nil
	}
	return p.nodeOf(p.site())
}

// site returns the record's partition: its name, if the file gives one that the grid knows, or else its number.
func (p *swfParser) site() string {
	number := strconv.Itoa(int(p.fields[swfPartition]))
	if name := p.partitions[number]; name != "" {
		_, mapped := p.origins[number]
		if _, known := p.origins[name]; known && !mapped || p.names == nil {
			return name
		}
	}
	return number
}

func (p *swfParser) accept(part swfPart, cores float64, extraColumns bool) error {
	f := &p.fields
	node := p.settings.Targets.First
	if p.readsOrigins() {
		var err error
		if node, err = p.origin(); err != nil {
			return err
		}
	}
	p.jobs.add(&record{
		submit: part.submit, runTime: part.runTime, estimate: p.duration(swfEstimate),
		memory: nodes.Bytes(min(math.Ceil(max(f[swfMemory], 0)*1024*cores), float64(nodes.MaxBytes))),
		cores:  int32(cores), node: node,
		user: int32(f[swfUser]), group: int32(f[swfGroup]), queue: int32(f[swfQueue]),
	}, part.number)
	p.parts.note(part, len(p.jobs.records)-1)
	p.countIf(f[swfRequested] <= 0, SizeFromAllocated)
	p.countIf(f[swfStatus] != swfCompleted && f[swfStatus] != -1, StatusIgnored)
	p.countIf(f[swfPreceding] > 0, DependencyIgnored)
	p.countIf(extraColumns, ExtraColumns)
	if extraColumns && f[swfStatus] > swfCancelled && p.settings.Format == "" {
		p.remarkOnce("it is read as SWF, but has more fields than SWF and a status that SWF lacks; " +
			"if it is another table, name its columns in order with \"columns\"")
	}
	return nil
}

func (p *swfParser) duration(field int) clock.Duration {
	return microseconds(max(p.fields[field], 0) * float64(clock.Second))
}

func (t *Trace) remarkOnce(remark string) {
	if !slices.Contains(t.Remarks, remark) {
		t.Remarks = append(t.Remarks, remark)
	}
}

func (p *swfParser) checkRanges() error {
	for _, field := range [...]int{swfID, swfAllocated, swfRequested, swfUser, swfGroup, swfQueue, swfPartition} {
		most := float64(math.MaxInt32)
		if field == swfID {
			most = 1<<53 - 1
		}
		if v := p.fields[field]; v != math.Trunc(v) || math.Abs(v) > most {
			return fmt.Errorf("field %d (%s) is %v, not a whole number up to %.0f; correct it", field+1, swfNames[field], v, most)
		}
	}
	for _, field := range [...]int{swfSubmit, swfRunTime, swfEstimate} {
		if v := p.fields[field]; v > clock.MaxInput.Seconds() {
			return fmt.Errorf("field %d (%s) is %v s, which is centuries; give times in seconds", field+1, swfNames[field], v)
		}
	}
	return nil
}

// split reads the record's numbers, and returns what follows them.
func (p *swfParser) split(line []byte) (rest []byte, err error) {
	for i := range p.fields {
		// Half the fields of a usual trace are unknown.
		if len(line) > 3 && string(line[:3]) == "-1 " {
			p.fields[i] = -1
			line = line[3:]
			continue
		}
		for len(line) > 0 && line[0] <= ' ' {
			line = line[1:]
		}
		if len(line) == 0 {
			return nil, fmt.Errorf("the record stops after %d of its %d fields, so the file may be cut off; "+
				"fetch it again, complete the line", i, swfFields)
		}
		value, length, ok := parseNumber(line)
		if !ok && bytes.ContainsRune(line[:length], ',') {
			if value, err = sheet.Number(string(line[:length])); err != nil {
				return nil, fmt.Errorf("field %d (%s): %w; write digits, and a point for decimals", i+1, swfNames[i], err)
			}
		} else if !ok {
			return nil, fmt.Errorf("field %d (%s) is %.40q, not a number; "+
				"write %d numbers between spaces, begin a comment with \";\"", i+1, swfNames[i], line[:length], swfFields)
		}
		p.fields[i] = value
		line = line[min(length+1, len(line)):]
	}
	return line, nil
}

var powersOfTen = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parseNumber reads the word with which the text begins. It reads short decimals itself, since strconv
// would take most of the time of reading a trace. Up to 15 digits, and their power of ten, are exact in a
// float64, so the quotient is what strconv would give.
func parseNumber(text []byte) (value float64, length int, ok bool) {
	i, sign := 0, 1.0
	if text[0] == '-' {
		i, sign = 1, -1
	}
	first := i
	point := -1     // the index of the decimal point
	var whole int64 // the digits, without the point
	for ; i < len(text); i++ {
		if digit := text[i] - '0'; digit <= 9 {
			whole = whole*10 + int64(digit)
		} else if text[i] == '.' && point < 0 && i > first {
			point = i
		} else {
			break
		}
	}
	if i > first && i-first <= 15 && (i == len(text) || text[i] <= ' ') {
		value = sign * float64(whole)
		if point >= 0 {
			value /= powersOfTen[i-point-1]
		}
		return value, i, true
	}
	for i < len(text) && text[i] > ' ' {
		i++
	}
	value, err := strconv.ParseFloat(string(text[:i]), 64)
	return value, i, err == nil && !bytes.ContainsAny(text[:i], "xXnN_") // no hexadecimal, Inf or NaN
}
