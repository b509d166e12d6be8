package economy

import "slices"

// A suspendedPlan is the rest of a plan that was cut short, for as long as it may decide why a job is given up.
type suspendedPlan struct {
	planner planner
	jobs    []*job
}

// suspend copies the planner and its resources, since the next plan begins with those anew.
func (p *planner) suspend(jobs []*job) suspendedPlan {
	s := suspendedPlan{*p, jobs}
	s.planner.resources = make([]*resource, len(p.resources))
	for i, r := range p.resources {
		own := *r
		own.lanes = slices.Clone(r.lanes)
		s.planner.resources[i] = &own
	}
	return s
}

// finish marks the jobs for which the plan has no money.
func (s *suspendedPlan) finish() {
	for _, j := range s.jobs {
		s.planner.commit(j)
	}
	*s = suspendedPlan{}
}
