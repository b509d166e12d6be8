package config

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes"
)

// checkResources numbers the named resources of a group, in the order in which the grid first has them.
func (r *resolver) checkResources(path string, g *NodeGroup) {
	const counting = nodes.KeepsLimits | nodes.CountsResources
	if len(g.Resources) > 0 && g.Policy.Name != "" && g.Policy.Abilities&counting == 0 {
		r.reject(path+".resources", "the policy %s cannot count %s; use %s, or remove the resources",
			g.Policy.Name, g.Resources[0].Name, r.policiesThatOffer(counting))
	}
	for i, own := range g.Resources {
		repeated := slices.ContainsFunc(g.Resources[:i], func(other NodeResource) bool { return other.Name == own.Name })
		switch at := entry(path+".resources", i); {
		case own.Name == "cores" || own.Name == "memory" || repeated:
			r.reject(at, "the node has %s already; choose another name", own.Name)
		case slices.Contains(r.ResourceNames, own.Name):
		case len(r.ResourceNames) == nodes.MaxResources:
			r.reject(at, "the grid has more than %d named resources; use fewer", nodes.MaxResources)
		default:
			r.ResourceNames = append(r.ResourceNames, own.Name)
		}
		if own.Power != nil {
			r.checkResourcePower(path, g, i)
		}
	}
}

// checkMeteredAlike refuses a node that is metered but leaves out a power that another gives. What it leaves out would
// seem to come free, and to save energy whenever a job moved there.
func (r *resolver) checkMeteredAlike() {
	drawn, hostsDraw := map[string]bool{}, false
	hasPower := func(own NodeResource) bool { return own.Power != nil }
	for _, g := range r.Nodes {
		hostsDraw = hostsDraw || g.Power != nil
		for _, own := range g.Resources {
			drawn[own.Name] = drawn[own.Name] || hasPower(own)
		}
	}
	for i, g := range r.Nodes {
		path := entry("nodes", i)
		if g.Power == nil && !slices.ContainsFunc(g.Resources, hasPower) {
			continue
		}
		if g.Power == nil && hostsDraw {
			r.reject(path, "its resources have a power and its hosts have none, unlike those of another node; give it a power")
		}
		for k, own := range g.Resources {
			if !hasPower(own) && drawn[own.Name] {
				r.reject(entry(path+".resources", k), "%s has a power on another node, so here it would seem to draw nothing; "+
					"give it one, such as \"power: {idle: 50, busy: 400}\"", own.Name)
			}
		}
	}
}

// checkResourcePower has a node metered whose only power is that of its resources.
func (r *resolver) checkResourcePower(path string, g *NodeGroup, index int) {
	own, at := &g.Resources[index], entry(path+".resources", index)+".power"
	if own.Power.Busy < own.Power.Idle && r.sound(at+".idle") {
		r.reject(at+".busy", "%v W is below the idle power; give idle <= busy", own.Power.Busy)
	}
	if g.Power == nil {
		g.Power = &Power{Idle: new(energy.Watts), Full: new(energy.Watts)}
		r.notices = append(r.notices, fmt.Sprintf("%s has a power for %s but none for its hosts, which are taken to draw nothing",
			path, own.Name))
	}
}

// needsOf returns nil for a job that lists no resources.
func (r *resolver) needsOf(path string, resources []Resource) (needs *nodes.Needs) {
	for i, asked := range resources {
		if needs == nil {
			needs = new(nodes.Needs)
		}
		switch k := slices.Index(r.ResourceNames, asked.Name); {
		case k >= 0 && needs[k] > 0:
			r.reject(entry(path, i), "%s is listed twice; keep one of the two", asked.Name)
		case k >= 0:
			needs[k] = asked.Count
		case r.ResourceNames == nil:
			r.reject(entry(path, i), "no node has %q; add it to the resources of a node", asked.Name)
		default:
			r.reject(entry(path, i), "no node has %q; %s", asked.Name, Suggest(asked.Name, r.ResourceNames))
		}
	}
	return needs
}
