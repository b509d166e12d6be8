package endtoend

import (
	"flag"
	"runtime/debug"
	"testing"
)

var full = flag.Bool("full", false, "run the longest traces too, and every seed against the yardstick")

func TestMain(m *testing.M) {
	// Thousands of small runs keep little alive, so by default the collector would run every few milliseconds.
	debug.SetGCPercent(400)
	m.Run()
}
