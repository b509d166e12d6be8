package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/nodes"
)

// A peer is a node or a broker as a script sees it. Every actor can read what the grid makes public, and only the
// actor itself the rest.
type peer struct {
	opaque
	in      *interpreter
	id      clock.ActorID
	related *starlark.List // a node's neighbours, or the nodes that a broker serves; nil until they are asked for
	admits  *starlark.Builtin
}

var (
	privateFields = []string{"state", "demand", "load_factor", "free_cores", "waiting", "held"}
	nodeFields    = append([]string{
		"name", "number", "latency", "cores", "speed", "resources", "present", "neighbours", "within", "broker",
		"admits", "cores_for", "transit",
	}, privateFields...)
	brokerFields = []string{"name", "number", "latency", "at", "nodes", "state"}
)

func (in *interpreter) peer(id clock.ActorID) *peer {
	p := &in.peers[id]
	p.in = in
	p.id = id
	return p
}

func (in *interpreter) peerList(ids []clock.ActorID) *starlark.List {
	peers := make([]starlark.Value, len(ids))
	for i, id := range ids {
		peers[i] = in.peer(id)
	}
	list := starlark.NewList(peers)
	list.Freeze()
	return list
}

func actorsBetween(first, end clock.ActorID) (ids []clock.ActorID) {
	for id := first; id < end; id++ {
		ids = append(ids, id)
	}
	return ids
}

func (in *interpreter) nodeList() *starlark.List {
	if in.allNodes == nil {
		in.allNodes = in.peerList(actorsBetween(0, in.grid.Broker()))
	}
	return in.allNodes
}

func (a *actor) allNodes(c call) (starlark.Value, error) { return a.in.nodeList(), c.unpack() }

func (a *actor) allBrokers(c call) (starlark.Value, error) {
	in := a.in
	if in.allBrokers == nil {
		in.allBrokers = in.peerList(actorsBetween(in.grid.Broker(), clock.ActorID(len(in.peers))))
	}
	return in.allBrokers, c.unpack()
}

func (p *peer) isNode() bool      { return p.id < p.in.grid.Broker() }
func (p *peer) spec() *nodes.Spec { return p.in.grid.Specs[p.id] }

func (p *peer) brokerSpec() *nodes.BrokerSpec { return &p.in.grid.Brokers()[p.id-p.in.grid.Broker()] }

func (p *peer) Hash() (uint32, error) { return uint32(p.id) + 1, nil }

func (p *peer) Cmp(other starlark.Value, _ int) (int, error) {
	return cmp.Compare(p.id, other.(*peer).id), nil
}

func (p *peer) Type() string {
	if p.isNode() {
		return "node"
	}
	return "broker"
}

func (p *peer) String() string { return story.ShortName(p.in.grid, p.id) }

func (p *peer) AttrNames() []string {
	if p.isNode() {
		return slices.Clone(nodeFields)
	}
	return slices.Clone(brokerFields)
}

func (p *peer) SetField(name string, _ starlark.Value) error {
	return fmt.Errorf("a %s's fields cannot be set; keep what it knows in its state, as in %[1]s.state.%s", p.Type(), name)
}

func (p *peer) Attr(name string) (starlark.Value, error) {
	switch name {
	case "name":
		return starlark.String(p.String()), nil
	case "number":
		return starlark.MakeInt(int(p.id)), nil
	case "latency":
		return newBuiltin(name, p.latency), nil
	}
	if slices.Contains(privateFields, name) {
		return p.privateAttr(name)
	}
	if p.isNode() {
		return p.nodeAttr(name)
	}
	return p.brokerAttr(name), nil
}

func (p *peer) privateAttr(name string) (starlark.Value, error) {
	switch a := p.in.actor; {
	case name != "state" && !p.isNode():
		return nil, nil
	case a == nil || a.id != p.id:
		return nil, fmt.Errorf("only %v itself knows its .%s; have it send that in a message", p, name)
	case name == "state":
		return &a.state, nil
	default:
		return a.agent.attr(name), nil
	}
}

func (p *peer) nodeAttr(name string) (starlark.Value, error) {
	grid := p.in.grid
	switch name {
	case "cores":
		return starlark.MakeInt(p.spec().Capacity()), nil
	case "speed":
		return starlark.Float(p.spec().Speed), nil
	case "resources":
		return resourceCounts(p.spec(), func(i int) int64 { return p.spec().Resources[i].Count }), nil
	case "present":
		return starlark.Bool(grid.Present(p.id)), nil
	case "neighbours":
		if p.related == nil {
			p.related = p.in.peerList(grid.Within(p.id, 1))
		}
		return p.related, nil
	case "broker":
		if len(grid.Brokers()) == 0 {
			return starlark.None, nil
		}
		return p.in.peer(grid.BrokerOf(p.id)), nil
	case "admits":
		if p.admits == nil {
			p.admits = ofJob(name, func(j *nodes.Job) starlark.Value { return starlark.Bool(grid.Admits(p.id, j)) })
		}
		return p.admits, nil
	case "cores_for":
		return ofJob(name, func(j *nodes.Job) starlark.Value { return starlark.MakeInt(p.spec().Held(&j.Request)) }), nil
	case "within":
		return newBuiltin(name, p.within), nil
	case "transit":
		return newBuiltin(name, p.transit), nil
	}
	return nil, nil
}

func (p *peer) brokerAttr(name string) starlark.Value {
	grid := p.in.grid
	switch name {
	case "at":
		return p.in.peer(p.brokerSpec().At)
	case "nodes":
		if p.related == nil {
			served := p.brokerSpec().Serves
			if p.id == grid.Broker() { // The first broker also serves the nodes that no other does.
				served = slices.DeleteFunc(actorsBetween(0, p.id), func(id clock.ActorID) bool { return grid.BrokerOf(id) != p.id })
			}
			p.related = p.in.peerList(served)
		}
		return p.related
	}
	return nil
}

func (p *peer) within(c call) (starlark.Value, error) {
	var hops int
	if err := c.unpack("hops", &hops); err != nil {
		return nil, err
	}
	others := p.in.grid.Within(p.id, hops)
	p.in.charge(len(others))
	return p.in.peerList(others), nil
}

func (p *peer) latency(c call) (starlark.Value, error) {
	var to peerArg
	if err := c.unpack("to", &to); err != nil || to.peer == p {
		return starlark.Float(0), err
	}
	return inSeconds(p.in.grid.Latency(p.id, to.id)), nil
}

func (p *peer) transit(c call) (starlark.Value, error) {
	var to nodeArg
	var moved jobArg
	if err := c.unpack("to", &to, "job?", &moved); err != nil || to.peer == p {
		return starlark.Float(0), err
	}
	if moved.Job == nil {
		if p.in.grid.Moves.Data != nil {
			return nil, errors.New("the jobs of this scenario have data of their own, so say which is to move: transit(to, job)")
		}
		moved.Job = new(nodes.Job)
	}
	return inSeconds(p.in.grid.TransitOf(&moved.Request, p.id, to.id)), nil
}

// A peerArg is an argument that must be a node or a broker.
type peerArg struct{ *peer }

// Unpack implements [starlark.Unpacker].
func (a *peerArg) Unpack(v starlark.Value) error {
	p, ok := v.(*peer)
	if !ok {
		return fmt.Errorf("got %s, want a node or a broker", v.Type())
	}
	a.peer = p
	return nil
}

// A nodeArg is an argument that must be a node.
type nodeArg struct{ *peer }

// Unpack implements [starlark.Unpacker].
func (a *nodeArg) Unpack(v starlark.Value) error {
	p, ok := v.(*peer)
	if !ok || !p.isNode() {
		return fmt.Errorf("got %s, want a node", v.Type())
	}
	a.peer = p
	return nil
}
