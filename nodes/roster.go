package nodes

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A BrokerSpec declares one of a scheme's brokers.
type BrokerSpec struct {
	// At is the node beside which the broker sits. It uses that node's links, but does not share its outages.
	At clock.ActorID
	// Name tells apart the brokers that sit beside one node. It may be empty for one of them.
	Name string
	// Serves lists the nodes for which [Grid.BrokerOf] returns this broker. The first broker also serves
	// every node that no broker lists.
	Serves []clock.ActorID
}

// A roster says which actors follow the nodes, and where each sits. Latencies, shards, names and outages
// are all worked out from it. It never changes, so all shards share one.
type roster struct {
	brokers []BrokerSpec
	serving []int32 // for each node, the index of the broker that serves it
}

// SetBrokers fills in the grid's roster. It is for the simulator, which calls it before it makes any actor.
// A scheme must not call it.
func (g *Grid) SetBrokers(brokers []BrokerSpec) error {
	type identity struct {
		at   clock.ActorID
		name string
	}
	r := &roster{brokers: brokers, serving: make([]int32, len(g.Specs))}
	declared := make(map[identity]bool, len(brokers))
	served := make([]bool, len(g.Specs))
	for i, b := range brokers {
		if !g.isNode(b.At) || slices.ContainsFunc(b.Serves, func(id clock.ActorID) bool { return !g.isNode(id) }) {
			return fmt.Errorf("broker %d sits at or serves a node that does not exist; use nodes 0 to %d", i, len(g.Specs)-1)
		}
		if declared[identity{b.At, b.Name}] {
			return fmt.Errorf("two brokers at node %s have the name %q; give each its own", g.Names[b.At], b.Name)
		}
		declared[identity{b.At, b.Name}] = true
		for _, node := range b.Serves {
			if served[node] {
				return fmt.Errorf("node %s is listed twice among those that the brokers serve; list it once", g.Names[node])
			}
			served[node] = true
			r.serving[node] = int32(i)
		}
	}
	g.roster = r
	if len(brokers) > 0 {
		g.BrokerAt = brokers[0].At
	}
	return nil
}

// Brokers lists the scheme's brokers, for reading. The one at index i is the actor [Grid.Broker] + i.
func (g *Grid) Brokers() []BrokerSpec { return g.currentRoster().brokers }

// Broker returns the first broker, which is the only one of a central scheme. Brokers are numbered after the nodes.
func (g *Grid) Broker() clock.ActorID { return clock.ActorID(len(g.Specs)) }

// BrokerOf returns the broker that serves a node.
func (g *Grid) BrokerOf(node clock.ActorID) clock.ActorID {
	return g.Broker() + clock.ActorID(g.currentRoster().serving[node])
}

// NodeOf returns where an actor sits: a node at itself, and a broker beside the node that it was declared at.
func (g *Grid) NodeOf(actor clock.ActorID) clock.ActorID {
	if actor < g.Broker() {
		return actor
	}
	return g.Brokers()[actor-g.Broker()].At
}

// ActorName returns what errors call an actor, such as "node north" or "the broker at north".
func (g *Grid) ActorName(actor clock.ActorID) string {
	if actor < g.Broker() {
		return "node " + g.Names[actor]
	}
	b := g.Brokers()[actor-g.Broker()]
	if b.Name == "" {
		return "the broker at " + g.Names[b.At]
	}
	return "the broker " + b.Name + " at " + g.Names[b.At]
}

// Latency returns how long a message takes between two different actors. That is the latency of the route
// between their nodes, and a microsecond for each of the two that is a broker.
func (g *Grid) Latency(a, b clock.ActorID) clock.Duration {
	if max(a, b) < g.Broker() {
		return g.Route(a, b).Latency
	}
	latency := clock.Microsecond
	if min(a, b) >= g.Broker() {
		latency += clock.Microsecond
	}
	// Routes are cached by their source, and a broker has many partners, so its end goes first.
	if from, to := g.NodeOf(max(a, b)), g.NodeOf(min(a, b)); from != to {
		latency += g.Route(from, to).Latency
	}
	return latency
}

func (g *Grid) currentRoster() *roster {
	if g.roster == nil {
		g.roster = g.impliedRoster()
	}
	return g.roster
}

func (g *Grid) isNode(id clock.ActorID) bool { return id >= 0 && id < g.Broker() }

func (g *Grid) isActor(id clock.ActorID) bool {
	return g.isNode(id) || id >= 0 && int(id-g.Broker()) < len(g.Brokers())
}
