package endtoend

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/tools/outside"
)

func yardstickTorus(trace string, speeds []string, delay int) string {
	var nodes []string
	for i := range 16 {
		nodes = append(nodes, fmt.Sprintf("{hosts: 16, cores: 4, speed: %s}", speeds[i%len(speeds)]))
	}
	const scenario = `{nodes: [%s], topology: {kind: torus, latency: 1us}, migration: {delay: %d},
		workloads: [{file: %q, node_from: partition}]}`
	return fmt.Sprintf(scenario, strings.Join(nodes, ", "), delay, trace)
}

func TestFastLinksGiveTheYardsticksSchedule(t *testing.T) {
	t.Parallel()
	y := outside.BuildYardstick(t)
	seeds := 2
	if *full {
		seeds = 10
	}
	for seed := 1; seed <= seeds; seed++ {
		trace := y.Output(t, fmt.Sprint("gen -nodes 16 -jobs 200 -load 0.9 -seed ", seed))
		for _, kind := range []string{"subgrid", "neighbour"} {
			for _, c := range []struct {
				speeds string
				delay  int
			}{{"1,1.25,0.8", 30}, {"1", 30}, {"1,1.25,0.8", 0}} {
				t.Run(fmt.Sprint(seed, kind, c), func(t *testing.T) {
					command := fmt.Sprintf("run -policy %s -side 4 -delay %d -speeds %s", kind, c.delay, c.speeds)
					want := readTable(y.Output(t, command, trace))
					scenario := yardstickTorus(trace, strings.Split(c.speeds, ","), c.delay)
					got := simulate(t, scenario, "brokering.kind="+kind).jobsByID()
					if len(got) != 3200 || len(want) != 3200 {
						t.Fatalf("%d jobs against %d", len(got), len(want))
					}
					for _, w := range want {
						j := got[w.text("job_id")]
						if j.text("node") != "node-"+w.text("node_index") ||
							math.Abs(j.number("starting_time")-w.number("start")) > 0.05 {
							t.Fatalf("job %v, want %v", j, w)
						}
					}
				})
			}
		}
	}
}
