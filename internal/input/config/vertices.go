package config

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// VertexName returns the name of either end of a link, be it a node or a relay. It is not for a broker's number.
func (r *Resolved) VertexName(id clock.ActorID) string {
	if int(id) < len(r.Names) {
		return r.Names[id]
	}
	return r.Relays[int(id)-len(r.Names)]
}

// nameRelays checks the vertices, and numbers those that are no nodes.
func (r *resolver) nameRelays() {
	relays, trusted := map[string]clock.ActorID{}, r.sound("topology.vertices")
	listed := map[clock.ActorID]int{}
	for i, v := range r.Topology.Vertices {
		path := entry("topology.vertices", i)
		if (v.Latitude == nil) != (v.Longitude == nil) && r.sound(path+".latitude", path+".longitude") {
			r.reject(path, "%q has only one of latitude and longitude; give both or neither", v.Name)
		}
		if v.Name == "" || r.byName == nil {
			trusted = false
			continue
		}
		id, known := relays[v.Name]
		if _, isNode := r.byName[v.Name]; isNode {
			id, known = r.findNode(path, v.Name)
			if !known {
				continue
			}
		} else if !known {
			id = clock.ActorID(len(r.Names) + len(r.Relays))
			relays[v.Name] = id
			r.Relays = append(r.Relays, v.Name)
		}
		if earlier, twice := listed[id]; twice {
			r.reject(path, "entry %d already lists %q; keep one of the two", earlier, r.VertexName(id))
		}
		listed[id] = i
	}
	if trusted {
		r.relays = relays
	}
	r.noteNumberedRelay()
}

// noteNumberedRelay warns of the first relay whose name would otherwise stand for a node.
func (r *resolver) noteNumberedRelay() {
	for _, name := range r.Relays {
		if id, ok := r.nodeNumbered(name); ok {
			r.notices = append(r.notices, fmt.Sprintf(
				"the vertex %q is a relay, and not the node with that number; for the node, write %q", name, r.Names[id]))
			return
		}
	}
}

// noteUnlinkedRelays warns of relays that do nothing, since a node's name with a slip in it makes one.
func (r *resolver) noteUnlinkedRelays() {
	linked := map[clock.ActorID]bool{}
	for _, l := range r.Topology.Links {
		linked[l.Ends[0]] = true
		linked[l.Ends[1]] = true
	}
	unlinked := slices.DeleteFunc(slices.Clone(r.Relays), func(name string) bool { return linked[r.relays[name]] })
	switch {
	case len(unlinked) == 1:
		r.notices = append(r.notices, fmt.Sprintf("the vertex %q is no node and has no link, so it has no effect", unlinked[0]))
	case len(unlinked) > 1:
		r.notices = append(r.notices, fmt.Sprintf(
			"%d vertices, such as %q, are no nodes and have no links, so they have no effect", len(unlinked), unlinked[0]))
	}
}

// findVertex looks up the end of a link.
func (r *resolver) findVertex(path, name string) (clock.ActorID, bool) {
	if id, isRelay := r.relays[name]; isRelay {
		return id, true
	}
	_, named := r.byName[name]
	_, numbered := r.nodeNumbered(name)
	switch {
	case named || numbered:
	case r.relays == nil:
		return 0, false // It may be a vertex whose mistake has been reported.
	case len(r.Relays) > 0:
		r.reject(path, "there is no node or relay %q; %s", name, suggestNode(name, slices.Concat(r.Relays, r.Names)))
		return 0, false
	}
	return r.findNode(path, name)
}
