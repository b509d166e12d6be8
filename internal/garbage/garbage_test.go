package garbage

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyALargeHeapGetsLessGarbage(t *testing.T) {
	for live, want := range map[float64]float64{1e6: 1e6, 1e9: 1e9, 1.5e9: 0.5e9, 2e9: 0.2e9, 50e9: 5e9} {
		if got := allowance(live); got != want {
			t.Errorf("%g live bytes may have %g of garbage, want %g", live, got, want)
		}
	}
}

func TestTheCollectorFollowsAnAllowanceUntilItEnds(t *testing.T) {
	awaitPercent := func(want uint64) {
		t.Helper()
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			time.Sleep(time.Millisecond)
			if metrics.Read(sample); sample[0].Value.Uint64() == want {
				return
			}
		}
		t.Fatalf("the collector's percentage is %d, want %d", sample[0].Value.Uint64(), want)
	}
	t.Setenv("GOGC", "")
	Pace()
	restore := Allow(1)
	awaitPercent(1)
	restore()
	awaitPercent(100)
}
