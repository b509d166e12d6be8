package story

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// ShortName gives a node its own name, and a broker one such as "broker@north".
func ShortName(grid *nodes.Grid, id clock.ActorID) string {
	if id < grid.Broker() {
		return grid.Names[id]
	}
	spec := grid.Brokers()[id-grid.Broker()]
	return cmp.Or(spec.Name, "broker") + "@" + grid.Names[spec.At]
}

// A describer puts messages into text, with names in place of the numbers of jobs and actors.
type describer struct {
	jobName   func(nodes.Key) string
	actorName func(clock.ActorID) string
	outer     []reference // those that have led to the value that is being described
}

// content gives what a message's Describe or String method says or, if it has neither, its fields.
func (d describer) content(m clock.Message) string {
	switch own := m.(type) {
	case Describer:
		return OneLine(own.Describe(d.jobName, d.actorName))
	case fmt.Stringer:
		return own.String()
	}
	switch content := reflect.Indirect(reflect.ValueOf(m)); content.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.Struct:
		return strings.Join(d.fields(content), " ")
	default:
		return d.value(content)
	}
}

// fields gives each field that travels as name=value. It leaves out the empty and the zero ones, which say nothing.
func (d describer) fields(v reflect.Value) (words []string) {
	for i := range v.NumField() {
		field, value := v.Type().Field(i), v.Field(i)
		switch {
		case !field.IsExported() || field.Tag.Get("wire") == "-" || isEmpty(value):
		case value.Kind() == reflect.Bool:
			words = append(words, field.Name)
		case field.Anonymous && value.Kind() == reflect.Struct:
			words = append(words, strings.Trim(d.value(value), "{}"))
		default:
			words = append(words, field.Name+"="+d.value(value))
		}
	}
	return words
}

func isEmpty(v reflect.Value) bool {
	switch v.Interface().(type) {
	case clock.ActorID, nodes.Key:
		return false // their zero values are the first node and the first job
	}
	// A struct that begins with a job or an actor, as a request does, is not empty either.
	if v.Kind() == reflect.Struct && v.NumField() > 0 && v.Type().Field(0).IsExported() {
		return v.IsZero() && isEmpty(v.Field(0))
	}
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

func (d describer) value(v reflect.Value) string {
	if r, ok := referenceOf(v); ok {
		if slices.Contains(d.outer, r) { // A message that stays in one process may refer to itself.
			return "..."
		}
		d.outer = append(d.outer, r)
	}
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		if v.IsNil() {
			return "nil"
		}
		return d.value(v.Elem())
	}
	if text, ok := d.modelValue(v); ok {
		return text
	}
	var words []string
	switch v.Kind() {
	case reflect.Struct:
		return "{" + strings.Join(d.fields(v), " ") + "}"
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			words = append(words, d.value(v.Index(i)))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			words = append(words, d.value(key)+":"+d.value(value))
		}
		slices.Sort(words)
	default:
		return fmt.Sprint(v)
	}
	return "[" + strings.Join(words, " ") + "]"
}

// modelValue gives the short form of the model's own types.
func (d describer) modelValue(v reflect.Value) (text string, ok bool) {
	switch v := v.Interface().(type) {
	case clock.ActorID:
		return d.actorName(v), true
	case clock.Time:
		return instant(v), true
	case nodes.Key:
		return d.jobName(v), true
	case nodes.Request:
		return d.jobName(v.Key), true
	case nodes.Job:
		return d.jobName(v.Key), true
	case nodes.Booking:
		return d.jobName(v.Key) + "@" + instant(v.Start), true
	case profile.Step:
		return fmt.Sprint(v.Free, "@", instant(v.At)), true
	}
	return "", false
}

func instant(t clock.Time) string {
	if t >= clock.Never {
		return "never"
	}
	return t.String()
}
