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
	// Garbage may fill the heap up to roomyHeap bytes. Beyond that it gets only leastShare of what is live.
	roomyHeap  = 2e9
	leastShare = 0.1
)

// fixed is the allowance in bytes that [Allow] has set, or 0.
var fixed atomic.Int64

// Peak returns the size to which [Pace] lets a heap grow if so many of its bytes are live.
func Peak(live float64) float64 { return max(min(2*live, roomyHeap), live*(1+leastShare)) }

// Pace keeps the heap to its [Peak] for the rest of the process, unless the user has set GOGC.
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
	allowance := float64(fixed.Load())
	if allowance == 0 {
		allowance = Peak(live) - live
	}
	debug.SetGCPercent(max(1, int(100*allowance/live)))
}
