package workload

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

const (
	maxMistakesShown = 5
	shortRecordBytes = 50      // few records are shorter, though lines may be
	maxReserved      = 1 << 24 // the most records for which memory is reserved before reading
	maxRecords       = 1 << 30
)

// A Trace is a file of jobs, in any format, as it is being read.
type Trace struct {
	*Reading
	Format   string
	Declared int               // the size of the machine, if the file gives one
	Sites    []string          // the sites that the file names, which stand for nodes when there is no grid
	Numbered map[string]Legend // by column
	// Resources names the entries of the jobs' needs. They are the grid's, or with no grid those that the file gives.
	Resources []string
	Calendar  Calendar

	settings    *config.Workload
	names       []string      // the names of the grid's nodes; nil when there is no grid
	specs       []*nodes.Spec // the grid's nodes; nil when there is no grid
	mostData    nodes.Bytes   // what a job may have; 0 when there is no grid
	layout      sheet.Layout
	head        []byte // the start of the text, until its format is told
	jobs        *replay
	bags        *tableBags // nil unless the file is a table that may have bags
	headers     calendarHeaders
	continued   int                      // how many lines went on with a cell of the row above
	overfull    int                      // how many rows had more cells than the header
	times       [roles]sheet.Column      // the state of a table's columns of times
	origins     map[string]clock.ActorID // the node of each site or partition
	unusedSites map[string]bool          // the entries of the setting "sites" that no job has had yet
	titles      []int                    // the numbers of the lines above the records, in a format that has no header
	mistakes    []error                  // the errors of the first few bad records
	bad         int                      // how many records were bad
}

// A Legend gives the numbers that stand for names.
type Legend map[string]int32

func openTrace(
	ctx context.Context, scenario *config.Resolved, index int, specs []*nodes.Spec, reading *Reading,
) (*replay, error) {
	settings := &scenario.Workloads[index]
	t := &Trace{
		Reading: reading, Resources: scenario.ResourceNames, settings: settings,
		names: scenario.Names, specs: specs, mostData: scenario.MostData(),
	}
	if err := t.readFile(ctx); err != nil {
		return nil, err
	}
	if err := t.reshape(scenario, pathOf(index)); err != nil {
		return nil, err
	}
	var aligned *alignment
	if settings.Align != "" && len(t.jobs.records) > 0 {
		var err error
		if aligned, err = t.alignment(); err != nil {
			return nil, scenario.Errorf(pathOf(index)+".align", "%v", err)
		}
	}
	t.jobs.finish(scenario, settings, aligned, reading)
	return t.jobs, nil
}

func (t *Trace) readFile(ctx context.Context) error {
	file, err := os.Open(t.settings.Path)
	if err != nil {
		return config.Invalidf(t.settings.Path,
			"cannot read the trace: %v; check its path and its permissions", errors.Unwrap(err))
	}
	defer file.Close()
	var size int64
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	hash := sha256.New()
	if err := t.read(ctx, io.TeeReader(file, hash), size); err != nil {
		return err
	}
	t.SHA256 = hex.EncodeToString(hash.Sum(nil))
	t.Path, err = filepath.Abs(t.settings.Path)
	return err
}

// roomFor guesses generously how many records a file has, from its size and its first lines. Too little room would have
// every record copied, and too much may be cleared, and so take memory.
func roomFor(size int64, head []byte) int64 {
	lineBytes := int64(len(head) / (bytes.Count(head, []byte{'\n'}) + 1))
	return min(size/max(lineBytes*9/10, shortRecordBytes), maxReserved)
}

func (t *Trace) read(ctx context.Context, file io.Reader, size int64) error {
	decoded, err := sheet.Decode(file)
	if err != nil {
		return config.Invalidf(t.settings.Path, "%v", err)
	}
	t.Numbered = map[string]Legend{}
	t.origins = map[string]clock.ActorID{}
	if t.readsOrigins() {
		t.mapSites()
	}
	const headBytes = 1 << 20
	text := bufio.NewReaderSize(decoded, headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return config.Invalidf(t.settings.Path, "%v", err)
	}
	t.jobs = &replay{labels: map[int64]string{}, needs: alike(t.settings.Needs), records: make([]record, 0, roomFor(size, head))}
	t.layout = t.settings.Layout()
	t.layout.ByFlags = t.names == nil
	t.head = head
	parse, err := t.recognise(head)
	t.head = nil
	if err := cmp.Or(err, t.checkLayout(head)); err != nil {
		return config.Invalidf(t.settings.Path, "%v", err)
	}
	if parse == nil {
		err = t.readBatsim(text)
	} else {
		err = t.readLines(ctx, text, parse)
	}
	t.settleBags()
	if err := t.settleCalendar(); err != nil {
		t.mistakes = append(t.mistakes, config.Invalidf(t.settings.Path, "%v", err))
	}
	t.times[submitRole].Aligned = t.settings.Align != "" || t.settings.TimeZero != ""
	t.Remarks = append(t.Remarks, t.times[submitRole].Remarks(&t.times[startRole], &t.times[endRole])...)
	t.remarkOnTotals()
	if t.continued > 0 {
		t.Remarks = append(t.Remarks, human.Count(t.continued, "line")+" taken as more of the free text in the row above")
	}
	if t.overfull > 0 {
		t.Remarks = append(t.Remarks,
			human.Count(t.overfull, "row")+" with more cells than the header: the surplus is taken as free text of the last column")
	}
	for _, s := range t.settings.Sites {
		if t.unusedSites[s.Name] {
			t.Remarks = append(t.Remarks, fmt.Sprintf("no job is from %q, which sites names", s.Name))
		}
	}
	if t.bad > maxMistakesShown {
		t.mistakes = append(t.mistakes, config.Invalidf(t.settings.Path,
			"%d more records like these; it was read as %s, and \"format\" can say otherwise",
			t.bad-maxMistakesShown, t.Format))
	}
	return errors.Join(append(t.mistakes, err)...)
}

var totalsLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)

// remarkOnTotals warns of the last row that a spreadsheet may have added, which would be a job as large as all the others.
func (t *Trace) remarkOnTotals() {
	if id := t.jobs.labels[int64(len(t.jobs.records)-1)]; totalsLabel.MatchString(id) {
		t.Remarks = append(t.Remarks, fmt.Sprintf("the last row is read as a job called %q; if it holds totals, remove it", id))
	}
}

// checkLayout refuses what the user says about a table, if the file is none.
func (t *Trace) checkLayout(head []byte) error {
	l := &t.layout
	switch {
	case t.settings.Arrays == "bags" && t.bags == nil:
		return fmt.Errorf("the file is read as %s, which has no job arrays; remove %s", t.Format, l.Key("arrays", "bags"))
	case t.Format != "swf" && t.Format != "batsim" || t.settings.Columns != nil:
	case len(bytes.TrimSpace(head)) == 0: // an empty file has no format, and is reported as holding no record
	case len(l.Rename) > 0 || l.Delimiter != "" || l.DateFormat != "":
		return fmt.Errorf("the file is read as %s, which has no columns to rename, no delimiter and no dates; "+
			"remove what you say of them, or if it is a table, give %s", t.Format, l.Key("format", "csv"))
	case t.settings.Cores != nil:
		return fmt.Errorf("the file is read as %s, and only a table takes a default for its cores; "+
			"remove %s, or convert the file to csv", t.Format, t.keyCores(t.settings.Cores[0]))
	case l.TimeZone != "" && t.settings.Align == "" && !l.ByFlags:
		t.Remarks = append(t.Remarks, "the time zone given has no effect without align, since the times are numbers")
	}
	return nil
}

// keyCores spells the key that gives jobs their default size, for a message.
func (t *Trace) keyCores(cores int) string {
	if t.layout.ByFlags {
		return t.layout.Key("default_cores", strconv.Itoa(cores))
	}
	return t.layout.Key("cores", strconv.Itoa(cores))
}

// readsOrigins reports whether the file says where each job is submitted.
func (t *Trace) readsOrigins() bool {
	return t.settings.NodeFrom != "" && !t.settings.HasRandomOrigins()
}

func (t *Trace) mapSites() {
	for id, name := range t.names {
		if _, notNumber := strconv.Atoi(name); notNumber != nil || t.settings.NodeFrom == "site" {
			t.origins[name] = clock.ActorID(id)
		}
	}
	t.unusedSites = map[string]bool{}
	for _, s := range t.settings.Sites {
		t.origins[s.Name] = s.Origin
		t.unusedSites[s.Name] = true
	}
}

func (t *Trace) readLines(ctx context.Context, text io.Reader, parse lineParser) error {
	lines := sheet.NewLines(text)
	place := func() string { return fmt.Sprintf("%s:%d", t.settings.Path, lines.Number) }
	for lines.Scan() {
		if lines.Number%(1<<16) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(t.jobs.records) > maxRecords {
			return config.Invalidf(place(), "the trace has more than %d jobs; cut it", maxRecords)
		}
		if slices.Contains(t.titles, lines.Number) {
			continue
		}
		if err := parse(lines.Bytes()); err != nil {
			t.refuse(place, err)
		}
	}
	// What follows a damaged place is lost, so this is an error even under on_error: skip.
	if err := lines.Err(); err != nil {
		return config.Invalidf(place(), "%v", err)
	}
	return nil
}

// refuse skips a bad record, or keeps its error, as the settings say. The error must end with a remedy.
func (t *Trace) refuse(place func() string, err error) {
	remedy := `add "on_error: skip" to the workload`
	if t.names == nil {
		remedy = "add --skip-errors"
	}
	if t.settings.OnError == "skip" {
		t.skip(Malformed)
		return
	}
	t.bad++
	if t.bad <= maxMistakesShown {
		t.mistakes = append(t.mistakes, config.Invalidf(place(), "%v, or %s", err, remedy))
	}
}

// nodeOf returns where the jobs of a site or a partition are submitted.
func (t *Trace) nodeOf(site string) (clock.ActorID, error) {
	if node, known := t.origins[site]; known {
		delete(t.unusedSites, site)
		return node, nil
	}
	if t.names == nil {
		t.origins[site] = clock.ActorID(len(t.Sites))
		t.Sites = append(t.Sites, site)
		return t.origins[site], nil
	}
	switch k, err := strconv.Atoi(site); {
	case err != nil || t.settings.NodeFrom == "site":
		return 0, fmt.Errorf("the %s %.40q is no node; name a node so, map it with \"sites: [{name: %.40s, node: NAME}]\"",
			t.settings.NodeFrom, site, site)
	case k < 1:
		return 0, fmt.Errorf("the partition is %v, and sites count from 1; "+
			"renumber them, submit everything at one node with \"node: NAME\"", k)
	case k > len(t.names):
		return 0, fmt.Errorf("partition %v is no node, as the grid has nodes for 1 to %d; "+
			"add nodes, submit everything at one with \"node: NAME\"", k, len(t.names))
	default:
		return clock.ActorID(k - 1), nil
	}
}

// add appends a job whose id is any text. A job with no id is numbered by its position.
func (t *Trace) add(r *record, id string) {
	number, err := strconv.ParseInt(id, 10, 64)
	if id == "" {
		number = int64(len(t.jobs.records) + 1)
	} else if err != nil || strconv.FormatInt(number, 10) != id {
		t.jobs.labels[int64(len(t.jobs.records))] = id
	}
	t.jobs.add(r, number)
}
