package pace

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// A step adds items, one to a letter, and says what is decided then and when the next decision ends.
type step struct {
	now            clock.Time
	added, decided string
	next           clock.Time
}

func play(t *testing.T, takes clock.Duration, steps []step) {
	t.Helper()
	var q Queue[rune]
	for _, s := range steps {
		for _, item := range s.added {
			q.Add(item)
		}
		if got := string(q.Decided(s.now, takes)); got != s.decided || q.Next() != s.next {
			t.Errorf("at %v: decided %q and next at %v, want %q and %v", s.now, got, q.Next(), s.decided, s.next)
		}
	}
}

func TestADecisionThatTakesNoTimeIsMadeInTheSameStep(t *testing.T) {
	play(t, 0, []step{
		{0, "", "", clock.Never},
		{0, "ab", "ab", clock.Never},
		{0, "c", "c", clock.Never},
		{5, "", "", clock.Never},
	})
}

func TestWhatComesDuringADecisionWaitsForTheNext(t *testing.T) {
	play(t, 10, []step{
		{0, "ab", "", 10},
		{3, "c", "", 10},
		{9, "d", "", 10},
		{10, "e", "ab", 20}, // the next decision begins at once, and takes what has just come too
		{15, "f", "", 20},
		{20, "", "cde", 30},
		{30, "", "f", clock.Never},
	})
}

func TestAnIdleQueueBeginsWhenAnItemComes(t *testing.T) {
	play(t, 10, []step{
		{0, "", "", clock.Never},
		{4, "a", "", 14},
		{14, "", "a", clock.Never},
		{17, "b", "", 27},
		{27, "", "b", clock.Never},
	})
}

func TestAddingLeavesTheLastResultAlone(t *testing.T) {
	var q Queue[int]
	for item := range 5 { // enough rounds for each of the queue's lists to be reused
		q.Add(item)
		decided := q.Decided(0, 0)
		q.Add(-1)
		if got := decided[len(decided)-1]; got != item {
			t.Errorf("the last item decided is %d, want %d", got, item)
		}
	}
}
