package main

import (
	"fmt"
	"path/filepath"
)

// scripts compares the shipped gossip script with the same scheme in Go. Neither writes a report, which would hide the gap.
func (b *bench) scripts() (findings []finding) {
	inGo := b.build("gossip", "./examples/gossip")
	file, err := filepath.Abs("configs/gossip.star")
	b.fail(err)
	for _, size := range []struct{ variant, overrides string }{
		{": the example `script`", ""},
		{": ten times as long", "workloads.0.duration=140d"},
		{": 1,024 nodes on a torus, 12 hours", "nodes.0.count=1024 topology.kind=torus workloads.0.duration=12h"},
	} {
		script := b.example("script", size.overrides)
		script.args = append(script.args, "--set", "brokering.file="+file, "--shards", "1", "--report", "never")
		native := command{args: append([]string{inGo}, script.args[1:]...)}
		native.args = append(native.args, "--set", "brokering.kind=gossip")
		c := b.medians(b.repeats, script, native)
		measured := fmt.Sprintf("%.2f s of CPU against %.2f s in Go: %.2f x; %.0f MB against %.0f MB",
			c[0].cpu, c[1].cpu, c[0].cpu/c[1].cpu, c[0].memory, c[1].memory)
		findings = append(findings, judge(size.variant, measured, "at most 10 x", c[0].cpu <= 10*c[1].cpu))
	}
	return findings
}
