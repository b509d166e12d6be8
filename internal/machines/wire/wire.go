// Package wire turns plain Go data into bytes and back, between two processes of one build.
//
// encoding/gob is not used, because it silently drops unexported fields and forgets whether a slice was
// nil, and either could change a result. This codec refuses a type that it cannot carry whole.
// A field that is not meant to travel must say so with the tag `wire:"-"`.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"

	"github.com/gridweave/gridweave/clock"
)

// A Codec carries values of the types that it was made for, also inside interfaces. It is safe for
// concurrent use.
type Codec struct {
	entries []entry
	numbers map[reflect.Type]int
	coders  map[reflect.Type]*coder
}

type entry struct {
	reflect.Type
	*coder
}

// New returns the codec for the types of some values. Both ends must give them in the same order.
func New(values ...any) (*Codec, error) {
	c := &Codec{numbers: map[reflect.Type]int{}, coders: map[reflect.Type]*coder{}}
	for _, value := range values {
		t := reflect.TypeOf(value)
		coder, err := c.coderOf(t)
		if err != nil {
			return nil, fmt.Errorf("a %v cannot be sent to another process: %w", t, err)
		}
		c.numbers[t] = len(c.entries)
		c.entries = append(c.entries, entry{t, coder})
	}
	return c, nil
}

// A codingError is what the coders panic with, so that they need not each check and return errors.
type codingError struct{ error }

func catch(err *error) {
	if cause := recover(); cause != nil {
		p, ok := cause.(codingError)
		if !ok {
			panic(cause)
		}
		*err = p.error
	}
}

// Append appends a value's bytes.
func (c *Codec) Append(b []byte, value any) (_ []byte, err error) {
	defer catch(&err)
	return c.appendTyped(b, reflect.ValueOf(value)), nil
}

func (c *Codec) appendTyped(b []byte, v reflect.Value) []byte {
	number, known := c.numbers[v.Type()]
	if !known {
		panic(codingError{fmt.Errorf("a %v cannot be sent to another process, as its type is not declared; "+
			"list it among its scheme's Messages", v.Type())})
	}
	return c.entries[number].encode(binary.AppendUvarint(b, uint64(number)), v)
}

// Decode undoes Append, for anything but a nil pointer. The value's slices of bytes share the memory of b.
func (c *Codec) Decode(b []byte) (_ any, err error) {
	defer catch(&err)
	value := c.readTyped(&reader{rest: b})
	if value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, damaged.error
	}
	return value.Interface(), nil
}

// readTyped reads a value that takes up all that is left.
func (c *Codec) readTyped(r *reader) (v reflect.Value) {
	number := r.unsigned()
	if number >= uint64(len(c.entries)) {
		panic(damaged)
	}
	switch e := c.entries[number]; {
	case e.Kind() == reflect.Pointer && len(r.rest) > 0 && r.rest[0] == 1:
		// Most values are pointers, and decoding straight into the pointee saves an allocation.
		r.rest = r.rest[1:]
		v = reflect.New(e.Elem())
		e.pointee.decode(r, v.Elem())
	default:
		v = reflect.New(e.Type).Elem()
		e.decode(r, v)
	}
	if len(r.rest) > 0 {
		panic(damaged)
	}
	return v
}

var damaged = codingError{errors.New("the bytes from another process make no sense")}

type reader struct {
	rest  []byte
	depth int // how many interfaces enclose the value being read
}

func (r *reader) unsigned() uint64 {
	x, n := binary.Uvarint(r.rest)
	if n <= 0 {
		panic(damaged)
	}
	r.rest = r.rest[n:]
	return x
}

func (r *reader) take(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		panic(damaged)
	}
	taken, r.rest = r.rest[:n:n], r.rest[n:]
	return taken
}

// length reads the number of a list's items, each of which takes a byte at least. It is -1 for nil.
func (r *reader) length() int {
	n := r.unsigned()
	if n > uint64(len(r.rest))+1 {
		panic(damaged)
	}
	return int(n) - 1
}

// set puts a value in an interface, if it fits. For messages, which fill every window, it
// bypasses reflect, which would compare their methods by name each time.
func set(into, value reflect.Value) (fits bool) {
	if target, isMessage := into.Addr().Interface().(*clock.Message); isMessage {
		*target, fits = value.Interface().(clock.Message)
		return fits
	}
	fits = value.Type().Implements(into.Type())
	if fits {
		into.Set(value)
	}
	return fits
}
