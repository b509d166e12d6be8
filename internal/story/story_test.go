package story_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/nodes"
)

func explain(t *testing.T, text, job string, extensions ...gridweave.Extension) *story.Story {
	t.Helper()
	scenario, err := configs.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	s, err := gridweave.Explain(t.Context(), scenario, job, gridweave.Options{Extensions: extensions})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// An invitation asks a node for its parked jobs.
type invitation struct{}

var invitationKind = clock.Kind{Name: "invitation"}

func (*invitation) Kind() *clock.Kind            { return &invitationKind }
func (*invitation) AsCause(sender string) string { return "at the invitation of " + sender }

// inviter is the agent of a scheme for two nodes. Node 0 parks its jobs. Node 1 invites them when it gets a job.
type inviter struct{ parked []nodes.Key }

func (a *inviter) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		if n.ID() == 0 {
			n.Park(j)
			a.parked = append(a.parked, j.Key)
		} else {
			n.Enqueue(j)
			n.Send(0, &invitation{})
		}
	}
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *invitation:
			for _, key := range a.parked {
				n.Migrate(n.Unpark(key), e.From, clock.Never)
			}
			a.parked = nil
		case *nodes.Transfer:
			n.Expect(m)
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
}

func TestAnOutsideSchemesMessageGivesTheCauseOfAMove(t *testing.T) {
	scheme := gridweave.Scheme[struct{}]{
		Name:     "invite",
		Messages: []clock.Message{&invitation{}, &nodes.Transfer{}},
		Agent:    func(struct{}, clock.ActorID, *nodes.Grid) nodes.Agent { return &inviter{} },
	}
	s := explain(t, `{nodes: [{name: a, cores: 1}, {name: b, cores: 1}], topology: {latency: 1s},
		brokering: {kind: invite}, workloads: [{jobs: [
		{id: guest, node: a, run_time: 5}, {id: host, node: b, submit: 10, run_time: 20}]}]}`, "w0!guest", scheme)

	var kinds []story.Kind
	for _, step := range s.Steps {
		kinds = append(kinds, step.Kind)
	}
	want := []story.Kind{story.Submitted, story.Moved, story.Reserved, story.Started, story.Ended}
	if !slices.Equal(kinds, want) {
		t.Fatalf("the steps are %+v, want the kinds %v", s.Steps, want)
	}
	move := s.Steps[1]
	if *move.Time != 11 || move.Node != "b" || !strings.HasPrefix(move.Text, "Left a for b, at the invitation of b;") {
		t.Errorf("the move to %s at %v s is told as %q", move.Node, *move.Time, move.Text)
	}
	if want := []story.Blocker{{Job: "w0!host", Cores: 1, Finish: 30, Overtook: true}}; !slices.Equal(s.WaitedFor, want) {
		t.Errorf("it waited for %+v, want %+v", s.WaitedFor, want)
	}
}

func TestBlockersAreTheJobsThatHeldItsCoresWhileItWaited(t *testing.T) {
	// On node a, "early" has core 0 until 1 s. Then "single" has core 0, "pair" cores 1-2 and "long" core 3.
	// "wide" needs three cores, so it starts at 40 s, and "filler" fits on core 0 before that.
	const scenario = `{nodes: [{name: a, cores: 4}, {name: b, cores: 4}], brokering: {kind: local}, workloads: [{jobs: [
		{id: early, node: a, run_time: 1},
		{id: single, node: a, submit: 2, run_time: 18},
		{id: pair, node: a, submit: 3, cores: 2, run_time: 37},
		{id: long, node: a, submit: 4, run_time: 100},
		{id: wide, node: a, submit: 5, cores: 3, run_time: 10},
		{id: filler, node: a, submit: 6, run_time: 5},
		{id: elsewhere, node: b, submit: 6, cores: 4, run_time: 5}]}]}`
	for job, want := range map[string][]story.Blocker{
		"w0!single": {},
		"w0!filler": {{Job: "w0!single", Cores: 1, Finish: 20}},
		"w0!wide": {
			{Job: "w0!pair", Cores: 2, Finish: 40},
			{Job: "w0!filler", Cores: 1, Finish: 25, Overtook: true},
			{Job: "w0!single", Cores: 1, Finish: 20},
		},
	} {
		if got := explain(t, scenario, job).WaitedFor; !slices.Equal(got, want) {
			t.Errorf("%s waited for %+v, want %+v", job, got, want)
		}
	}
}

func TestAStoryTellsOfALostTransfer(t *testing.T) {
	s := explain(t, `{nodes: [{name: u}, {name: m, count: 2, cores: 2}], topology: {kind: full}, brokering: {kind: central},
		outages: [{node: m-0, at: 10}], workloads: [{node: u, jobs: [{submit: 20, cores: 2, run_time: 10}]}]}`, "w0!1")
	var steps []string
	for _, step := range s.Steps {
		steps = append(steps, string(step.Kind)+" "+step.Node)
	}
	want := []string{"submitted u", "reserved m-0", "undelivered m-0", "reserved m-1", "moved m-1", "started m-1", "ended m-1"}
	if !slices.Equal(steps, want) {
		t.Errorf("the steps are %q, want %q", steps, want)
	}
}

func expectTold(t *testing.T, s *story.Story, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !slices.ContainsFunc(s.Steps, func(step story.Step) bool { return strings.Contains(step.Text, want) }) {
			t.Errorf("the story lacks %q: %+v", want, s.Steps)
		}
	}
}

func TestAStoryTellsOfADeferralAndAnEviction(t *testing.T) {
	for _, kind := range []string{"subgrid", "central"} {
		for _, policy := range []string{"conservative", "easy"} {
			expectTold(t, explain(t, `{nodes: [{name: a, policy: `+policy+`, power: {idle: 1, full: 2},
				carbon: [{at: 0, value: 400}, {at: 3h, value: 100}]}], workloads: [{jobs: [{run_time: 1h}]}],
				brokering: {kind: `+kind+`, objective: carbon, allowance: 6h, defer: true}}`, "w0!1"),
				"Was deferred to a cleaner time on a: 10800s")
			expectTold(t, explain(t, `{nodes: [{name: a, policy: `+policy+`, leaves_at: 30}, {name: b}], brokering: {kind: `+kind+`},
				workloads: [{jobs: [{node: a, run_time: 50}, {node: b, run_time: 100}, {node: a, submit: 1, run_time: 9}]}]}`, "w0!3"),
				"Was taken out of the queue of a, which had left the grid.", "At that time a was not in the grid.")
		}
	}
}

func TestAMoveFromANodeThatForecastsHasItsGain(t *testing.T) {
	expectTold(t, explain(t, `{nodes: [{name: a, policy: easy}, {name: b, policy: easy}], topology: {latency: 1s}, workloads: [{jobs: [
		{node: a, run_time: 100}, {node: b, run_time: 20, estimate: 200}, {node: a, submit: 1, run_time: 50}]}]}`, "w0!3"),
		"promised a finish at 74s, 76 s sooner")
}

func TestAJobThatWaitedForAGPUNamesItsHolder(t *testing.T) {
	s := explain(t, `{nodes: [{cores: 4, resources: [{name: gpu}]}], workloads: [{jobs: [{run_time: 5},
		{run_time: 10, resources: [{name: gpu}]}, {run_time: 1, resources: [{name: gpu}]}]}]}`, "w0!3")
	want := []story.Blocker{{Job: "w0!2", Resource: "gpu", Finish: 10}, {Job: "w0!1", Cores: 1, Finish: 5}}
	if !slices.Equal(s.WaitedFor, want) {
		t.Errorf("it waited for %+v", s.WaitedFor)
	}
}
