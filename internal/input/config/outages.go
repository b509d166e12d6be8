package config

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// everything names all nodes, links or brokers.
const everything = "all"

// An Outage brings down some nodes, links or brokers, each on its own.
type Outage struct {
	Node   string   `key:"node"`
	Link   []string `key:"link"`
	Broker string   `key:"broker"`

	At   *clock.Duration `key:"at"`
	For  *clock.Duration `key:"for" min:"1us"`
	MTBF *clock.Duration `key:"mtbf" min:"1s"`
	MTTR *clock.Duration `key:"mttr" min:"1ms"`

	Under []string `key:"under" default:"[]"`

	Nodes   NodeRange         // for brokers, the nodes beside which they sit
	Ends    *[2]clock.ActorID // nil for all links
	Applies bool              // whether it happens under the chosen scheme
}

// Recovery is how a grid deals with its outages.
type Recovery struct {
	Jobs        string         `key:"jobs" default:"requeue" oneof:"requeue fail"`
	MaxRequeues int            `key:"max_requeues" default:"100" min:"0" max:"1000000"`
	Timeout     clock.Duration `key:"timeout" default:"5s" min:"1ms" max:"30d"`
}

func (r *resolver) checkOutage(path string, o *Outage) {
	switch {
	case !r.sound(path+".node", path+".link", path+".broker"):
	case o.Node != "" && o.Link == nil && o.Broker == "":
		o.Nodes = r.findAll(path+".node", o.Node)
	case o.Broker != "" && o.Link == nil && o.Node == "":
		o.Nodes = r.findAll(path+".broker", o.Broker)
	case o.Link == nil || o.Node+o.Broker != "":
		r.reject(path, "say what goes down, with one of node, link and broker")
	case !slices.Equal(o.Link, []string{everything}):
		if l := (Link{Between: o.Link}); r.findEnds(path+".link", &l) {
			o.Ends = &l.Ends
		}
	}
	scripted := o.At != nil || o.For != nil
	random := o.MTBF != nil || o.MTTR != nil
	if r.sound(path+".at", path+".mtbf") && (scripted == random || o.At == nil && o.MTBF == nil) {
		r.reject(path, "say when it goes down, either as \"at: 2h, for: 30m\" or as \"mtbf: 30d, mttr: 4h\"")
	}
	if o.MTBF != nil && o.MTTR != nil && *o.MTTR > *o.MTBF && r.sound(path+".mtbf") {
		r.reject(path+".mttr", "it would be down for longer than it is up; check that mtbf and mttr are not swapped")
	}
	o.Applies = len(o.Under) == 0
	for i, name := range o.Under {
		k := slices.IndexFunc(r.catalog.Schemes, func(c Choice) bool { return c.IsCalled(name) })
		if k < 0 {
			known := namesOf(r.catalog.Schemes, func(Choice) bool { return true })
			r.reject(entry(path+".under", i), "%q is no brokering kind; use %s", name, known)
		}
		o.Applies = o.Applies || k >= 0 && r.catalog.Schemes[k].Name == r.Brokering.Scheme.Name
	}
}

// findAll is findNodes that also understands "all", unless a node has that name.
func (r *resolver) findAll(path, name string) NodeRange {
	if _, taken := r.byName[name]; name == everything && !taken {
		return NodeRange{0, len(r.Names)}
	}
	found, _ := r.findNodes(path, name)
	return found
}
