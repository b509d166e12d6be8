package workload

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// replay is a workload whose jobs are all known: a trace or a list. A job's position is its place
// in the input, which breaks ties between equal submit times.
type replay struct {
	records []record         // in submit order
	numbers []int64          // by position: the id, unless labels has one; nil if they count from 1
	labels  map[int64]string // by position
	bags    bagTable
	needs   needsTable
	data    dataTable
	origins originTable
	byNode  []int32 // indexes of records, node after node
	starts  []int32 // by node: where its indexes begin; the last entry is their end
	whole   extent  // of all the jobs, even if only some are held
}

// An extent is how many jobs a workload has, and within which times it submits them.
type extent struct {
	Jobs        int64
	First, Last clock.Time
}

func (p *replay) add(r *record, number int64) {
	r.position = int64(len(p.records))
	if p.numbers == nil && number != r.position+1 {
		p.numbers = make([]int64, r.position, cap(p.records))
		for i := range p.numbers {
			p.numbers[i] = int64(i + 1)
		}
	}
	p.records = append(p.records, *r)
	if p.numbers != nil {
		p.numbers = append(p.numbers, number)
	}
}

func (p *replay) number(position int64) int64 {
	if p.numbers == nil {
		return position + 1
	}
	return p.numbers[position]
}

// finish applies the rules that every format shares. Aligned is nil unless the jobs are to be aligned.
func (p *replay) finish(scenario *config.Resolved, settings *config.Workload, aligned *alignment, reading *Reading) {
	if len(p.records) == 0 {
		return
	}
	if settings.File != "" && settings.Estimates.Model == "trace" {
		p.countMissingEstimates(reading)
		p.remarkOnEstimates(reading)
	}
	p.settleEstimates(settings, clock.NewStream(scenario.Seed, settings.Name, "estimates"))
	if settings.HasRandomOrigins() {
		p.scatter(scenario, settings)
	}
	p.tidy(reading)
	if aligned != nil {
		aligned.apply(p, reading)
	}
	if settings.StartAt != nil {
		shift := clock.Time(*settings.StartAt).Sub(p.records[0].submit)
		for i := range p.records {
			p.records[i].submit = p.records[i].submit.Add(shift)
		}
	}
	if most := valueOr(settings.Shake, 0); most > 0 {
		p.shake(most, clock.NewStream(scenario.Seed, settings.Name, "shake"))
	}
	p.whole = extent{int64(len(p.records)), p.records[0].submit, p.records[len(p.records)-1].submit}
	p.origins = originsOf(p.records, hasGuestRules(scenario))
	p.indexByNode(len(scenario.Names))
}

// indexByNode fills byNode and starts by a counting sort.
func (p *replay) indexByNode(nodeCount int) {
	p.starts = make([]int32, nodeCount+1)
	for i := range p.records {
		p.starts[p.records[i].node+1]++
	}
	for node := range nodeCount {
		p.starts[node+1] += p.starts[node]
	}
	p.byNode = make([]int32, len(p.records))
	next := slices.Clone(p.starts)
	for i := range p.records {
		node := p.records[i].node
		p.byNode[next[node]] = int32(i)
		next[node]++
	}
}

// at returns the indexes of a node's records.
func (p *replay) at(node clock.ActorID) []int32 {
	if len(p.records) == 0 {
		return nil
	}
	return p.byNode[p.starts[node]:p.starts[node+1]]
}

// tidy counts the odd records, makes the ids unique and sorts the jobs.
func (p *replay) tidy(reading *Reading) {
	for i := range p.records {
		r := &p.records[i]
		reading.countIf(r.runTime == 0, ZeroRunTime)
		reading.countIf(r.estimate > 0 && r.runTime > r.estimate, OverEstimate)
	}
	p.order(reading)
}

// order makes the ids unique and sorts the jobs. A second call changes nothing.
func (p *replay) order(reading *Reading) {
	for i := 1; i < len(p.records); i++ {
		reading.countIf(p.records[i].submit < p.records[i-1].submit, OutOfOrder)
	}
	p.makeIDsUnique(reading)
	if reading.Counts[OutOfOrder] > 0 {
		p.sort()
	}
}

func (p *replay) sort() {
	slices.SortFunc(p.records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.submit, b.submit), cmp.Compare(a.position, b.position))
	})
}

// shake moves each submission by up to most either way, but not before time 0. A bag moves as a whole.
func (p *replay) shake(most clock.Duration, random *clock.Stream) {
	draw := p.bags.oncePerBag(func() int { return random.IntN(int(2*most + 1)) })
	for i := range p.records {
		r := &p.records[i]
		r.submit = max(r.submit.Add(clock.Duration(draw(r))-most), 0)
	}
	p.sort()
}

// makeIDsUnique gives the second job with an id the suffix #2, and so on.
func (p *replay) makeIDsUnique(reading *Reading) {
	ascending := len(p.labels) == 0
	for i := 1; i < len(p.numbers) && ascending; i++ {
		ascending = p.numbers[i-1] < p.numbers[i]
	}
	if ascending {
		return
	}
	uses := make(map[string]int, len(p.records))
	for position := range int64(len(p.records)) {
		id := string(p.appendID(nil, position))
		label := id
		for uses[label] > 0 {
			uses[id]++
			label = id + "#" + strconv.Itoa(uses[id])
		}
		uses[label] = 1
		if label != id {
			p.labels[position] = label
			reading.Counts[RepeatedID]++
		}
	}
}

func (p *replay) stream(node clock.ActorID) stream {
	rest := p.at(node)
	if len(rest) == 0 {
		return nil
	}
	return func() (*record, nodes.Bag) {
		if len(rest) == 0 {
			return nil, nodes.Bag{}
		}
		r := &p.records[rest[0]]
		rest = rest[1:]
		if !p.hasBags() { // the record is then left unread, since it is seldom in the cache yet
			return r, nodes.Bag{}
		}
		return r, p.bags.of(r)
	}
}

func (p *replay) appendID(b []byte, position int64) []byte {
	if label, ok := p.labels[position]; ok {
		return append(b, label...)
	}
	if p.bags.Firsts != nil {
		return p.bags.appendTaskID(b, position)
	}
	return quantity.AppendInt(b, p.number(position))
}

func (p *replay) hasBags() bool { return len(p.bags.Bags) > 0 }

func (p *replay) appendBagID(b []byte, number int32) []byte { return append(b, p.bags.IDs[number]...) }

func (p *replay) needsOfJobs() needsTable { return p.needs }

func (p *replay) dataOfJobs() dataTable { return p.data }

func (p *replay) originOf(position int64) clock.ActorID { return p.origins.of(position) }

func (p *replay) expectedJobs() float64 { return float64(p.whole.Jobs) }

func (p *replay) span() (first, last clock.Time) { return p.whole.First, p.whole.Last }

func newListed(scenario *config.Resolved, settings *config.Workload, reading *Reading) *replay {
	p := &replay{labels: map[int64]string{}}
	needs := newNeedsBuilder(settings.Needs)
	bags := map[string]int32{}
	for i, j := range settings.Jobs.List {
		if j.Bag != "" && bags[j.Bag] == 0 {
			bags[j.Bag] = p.bags.add(j.Bag, nodes.Bag{})
		}
		needs.add(valueOr(j.Needs, settings.Needs))
		p.data.add(i, valueOr(j.Data, noData))
		p.add(&record{
			submit: clock.Time(j.Submit), runTime: j.RunTime.Duration(), estimate: valueOr(j.Estimate, 0).Duration(),
			memory: valueOr(j.Memory, 0), cores: int32(j.Cores), node: j.Origin,
			user: valueOr(j.User, -1), group: valueOr(j.Group, -1), queue: valueOr(j.Queue, -1), bag: bags[j.Bag],
		}, int64(i+1))
		if j.ID != "" {
			p.labels[int64(i)] = j.ID
		}
	}
	p.needs = needs.needsTable
	p.bags.measure(p.records)
	reading.Records = int64(len(p.records))
	p.finish(scenario, settings, nil, reading)
	return p
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
