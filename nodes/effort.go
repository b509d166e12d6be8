package nodes

import "github.com/gridweave/gridweave/clock"

// A Slowdown is a way in which actors may pass over a long list of jobs again and again, so that a run takes a time in
// the square of its jobs. The user gets its notice once the long passes of all actors together have made the run slow.
type Slowdown struct {
	Long   int    // a pass counts if it visits at least so many jobs
	Slow   int    // how many visits make a run slow; from 1 to 2,000,000,000
	Notice string // which should name the remedy
}

// An Effort is the record that an actor has made so many more percent of the visits of a [Slowdown].
type Effort struct {
	Percent int
	Notice  string
}

// visits counts the jobs that one actor has visited in long passes.
type visits int32

func (v *visits) percentOf(s *Slowdown) int { return int(100 * int64(*v) / int64(s.Slow)) }

// add counts a pass. It stops at 100 percent, so an actor emits at most that many records.
func (v *visits) add(c *clock.Context, jobs int, s *Slowdown) {
	if jobs < s.Long {
		return
	}
	before := v.percentOf(s)
	*v = visits(min(int(*v)+jobs, s.Slow))
	if gained := v.percentOf(s) - before; gained > 0 {
		c.Emit(Effort{gained, s.Notice})
	}
}

// Visited says that the broker has passed over so many jobs.
func (b *BrokerContext) Visited(jobs int, s *Slowdown) { b.visits.add(b.context, jobs, s) }

// Visited says that a policy has looked at so many waiting jobs in lists of its own, as a walk of [Cluster.Queue] does by
// itself. The user gets a notice if long queues make the run slow.
func (c *Cluster) Visited(jobs int) { c.step.visited += jobs }

// walkingQueues counts each step of a node as one pass.
var walkingQueues = Slowdown{
	Long: longQueue,
	Slow: 50_000_000, // from a fraction of a second under EASY to several seconds for forecasts
	Notice: "a node goes through thousands of waiting jobs again and again, to backfill or to forecast, " +
		"so the run's time grows with the square of its queue; a lower load or fewer jobs at once avoid this, " +
		`and so does the policy "fcfs" under local or k-distributed`,
}
