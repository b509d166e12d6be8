package nodes

import (
	"fmt"
	"slices"
)

// RejectAsTooLarge gives up a job that no node within its reach can hold, or that none of those admits.
func (n *Node) RejectAsTooLarge(j *Job) {
	local := j.Origin == n.id
	switch {
	case n.attendance.hasLeft() && n.spec.admits(j, local):
		n.Reject(j, fmt.Sprintf("node left: %s has left the grid, and no node that the job can reach admits it", n.NodeName()))
	case n.spec.Admission != nil && n.spec.CanHold(&j.Request) && !n.spec.Admission.Admits(j, local):
		n.Reject(j, n.spec.Admission.Refusal(j, local, n.NodeName()))
	default:
		n.Reject(j, "too large: no node that it can reach has "+n.describeSize(j)+n.describeRefusals(j))
	}
}

func (n *Node) describeSize(j *Job) string {
	need := fmt.Sprintf("%d cores", j.Cores)
	if j.Cores == 1 {
		need = "1 core"
	}
	if j.Memory > 0 && slices.ContainsFunc(n.grid.Kinds, func(s *Spec) bool { return s.Memory > 0 }) {
		need += fmt.Sprintf(" with %v of memory", j.Memory)
	}
	for i, r := range n.spec.Resources {
		if count := n.spec.NeedsOf(j.Key)[i]; count > 0 {
			need += fmt.Sprintf(" and %d %s", count, r.Name)
		}
	}
	if slices.ContainsFunc(n.grid.Kinds, func(s *Spec) bool { return s.Shared }) {
		need += " to give (a time-shared one gives a job one core, and that core's share of the memory)"
	}
	return need
}

// describeRefusals says why the nodes that are large enough for a job do not admit it.
func (n *Node) describeRefusals(j *Job) (text string) {
	someLargeEnough := func(refuses func(*Spec) bool) bool {
		return !n.grid.Silent && slices.ContainsFunc(n.grid.Kinds, func(s *Spec) bool { return s.CanHold(&j.Request) && refuses(s) })
	}
	if someLargeEnough(func(s *Spec) bool { return s.Admission != nil && !s.Admission.Admits(j, false) }) {
		text += ", and a policy that admits the job"
	}
	if someLargeEnough(func(s *Spec) bool { return s.Guests != nil && !s.takesGuest(&j.Request, s.Held(&j.Request), j.Origin) }) {
		text += ", and takes such a guest"
	}
	if someLargeEnough(func(s *Spec) bool { return n.grid.stageOf(s) != inGrid }) {
		text += ", and is in the grid"
	}
	return text
}
