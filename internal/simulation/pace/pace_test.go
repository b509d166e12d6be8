package pace

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A fakeActor does its work in order, as an actor's server does.
type fakeActor struct {
	grid           nodes.Grid
	now, busyUntil clock.Time
	waited         clock.Duration // summed over its decisions
}

func (a *fakeActor) Now() clock.Time       { return a.now }
func (a *fakeActor) Grid() *nodes.Grid     { return &a.grid }
func (a *fakeActor) BusyUntil() clock.Time { return max(a.now, a.busyUntil) }

func (a *fakeActor) Decide(d nodes.Decision) clock.Time {
	a.busyUntil = a.BusyUntil().Add(clock.Duration(d.Jobs) * a.grid.Costs.Job)
	if !d.Continues {
		a.busyUntil = a.busyUntil.Add(a.grid.DecisionTime)
	}
	a.waited += d.Waited
	return a.busyUntil
}

func costing(decision, job clock.Duration) *fakeActor {
	return &fakeActor{grid: nodes.Grid{DecisionTime: decision, Costs: nodes.Costs{Job: job}}}
}

func jobEach(_ *fakeActor, items []rune) nodes.Decision { return nodes.Decision{Jobs: len(items)} }

// A step adds items, one to a letter, and says what is decided then and when to look again.
type step struct {
	now            clock.Time
	added, decided string
	next           clock.Time
}

func play(t *testing.T, a *fakeActor, q Queue[*fakeActor, rune], steps []step) {
	t.Helper()
	for _, s := range steps {
		a.now = s.now
		for _, item := range s.added {
			q.Add(item)
		}
		if got, next := string(q.Decided(a)), q.Next(a); got != s.decided || next != s.next {
			t.Errorf("at %v: decided %q and next at %v, want %q and %v", s.now, got, next, s.decided, s.next)
		}
	}
}

func TestADecisionThatTakesNoTimeIsMadeInTheSameStep(t *testing.T) {
	play(t, costing(0, 0), Merged(jobEach), []step{
		{0, "", "", clock.Never},
		{0, "ab", "ab", clock.Never},
		{0, "c", "c", clock.Never},
		{5, "", "", clock.Never},
	})
}

func TestWhatComesDuringADecisionWaitsForTheNext(t *testing.T) {
	for _, q := range []Queue[*fakeActor, rune]{Merged(jobEach), OneByOne(jobEach)} {
		play(t, costing(10, 0), q, []step{
			{0, "ab", "", 10},
			{3, "c", "", 10},
			{9, "d", "", 10},
			{10, "e", "ab", 20}, // The next decision begins at once, and takes what has just come too.
			{15, "f", "", 20},
			{20, "", "cde", 30},
			{30, "", "f", clock.Never},
			{37, "g", "", 47},
		})
	}
}

func TestAMergedDecisionEndsWithItsLastJob(t *testing.T) {
	a := costing(10, 2)
	play(t, a, Merged(jobEach), []step{
		{0, "ab", "", 14},
		{3, "c", "", 14},
		{14, "", "ab", 26},
		{26, "", "c", clock.Never},
	})
	if a.waited != 11 {
		t.Errorf("the decisions waited for %v, want 11us", a.waited)
	}
}

func TestJobsThatArePlacedOneByOneShareOnlyTheDecisionTime(t *testing.T) {
	play(t, costing(10, 2), OneByOne(jobEach), []step{
		{0, "ab", "", 12},
		{12, "c", "a", 14},
		{14, "", "b", 26},
		{26, "", "c", clock.Never},
	})
}

func TestADecisionWaitsForTheMessagesThatHadPiledUp(t *testing.T) {
	a := costing(10, 0)
	a.busyUntil = 4
	play(t, a, Merged(jobEach), []step{
		{0, "a", "", 4},
		{2, "b", "", 4},
		{4, "c", "", 14},
		{14, "", "abc", clock.Never},
	})
}

func TestAddingLeavesTheLastResultAlone(t *testing.T) {
	a, q := costing(0, 0), Merged(jobEach)
	for _, item := range "abcde" { // enough rounds for each of the queue's lists to be reused
		q.Add(item)
		decided := q.Decided(a)
		q.Add('-')
		if got := decided[len(decided)-1]; got != item {
			t.Errorf("the last item decided is %c, want %c", got, item)
		}
	}
}
