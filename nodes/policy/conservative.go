package policy

import "github.com/gridweave/gridweave/nodes"

// Conservative returns conservative backfilling: every job reserves the earliest hole when it
// arrives, and completions pull the reservations forward. None ever moves later.
func Conservative() nodes.Policy { return conservative{} }

type conservative struct{}

func (conservative) Schedule(c *nodes.Cluster, news nodes.News) {
	if len(news.Ended) > 0 {
		c.Sweep()
	}
	for _, w := range news.Arrived {
		c.Reserve(w)
	}
}
