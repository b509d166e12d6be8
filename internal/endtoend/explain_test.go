package endtoend

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/story"
)

// tell returns a job's story, and its text with one step to a line.
func tell(t *testing.T, text, job string, overrides ...string) (*gridweave.Story, string) {
	t.Helper()
	s := must(gridweave.Explain(t.Context(), parse(text, overrides...), job, gridweave.Options{}))
	words := []string{s.Headline}
	for _, step := range s.Steps {
		words = append(words, step.Text)
	}
	return s, strings.Join(words, "\n")
}

func TestAStoryGivesEachHopsGain(t *testing.T) {
	// It would finish at 150 s at home, and does at 80 s and some latencies.
	for kind, gain := range map[string]float64{"subgrid": 69.996, "central": 70} {
		s, words := tell(t, example("two-sites"), "w0!waiter", "brokering.kind="+kind)
		i := slices.IndexFunc(s.Steps, func(step story.Step) bool { return step.Kind == story.Moved })
		near(t, "the gain under "+kind, *s.Steps[i].Gain, gain, 0.005)
		if s.Steps[i].Node != "b" || !strings.Contains(words, "Reserved a start on a at 100") || len(s.WaitedFor) > 0 {
			t.Errorf("%s: %s", kind, words)
		}
	}
}

func TestAStoryNamesTheJobsThatHeldTheCores(t *testing.T) {
	const queue = `{nodes: [{name: a, cores: 3}], workloads: [{jobs: [
		{id: gone, run_time: 1}, {id: long, run_time: 60, estimate: 100}, {id: wide, submit: 2, cores: 3, run_time: 10},
		{id: filler, submit: 3, run_time: 5}, {id: huge, cores: 4, run_time: 1}]}]}`
	blockers := []story.Blocker{
		{Job: "w0!long", Cores: 1, Finish: 60},
		{Job: "w0!filler", Cores: 1, Finish: 8, Overtook: true},
	}
	for policy, want := range map[string]string{
		"conservative": "came forward by 40 s, to 60s, as job w0!long ended",
		"easy":         "Joined the queue of a, behind 0 jobs",
	} {
		s, words := tell(t, queue, "w0!wide", "nodes.0.policy="+policy)
		if !strings.Contains(words, want) || !slices.Equal(s.WaitedFor, blockers) {
			t.Errorf("%s: %s\n%+v", policy, words, s.WaitedFor)
		}
	}
	s, words := tell(t, example("two-sites"), "w0!waiter", "brokering.kind=k-distributed")
	if len(s.WaitedFor) != 1 || s.WaitedFor[0].Job != "w0!short" {
		t.Errorf("%s\n%+v", words, s.WaitedFor)
	}
	if _, words := tell(t, queue, "w0!huge"); !strings.Contains(words, "It never ran to its end: too large") {
		t.Error(words)
	}
	_, err := gridweave.Explain(t.Context(), parse(queue), "w0!nobody", gridweave.Options{})
	if !errors.Is(err, configs.ErrInvalid) {
		t.Errorf("error %v", err)
	}
}

// theStoryAgreesWithTheFiles follows the job that moved most.
func (c *checkedRun) theStoryAgreesWithTheFiles() {
	j := slices.MaxFunc(c.jobs, func(x, y row) int { return x.index("migrations") - y.index("migrations") })
	s, words := tell(c.T, c.grid.String(), "w0!"+j.text("job_id"))
	moves, reserved, last := 0, map[string]float64{}, 0.0
	for _, step := range s.Steps {
		switch step.Kind {
		case story.Moved:
			moves++
			plans := slices.Contains([]string{"subgrid", "neighbour", "central"}, c.grid.kind)
			if c.grid.kind == "central" && step.Gain != nil && *step.Gain <= 0 ||
				plans && step.Gain == nil && !strings.Contains(step.Text, "too large") {
				c.Errorf("a move with no gain in:\n%s", words)
			}
			if c.grid.kind != "central" {
				clear(reserved)
			}
		case story.Reserved, story.Advanced:
			reserved[step.Node] = *step.Start
		case story.Started:
			at, ok := reserved[step.Node]
			isLastStart := step == s.Steps[len(s.Steps)-2]
			slipped := c.grid.plansMaySlip && strings.Contains(step.Text, "later than the broker had planned")
			asReserved := !ok || at == *step.Time || slipped && at < *step.Time
			if isLastStart && (*step.Time != j.number("starting_time") || step.Node != j.text("node") || !asReserved) {
				c.Errorf("job %v has the story:\n%s", j, words)
			}
		}
		if step.Time != nil && *step.Time < last {
			c.Errorf("time runs back in:\n%s", words)
		} else if step.Time != nil {
			last = *step.Time
		}
	}
	if s.Digest != c.run.Digest || moves != j.index("migrations") {
		c.Errorf("the replay differs, or job %v has the story:\n%s", j, words)
	}
}
