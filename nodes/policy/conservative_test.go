package policy_test

import (
	"fmt"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/nodes"
)

// plainDepth is the slow twin of a depth: it counts the reservations afresh, and searches for every job.
type plainDepth struct {
	Depth int `key:"depth"`
}

func (p plainDepth) Schedule(c *nodes.Cluster, news nodes.News) {
	if news.Freed {
		c.Compress()
	}
	holding := 0
	for w := range c.Queue() {
		if start := w.Booking().Start; start > c.Now() && start != clock.Never {
			holding++
		}
	}
	for w := range c.Queue() {
		b := w.Booking()
		if b.Start != clock.Never {
			continue
		}
		if holding < p.Depth || c.Profile().Earliest(c.Now(), clock.Never, b.Length, b.Held) == c.Now() {
			c.Reserve(w)
			if b.Start > c.Now() {
				holding++
			}
		}
	}
}

func TestADepthAgreesWithItsSlowTwin(t *testing.T) {
	options := gridweave.Options{Extensions: []gridweave.Extension{
		gridweave.Policy[plainDepth]{Name: "plain", New: func(p plainDepth) nodes.Policy { return p }},
	}}
	for seed := range 30 {
		var digests []string
		for _, name := range []string{"conservative", "plain"} {
			text := fmt.Appendf(nil, `{seed: %d, nodes: [{cores: 32, policy: %s, depth: %d}], brokering: {kind: local},
				workloads: [{model: lublin, jobs: 1000, load: 1.2, estimates: rounded}]}`, seed, name, 1+seed%10)
			scenario, err := configs.Parse("test.yaml", text)
			if err != nil {
				t.Fatal(err)
			}
			summary, err := gridweave.Run(t.Context(), scenario, options)
			if err != nil {
				t.Fatal(err)
			}
			digests = append(digests, summary.Digest)
		}
		if digests[0] != digests[1] {
			t.Errorf("seed %d: the schedules differ", seed)
		}
	}
}
