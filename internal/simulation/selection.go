package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

// ErrNoSuchActor matches the refusal of a name in a [Query].
var ErrNoSuchActor = errors.New("there is no node or broker")

// findActors says for each actor, and then each relay, whether one of some lists names it. Their names are divided by
// commas. It returns nil if there is no list.
func (s *simulation) findActors(lists []string) (named []bool, _ error) {
	if lists == nil {
		return nil, nil
	}
	named = make([]bool, int(s.actorCount())+len(s.scenario.Relays))
	for _, list := range lists {
		names := strings.Split(list, ",")
		if s.actorsCalled(list) != nil { // A name may have a comma of its own.
			names = []string{list}
		}
		for _, name := range names {
			found := s.actorsCalled(name)
			if found == nil {
				return nil, fmt.Errorf("%w %q; %s", ErrNoSuchActor, name, s.suggestActors())
			}
			for _, id := range found {
				named[id] = true
			}
		}
	}
	return named, nil
}

// actorsCalled looks up relays and nodes as a scenario does, and then brokers, "all" and a range such as 4..7.
func (s *simulation) actorsCalled(name string) (found []clock.ActorID) {
	if i := slices.Index(s.scenario.Relays, name); i >= 0 {
		return actorsFrom(s.actorCount()+clock.ActorID(i), 1)
	}
	if nodes, ok := s.nodesCalled(name); ok {
		return actorsFrom(nodes.First, nodes.Count)
	}
	for id := s.grid.Broker(); id < s.actorCount(); id++ {
		if name == s.transcriptName(id) || name == cmp.Or(s.brokerSpec(id).Name, "broker") {
			found = append(found, id)
		}
	}
	if found != nil {
		return found
	}
	if name == "all" {
		return actorsFrom(0, int(s.actorCount())+len(s.scenario.Relays))
	}
	from, to, _ := strings.Cut(name, "..")
	first, hasFirst := s.nodesCalled(from)
	last, hasLast := s.nodesCalled(to)
	if hasFirst && hasLast {
		return actorsFrom(first.First, int(last.First-first.First)+last.Count)
	}
	return nil
}

// nodesCalled looks up a node or a group by its name, or else a node by its number.
func (s *simulation) nodesCalled(name string) (config.NodeRange, bool) {
	if i := slices.Index(s.grid.Names, name); i >= 0 {
		return config.NodeRange{First: clock.ActorID(i), Count: 1}, true
	}
	for i := range s.scenario.Nodes {
		if g := &s.scenario.Nodes[i]; g.Name == name && name != "" {
			return g.Members, true
		}
	}
	i, err := strconv.Atoi(name)
	return config.NodeRange{First: clock.ActorID(i), Count: 1}, err == nil && i >= 0 && i < len(s.grid.Names)
}

func actorsFrom(first clock.ActorID, count int) (ids []clock.ActorID) {
	for i := range count {
		ids = append(ids, first+clock.ActorID(i))
	}
	return ids
}

func (s *simulation) suggestActors() string {
	sample := func(first, end clock.ActorID) string {
		const most = 6
		var names []string
		for id := first; id < min(end, first+most); id++ {
			names = append(names, s.transcriptName(id))
		}
		if end-first > most {
			names[most-1] = "... " + s.transcriptName(end-1)
		}
		return strings.Join(names, ", ")
	}
	brokers := "this run has no broker"
	if s.actorCount() > s.grid.Broker() {
		brokers = "or a broker (" + sample(s.grid.Broker(), s.actorCount()) + ")"
	}
	return fmt.Sprintf("name a node (%s), a group, or a range such as 0..%d; %s",
		sample(0, s.grid.Broker()), s.grid.Broker()-1, brokers)
}
