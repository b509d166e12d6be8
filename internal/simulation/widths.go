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
	for r := range s.workloads.Requests {
		if err := ctx.Err(); err != nil {
			return err
		}
		if fault := s.whyTooWide(r); fault != "" {
			return s.scenario.Errorf(fmt.Sprint("workloads.", r.Workload),
				"%s gives each task one core, but job %s %s, or use another brokering.kind", b.Kind, s.grid.JobName(r.Key), fault)
		}
	}
	return nil
}

// whyTooWide returns the cause and its remedy, or "" if the job takes one core on every node.
func (s *simulation) whyTooWide(r *nodes.Request) string {
	if r.Cores > 1 {
		return "asks for " + human.Count(r.Cores, "core") + "; give every job one"
	}
	for i, spec := range s.grid.Kinds {
		switch {
		case spec.Demand(r) == 1:
		case spec.Allocation == nodes.Exclusive && spec.Cores > 1:
			return fmt.Sprintf("would hold a whole host of nodes.%d; change their allocation", i)
		default:
			return fmt.Sprintf("needs more than one core's share of the memory or resources of nodes.%d; give them more", i)
		}
	}
	return ""
}
