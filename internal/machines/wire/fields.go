package wire

import (
	"encoding/binary"
	"math"
)

// A Packer appends fields one by one. It is for the few types of which a run sends millions, where a [Codec]'s
// reflection would cost more than the simulation does.
type Packer []byte

// Int appends a whole number, in fewer bytes the nearer it is to 0.
func (p *Packer) Int(n int64) { *p = binary.AppendVarint(*p, n) }

// Bool appends a truth value.
func (p *Packer) Bool(b bool) { *p = appendBool(*p, b) }

// Float appends all the bits of a number. Many amounts are 0, which takes one byte.
func (p *Packer) Float(x float64) {
	bits := math.Float64bits(x)
	p.Bool(bits != 0)
	if bits != 0 {
		*p = binary.LittleEndian.AppendUint64(*p, bits)
	}
}

// Bytes appends some bytes, after their number.
func (p *Packer) Bytes(b []byte) {
	p.Int(int64(len(b)))
	*p = append(*p, b...)
}

// Text appends a string, after its length.
func (p *Packer) Text(s string) {
	p.Int(int64(len(s)))
	*p = append(*p, s...)
}

// An Unpacker reads the fields that a [Packer] has appended. Once one is damaged, all the rest are zero.
type Unpacker struct {
	packed []byte
	next   int // beyond the end if a field was damaged
}

// Unpack begins at the first field.
func Unpack(packed []byte) Unpacker { return Unpacker{packed: packed} }

// More reports whether a field is left.
func (u *Unpacker) More() bool { return u.next < len(u.packed) }

// Err returns an error if a field was damaged or missing.
func (u *Unpacker) Err() error {
	if u.next > len(u.packed) {
		return damaged.error
	}
	return nil
}

func (u *Unpacker) reject() { u.next = len(u.packed) + 1 }

// Int reads a whole number.
func (u *Unpacker) Int() int64 {
	var folded uint64
	for i, shift := u.next, uint(0); i < len(u.packed); i, shift = i+1, shift+7 {
		folded |= uint64(u.packed[i]&0x7f) << (shift % 64)
		if u.packed[i] < 0x80 {
			u.next = i + 1
			return int64(folded>>1) ^ -int64(folded&1)
		}
	}
	u.reject()
	return 0
}

// Bool reads a truth value.
func (u *Unpacker) Bool() bool {
	b := u.More() && u.packed[u.next] != 0
	u.next++
	return b
}

// Float reads a number.
func (u *Unpacker) Float() float64 {
	if !u.Bool() {
		return 0
	}
	u.next += 8
	if u.next > len(u.packed) {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(u.packed[u.next-8:]))
}

// Bytes reads some bytes, which share the memory of the packed ones.
func (u *Unpacker) Bytes() []byte {
	n := u.Int()
	if n < 0 || n > int64(len(u.packed)-u.next) {
		u.reject()
		return nil
	}
	u.next += int(n)
	return u.packed[u.next-int(n) : u.next]
}

// Text reads a string.
func (u *Unpacker) Text() string { return string(u.Bytes()) }
