package tasks

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A bag is the tasks of one bag that are still at their origin, in the order in which they are handed out.
type bag struct {
	key      nodes.Key // that of its first task, by which messages name it
	estimate clock.Duration
	tasks    []*nodes.Job
}

// bagsOf groups the jobs of one instant into bags, in the order of their first tasks.
func bagsOf(jobs []*nodes.Job) (bags []*bag) {
	known := map[nodes.BagID]*bag{}
	for _, j := range jobs {
		b := known[j.BagID()]
		if b == nil || !j.InBag() {
			b = &bag{key: j.Key, estimate: estimateOf(j), tasks: make([]*nodes.Job, 0, max(j.Bag.Tasks, 1))}
			bags = append(bags, b)
			if j.InBag() {
				known[j.BagID()] = b
			}
		}
		b.tasks = append(b.tasks, j)
	}
	return bags
}

// estimateOf returns the estimate of a task's bag.
func estimateOf(j *nodes.Job) clock.Duration {
	if j.InBag() {
		return j.Bag.Estimate
	}
	return j.Estimate
}

// work is that of placing all the bag's tasks, for which a rule examines so many pairs of a task and a worker.
func (b *bag) work(n *nodes.Node, candidates int) nodes.Decision {
	return nodes.Decision{Bags: n.NoteBag(b.tasks[0]), Jobs: len(b.tasks), Candidates: candidates}
}

// noWork is the decision of a node that leaves the placing to a broker.
var noWork = nodes.Decision{Continues: true}

// park has the node account for some tasks if they are never placed. Only an outage can cause that, so other grids are
// spared the work.
func park(n *nodes.Node, tasks ...*nodes.Job) {
	if n.Grid().Failures != nil {
		for _, j := range tasks {
			n.Park(j)
		}
	}
}

// unpark undoes park.
func unpark(n *nodes.Node, tasks ...*nodes.Job) {
	if n.Grid().Failures != nil {
		for _, j := range tasks {
			n.Unpark(j.Key)
		}
	}
}
