package tasks

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// SparrowSettings are the scenario's keys for [Sparrow].
type SparrowSettings struct {
	Rule       string  `key:"rule" default:"late" oneof:"late late-cancel batch per-task random"`
	ProbeRatio float64 `key:"probe_ratio" default:"2" min:"1" max:"1000"`
}

// Check refuses a grid or a ratio that the rule cannot work with.
func (s SparrowSettings) Check(grid *nodes.Grid) error {
	if s.Rule == "per-task" && s.ProbeRatio != math.Floor(s.ProbeRatio) {
		return errors.New("the rule per-task gives each task its own probes; make probe_ratio a whole number")
	}
	return checkWorkers(grid)
}

// Ignores reports whether the rule makes no use of a key.
func (s SparrowSettings) Ignores(key string) bool { return key == "probe_ratio" && s.Rule == "random" }

// probes returns how many workers are drawn for a bag.
func (s *SparrowSettings) probes(b *bag) int {
	if s.Rule == "random" {
		return len(b.tasks)
	}
	const slack = 1e-9 // 1.1 is not exact in binary, but must give 110 probes for 100 tasks.
	return int(math.Ceil(float64(s.ProbeRatio*float64(len(b.tasks))) - slack))
}

// SparrowMessages lists one of each message of [Sparrow].
func SparrowMessages() []clock.Message {
	return append(lateBindingMessages(), &reservation{}, &cancellation{}, &probe{}, &loadReport{}, &nodes.Transfer{})
}

type (
	// A cancellation says that a bag has no task left for the reservations that are still queued.
	cancellation struct{ Bag nodes.Key }

	// A probe asks a worker for its load. Number is its place among the probes of its bag.
	probe struct {
		Bag    nodes.Key
		Number int
	}
	// A loadReport answers a probe with the worker's queued tasks less its free cores.
	loadReport struct {
		Probe probe
		Load  int
	}
)

var (
	cancellationKind = clock.Kind{Name: "cancellation", Phase: clock.Handover}
	probeKind        = clock.Kind{Name: "load-probe", Phase: clock.Query, Perishable: true}
	loadReportKind   = clock.Kind{Name: "load", Phase: clock.Reply, Perishable: true}
)

func (*cancellation) Kind() *clock.Kind { return &cancellationKind }
func (*probe) Kind() *clock.Kind        { return &probeKind }
func (*loadReport) Kind() *clock.Kind   { return &loadReportKind }

// Sparrow returns an agent that places each of its bags on a random sample of the workers, and shares nothing with other
// schedulers. After Ousterhout, Wendell, Zaharia and Stoica (SOSP 2013).
func Sparrow(s SparrowSettings, _ clock.ActorID, _ *nodes.Grid) nodes.Agent {
	if s.Rule == "late" || s.Rule == "late-cancel" {
		p := &lateSparrow{settings: s}
		p.queue = p.room[:0]
		return p.serving(p)
	}
	p := &earlySparrow{settings: s}
	return p.serving(p)
}

// lateSparrow queues a reservation at each worker of the sample.
type lateSparrow struct {
	lateBinding
	queue    []*reservation
	room     [8]*reservation // backs a short queue, so that it costs no cache miss of its own
	settings SparrowSettings
	unasked  map[nodes.Key]*holders // by bag; nil unless reservations are cancelled
}

func (s *lateSparrow) work(n *nodes.Node, b *bag) nodes.Decision {
	return b.work(n, s.settings.probes(b))
}

func (s *lateSparrow) place(n *nodes.Node, b *bag) {
	if s.settings.Rule == "late-cancel" {
		if s.unasked == nil {
			s.unasked = map[nodes.Key]*holders{}
		}
		s.unasked[b.key] = newHolders()
	}
	r := s.open(n, b)
	for _, worker := range s.distinctWorkers(n, s.settings.probes(b)) {
		s.reserve(n, worker, r)
	}
}

func (s *lateSparrow) reserve(n *nodes.Node, worker clock.ActorID, r *reservation) {
	s.trySend(n, worker, r)
	if unasked := s.unasked[r.Bag]; unasked != nil {
		unasked.add(worker)
	}
}

func (s *lateSparrow) receive(n *nodes.Node, from clock.ActorID, message clock.Message) {
	switch m := message.(type) {
	case *reservation:
		s.queue = append(s.queue, m)
	case *request:
		if b := s.answer(n, from, m); b != nil && s.unasked != nil {
			s.noteRequest(n, from, b)
		}
	case *launch:
		s.answered(n, m.For)
		accept(n, &m.Transfer)
	case *noTask:
		s.answered(n, (*reservation)(m))
	case *cancellation:
		s.queue = slices.DeleteFunc(s.queue, func(r *reservation) bool { return r.Bag == m.Bag })
	}
}

// noteRequest cancels a bag's other reservations, if a worker has just got its last task.
func (s *lateSparrow) noteRequest(n *nodes.Node, worker clock.ActorID, b *bag) {
	unasked := s.unasked[b.key]
	unasked.remove(worker)
	if len(b.tasks) > 0 {
		return
	}
	cancel := &cancellation{b.key}
	for holder := range unasked.all() {
		s.send(n, holder, cancel)
	}
	delete(s.unasked, b.key)
}

func (*lateSparrow) ended(*nodes.Node, *nodes.Job) {}

func (s *lateSparrow) meetOutages(n *nodes.Node, _ []nodes.Undelivered) {
	s.giveUpWaiting(n)
	for _, lost := range n.LostMessages() {
		r := lost.Message.(*reservation)
		if unasked := s.unasked[r.Bag]; unasked != nil {
			unasked.remove(lost.To)
		}
		if s.bags[r.Bag] != nil {
			s.reserve(n, s.anyWorker(n), r)
		}
	}
}

func (s *lateSparrow) proceed(n *nodes.Node) {
	for len(s.queue) > 0 && s.hasFreeCore(n) {
		s.ask(n, takeFirst(&s.queue))
	}
	if len(s.queue) == 0 {
		s.queue = s.room[:0]
	}
}

// earlySparrow sends the tasks themselves to the workers of the sample: at once, or when those have told their loads.
type earlySparrow struct {
	agent
	sampler
	settings SparrowSettings
	polls    map[nodes.Key]*poll
	timed    []*poll // those that may time out, in the order in which they began
}

// A poll is a bag that waits for the answers to its probes.
type poll struct {
	*bag
	sample  []candidate // by the number of the probe
	awaited int
	expires clock.Time
}

type candidate struct {
	worker clock.ActorID
	load   int
}

// unknownLoad is that of a worker that has not answered. It is worse than any real one.
const unknownLoad = math.MaxInt32

func byLoad(a, b candidate) int { return cmp.Compare(a.load, b.load) }

func (s *earlySparrow) work(n *nodes.Node, b *bag) nodes.Decision {
	return b.work(n, s.settings.probes(b))
}

func (s *earlySparrow) place(n *nodes.Node, b *bag) {
	workers := s.distinctWorkers(n, s.settings.probes(b))
	if s.settings.Rule == "random" {
		for i, j := range b.tasks {
			assign(n, j, workers[i])
		}
		return
	}
	others := slices.DeleteFunc(slices.Clone(workers), func(worker clock.ActorID) bool { return worker == n.ID() })
	p := &poll{bag: b, awaited: len(workers), expires: n.Now().Add(n.Grid().ReplyTimeout(n.ID(), others...))}
	for i, worker := range workers {
		p.sample = append(p.sample, candidate{worker, unknownLoad})
		s.trySend(n, worker, &probe{b.key, i})
	}
	if s.polls == nil {
		s.polls = map[nodes.Key]*poll{}
	}
	s.polls[b.key] = p
	if p.expires < clock.Never {
		s.timed = append(s.timed, p)
	}
}

func (s *earlySparrow) receive(n *nodes.Node, from clock.ActorID, message clock.Message) {
	switch m := message.(type) {
	case *probe:
		s.send(n, from, &loadReport{*m, -freeCores(n)})
	case *loadReport:
		if p := s.polls[m.Probe.Bag]; p != nil {
			p.sample[m.Probe.Number].load = m.Load
			p.awaited--
			if p.awaited == 0 {
				s.close(n, p)
			}
		}
	case *nodes.Transfer:
		accept(n, m)
	}
}

func (*earlySparrow) ended(*nodes.Node, *nodes.Job) {}

func (s *earlySparrow) meetOutages(n *nodes.Node, undelivered []nodes.Undelivered) {
	for _, u := range undelivered {
		assign(n, u.Job, s.anyWorker(n))
	}
}

func (s *earlySparrow) proceed(n *nodes.Node) {
	open := s.timed[:0]
	for _, p := range s.timed {
		switch {
		case p.awaited == 0:
		case p.expires <= n.Now():
			s.close(n, p)
		default:
			open = append(open, p)
			n.SetTimer(p.expires)
		}
	}
	s.timed = open
}

// close ends a poll, and sends its tasks.
func (s *earlySparrow) close(n *nodes.Node, p *poll) {
	delete(s.polls, p.key)
	for i, c := range s.choose(p, len(n.Grid().Specs)) {
		assign(n, p.tasks[i], c.worker)
	}
}

// choose returns a worker for each task. The sample is in random order, so the first of equals is a random one.
func (s *earlySparrow) choose(p *poll, workers int) (chosen []candidate) {
	if s.settings.Rule == "per-task" {
		for own := range slices.Chunk(p.sample, int(s.settings.ProbeRatio)) {
			chosen = append(chosen, slices.MinFunc(own, byLoad))
		}
		return chosen
	}
	// A sample that is larger than the grid has each worker several times, and each further task would find it fuller.
	for i := range p.sample {
		p.sample[i].load += min(i/workers, unknownLoad-p.sample[i].load)
	}
	slices.SortStableFunc(p.sample, byLoad)
	return p.sample[:len(p.tasks)]
}
