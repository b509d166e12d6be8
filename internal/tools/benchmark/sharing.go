package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// sharedSeconds is how long the sharing rows take to submit 1,000,000 jobs.
const sharedSeconds = 965_000

// sharing has the default scheme, whose moves go to neighbours.
func (b *bench) sharing() []finding {
	return []finding{b.besideUnshared("", "32GB", 2), b.besideUnshared("", "115GB", 15)}
}

// sharingLongRoutes is the hard case: the scheme costs next to nothing, and a move has 16 links on average.
func (b *bench) sharingLongRoutes() []finding {
	return []finding{b.besideUnshared("kind: central-push, rule: random", "7600MB", 2)}
}

func (b *bench) besideUnshared(brokering, data string, most float64) finding {
	scenario := torus(1000, "50ms", brokering, fmt.Sprintf("model: poisson, duration: %d, load: 0.7, data: %s, "+
		"cores: [1, 2, 4, 8, 16, 32, 64], run_time: {distribution: lognormal, mean: 40m, cv: 2}, estimates: uniform",
		sharedSeconds, data))
	runWith := func(sharing string) command {
		return b.command("run", scenario, "--shards", "1", "--set", "topology.sharing="+sharing)
	}
	c := b.medians(b.repeats, runWith("none"), runWith("max-min"))
	unshared, shared := c[0], c[1]

	var summary struct {
		Jobs       struct{ Read int }
		Migrations float64
		Network    struct {
			MeanTransit float64 `json:"mean_transit"`
		}
	}
	text, err := os.ReadFile(filepath.Join(b.dir, "output", "summary.json"))
	b.fail(errors.Join(err, json.Unmarshal(text, &summary)))
	underWay := summary.Migrations * summary.Network.MeanTransit / sharedSeconds // by Little's law
	measured := fmt.Sprintf("%d jobs, %.0f transfers under way: %.1f s of CPU against %.1f s without sharing: %.2f x",
		summary.Jobs.Read, underWay, shared.cpu, unshared.cpu, shared.cpu/unshared.cpu)
	return judge(": "+data+" a job", measured, fmt.Sprintf("at most %v x", most), shared.cpu <= most*unshared.cpu)
}
