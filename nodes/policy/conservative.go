package policy

import "github.com/gridweave/gridweave/nodes"

// Conservative returns conservative backfilling: every job reserves the earliest hole when it
// arrives, and completions pull the reservations forward. None ever moves later.
func Conservative() nodes.Policy { return conservative{} }

type conservative struct{}

func (conservative) Schedule(c *nodes.Cluster, news nodes.News) {
	if news.Freed {
		c.Sweep()
	}
	for _, w := range news.Arrived {
		c.Reserve(w)
	}
}

func (conservative) Predict(c *nodes.Cluster, f *nodes.Forecast) { project(c, f) }
