package story

import (
	"reflect"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A jobFinder tells which messages mention a job. It makes no text, since it sees every message of a run.
type jobFinder struct {
	// keys is empty until the job is submitted, and has several if a trace repeats its id. Going by keys and not by
	// names keeps a field that was left at zero from passing for a workload's first job.
	keys    []nodes.Key
	fields  map[reflect.Type][]int // for each struct, those of its fields that may lead to a key
	visited map[reference]bool     // within the present message, which may refer to itself
}

// A reference identifies what a pointer, a map or a slice refers to.
type reference struct {
	address uintptr
	length  int
	typ     reflect.Type
}

func referenceOf(v reflect.Value) (r reference, ok bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Map:
		return reference{v.Pointer(), 0, v.Type()}, true
	case reflect.Slice:
		return reference{v.Pointer(), v.Len(), v.Type()}, true
	}
	return reference{}, false
}

var keyType = reflect.TypeFor[nodes.Key]()

func newJobFinder() *jobFinder {
	return &jobFinder{fields: map[reflect.Type][]int{}, visited: map[reference]bool{}}
}

// isMentionedBy asks a [Describer], and searches the fields of any other message.
func (f *jobFinder) isMentionedBy(m clock.Message, d describer) (found bool) {
	if len(f.keys) == 0 {
		return false
	}
	own, ok := m.(Describer)
	if !ok {
		clear(f.visited)
		return f.isIn(reflect.ValueOf(m))
	}
	own.Describe(func(job nodes.Key) string {
		found = found || slices.Contains(f.keys, job)
		return d.jobName(job)
	}, d.actorName)
	return found
}

func (f *jobFinder) isIn(v reflect.Value) bool {
	if r, ok := referenceOf(v); ok {
		if f.visited[r] {
			return false
		}
		f.visited[r] = true
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return f.isIn(v.Elem())
	case reflect.Struct:
		if v.Type() == keyType {
			return slices.Contains(f.keys, keyOf(v))
		}
		return slices.ContainsFunc(f.fieldsOf(v.Type()), func(i int) bool { return f.isIn(v.Field(i)) })
	case reflect.Slice, reflect.Array, reflect.Map:
		for index, element := range v.Seq2() {
			if f.isIn(index) || f.isIn(element) {
				return true
			}
		}
	}
	return false
}

// keyOf reads a key field by field, which reflection allows even where it lies in an unexported field.
func keyOf(v reflect.Value) nodes.Key {
	return nodes.Key{Submit: clock.Time(v.Field(0).Int()), Workload: int32(v.Field(1).Int()), Position: v.Field(2).Int()}
}

func (f *jobFinder) fieldsOf(t reflect.Type) []int {
	fields, known := f.fields[t]
	if known {
		return fields
	}
	for field := range t.Fields() {
		if field.Tag.Get("wire") != "-" && mayHoldKey(field.Type, nil) {
			fields = append(fields, field.Index[0])
		}
	}
	f.fields[t] = fields
	return fields
}

// mayHoldKey spares the search such long lists as a schedule's steps. Outer is the types that contain this one.
func mayHoldKey(t reflect.Type, outer []reflect.Type) bool {
	if slices.Contains(outer, t) {
		return false
	}
	outer = append(outer, t)
	switch t.Kind() {
	case reflect.Map:
		return mayHoldKey(t.Key(), outer) || mayHoldKey(t.Elem(), outer)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return mayHoldKey(t.Elem(), outer)
	case reflect.Struct:
		for field := range t.Fields() {
			if mayHoldKey(field.Type, outer) {
				return true
			}
		}
	}
	return t == keyType || t.Kind() == reflect.Interface
}
