package script

import (
	"slices"

	"go.starlark.net/starlark"
)

// fields are named values. There are few, so a list is faster than a map, and keeps their order.
type fields []field

type field struct {
	name  string
	value starlark.Value
}

// get returns nil if there is no such field.
func (f fields) get(name string) starlark.Value {
	for i := range f {
		if f[i].name == name {
			return f[i].value
		}
	}
	return nil
}

func (f fields) names() (names []string) {
	for _, one := range f {
		names = append(names, one.name)
	}
	return names
}

// A state is where an actor keeps what it knows. The script gives it any fields.
type state struct {
	opaque
	fields fields
}

func (*state) Type() string          { return "state" }
func (*state) String() string        { return "<state>" } // It may contain itself.
func (s *state) AttrNames() []string { return s.fields.names() }

func (s *state) Attr(name string) (starlark.Value, error) {
	if value := s.fields.get(name); value != nil {
		return value, nil
	}
	return nil, starlark.NoSuchAttrError("the state has no field " + name + " yet; set it in on_start or on_broker_start")
}

func (s *state) SetField(name string, value starlark.Value) error {
	if i := slices.IndexFunc(s.fields, func(f field) bool { return f.name == name }); i >= 0 {
		s.fields[i].value = value
	} else {
		s.fields = append(s.fields, field{name, value})
	}
	return nil
}
