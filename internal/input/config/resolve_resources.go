package config

import (
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// checkResources numbers the named resources of a group, in the order in which the grid first has them.
func (r *resolver) checkResources(path string, g *NodeGroup) {
	if len(g.Resources) > 0 && g.Policy.Name != "" && g.Policy.Abilities&nodes.CountsResources == 0 {
		able := namesOf(r.catalog.Policies, func(c Choice) bool { return c.Abilities&nodes.CountsResources != 0 })
		r.reject(path+".resources", "the policy %s cannot count %s; use %s, or remove the resources",
			g.Policy.Name, g.Resources[0].Name, able)
	}
	for i, own := range g.Resources {
		repeated := slices.ContainsFunc(g.Resources[:i], func(other Resource) bool { return other.Name == own.Name })
		switch at := entry(path+".resources", i); {
		case own.Name == "cores" || own.Name == "memory" || repeated:
			r.reject(at, "the node has %s already; choose another name", own.Name)
		case slices.Contains(r.ResourceNames, own.Name):
		case len(r.ResourceNames) == nodes.MaxResources:
			r.reject(at, "the grid has more than %d named resources; use fewer", nodes.MaxResources)
		default:
			r.ResourceNames = append(r.ResourceNames, own.Name)
		}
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
			r.reject(entry(path, i), "no node has %q; add it to the resources of a node whose policy is capacity", asked.Name)
		default:
			r.reject(entry(path, i), "no node has %q; %s", asked.Name, suggest(asked.Name, r.ResourceNames))
		}
	}
	return needs
}
