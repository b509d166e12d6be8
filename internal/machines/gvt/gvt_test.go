package gvt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/tools/toy"
)

type builder func([]clock.ActorID) []clock.Actor

// A host runs some of a layout's shards, one after another.
type host map[int]*clock.Shard

func newHost(layout *clock.Layout, build builder, shards Range) host {
	h := host{}
	for i := shards.First; i < shards.End; i++ {
		h[i] = clock.NewShard(layout, i, build(layout.Actors(i)))
	}
	return h
}

func (h host) Run(windows []*clock.Window) {
	for _, w := range windows {
		h[w.Shard].Run(w, nil)
	}
}

// A process is the links and the output of one worker. Its mail comes as late as it can: only when nothing else does.
type process struct {
	ctx         context.Context
	all         []*process
	inbox, mail chan Message

	sent    []sending
	batches [][]clock.Entry
	filling []clock.Entry
	stats   *clock.Stats
}

type sending struct {
	to int
	Message
}

func (p *process) Send(to int, m Message) error {
	queue := p.all[to].inbox
	switch original := m.(type) {
	case *Grant:
		m = &Grant{original.Decision, slices.Clone(original.InTransit)}
	case *Report:
		m = &Report{original.From, original.Summary, slices.Clone(original.InTransit)}
	case *Mail:
		queue = p.all[to].mail
	}
	p.sent = append(p.sent, sending{to, m})
	queue <- m
	return nil
}

func (*process) Yield() {}

func (p *process) Receive() (m Message, _ error) {
	if len(p.inbox) > 0 {
		return <-p.inbox, nil
	}
	select {
	case m = <-p.inbox:
	case m = <-p.mail:
	case <-p.ctx.Done():
	}
	return m, context.Cause(p.ctx)
}

func (p *process) Write(byShard [][]clock.Entry) error {
	p.filling = append(p.filling, slices.Concat(byShard...)...)
	return nil
}

func (p *process) Flush(last *clock.Stats) error {
	p.batches = append(p.batches, p.filling)
	p.filling = nil
	p.stats = last
	return nil
}

func runOnWorkers(layout *clock.Layout, build builder, workers int) ([]*process, error) {
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	all := make([]*process, workers)
	for i := range all {
		all[i] = &process{ctx: ctx, all: all, inbox: make(chan Message, 2*fanOut), mail: make(chan Message, 1<<12)}
	}
	var group sync.WaitGroup
	for i, p := range all {
		d := Division{workers, layout.Shards()}
		w := Worker{Number: i, Division: d, Layout: layout, Host: newHost(layout, build, d.ShardsOf(i)), Links: p, Output: p}
		group.Go(func() {
			if err := w.Run(ctx); err != nil {
				fail(err)
			}
		})
	}
	group.Wait()
	return all, context.Cause(ctx)
}

// merged sorts each round of batches on its own, as a client does, so a record in the wrong batch is out of place.
func merged(all []*process) (log []clock.Entry, stats clock.Stats) {
	for n := range all[0].batches {
		from := len(log)
		for _, p := range all {
			log = append(log, p.batches[n]...)
		}
		slices.SortStableFunc(log[from:], func(a, b clock.Entry) int {
			return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Actor, b.Actor))
		})
	}
	for _, p := range all {
		AddStats(&stats, p.stats)
	}
	return log, stats
}

func expectSameAsOneProcess(t *testing.T, layout *clock.Layout, build builder, workers int) []*process {
	t.Helper()
	var want []clock.Entry
	wantStats, err := clock.Coordinate(t.Context(), layout, newHost(layout, build, Range{0, layout.Shards()}),
		func(e *clock.Entry) error {
			want = append(want, *e)
			return nil
		})
	all, workersErr := runOnWorkers(layout, build, workers)
	if err != nil || workersErr != nil {
		t.Fatal(err, workersErr)
	}
	got, stats := merged(all)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Fatalf("%d workers gave %d records that differ from the %d of one process", workers, len(got), len(want))
	}
	if stats.Events != wantStats.Events || stats.Final != wantStats.Final || stats.CrossShard != wantStats.CrossShard ||
		!maps.Equal(stats.Messages, wantStats.Messages) || stats.Windows > wantStats.Windows ||
		!reflect.DeepEqual(stats.Traffic, wantStats.Traffic) {
		t.Fatalf("%d workers: %+v, want %+v", workers, stats, wantStats)
	}
	return all
}

func TestWorkersChangeNothing(t *testing.T) {
	for seed := range uint64(120) {
		game := toy.Game{Seed: seed, Players: 30 + int(seed%9), Passes: 1 + int(seed%20)}
		workers := []int{1, 2, 3, 8, 23}[seed%5]
		expectSameAsOneProcess(t, game.Layout(workers+int(seed%7)), game.Build, workers)
	}
}

func TestBatchesEndAtOneTimeOnAllWorkers(t *testing.T) {
	game := toy.Game{Seed: 1, Players: 200, Passes: 400}
	if all := expectSameAsOneProcess(t, game.Layout(7), game.Build, 6); len(all[0].batches) < 3 {
		t.Errorf("there were only %d batches", len(all[0].batches))
	}
}

// A script is an actor that first wakes at a given time and then does as it is told.
type script struct {
	first clock.Time
	step  func(c *clock.Context)
}

func (script) Name() string                             { return "scripted" }
func (s script) Open(c *clock.Context)                  { c.WakeAt(s.first) }
func (s script) Step(c *clock.Context, _ []clock.Event) { s.step(c) }
func (script) Close(*clock.Context, clock.Time)         {}

// cast gives each script a shard of its own.
func cast(lookahead clock.Duration, scripts ...script) (*clock.Layout, builder) {
	owners := make([]int, len(scripts))
	for i := range owners {
		owners[i] = i
	}
	return clock.NewLayout(owners, lookahead), func(ids []clock.ActorID) []clock.Actor { return []clock.Actor{scripts[ids[0]]} }
}

var ballKind = clock.Kind{Name: "ball"}

type ball struct{}

func (ball) Kind() *clock.Kind { return &ballKind }

// player returns every ball to one other, until a time.
func player(first clock.Time, other clock.ActorID, until clock.Time) script {
	return script{first, func(c *clock.Context) {
		c.Emit("hit")
		c.MarkFinal()
		if c.Now() < until {
			c.Send(other, 10, ball{})
		}
	}}
}

func TestAWorkerTalksToFewOthersAndIdleOnesAreLeftAlone(t *testing.T) {
	const workers, rallies = 256, 100
	scripts := slices.Repeat([]script{{first: clock.Never}}, workers)
	scripts[70] = player(0, 255, 10*rallies)
	scripts[255] = player(clock.Never, 70, 10*rallies)
	layout, build := cast(10, scripts...)
	woken := 0
	for i, p := range expectSameAsOneProcess(t, layout, build, workers) {
		others, reports := map[int]bool{}, 0
		for _, s := range p.sent {
			if _, isMail := s.Message.(*Mail); isMail && s.to != 70+255-i {
				t.Errorf("worker %d sent mail to %d", i, s.to)
			} else if !isMail {
				others[s.to] = true
			}
			if _, isReport := s.Message.(*Report); isReport {
				reports++
			}
		}
		if len(others) > fanOut+1 {
			t.Errorf("worker %d coordinates with %d others", i, len(others))
		}
		if reports > 2 { // all open and close
			woken++
		}
	}
	const depth = 5 // of a tree of 128, with its root
	if woken < 2 || woken > 2*depth {
		t.Errorf("%d workers were woken, where only the two players and those above them have to be", woken)
	}
}

func TestWorkersThatNeverTalkDoNotPileUpRecords(t *testing.T) {
	counter := func(gap clock.Time) script {
		return script{0, func(c *clock.Context) {
			c.Emit(c.Now())
			if c.Now() < 50_000*gap {
				c.WakeAt(c.Now() + gap)
			}
		}}
	}
	layout, build := cast(clock.Forever, counter(1), counter(1000))
	all, err := runOnWorkers(layout, build, 2)
	if log, _ := merged(all); err != nil || len(log) != 100_002 {
		t.Fatalf("%d records, error %v", len(log), err)
	}
	for _, batch := range slices.Concat(all[0].batches, all[1].batches) {
		if len(batch) > maxHeld+batchRecords {
			t.Errorf("a batch has %d records", len(batch))
		}
	}
}

func TestTheFailureOfTheLowestShardEndsTheRun(t *testing.T) {
	scripts := slices.Repeat([]script{{first: clock.Never}}, 9)
	for _, i := range []int{4, 8} {
		scripts[i] = script{5, func(*clock.Context) { clock.Failf("fault %d", i) }}
	}
	layout, build := cast(10, scripts...)
	_, err := runOnWorkers(layout, build, 9)
	if failure, ok := errors.AsType[*clock.Failure](err); !ok || failure.Cause != "fault 4" || failure.At != 5 {
		t.Errorf("the error is %v", err)
	}
}

func describe(m Message) string {
	inTransit := func(all []Transit) (text string) {
		for _, p := range all {
			text += fmt.Sprintf(", %d mail for shard %d from %v", p.Mails, p.Shard, p.Earliest)
		}
		return text
	}
	switch m := m.(type) {
	case *Grant:
		if m.Step != Run {
			return fmt.Sprintf("round %d: %s", m.Round, [...]string{Open: "open", Close: "close", End: "end"}[m.Step])
		}
		return fmt.Sprintf("round %d: run from %v%s", m.Round, m.GVT, inTransit(m.InTransit))
	case *Report:
		if m.Summary.Next == clock.Never {
			return "report: idle" + inTransit(m.InTransit)
		}
		return fmt.Sprintf("report: next at %v%s", m.Summary.Next, inTransit(m.InTransit))
	case *Mail:
		return fmt.Sprintf("mail of round %d: a ball for %v", m.Round, m.Events[0].At)
	}
	return ""
}

func TestTranscript(t *testing.T) {
	idle := script{first: clock.Never}
	layout, build := cast(10, idle, player(0, 5, 20), idle, idle, idle, player(clock.Never, 1, 20))
	var text strings.Builder
	text.WriteString("# Workers 1 and 5 play two strokes. Workers 0 and 3 are their roots. This is what each sends.\n")
	for i, p := range expectSameAsOneProcess(t, layout, build, 6) {
		fmt.Fprintf(&text, "\nworker %d\n", i)
		for _, s := range p.sent {
			fmt.Fprintf(&text, "  to %d  %s\n", s.to, describe(s.Message))
		}
	}
	const path = "testdata/rally.txt"
	if os.Getenv("UPDATE_TRANSCRIPTS") != "" {
		if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != text.String() {
		t.Errorf("the transcript is not that of %s (%v):\n%s", path, err, &text)
	}
}
