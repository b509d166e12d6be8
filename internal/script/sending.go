package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
)

func (a *actor) send(c call) (starlark.Value, error)     { return a.sendAs(c, false) }
func (a *actor) sendOnce(c call) (starlark.Value, error) { return a.sendAs(c, true) }

func (a *actor) sendAs(c call, perishable bool) (starlark.Value, error) {
	in := a.in
	name, isText := starlark.String(""), false
	if len(c.args) == 2 {
		name, isText = c.args[1].(starlark.String)
	}
	if !isText {
		return nil, fmt.Errorf(`give the receiver, the kind, and then any fields by name, as in %s(to, "report", demand = 2)`, c.name)
	}
	receivers, err := oneOrMany[*peer](c.args[0], "a node or a broker")
	if err != nil {
		return nil, fmt.Errorf("for the receiver: %w", err)
	}
	kind, err := in.kinds.intern(string(name), perishable, in.program)
	if err != nil {
		return nil, err
	}
	m, err := in.encode(kind, c.keywords)
	if err != nil {
		return nil, err
	}
	for _, to := range receivers {
		if err := a.checkReceiver(to); err != nil {
			return nil, err
		}
		a.endpoint.SendInBackground(to.id, m)
		if err := a.noteBuiltin(); err != nil {
			return nil, err
		}
	}
	return starlark.None, nil
}

func (a *actor) checkReceiver(to *peer) error {
	h := onBrokerMessage
	if to.isNode() {
		h = onMessage
	}
	switch {
	case to.id == a.id:
		return fmt.Errorf("%v cannot send to itself; leave it out of the receivers, and call a function or use after", to)
	case a.in.handlers[h] == nil:
		return fmt.Errorf("nothing would handle this message to %v; write \"def %v:\"", to, h)
	}
	return nil
}

func (a *actor) replyTimeout(c call) (starlark.Value, error) {
	var from starlark.Value
	if err := c.unpack("from", &from); err != nil {
		return nil, err
	}
	others, err := oneOrMany[*peer](from, "a node or a broker")
	if err != nil {
		return nil, err
	}
	var ids []clock.ActorID
	for _, other := range others {
		if other.id != a.id {
			ids = append(ids, other.id)
		}
	}
	return inSeconds(pace.AnswerTimeout(a.in.grid, a.id, ids)), nil
}

// receive hands a copy of a message to its handler.
func (a *actor) receive(e clock.Event, h handler) {
	m := e.Message.(*message)
	got := &received{kind: m.Name, sender: a.in.peer(e.From), fields: a.in.decode(m)}
	a.in.run(a, a.in.handlers[h], a.self(), got)
}

// A received message is the receiver's own copy.
type received struct {
	opaque
	kind   string
	sender *peer
	fields fields
}

var messageFields = []string{"kind", "sender"}

func (*received) Type() string          { return "message" }
func (r *received) AttrNames() []string { return slices.Concat(messageFields, r.fields.names()) }

func (r *received) String() string {
	return fmt.Sprintf("<%s from %v with [%s]>", r.kind, r.sender, strings.Join(r.fields.names(), ", "))
}

func (r *received) Attr(name string) (starlark.Value, error) {
	switch name {
	case "kind":
		return starlark.String(r.kind), nil
	case "sender":
		return r.sender, nil
	}
	if value := r.fields.get(name); value != nil {
		return value, nil
	}
	return nil, starlark.NoSuchAttrError(fmt.Sprintf("the message %v has no field %s", r, name))
}

// messageKinds has each kind once, since the clock tells them apart by address.
type messageKinds []*clock.Kind

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

const plainNameRule = "use up to 64 lower-case letters, digits, hyphens and underscores, beginning with a letter"

// reservedKinds are counted by the simulator itself.
var reservedKinds = []string{"transfer", "ack", "probe"}

func checkKind(name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("%q is no kind for a message; %s", name, plainNameRule)
	}
	if slices.Contains(reservedKinds, name) {
		return fmt.Errorf("the simulator has a message of its own that is called %q; choose another kind", name)
	}
	return nil
}

func (k *messageKinds) intern(name string, perishable bool, p *Program) (*clock.Kind, error) {
	for _, kind := range *k {
		if kind.Name == name && kind.Perishable == perishable {
			return kind, nil
		}
	}
	if err := checkKind(name); err != nil {
		return nil, err
	}
	// Each kind is a line of the summary, so they must be few. A limit on their number would depend on the shards.
	if p.usage.texts[name] == 0 {
		return nil, errors.New("the kind " + name + " is made up as the script runs; write each kind out in quotes, " +
			"and put what varies in a field")
	}
	*k = append(*k, newKind(name, perishable))
	return (*k)[len(*k)-1], nil
}
