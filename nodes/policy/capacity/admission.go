package capacity

import (
	"fmt"

	"github.com/gridweave/gridweave/nodes"
)

// Admission tells the brokering schemes which jobs a node's queues take.
func (s Settings) Admission(spec *nodes.Spec) nodes.Admission {
	if len(s.Queues) == 0 {
		return nil
	}
	idle := newPolicy(s)
	idle.open(spec)
	return admission{idle}
}

// admission asks a policy only about its queues' conditions and maxima, which never change.
type admission struct{ policy *policy }

func (a admission) Admits(j *nodes.Job, local bool) bool {
	t := a.policy.taskFor(j, local)
	return t.admissible()
}

func (a admission) Refusal(j *nodes.Job, local bool, node string) string {
	t := a.policy.taskFor(j, local)
	return t.refusal(node)
}

// taskFor sizes a job and finds its leaf, which is nil if no queue takes it.
func (p *policy) taskFor(j *nodes.Job, local bool) task {
	spec := p.spec
	t := task{job: j, leaf: p.root.leafFor(j, local), size: amount{cores: int64(spec.Held(&j.Request))}}
	if spec.Memory > 0 {
		t.size[memory] = int64(j.Memory)
	}
	if spec.NeedsOf != nil {
		copy(t.size[firstNamed:], spec.NeedsOf(j.Key)[:])
	}
	t.seen = p.asCalculated(t.size)
	return t
}

func (t *task) admissible() bool { return t.leaf != nil && t.seen.within(&t.leaf.max) }

func (t *task) refusal(node string) string {
	if t.leaf == nil {
		return fmt.Sprintf("no queue: none on node %s takes user %d, group %d and trace queue %d from its origin",
			node, t.job.User, t.job.Group, t.job.Queue)
	}
	return fmt.Sprintf("above its queue's maximum: queue %s may use %.4g%% of node %s",
		t.leaf.totals.Name, 100*t.leaf.totals.Max, node)
}

// admit puts an arriving job in its leaf, or rejects it.
func (p *policy) admit(c *nodes.Cluster, w *nodes.Waiting) {
	j := w.Job()
	t := new(p.taskFor(j, j.Origin == c.ID()))
	if !t.admissible() {
		c.Reject(c.Release(w), t.refusal(c.NodeName()))
		return
	}
	t.guest, _ = c.GuestsShare(w)
	t.leaf.addWaiting(t, w)
	if j.Migrations == 0 {
		p.epoch++
	}
}
