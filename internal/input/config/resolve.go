package config

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const (
	formatVersion = 1
	maxNodes      = 4_000_000
	maxHosts      = 1 << 28
	maxCores      = 1 << 32
)

// Resolve checks the scenario and fills in its defaults. The error matches [ErrInvalid], and has a
// line for each mistake.
func (s *Scenario) Resolve(catalog Catalog) (*Resolved, error) {
	s, err := s.inline()
	if err != nil {
		return nil, err
	}
	r := resolver{
		decoder:  decoder{scenario: s, catalog: &catalog, failed: map[string]bool{}},
		Resolved: &Resolved{scenario: s},
	}
	r.decode(s.root, "", "", reflect.ValueOf(r.Resolved).Elem())
	if r.Version > formatVersion {
		// Its other keys cannot be judged.
		return nil, r.Errorf("version", "this build reads version %d; use a newer gridweave", formatVersion)
	}
	r.nameNodes()
	for i := range r.Nodes {
		r.checkGroup(entry("nodes", i), &r.Nodes[i])
	}
	r.checkSize()
	if r.Brokering.At != "" {
		r.Brokering.AtNode, _ = r.findNode("brokering.at", r.Brokering.At)
	}
	r.checkTopology()
	r.checkWorkloads()
	r.checkObjective()
	for i := range r.Outages {
		r.checkOutage(entry("outages", i), &r.Outages[i])
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	r.Brokering.Kind, r.Notices = r.Brokering.Scheme.Name, r.notices
	return r.Resolved, nil
}

// Place names where the value at a path was given.
func (r *Resolved) Place(path string) string { return r.scenario.Place(path) }

// Errorf returns an error that matches [ErrInvalid] and names the line of the key at path.
func (r *Resolved) Errorf(path, format string, args ...any) error {
	return Invalidf(r.scenario.Place(path)+": "+path, format, args...)
}

// resolver checks what concerns more than one key.
type resolver struct {
	decoder
	*Resolved
	byName map[string]NodeRange // nil if the nodes' names cannot be trusted
}

// reject reports a mistake, unless one at or above its path is the likely cause.
func (r *resolver) reject(path, format string, args ...any) {
	if r.sound(path) {
		n, _ := nearest(r.decoder.scenario.root, path)
		r.fail(n, path, format, args...)
	}
}

func (r *resolver) sound(paths ...string) bool {
	for _, path := range paths {
		for ; path != ""; path = path[:max(strings.LastIndexByte(path, '.'), 0)] {
			if r.failed[path] {
				return false
			}
		}
	}
	return !r.failed[""]
}

func (r *resolver) nameNodes() {
	byName, trusted := map[string]NodeRange{}, len(r.Nodes) > 0
	claim := func(path, name string, members NodeRange) {
		if _, taken := byName[name]; taken {
			r.reject(path+".name", "the name %q is used twice; choose another", name)
		}
		byName[name] = members
	}
	for i := range r.Nodes {
		g, path := &r.Nodes[i], entry("nodes", i)
		trusted = trusted && r.sound(path+".name", path+".count")
		g.Members = NodeRange{clock.ActorID(len(r.Names)), 1}
		if g.Count != nil {
			g.Members.Count = *g.Count
			if g.Name != "" {
				claim(path, g.Name, g.Members)
			}
		}
		if len(r.Names)+g.Members.Count > maxNodes {
			r.reject(path+".count", "the grid has more than %d nodes; use fewer", maxNodes)
			return
		}
		for k := range g.Members.Count {
			name := g.Name
			if name == "" {
				name = "node-" + strconv.Itoa(len(r.Names))
			} else if g.Count != nil {
				name += "-" + strconv.Itoa(k)
			}
			claim(path, name, NodeRange{clock.ActorID(len(r.Names)), 1})
			r.Names = append(r.Names, name)
		}
	}
	if trusted {
		r.byName = byName
	}
}

// findNodes looks up a node or a group by its name, or else a node by its number.
func (r *resolver) findNodes(path, name string) (NodeRange, bool) {
	if found, ok := r.byName[name]; ok || r.byName == nil {
		return found, ok
	}
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(r.Names) {
		return NodeRange{clock.ActorID(i), 1}, true
	}
	names := r.Names
	if len(names) > 1000 {
		names = append(names[:999:999], names[len(names)-1])
	}
	r.reject(path, "there is no node %q; %s", name, suggest(name, names))
	return NodeRange{}, false
}

func (r *resolver) findNode(path, name string) (clock.ActorID, bool) {
	found, ok := r.findNodes(path, name)
	if found.Count > 1 {
		r.reject(path, "%q is a group of %d nodes; name one of them, such as %q", name, found.Count, r.Names[found.First])
	}
	return found.First, ok && found.Count == 1
}

func (r *resolver) checkSize() {
	var hosts, cores float64
	for _, g := range r.Nodes {
		own := float64(float64(g.Members.Count) * float64(g.Hosts))
		hosts, cores = hosts+own, cores+float64(own*float64(min(g.Cores, nodes.MaxCores/max(g.Hosts, 1))))
	}
	if r.byName != nil && (hosts > maxHosts || cores > maxCores) {
		r.reject("nodes", "the grid has more than %d hosts or %d cores; use fewer", maxHosts, int64(maxCores))
	}
}

func (r *resolver) checkGroup(path string, g *NodeGroup) {
	if g.Hosts*g.Cores > nodes.MaxCores {
		r.reject(path+".hosts", "the node has more than %d cores; split it into several", nodes.MaxCores)
	}
	if g.MIPS == nil {
		g.Speed = cmp.Or(g.Speed, new(1.0))
	} else if g.Speed != nil {
		r.reject(path+".mips", "speed says the same, with %d MIPS as 1; keep one of the two", ReferenceMIPS)
	}
	if g.Policy.Abilities&nodes.SharesCores != 0 && (g.Allocation == nodes.Exclusive || g.Ties == nodes.PerEvent) {
		r.reject(path+".policy", "%s shares the cores, so it has no exclusive allocation and no per-event ties; remove those", g.Policy.Name)
	}
	r.checkResources(path, g)
	if g.Power != nil {
		r.checkPower(path+".power", g)
	}
	r.checkSite(path, g)
	if g.Policy.Name != "" && r.Brokering.Scheme.Name != "" && r.byName != nil {
		g.PolicyName = g.Policy.Name
		r.checkScheme(path, g)
	}
}

func (r *resolver) checkScheme(path string, g *NodeGroup) {
	scheme := r.Brokering.Scheme
	unable, unordered := scheme.needs()&^g.Policy.offers() != 0, g.Ties == nodes.PerEvent && !scheme.Silent
	// Whoever simulates one cluster should not have to switch off a scheme that they never chose.
	if _, chosen := nearest(r.decoder.scenario.root, "brokering.kind"); !chosen && len(r.Names) == 1 && (unable || unordered) {
		local := r.catalog.Schemes[slices.IndexFunc(r.catalog.Schemes, func(c Choice) bool { return c.Name == "local" })]
		r.Brokering.Scheme = Chosen{Choice: local, Settings: local.NewSettings()}
		return
	}
	others := namesOf(r.catalog.Schemes, func(c Choice) bool { return c.Name != scheme.Name && c.Abilities&^g.Policy.offers() == 0 })
	if unable && scheme.needs()&^g.Policy.Abilities == 0 {
		r.reject(path+".policy", "%s brokering cannot work with the settings of this policy; remove them (such as depth), or use a brokering kind that can do without: %s", scheme.Name, others)
	} else if unable {
		r.reject(path+".policy", "%s brokering cannot work with %s; use the policy %s, or a brokering kind that can: %s",
			scheme.Name, g.Policy.Name,
			namesOf(r.catalog.Policies, func(c Choice) bool { return scheme.needs()&^c.Abilities == 0 }),
			others)
	}
	if unordered {
		r.reject(path+".ties", "per-event is only for nodes that work alone; use instant, or set brokering.kind to local")
	}
}

func namesOf(choices []Choice, wanted func(Choice) bool) string {
	var names []string
	for _, c := range choices {
		if wanted(c) {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, ", ")
}
