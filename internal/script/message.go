package script

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A message is a script's message as plain data. It never changes, so all its receivers may share it.
type message struct {
	Name       string
	Perishable bool
	Items      []item // for each field its name, and then its value, depth first
	Jobs       []nodes.Job
	Forecasts  []forecastData

	kind *clock.Kind `wire:"-"`
}

// Kind implements [clock.Message].
func (m *message) Kind() *clock.Kind {
	if m.kind == nil { // It has come from another worker.
		return newKind(m.Name, m.Perishable)
	}
	return m.kind
}

func newKind(name string, perishable bool) *clock.Kind {
	return &clock.Kind{Name: name, Phase: clock.Reply, Perishable: perishable}
}

// An item is one value, or the head of a collection whose elements follow it.
type item struct {
	Tag    tag
	Number int64 // the value or its bits, the number of elements, or an index into the message's jobs or forecasts
	Text   string
}

type tag uint8

const (
	noneTag tag = iota
	boolTag
	intTag
	bigIntTag
	floatTag
	stringTag
	peerTag
	jobTag
	forecastTag
	listTag
	tupleTag
	setTag
	dictTag // Each key is followed by its value.
)

const maxDepth = 32

type encoder struct {
	in *interpreter
	*message
}

func (in *interpreter) encode(kind *clock.Kind, keywords []starlark.Tuple) (*message, error) {
	e := encoder{in, &message{Name: kind.Name, Perishable: kind.Perishable, kind: kind, Items: in.draft[:0]}}
	for _, pair := range keywords {
		name := string(pair[0].(starlark.String))
		if slices.Contains(messageFields, name) {
			return nil, fmt.Errorf("every message already has a field %s; choose another name", name)
		}
		e.Items = append(e.Items, item{Tag: stringTag, Text: name})
		if err := e.add(pair[1], 0); err != nil {
			return nil, fmt.Errorf("the field %s cannot be sent: %w", name, err)
		}
	}
	in.draft = e.Items
	e.Items = slices.Clone(e.Items)
	return e.message, nil
}

func (e encoder) put(t tag, number int64) { e.Items = append(e.Items, item{Tag: t, Number: number}) }

func (e encoder) add(value starlark.Value, depth int) error {
	const stepsPerItem = 4 // This keeps the largest message within some hundred megabytes.
	e.in.charge(stepsPerItem)
	if e.in.thread.Steps > e.in.program.maxSteps {
		return e.in.tooManySteps()
	}
	switch v := value.(type) {
	case starlark.NoneType:
		e.put(noneTag, 0)
	case starlark.Bool:
		e.put(boolTag, 0)
		if v {
			e.Items[len(e.Items)-1].Number = 1
		}
	case starlark.Int:
		if n, fits := v.Int64(); fits {
			e.put(intTag, n)
		} else {
			e.Items = append(e.Items, item{Tag: bigIntTag, Text: v.String()})
		}
	case starlark.Float:
		e.put(floatTag, int64(math.Float64bits(float64(v))))
	case starlark.String:
		e.Items = append(e.Items, item{Tag: stringTag, Text: string(v)})
	case *peer:
		e.put(peerTag, int64(v.id))
	case *job:
		e.put(jobTag, int64(len(e.Jobs)))
		e.Jobs = append(e.Jobs, v.standIn)
	case *forecast:
		e.in.charge(v.data.size())
		e.put(forecastTag, int64(len(e.Forecasts)))
		e.Forecasts = append(e.Forecasts, v.data.clone())
	case *starlark.List:
		return e.addElements(listTag, v, depth)
	case starlark.Tuple:
		return e.addElements(tupleTag, v, depth)
	case *starlark.Set:
		return e.addElements(setTag, v, depth)
	case *starlark.Dict:
		return e.addElements(dictTag, slices.Concat(v.Items()...), depth)
	default:
		return fmt.Errorf("it holds a value of the type %s; send only numbers, strings, True, False, None, jobs, nodes, "+
			"brokers and forecasts, and lists, tuples, sets and dicts of them", v.Type())
	}
	return nil
}

func (e encoder) addElements(t tag, elements starlark.Sequence, depth int) error {
	if depth == maxDepth {
		return errors.New("it contains itself, or is nested too deeply; send something flatter")
	}
	e.put(t, int64(elements.Len()))
	for element := range starlark.Elements(elements) {
		if err := e.add(element, depth+1); err != nil {
			return err
		}
	}
	return nil
}

type decoder struct {
	in *interpreter
	*message
	next int
}

func (in *interpreter) decode(m *message) (all fields) {
	for d := (decoder{in: in, message: m}); d.next < len(m.Items); {
		name := d.take().Text
		all = append(all, field{name, d.value()})
	}
	return all
}

func (d *decoder) take() item {
	d.next++
	return d.Items[d.next-1]
}

func (d *decoder) value() starlark.Value {
	switch it := d.take(); it.Tag {
	case noneTag:
		return starlark.None
	case boolTag:
		return starlark.Bool(it.Number != 0)
	case intTag:
		return starlark.MakeInt64(it.Number)
	case bigIntTag:
		n, _ := new(big.Int).SetString(it.Text, 10) // The encoder wrote digits.
		return starlark.MakeBigInt(n)
	case floatTag:
		return starlark.Float(math.Float64frombits(uint64(it.Number)))
	case stringTag:
		return starlark.String(it.Text)
	case peerTag:
		return d.in.peer(clock.ActorID(it.Number))
	case jobTag:
		return d.in.job(&d.Jobs[it.Number])
	case forecastTag:
		return &forecast{in: d.in, data: d.Forecasts[it.Number].clone()}
	default:
		return d.collection(it)
	}
}

// collection ignores the errors of inserting, since each key has been one before.
func (d *decoder) collection(head item) starlark.Value {
	elements := make([]starlark.Value, head.Number)
	for i := range elements {
		elements[i] = d.value()
	}
	switch head.Tag {
	case listTag:
		return starlark.NewList(elements)
	case tupleTag:
		return starlark.Tuple(elements)
	case setTag:
		set := starlark.NewSet(len(elements))
		for _, element := range elements {
			_ = set.Insert(element)
		}
		return set
	}
	dict := starlark.NewDict(len(elements) / 2)
	for pair := range slices.Chunk(elements, 2) {
		_ = dict.SetKey(pair[0], pair[1])
	}
	return dict
}
