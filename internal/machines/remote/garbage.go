package remote

import (
	"runtime"
	"runtime/debug"
)

// clientGarbage is how many bytes of garbage a client lets pile up. All that passes through it becomes garbage, and
// Go's default of as much again as is live suits neither of its phases. While it holds the traces that would double its
// peak memory, and once it has dropped them it would collect all the time.
const clientGarbage = 32 << 20

// paceCollector frees what is unused, and then has garbage collected every clientGarbage bytes until restore is called.
func paceCollector() (restore func()) {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	before := debug.SetGCPercent(int(1 + 100*clientGarbage/memory.HeapAlloc))
	return func() { debug.SetGCPercent(before) }
}
