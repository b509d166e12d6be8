package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

type broker struct{ actor }

// Broker returns one of a script's brokers.
func Broker(s Settings, id clock.ActorID, grid *nodes.Grid) nodes.Broker {
	return &broker{s.program.interpreterOf(grid).newActor(id)}
}

func (b *broker) Act(c *nodes.BrokerContext, inbox []clock.Event) {
	b.begin(c, c.Returned(), onBrokerStart, onBrokerReturn)
	for _, e := range inbox {
		b.receive(e, onBrokerMessage)
	}
	b.fireTimers()
	b.carryOutDecisions()
	b.finish()
}

// Brokers returns those that the script places, or else a central one. A mistake is kept for the check of the grid.
func Brokers(s Settings, grid *nodes.Grid) (specs []nodes.BrokerSpec) {
	p := s.program
	if !p.placesBrokers {
		return []nodes.BrokerSpec{{At: grid.BrokerAt}}
	}
	in := p.start(grid)
	in.beforeRun = true
	function := in.handlers[placeBrokers]
	placed, err := starlark.Call(in.thread, function, starlark.Tuple{in.nodeList()}, nil)
	if err != nil {
		p.brokersErr = invalid(err)
		return nil
	}
	all, err := oneOrMany[*brokerPlace](placed, "what broker_at returns")
	if err == nil && len(all) == 0 {
		err = errors.New("it is empty; place at least one broker, or remove the function")
	}
	if err != nil {
		p.brokersErr = fmt.Errorf("%s: the result of place_brokers: %w", place(function.Position()), err)
	}
	for _, b := range all {
		specs = append(specs, b.spec)
	}
	return specs
}

// A brokerPlace declares one broker.
type brokerPlace struct {
	opaque
	spec nodes.BrokerSpec
}

func (*brokerPlace) Type() string   { return "broker_at" }
func (*brokerPlace) String() string { return "<broker_at>" }

func (in *interpreter) brokerAt(c call) (starlark.Value, error) {
	var at nodeArg
	var name string
	serves := starlark.Value(starlark.Tuple{})
	if err := c.unpack("node", &at, "serves?", &serves, "name?", &name); err != nil {
		return nil, err
	}
	if in.actor != nil {
		return nil, errors.New("brokers are placed before the run; call this from place_brokers")
	}
	if name != "" && !plainName.MatchString(name) {
		return nil, fmt.Errorf("%q is no name for a broker; %s", name, plainNameRule)
	}
	served, err := oneOrMany[*peer](serves, "a node")
	b := &brokerPlace{spec: nodes.BrokerSpec{At: at.id, Name: name}}
	for _, node := range served {
		b.spec.Serves = append(b.spec.Serves, node.id)
	}
	return b, err
}
