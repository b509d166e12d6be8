package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

// The fields of a line in the format of the simulators of Sparrow, Hawk, Eagle and Pigeon. Each line is a bag, and its times
// are seconds.
const (
	tasksSubmit = iota
	tasksCount
	tasksMean
	tasksDurations // the first of them
)

// isBag reports whether a line's fields are those of a bag. They may be as many as in a record of SWF, but have no -1 for
// what is unknown.
func isBag(fields []string) bool {
	// A line with more fields than this is of no other format, and may be so long that only its start has been read.
	const widest = 100
	start := fields[:min(len(fields), widest)]
	if len(fields) <= tasksDurations || countFigures(start) < len(start) || slices.Contains(start, "-1") {
		return false
	}
	count, err := sheet.Number(fields[tasksCount])
	return err == nil && (count == float64(len(fields)-tasksDurations) || len(fields) > widest)
}

// asBag divides a line at its blanks, or else at the delimiter with which a spreadsheet has saved it.
func (l headLine) asBag() (delimiter sheet.Delimiter, fields []string) {
	words, _ := sheet.Spaces.Split(l.text, nil)
	if cells := sheet.Trimmed(l.cells); isBag(cells) && !isBag(words) || len(words) == 1 {
		return l.delimiter, cells
	}
	return sheet.Spaces, words
}

var tasksFileName = regexp.MustCompile(`(?i)\.tr(\.gz)?$`)

// recogniseTasks sets the format if most of the first lines are bags, or the file's name says so. If it went by all of the
// lines, one wrong count would have the file read as SWF.
func (t *Trace) recogniseTasks(first []headLine) error {
	var records, bags, unknowns, likeSWF int
	for _, l := range first {
		_, fields := l.asBag()
		if isTitle(fields) {
			continue
		}
		records++
		switch {
		case slices.Contains(fields, "-1"):
			unknowns++
		case isBag(fields):
			bags++
		}
		if len(fields) == swfFields || len(fields) == gwfFields {
			likeSWF++
		}
	}
	isNamed := tasksFileName.MatchString(t.settings.Path) && 2*unknowns < records
	switch {
	case !isNamed && (bags == 0 || 2*bags < records):
	case t.settings.Columns != nil, t.findKnownHeader(firstRows(t.head, false), false) != nil:
	case isNamed || likeSWF < records:
		t.Format = "tasks"
	case bags == records:
		return fmt.Errorf("each line could list the tasks of a bag, or be a record of SWF or GWF; give %s, or give %s",
			t.layout.Key("format", "tasks"), t.layout.Key("format", "swf"))
	}
	return nil
}

// isTitle reports whether a line's fields are too few or too wordy for a bag, even a damaged one.
func isTitle(fields []string) bool {
	return len(fields) == 0 || countFigures(fields[:1]) == 0 && countFigures(fields) < tasksDurations
}

// tasksParser counts each task as a record, and a line that it cannot read as one.
type tasksParser struct {
	*Trace
	delimiter sheet.Delimiter
	lines     int // how many bags there have been, with those that were skipped
	fields    []string
	times     []clock.Duration // by field
}

func (t *Trace) newTasksParser(first []headLine) (lineParser, error) {
	switch {
	case t.names != nil && t.readsOrigins():
		return nil, errors.New("a list of tasks has no sites or partitions; give \"node_from: random\", or a node in its place")
	case t.settings.Columns != nil || len(t.layout.Rename) > 0 || t.layout.DateFormat != "":
		return nil, errors.New("the file is read as tasks, which has no columns to name and no dates; " +
			"remove what you say of them, or if it is a table, give " + t.layout.Key("format", "csv"))
	}
	p := &tasksParser{Trace: t, delimiter: t.layout.Delimiter}
	inTitles := true
	for _, l := range first {
		delimiter, fields := l.asBag()
		inTitles = inTitles && isTitle(fields)
		if inTitles {
			t.titles = append(t.titles, l.number)
		} else if isBag(fields) {
			p.delimiter = cmp.Or(p.delimiter, delimiter)
		}
	}
	if inTitles {
		t.titles = nil // with no bag below them, they are the mistake
	}
	p.delimiter = cmp.Or(p.delimiter, sheet.Spaces)
	return p.parse, nil
}

// parse is a [lineParser].
func (p *tasksParser) parse(line []byte) (err error) {
	p.fields, err = p.delimiter.Split(string(line), p.fields)
	p.fields = sheet.Trimmed(p.fields)
	if text := bytes.TrimSpace(line); len(text) > 0 && (text[0] == '#' || text[0] == ';' && p.delimiter != ";") {
		p.readComment()
		return nil
	}
	if len(p.fields) == 0 && err == nil {
		return nil
	}
	p.lines++
	if err == nil {
		err = p.readFields()
	}
	if err != nil {
		p.Records++
		return err
	}
	p.addBag()
	return nil
}

// readComment counts a comment that is all numbers after its first field. It is a bag that has been commented out, or whose
// submit time a spreadsheet has replaced by an error such as #REF!.
func (p *tasksParser) readComment() {
	if len(p.fields) > tasksDurations && countFigures(p.fields[1:]) == len(p.fields)-1 {
		p.lines++
		p.Records++
		p.skip(CommentedOut)
	}
}

// readFields checks the whole line before any task is added, so that a bag is never left with only some of them.
func (p *tasksParser) readFields() error {
	if len(p.fields) < tasksDurations {
		return fmt.Errorf("the line stops after %s, so the file may be cut off; "+
			"write a submit time, the number of tasks, their mean duration and the duration of each", human.Count(len(p.fields), "field"))
	}
	p.times = p.times[:0]
	for i, text := range p.fields {
		x, err := sheet.Number(text)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w; write digits, and a point for decimals", tasksFieldName(i), err)
		case i == tasksCount && (x < 1 || x != math.Trunc(x)):
			return fmt.Errorf("%s is %.40s; write a whole number from 1", tasksFieldName(i), text)
		case i == tasksCount && x != float64(len(p.fields)-tasksDurations):
			return fmt.Errorf("the line gives %.40s as its number of tasks, and has %s after their mean; "+
				"correct the number or the durations", text, human.Count(len(p.fields)-tasksDurations, "duration"))
		case x < 0 || x > clock.MaxInput.Seconds():
			return fmt.Errorf("%s is %.40s, which is negative or centuries; give times in seconds", tasksFieldName(i), text)
		}
		p.times = append(p.times, microseconds(x*float64(clock.Second)))
	}
	return nil
}

func tasksFieldName(index int) string {
	names := [...]string{"submit time", "number of tasks", "mean duration", "a task's duration"}
	return fmt.Sprintf("field %d (%s)", index+1, names[min(index, tasksDurations)])
}

func (p *tasksParser) addBag() {
	durations, bags := p.times[tasksDurations:], &p.jobs.bags
	r := record{submit: clock.Time(p.times[tasksSubmit]), cores: 1, node: p.settings.Targets.First, user: -1, group: -1, queue: -1}
	if p.settings.Cores != nil {
		r.cores = int32(p.settings.Cores[0])
	}
	if p.names == nil {
		r.node, _ = p.nodeOf("") // with no grid, any name is a site
	}
	r.bag = bags.add(strconv.Itoa(p.lines), nodes.Bag{Tasks: int32(len(durations)), Estimate: p.times[tasksMean]})
	bags.Firsts = append(bags.Firsts, int64(len(p.jobs.records)))
	for _, runTime := range durations {
		r.runTime = runTime
		p.add(&r, "")
	}
	p.Records += int64(len(durations))
}
