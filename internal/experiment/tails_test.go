package experiment

import (
	"fmt"
	"strings"
	"testing"
)

// Job i of 200 waits for the i before it, each of 10 s.
func TestPercentilesAreExactAndACurveEndsWhereTheJobsDo(t *testing.T) {
	jobs := strings.Repeat("{run_time: 10}, ", 200)
	o := compare(t, fmt.Sprintf("{nodes: [{}], workloads: [{jobs: [%s]}]}", jobs), "local", 1)
	for m, want := range map[Measure]float64{
		P95Wait: 1890, P99Wait: 1970, P95Turnaround: 1900, P99Turnaround: 1980, P99BoundedSlowdown: 198,
	} {
		near(t, string(m), o.mean(0, m), want, 0)
	}
	curve := o.Settings[0].Distribution
	if last, want := curve[len(curve)-1], (Quantile{99.5, 1980, 1990, 199}); last != want {
		t.Errorf("the curve ends at %+v, want %+v", last, want)
	}
}
