// Package prefetch asks the processor to bring memory into its cache, and does not wait for that. An ordinary read
// would hold up all that follows it. A request changes nothing, and one for a nil or stale address is harmless.
package prefetch

import "unsafe"

// Line is the usual size of a cache line, in bytes.
const Line = 64

// mostBytes bounds a request. The processor follows a longer walk by itself.
const mostBytes = 16 * Line

// Value asks for what a pointer points to.
func Value[T any](p *T) { lines(unsafe.Pointer(p), min(unsafe.Sizeof(*p), mostBytes)) }

// Slice asks for the elements of a slice.
func Slice[T any](s []T) {
	if len(s) > 0 {
		lines(unsafe.Pointer(&s[0]), min(uintptr(len(s))*unsafe.Sizeof(s[0]), mostBytes))
	}
}

// Head asks for the first bytes of the value in an interface, or of what that points to if it is a pointer.
func Head(v any, bytes uintptr) {
	// The second word of an interface is that address. Package reflect would cost more than the request.
	lines((*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1], bytes)
}
