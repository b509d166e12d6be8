package wire

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// A coder writes and reads one type. Every value takes at least a byte.
type coder struct {
	encode  func(b []byte, v reflect.Value) []byte
	decode  func(r *reader, into reflect.Value)
	pointee *coder // set only for a pointer type
}

func (c *Codec) coderOf(t reflect.Type) (_ *coder, err error) {
	if known := c.coders[t]; known != nil && known.encode == nil {
		return nil, fmt.Errorf("a %v contains itself, and so might have no end", t)
	} else if known != nil {
		return known, nil
	}
	own := new(coder)
	c.coders[t] = own
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case marshalsItself(t):
		*own = ofMarshaler
	case zero.CanInt():
		*own = ofInt
	case zero.CanUint():
		*own = ofUint
	case zero.CanFloat():
		*own = ofFloat
	case kind == reflect.Bool:
		*own = ofBool
	case kind == reflect.String:
		*own = ofString
	case kind == reflect.Interface:
		*own = c.ofInterface()
	case kind == reflect.Struct:
		*own, err = c.ofStruct(t)
	case kind == reflect.Map:
		*own, err = c.ofMap(t)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		*own, err = c.ofElements(t)
	default:
		err = fmt.Errorf("a %v is not plain data", t)
	}
	return own, err
}

// marshalsItself is false for a struct that only has the methods from a field that it embeds, since
// they would leave out the others.
func marshalsItself(t reflect.Type) bool {
	marshaler := reflect.TypeFor[encoding.BinaryMarshaler]()
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Anonymous && f.Type.Implements(marshaler) {
			return false
		}
	}
	return t.Implements(marshaler) && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
}

func appendBool(b []byte, x bool) []byte {
	if x {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendLength(b []byte, v reflect.Value) []byte {
	if v.IsNil() {
		return append(b, 0)
	}
	return binary.AppendUvarint(b, uint64(v.Len())+1)
}

var (
	ofBool = coder{
		encode: func(b []byte, v reflect.Value) []byte { return appendBool(b, v.Bool()) },
		decode: func(r *reader, into reflect.Value) { into.SetBool(r.unsigned() != 0) },
	}
	ofInt = coder{
		encode: func(b []byte, v reflect.Value) []byte { return binary.AppendVarint(b, v.Int()) },
		decode: func(r *reader, into reflect.Value) {
			x := r.unsigned()
			into.SetInt(int64(x>>1) ^ -int64(x&1))
		},
	}
	ofUint = coder{
		encode: func(b []byte, v reflect.Value) []byte { return binary.AppendUvarint(b, v.Uint()) },
		decode: func(r *reader, into reflect.Value) { into.SetUint(r.unsigned()) },
	}
	ofFloat = coder{
		encode: func(b []byte, v reflect.Value) []byte {
			return binary.LittleEndian.AppendUint64(b, math.Float64bits(v.Float()))
		},
		decode: func(r *reader, into reflect.Value) {
			into.SetFloat(math.Float64frombits(binary.LittleEndian.Uint64(r.take(8))))
		},
	}
	ofString = coder{
		encode: func(b []byte, v reflect.Value) []byte {
			return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
		},
		decode: func(r *reader, into reflect.Value) { into.SetString(string(r.take(r.unsigned()))) },
	}
	ofBytes = coder{
		encode: func(b []byte, v reflect.Value) []byte { return append(appendLength(b, v), v.Bytes()...) },
		decode: func(r *reader, into reflect.Value) {
			if n := r.length(); n >= 0 {
				into.SetBytes(r.take(uint64(n)))
			}
		},
	}
	ofMarshaler = coder{
		encode: func(b []byte, v reflect.Value) []byte {
			data, err := v.Interface().(encoding.BinaryMarshaler).MarshalBinary()
			if err != nil {
				panic(codingError{err})
			}
			return append(binary.AppendUvarint(b, uint64(len(data))), data...)
		},
		decode: func(r *reader, into reflect.Value) {
			if err := into.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(r.take(r.unsigned())); err != nil {
				panic(codingError{err})
			}
		},
	}
)

func (c *Codec) ofStruct(t reflect.Type) (coder, error) {
	type field struct {
		index int
		*coder
	}
	var fields []field
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Tag.Get("wire") == "-" {
			continue
		}
		if !f.IsExported() {
			return coder{}, fmt.Errorf("the field %s of %v would be lost; export it, or tag it `wire:\"-\"`", f.Name, t)
		}
		own, err := c.coderOf(f.Type)
		if err != nil {
			return coder{}, err
		}
		fields = append(fields, field{i, own})
	}
	if fields == nil {
		return coder{
			encode: func(b []byte, _ reflect.Value) []byte { return append(b, 0) },
			decode: func(r *reader, _ reflect.Value) { r.take(1) },
		}, nil
	}
	return coder{
		encode: func(b []byte, v reflect.Value) []byte {
			for _, f := range fields {
				b = f.encode(b, v.Field(f.index))
			}
			return b
		},
		decode: func(r *reader, into reflect.Value) {
			for _, f := range fields {
				f.decode(r, into.Field(f.index))
			}
		},
	}, nil
}

// nested reads a value inside an interface, which could hold another without end.
func (r *reader) nested(read func()) {
	const deepest = 10_000
	r.depth++
	if r.depth > deepest {
		panic(damaged)
	}
	read()
	r.depth--
}

func (c *Codec) ofElements(t reflect.Type) (coder, error) {
	element, err := c.coderOf(t.Elem())
	switch {
	case t.Kind() == reflect.Pointer:
		return ofPointer(element), err
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return ofBytes, err
	}
	isSlice := t.Kind() == reflect.Slice
	return coder{
		encode: func(b []byte, v reflect.Value) []byte {
			if isSlice {
				b = appendLength(b, v)
			} else {
				b = append(b, 0)
			}
			for i := range v.Len() {
				b = element.encode(b, v.Index(i))
			}
			return b
		},
		decode: func(r *reader, into reflect.Value) {
			if n := r.length(); isSlice && n == 0 {
				into.Set(reflect.MakeSlice(t, 0, 0))
			} else if isSlice && n > 0 {
				into.Grow(n)
				into.SetLen(n)
			}
			for i := range into.Len() {
				element.decode(r, into.Index(i))
			}
		},
	}, err
}

func ofPointer(pointee *coder) coder {
	return coder{
		pointee: pointee,
		encode: func(b []byte, v reflect.Value) []byte {
			b = appendBool(b, !v.IsNil())
			if v.IsNil() {
				return b
			}
			return pointee.encode(b, v.Elem())
		},
		decode: func(r *reader, into reflect.Value) {
			if r.unsigned() != 0 {
				into.Set(reflect.New(into.Type().Elem()))
				pointee.decode(r, into.Elem())
			}
		},
	}
}

func (c *Codec) ofMap(t reflect.Type) (coder, error) {
	key, err := c.coderOf(t.Key())
	if err != nil {
		return coder{}, err
	}
	element, err := c.coderOf(t.Elem())
	return coder{
		encode: func(b []byte, v reflect.Value) []byte {
			b = appendLength(b, v)
			for k, e := range v.Seq2() {
				b = element.encode(key.encode(b, k), e)
			}
			return b
		},
		decode: func(r *reader, into reflect.Value) {
			n := r.length()
			if n >= 0 {
				into.Set(reflect.MakeMap(t))
			}
			for range n {
				k, e := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
				key.decode(r, k)
				element.decode(r, e)
				into.SetMapIndex(k, e)
			}
		},
	}, err
}

// ofInterface writes four bytes of length first, which are 0 for nil.
func (c *Codec) ofInterface() coder {
	return coder{
		encode: func(b []byte, v reflect.Value) []byte {
			b = append(b, 0, 0, 0, 0)
			start := len(b)
			if value := v.Elem(); value.IsValid() {
				b = c.appendTyped(b, value)
			}
			binary.LittleEndian.PutUint32(b[start-4:], uint32(len(b)-start))
			return b
		},
		decode: func(r *reader, into reflect.Value) {
			inner := r.take(uint64(binary.LittleEndian.Uint32(r.take(4))))
			if len(inner) == 0 {
				return
			}
			var value reflect.Value
			rest := r.rest
			r.rest = inner
			r.nested(func() { value = c.readTyped(r) })
			r.rest = rest
			if !set(into, value) {
				panic(damaged)
			}
		},
	}
}
