package main

import (
	"fmt"
	"os"
)

func (b *bench) study() command {
	text, err := os.ReadFile("configs/break-even.yaml")
	b.fail(err)
	return b.command("sweep", string(text))
}

func (b *bench) sweep() []finding {
	c := b.medians(b.repeats, b.study().onCores(1), b.study().onCores(2))
	return []finding{faster(": 2 cores against 1", c[0], c[1], 1.8)}
}

// sweepSize allows so few open files that a leak of one in a hundred runs would fail the sweep.
func (b *bench) sweepSize() []finding {
	tiny := func(seeds int) command {
		c := b.command("sweep", cluster("cores: 4", "model: poisson, jobs: 20, load: 0.5, run_time: {mean: 1m}"),
			"--vary", "nodes.0.hosts=1..10", "--seeds", fmt.Sprint(seeds), "--report", "never")
		return command{args: append([]string{"sh", "-c", `ulimit -n 32 && exec "$@"`, "sh"}, c.args...)}
	}
	c := b.medians(b.repeats, tiny(100), tiny(1000))
	measured := fmt.Sprintf("%.0f MB in %.1f s, and %.0f MB in %.1f s", c[0].memory, c[0].wall, c[1].memory, c[1].wall)
	met := c[1].memory <= 1.25*c[0].memory
	return []finding{judge(", with 32 open files at most", measured, "at most 1.25 x the memory", met)}
}
