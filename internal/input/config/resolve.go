package config

import (
	"cmp"
	"reflect"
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
		decoder:  decoder{scenario: s, catalog: &catalog, failed: map[string]bool{}, notices: s.notices},
		Resolved: &Resolved{scenario: s},
	}
	r.decode(withRenamesAsText(s.root), "", "", reflect.ValueOf(r.Resolved).Elem())
	if r.Version > formatVersion {
		// Its other keys cannot be judged.
		return nil, r.Errorf("version", "this build reads version %d; use a newer gridweave", formatVersion)
	}
	r.nameNodes()
	r.nameRelays()
	r.resolveTraits("brokering", &r.Brokering.Scheme)
	r.noteIdleScript()
	r.checkMeteredAlike()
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
	r.Brokering.Kind = r.Brokering.Scheme.Name
	r.Notices = r.notices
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
	byName map[string]NodeRange     // nil if the nodes' names cannot be trusted
	relays map[string]clock.ActorID // by name; nil if the vertices' names cannot be trusted
}

// reject reports a mistake, unless one at or above its path is the likely cause.
func (r *resolver) reject(path, format string, args ...any) {
	if r.sound(path) {
		n, _ := nearest(r.decoder.scenario.root, path)
		r.fail(n, path, format, args...)
	}
}

// sound reports whether no mistake has been found at these paths or above them.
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
	if _, isRelay := r.relays[name]; isRelay {
		r.reject(path, "%q is a relay, which only passes messages on; name a node, or add it to nodes", name)
		return NodeRange{}, false
	}
	if id, ok := r.nodeNumbered(name); ok {
		return NodeRange{id, 1}, true
	}
	r.reject(path, "there is no node %q; %s", name, suggestNode(name, r.Names))
	return NodeRange{}, false
}

func (r *resolver) nodeNumbered(name string) (clock.ActorID, bool) {
	i, err := strconv.Atoi(name)
	return clock.ActorID(i), err == nil && i >= 0 && i < len(r.Names)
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
		hosts += own
		cores += float64(own * float64(min(g.Cores, nodes.MaxCores/max(g.Hosts, 1))))
	}
	if r.byName != nil && (hosts > maxHosts || cores > maxCores) {
		r.reject("nodes", "the grid has more than %d hosts or %d cores; use fewer", maxHosts, int64(maxCores))
	}
}

func (r *resolver) checkGroup(path string, g *NodeGroup) {
	r.resolveTraits(path, &g.Policy)
	if g.Sites != "" {
		r.reject(path+".sites", "the sites are those of topology.file; give a file, or remove this key")
	}
	if g.Hosts*g.Cores > nodes.MaxCores {
		r.reject(path+".hosts", "the node has more than %d cores; split it into several", nodes.MaxCores)
	}
	if g.MIPS == nil {
		g.Speed = cmp.Or(g.Speed, new(1.0))
	} else if g.Speed != nil {
		r.reject(path+".mips", "speed says the same, with %d MIPS as 1; keep one of the two", ReferenceMIPS)
	}
	if g.Policy.Abilities&nodes.SharesCores != 0 && (g.Allocation == nodes.Exclusive || g.Ties == nodes.PerEvent) {
		r.reject(path+".policy",
			"%s shares the cores, so it has no exclusive allocation and no per-event ties; remove those", g.Policy.Name)
	}
	r.checkResources(path, g)
	if g.Power != nil {
		r.checkPower(path+".power", g)
	}
	r.checkSite(path, g)
	r.checkGuests(path+".guests", g)
	r.checkPresence(path, g)
	if g.Policy.Name != "" && r.Brokering.Scheme.Name != "" && r.byName != nil {
		g.PolicyName = g.Policy.Name
		r.checkScheme(path, g)
	}
}
