package simulation

import (
	"context"
	"fmt"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

// checkWidths refuses the jobs that a scheme with one core for each cannot place. To reject them in the run would
// leave that scheme with less work than those that it is compared with.
func (s *simulation) checkWidths(ctx context.Context) error {
	b := &s.scenario.Brokering
	if !b.Scheme.OneCore {
		return nil
	}
	for node := range s.grid.Broker() {
		source := s.workloads.Source(node)
		for j := source.Next(); j != nil && ctx.Err() == nil; j = source.Next() {
			if fault := s.whyTooWide(j); fault != "" {
				return s.scenario.Errorf(fmt.Sprint("workloads.", j.Workload),
					"%s gives each task one core, but job %s %s, or use another brokering.kind", b.Kind, s.grid.JobName(j.Key), fault)
			}
		}
	}
	return ctx.Err()
}

// whyTooWide returns the cause and its remedy, or "" if the job takes one core on every node.
func (s *simulation) whyTooWide(j *nodes.Job) string {
	if j.Cores > 1 {
		return "asks for " + human.Count(j.Cores, "core") + "; give every job one"
	}
	for i, spec := range s.grid.Kinds {
		switch {
		case spec.Demand(&j.Request) == 1:
		case spec.Allocation == nodes.Exclusive && spec.Cores > 1:
			return fmt.Sprintf("would hold a whole host of nodes.%d; change their allocation", i)
		default:
			return fmt.Sprintf("needs more than one core's share of the memory or resources of nodes.%d; give them more", i)
		}
	}
	return ""
}
