// Package garbage decides how much garbage a process lets pile up before Go collects it.
//
// Go's default is as much again as is live. That is fast, but it doubles the memory of a run that fills its machine.
package garbage

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// RoomyHeap is the size in bytes up to which garbage may fill the heap.
	RoomyHeap = 2e9
	// leastShare is how much garbage there may be in any case, as a share of what is live.
	leastShare = 0.1
)

// fixed is the allowance in bytes that [Allow] has set, or 0.
var fixed atomic.Int64

// Pace keeps down the garbage of a large heap for the rest of the process, unless the user has set GOGC.
func Pace() {
	if os.Getenv("GOGC") == "" {
		awaitCollection()
	}
}

// Allow has a paced process collect now, and then after every so many bytes until restore is called.
func Allow(bytes int64) (restore func()) {
	fixed.Store(bytes)
	runtime.GC()
	return func() { fixed.Store(0) }
}

// awaitCollection adjusts the collector after each collection, which it notices by an object that nothing keeps.
func awaitCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		adjust()
		awaitCollection()
	}, struct{}{})
}

func adjust() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := float64(sample[0].Value.Uint64())
	debug.SetGCPercent(max(1, int(100*allowance(live)/live)))
}

// allowance returns how many bytes of garbage may pile up beside so many live ones.
func allowance(live float64) float64 {
	if bytes := fixed.Load(); bytes > 0 {
		return float64(bytes)
	}
	return max(min(live, RoomyHeap-live), live*leastShare)
}
