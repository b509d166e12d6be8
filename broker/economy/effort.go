package economy

import "github.com/gridweave/gridweave/nodes"

const slowPlans = "a broker plans thousands of waiting jobs again whenever one returns, so the run's time grows with the " +
	"square of the jobs; fewer and longer jobs for each user avoid this, and "

// Only tests change longPlan and slowVisits. So many visits take about a second.
var longPlan, slowVisits = 1000, 10_000_000

// countPlan has the user told if long plans are making the run slow.
func (b *broker) countPlan(ctx *nodes.BrokerContext, planned int) {
	notice := slowPlans + `"short_plans: true" under brokering usually does too, with the same results but no "committed" ` +
		"in economy.csv"
	if b.settings.shortPlans() {
		notice = slowPlans + `so does a deadline or budget that cannot bind, or the strategy "time" with no budget`
	}
	ctx.Visited(planned, &nodes.Slowdown{Long: longPlan, Slow: slowVisits, Notice: notice})
}
