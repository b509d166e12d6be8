// Package external lets a scheduler in another process drive a node, by version 4 of Batsim's protocol:
// JSON over ZeroMQ's REQ/REP.
//
// A Batsim resource is one core. The scheduler decides when each job starts, and the node decides on which hosts.
// Whatever the scheduler asks for is either carried out or ends the run; nothing is ignored.
package external

import (
	"context"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// Schedulers is the external schedulers of one run.
type Schedulers struct {
	sessions []*session // in the order of their nodes
	byNode   map[clock.ActorID]*session
}

type forbidden struct{}

// Forbid returns a context in which a scenario with an external scheduler is refused. Such a scheduler
// serves one run, and is no part of the scenario, so it suits nothing that repeats or moves runs.
func Forbid(ctx context.Context, what string) context.Context {
	return context.WithValue(ctx, forbidden{}, what)
}

// Find checks the nodes that have an external scheduler, and adds a notice if there are any. It connects to none.
func Find(ctx context.Context, scenario *config.Resolved, grid *nodes.Grid) (*Schedulers, error) {
	all := &Schedulers{byNode: map[clock.ActorID]*session{}}
	users := map[string]string{} // the node that has each address
	for i := range scenario.Nodes {
		group, path := &scenario.Nodes[i], fmt.Sprint("nodes.", i)
		settings, ok := group.Policy.Settings.(*Settings)
		if !ok {
			continue
		}
		if what := ctx.Value(forbidden{}); what != nil {
			return nil, scenario.Errorf(path+".policy",
				"%s cannot work with an external scheduler, which serves a single run in one process; "+
					"use \"gridweave run\" without workers, or another policy", what)
		}
		if group.JoinsAt != nil || group.LeavesAt != nil {
			return nil, scenario.Errorf(path+".policy", "an external scheduler cannot be told that its node joins or leaves; "+
				"remove joins_at and leaves_at, or use another policy")
		}
		if err := checkOutages(scenario, group.Members); err != nil {
			return nil, err
		}
		for k := range group.Members.Count {
			id := group.Members.First + clock.ActorID(k)
			address, err := settings.address(k)
			if err != nil {
				return nil, scenario.Errorf(path+".endpoint", "%v", err)
			}
			if other, taken := users[address]; taken {
				return nil, scenario.Errorf(path+".endpoint",
					"nodes %s and %s both have the scheduler at %s, which can drive only one; give each its own port",
					other, grid.Names[id], address)
			}
			s := &session{
				link: link{address: address, timeout: settings.Timeout},
				node: grid.Names[id], spec: grid.Specs[id], jobName: grid.JobName,
				alone: scenario.Brokering.Scheme.ListsNoMessages,
			}
			users[address] = s.node
			all.byNode[id] = s
			all.sessions = append(all.sessions, s)
		}
	}
	if len(all.sessions) > 0 {
		scenario.Notices = append(scenario.Notices, "an external scheduler decides when jobs start, "+
			"but its alloc does not choose their hosts; the results do not record which scheduler it was")
	}
	return all, nil
}

// checkOutages refuses outages of a node that has an external scheduler. A scheme may take waiting jobs away from a
// node that is down, and the protocol cannot say so.
func checkOutages(scenario *config.Resolved, group config.NodeRange) error {
	for i, o := range scenario.Outages {
		first := max(o.Nodes.First, group.First)
		if o.Applies && o.Node != "" && o.Nodes.Contains(first) && group.Contains(first) {
			return scenario.Errorf(fmt.Sprint("outages.", i, ".node"),
				"node %s has an external scheduler, and cannot go down; name other nodes, or give it another policy",
				scenario.Names[first])
		}
	}
	return nil
}

// Attach gives a node's policy its scheduler, if it is to have one.
func (all *Schedulers) Attach(node clock.ActorID, p nodes.Policy) nodes.Policy {
	if own, ok := p.(*policy); ok {
		own.session = all.byNode[node]
		own.holders = make([]*job, own.spec.Capacity())
	}
	return p
}

// During opens the sessions, calls simulate, which returns the final time, and ends them.
func (all *Schedulers) During(ctx context.Context, simulate func() (clock.Time, error)) error {
	err := all.during(ctx, simulate)
	for _, s := range all.sessions {
		s.close()
	}
	if err != nil && len(all.sessions) > 0 && ctx.Err() != nil {
		return ctx.Err() // the cancellation broke the connections, so no scheduler is at fault
	}
	return err
}

func (all *Schedulers) during(ctx context.Context, simulate func() (clock.Time, error)) error {
	for _, s := range all.sessions {
		if err := s.begin(ctx); err != nil {
			return fmt.Errorf("node %s, at the start of the run: %w", s.node, s.wrap(err))
		}
	}
	final, err := simulate()
	if err != nil {
		return err
	}
	for _, s := range all.sessions {
		if err := s.end(final); err != nil {
			return fmt.Errorf("node %s, at the end of the run: %w", s.node, s.wrap(err))
		}
	}
	return nil
}
