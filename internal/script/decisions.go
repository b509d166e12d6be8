package script

import (
	"errors"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// A decision is a call of one of the script's functions that is made once the actor has paid for it.
type decision struct {
	function *starlark.Function
	args     starlark.Tuple
	work     nodes.Decision
	unplaced *heldJob // the job that was on offer when the decision was asked for, or nil
}

type decisions struct {
	queue pace.Queue[endpoint, *decision]
	paid  map[nodes.Key]bool // the jobs for which the actor has paid costs.job; nil while that is 0
}

func newDecisions() decisions {
	return decisions{queue: pace.OneByOne(func(_ endpoint, one []*decision) nodes.Decision { return one[0].work })}
}

func (a *actor) decide(c call) (starlark.Value, error) {
	var function functionArg
	var subject starlark.Value
	var candidates int
	c, rest := c.splitAt(2)
	if err := c.unpack("function", &function, "jobs", &subject, "candidates", &candidates); err != nil {
		return nil, err
	}
	jobs, err := oneOrMany[*job](subject, "a job")
	if err != nil {
		return nil, err
	}
	if candidates < 0 {
		return nil, errors.New("candidates is negative; give the number of pairs of a job and a node that are examined")
	}
	d := &decision{function: function.Function, args: append(starlark.Tuple{a.self(), subject}, rest...)}
	if err := function.check(len(d.args)); err != nil {
		return nil, err
	}
	a.in.charge(len(jobs))
	d.work.Candidates = candidates
	for _, j := range jobs {
		a.addJob(d, &j.standIn)
	}
	a.decisions.queue.Add(d)
	return starlark.None, a.noteBuiltin()
}

// addJob charges a decision for a job, unless the actor has decided on it before, and holds the job if it is on offer.
func (a *actor) addJob(d *decision, j *nodes.Job) {
	d.work.Bags += a.endpoint.NoteBag(j)
	if a.in.grid.Costs.Job > 0 && !a.decisions.paid[j.Key] {
		if a.decisions.paid == nil {
			a.decisions.paid = map[nodes.Key]bool{}
		}
		a.decisions.paid[j.Key] = true
		d.work.Jobs++
	}
	if node := a.agent; node != nil && node.offered != nil && node.offered.Key == j.Key {
		d.unplaced = &heldJob{job: node.take(j.Key), since: a.endpoint.Now(), at: a.in.caller()}
		node.held.add(d.unplaced)
	}
}

// carryOutDecisions calls the functions of those that have been paid for. These may ask for further ones.
func (a *actor) carryOutDecisions() {
	queue := &a.decisions.queue
	for done := queue.Decided(a.endpoint); len(done) > 0; done = queue.Decided(a.endpoint) {
		for _, d := range done {
			a.carryOut(d)
		}
	}
}

// carryOut puts a job that was held for the decision on offer again, so that the function cannot lose it.
func (a *actor) carryOut(d *decision) {
	if d.unplaced == nil || d.unplaced.job == nil {
		a.in.run(a, d.function, d.args...)
		return
	}
	node := a.agent
	node.runToPlace(node.held.remove(d.unplaced.job.Key), d.function, d.args)
}
