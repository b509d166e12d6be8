package main

import (
	"fmt"
	"os"
	"strings"
)

func (b *bench) underTenSeconds(variant string, c command) finding {
	cpu := b.medians(b.repeats, c)[0].cpu
	return judge(variant, fmt.Sprintf("%.1f s of CPU", cpu), "under 10 s", cpu < 10)
}

func (b *bench) example(name, overrides string) command {
	text, err := os.ReadFile("configs/" + name + ".yaml")
	b.fail(err)
	var flags []string
	for override := range strings.FieldsSeq(overrides) {
		flags = append(flags, "--set", override)
	}
	return b.command("run", string(text), flags...)
}

// economy has limits so loose that every job runs, and is planned again until it does.
func (b *bench) economy() (findings []finding) {
	for _, strategy := range []string{"cost", "cost-time", "time"} {
		findings = append(findings, b.underTenSeconds(", `"+strategy+"`",
			b.example("wwg", "nodes.0.count=100 workloads.0.jobs=1000 "+
				"brokering.deadline=100d brokering.budget=1e6 brokering.strategy="+strategy)))
	}
	return findings
}

func (b *bench) capacity() []finding {
	overrides := "workloads.1=null workloads.*.duration=null workloads.0.jobs=180000 workloads.0.load=0.3 " +
		"workloads.1.jobs=20000 workloads.1.load=0.6"
	return []finding{b.underTenSeconds("", b.example("shares", overrides))}
}
