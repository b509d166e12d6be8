package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// An Admission is the standing rules by which a policy rejects jobs that fit its node, such as the limits of
// its queues. They are public, as a node's size is, so that no scheme need send a job to be rejected. Several
// goroutines ask at once, so it must not change.
type Admission interface {
	// Admits reports whether the policy would keep a job that the node can hold. Local says whether the job
	// was submitted at this node.
	Admits(j *Job, local bool) bool
	// Refusal returns the reason to record for a job that the named node does not admit.
	Refusal(j *Job, local bool, node string) string
}

func (s *Spec) admits(j *Job, local bool) bool {
	return s.CanHold(&j.Request) && (s.Admission == nil || s.Admission.Admits(j, local))
}

// Admits reports whether a node can hold a job, and its policy would keep it. Ask this before sending a job there.
func (g *Grid) Admits(node clock.ActorID, j *Job) bool {
	return g.Specs[node].admits(j, node == j.Origin)
}

// AnyAdmits reports whether some node admits a job.
func (g *Grid) AnyAdmits(j *Job) bool {
	if g.Admits(j.Origin, j) {
		return true
	}
	return slices.ContainsFunc(g.Kinds, func(kind *Spec) bool {
		return kind.admits(j, false) && g.hasOther(kind, j.Origin)
	})
}

// hasOther reports whether some node besides the given one is of a kind.
func (g *Grid) hasOther(kind *Spec, node clock.ActorID) bool {
	return g.Specs[node] != kind || slices.Contains(g.Specs[:node], kind) || slices.Contains(g.Specs[node+1:], kind)
}

// Admits is [Grid.Admits] for this node.
func (n *Node) Admits(j *Job) bool { return n.grid.Admits(n.id, j) }
