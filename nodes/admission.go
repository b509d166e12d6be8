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

// admits goes by the rules that never change.
func (s *Spec) admits(j *Job, local bool) bool {
	held := s.Held(&j.Request)
	return held <= s.Capacity() &&
		(local || s.Guests == nil || s.takesGuest(&j.Request, held, j.Origin)) &&
		(s.Admission == nil || s.Admission.Admits(j, local))
}

// Admits reports whether a node can hold a job, takes it as a guest if it is one, and has a policy that would keep it.
// Ask this before sending a job there.
//
// A node that is not [Grid.Present] admits only a job that no present node admits. One that has left, moreover, admits
// only a job that no other will ever admit, and then evicts it. A job that had a place therefore always has one.
func (g *Grid) Admits(node clock.ActorID, j *Job) bool {
	spec := g.Specs[node]
	if spec.Admission == nil && spec.Guests == nil && spec.Presence == nil { // Most nodes have no rules.
		return spec.CanHold(&j.Request)
	}
	return spec.admits(j, node == j.Origin) && (spec.Presence == nil || !g.admittedBefore(g.stageOf(spec), j))
}

// AnyAdmits reports whether some node that has not left admits a job.
func (g *Grid) AnyAdmits(j *Job) bool { return g.admittedBefore(hasLeft, j) }

// admittedBefore reports whether the fixed rules of some node of a lower stage admit a job.
func (g *Grid) admittedBefore(limit stage, j *Job) bool {
	if limit == inGrid {
		return false
	}
	if home := g.Specs[j.Origin]; home.admits(j, true) && g.stageOf(home) < limit {
		return true
	}
	return slices.ContainsFunc(g.Kinds, func(kind *Spec) bool {
		return g.stageOf(kind) < limit && kind.admits(j, false) && g.hasOther(kind, j.Origin)
	})
}

// hasOther reports whether some node besides the given one is of a kind.
func (g *Grid) hasOther(kind *Spec, node clock.ActorID) bool {
	return g.Specs[node] != kind || slices.Contains(g.Specs[:node], kind) || slices.Contains(g.Specs[node+1:], kind)
}

// Admits is [Grid.Admits] for this node.
func (n *Node) Admits(j *Job) bool { return n.grid.Admits(n.id, j) }
