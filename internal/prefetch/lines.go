//go:build amd64 || arm64

package prefetch

import "unsafe"

// lines asks for each cache line that has one of the bytes from p on.
//
//go:noescape
func lines(p unsafe.Pointer, bytes uintptr)
