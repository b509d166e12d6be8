package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A heldJob is one that a node keeps outside its queue, where it cannot start.
type heldJob struct {
	job   *nodes.Job // nil once it has been placed
	since clock.Time
	at    syntax.Position // the line that held it
}

type heldJobs struct {
	byKey    map[nodes.Key]*heldJob
	inOrder  []*heldJob // in the order in which they were held, with some that have been placed since
	reminder clock.Time // when the node next reports that it still holds jobs; 0 if it holds none
}

func (h *heldJobs) add(held *heldJob) {
	if h.byKey == nil {
		h.byKey = map[nodes.Key]*heldJob{}
	}
	h.byKey[held.job.Key] = held
	h.inOrder = append(h.inOrder, held)
}

// remove returns nil if the job is not held.
func (h *heldJobs) remove(key nodes.Key) *nodes.Job {
	held := h.byKey[key]
	if held == nil {
		return nil
	}
	j := held.job
	held.job = nil
	delete(h.byKey, key)
	if len(h.inOrder) > 2*len(h.byKey) {
		h.inOrder = slices.DeleteFunc(h.inOrder, func(old *heldJob) bool { return old.job == nil })
	}
	return j
}

// oldest returns nil if no job is held.
func (h *heldJobs) oldest() *heldJob {
	for ; len(h.inOrder) > 0; h.inOrder = h.inOrder[1:] {
		if h.inOrder[0].job != nil {
			return h.inOrder[0]
		}
	}
	return nil
}

func (a *agent) heldList() *starlark.List {
	a.in.charge(len(a.held.inOrder))
	var jobs []starlark.Value
	for _, held := range a.held.inOrder {
		if held.job != nil {
			jobs = append(jobs, a.in.job(held.job))
		}
	}
	return starlark.NewList(jobs)
}

// awaitHeldJobs keeps the run alive while the node holds a job. Its daily report lets the watchdog end a run in which
// nothing else happens.
func (a *agent) awaitHeldJobs() {
	h, now := &a.held, a.node.Now()
	switch {
	case h.oldest() == nil:
		h.reminder = 0
		return
	case h.reminder == 0:
		h.reminder = now.Add(clock.Day)
	case h.reminder <= now:
		a.report("")
		h.reminder = now.Add(clock.Day)
	}
	a.node.SetTimer(h.reminder)
}
