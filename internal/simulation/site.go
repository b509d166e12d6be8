package simulation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// This file describes what a node has besides its hosts, and on what terms it shares that.

// resourceOf returns a resource with a count of 0 if the group lacks it.
func resourceOf(g *config.NodeGroup, name string) nodes.Resource {
	own := nodes.Resource{Name: name}
	if i := slices.IndexFunc(g.Resources, func(r config.NodeResource) bool { return r.Name == name }); i >= 0 {
		own.Count = g.Resources[i].Count
		own.Power = energy.Draw(*cmp.Or(g.Resources[i].Power, &config.ResourcePower{}))
	}
	return own
}

func guestsOf(settings *config.Guests, spec *nodes.Spec) *nodes.Guests {
	if settings == nil {
		return nil
	}
	guests := &nodes.Guests{
		MaxCores:   *cmp.Or(settings.MaxCores, new(spec.Capacity())),
		MaxRunTime: *cmp.Or(settings.MaxRunTime, new(clock.Forever)),
	}
	if settings.Origins != nil {
		guests.From = func(origin clock.ActorID) bool {
			return slices.ContainsFunc(settings.Origins, func(r config.NodeRange) bool { return r.Contains(origin) })
		}
	}
	if share := settings.MaxShare; share != nil && *share < config.WholeShare {
		guests.Share = &nodes.GuestShare{Cores: int(share.Of(int64(spec.Capacity())))}
		for i, own := range spec.Resources {
			guests.Share.Named[i] = share.Of(own.Count)
		}
	}
	return guests
}

func presenceOf(g *config.NodeGroup) *nodes.Presence {
	if g.JoinsAt == nil && g.LeavesAt == nil {
		return nil
	}
	return &nodes.Presence{
		Joins:  clock.Time(*cmp.Or(g.JoinsAt, new(clock.Duration))),
		Leaves: clock.Time(*cmp.Or(g.LeavesAt, new(clock.Forever))),
	}
}

// notifyOfSites points out the terms that are unlikely to mean what they do.
func (s *simulation) notifyOfSites() {
	for i, spec := range s.grid.Kinds {
		switch p := spec.Presence; {
		case p != nil && p.Leaves <= s.grid.Began:
			s.notify(fmt.Sprintf("nodes.%d leaves before the first submission, which is at %v, so it runs no job; "+
				"\"start_at: 0\" makes a workload begin at 0", i, s.grid.Began))
		case p != nil && 0 < p.Joins && p.Joins < s.grid.Began:
			s.notify(fmt.Sprintf("nodes.%d joins before the first submission, which is at %v, so joins_at has no effect; "+
				"\"start_at: 0\" makes a workload begin at 0", i, s.grid.Began))
		}
		if name := lostToRounding(s.scenario.Nodes[i].Guests, spec); name != "" {
			s.notify(fmt.Sprintf("the max_share of nodes.%d rounds down to no %s, so it takes no guest that needs one", i, name))
		}
	}
}

// lostToRounding names something of which a share above 0 leaves the guests none, or returns "".
func lostToRounding(settings *config.Guests, spec *nodes.Spec) string {
	if settings == nil || spec.Guests.Share == nil || *settings.MaxShare == 0 {
		return ""
	}
	if spec.Guests.Share.Cores == 0 {
		return "core"
	}
	for i, own := range spec.Resources {
		if own.Count > 0 && spec.Guests.Share.Named[i] == 0 {
			return own.Name
		}
	}
	return ""
}
