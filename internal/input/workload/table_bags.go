package workload

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// This file gathers a table's rows into bags, by the column bag or by Slurm's job arrays.

// tableBags is what is known of the bags while the rows are read.
type tableBags struct {
	areArrays bool
	numbers   map[bagName]int32 // as in [record.bag]
	firsts    []int             // by a bag's number: the position of its first task
	uses      map[string]int    // how many bags have each id
	lost      map[bagName]int64 // how many of a bag's rows were skipped
	unread    int64             // how many rows were skipped whose bag cannot be told
}

// A bagName tells the bags of a table apart. Each cluster numbers its own arrays, whereas the column bag needs no cluster.
type bagName struct{ cluster, id string }

// arrayTask matches the id of a task such as 7_3, and that of the row for an array's waiting tasks, such as 7_[4-9].
var arrayTask = regexp.MustCompile(`^(\d+)_[\d\[]`)

func (p *tableParser) findBags() error {
	areArrays := p.settings.Arrays == "bags"
	switch {
	case areArrays && p.has(bagRole):
		return fmt.Errorf("the column %q already says which jobs are bags; remove %s, or give %s", p.columns[bagRole].header,
			p.layout.Key("arrays", "bags"), p.layout.Renaming(p.columns[bagRole].header, sheet.Unused))
	case areArrays && !p.has(idRole):
		return errors.New("the table has no column JobID, by which the tasks of an array are known; add it, or remove " +
			p.layout.Key("arrays", "bags"))
	case areArrays || p.has(bagRole):
		p.bags = &tableBags{areArrays: areArrays, numbers: map[bagName]int32{}, uses: map[string]int{}, lost: map[bagName]int64{}}
	}
	return nil
}

// bagOfRow returns a name with no id if the row is in no bag.
func (p *tableParser) bagOfRow() bagName {
	if !p.bags.areArrays {
		return bagName{id: norm.NFC.String(p.cell(bagRole))}
	}
	if found := arrayTask.FindStringSubmatch(p.cell(idRole)); found != nil && !p.isStep() {
		return bagName{p.cell(siteRole), found[1]}
	}
	return bagName{}
}

// checkBag refuses a task that is not submitted together with the first of its bag. Arrays are left to [Trace.settleBags],
// since their rows are as Slurm wrote them, and are no mistake.
func (p *tableParser) checkBag(r *record) error {
	if p.bags == nil || p.bags.areArrays {
		return nil
	}
	name := p.bagOfRow()
	bag := p.bags.numbers[name]
	if bag == 0 {
		return nil
	}
	var apart, remedy string
	switch first := &p.jobs.records[p.bags.firsts[bag-1]]; {
	case r.submit != first.submit:
		apart = fmt.Sprintf("%v apart from", max(r.submit.Sub(first.submit), first.submit.Sub(r.submit)))
		remedy = "submit time"
	case r.node != first.node && p.names != nil:
		apart = fmt.Sprintf("at %s, and not at %s with", p.names[r.node], p.names[first.node])
		remedy = p.settings.NodeFrom
	default:
		return nil
	}
	return fmt.Errorf("this task is submitted %s the first of its bag %.40q; give all the tasks of a bag one %s, "+
		"or if the column means something else, give %s",
		apart, name.id, remedy, p.layout.Renaming(p.columns[bagRole].header, sheet.Unused))
}

// joinBag puts the job that is about to be added into its row's bag, if it has one.
func (p *tableParser) joinBag(r *record) {
	if p.bags == nil {
		return
	}
	name := p.bagOfRow()
	r.bag = p.bags.numbers[name]
	if r.bag > 0 || name.id == "" {
		return
	}
	name = bagName{strings.Clone(name.cluster), strings.Clone(name.id)}
	id := name.id
	p.bags.uses[id]++
	if uses := p.bags.uses[id]; uses > 1 {
		id += "#" + strconv.Itoa(uses)
	}
	r.bag = p.jobs.bags.add(id, nodes.Bag{})
	p.bags.numbers[name] = r.bag
	p.bags.firsts = append(p.bags.firsts, len(p.jobs.records))
}

// loseTask notes that the row is skipped, which may leave a bag short of a task.
func (p *tableParser) loseTask() {
	switch {
	case p.bags == nil:
	case len(p.cells) < p.needed || p.hasSurplus():
		p.bags.unread++
	default:
		p.cells[0] = strings.TrimLeft(p.cells[0], "# ") // the row may be commented out
		p.bags.lost[p.bagOfRow()]++
	}
}

// settleBags completes a table's bags once all its rows are read.
func (t *Trace) settleBags() {
	if t.bags == nil {
		return
	}
	if t.bags.areArrays {
		t.gatherArrays()
	}
	if !t.jobs.hasBags() {
		return
	}
	t.jobs.bags.measure(t.jobs.records)
	lost := t.bags.unread
	for name, rows := range t.bags.lost {
		if t.bags.numbers[name] > 0 {
			lost += rows
		}
	}
	if lost > 0 {
		t.Counts[LostTask] = lost
	}
}

// gatherArrays leaves each array with the tasks of its earliest submit time, at the node of its first row. Slurm gives a task
// a new submit time when it is requeued, and that run waited in the queue by itself.
func (t *Trace) gatherArrays() {
	if !t.jobs.hasBags() {
		t.Remarks = append(t.Remarks, "no job has the id of an array's task, such as 7_3, so there are no bags; "+
			"the column JobID has such ids, and JobIDRaw does not")
	}
	records := t.jobs.records
	earliest := slices.Repeat([]clock.Time{clock.Never}, len(t.bags.firsts)+1)
	for i := range records {
		r := &records[i]
		earliest[r.bag] = min(earliest[r.bag], r.submit)
	}
	for i := range records {
		switch r := &records[i]; {
		case r.bag == 0:
		case r.submit > earliest[r.bag]:
			r.bag = 0
			t.Counts[RequeuedTask]++
		case r.node != records[t.bags.firsts[r.bag-1]].node:
			r.node = records[t.bags.firsts[r.bag-1]].node
			t.Counts[MovedTask]++
		}
	}
}
