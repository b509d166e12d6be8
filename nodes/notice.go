package nodes

// A Notice is the record of something that the user is to be told. It is told once, however many actors emit it.
type Notice struct{ Text string }

// Notify gives the user a notice about the run. It should say what to do about the matter.
func (b *BrokerContext) Notify(text string) { b.context.Emit(Notice{text}) }

// slowVisits is how many waiting jobs a node has visited, in steps that each visit at least longQueue, when the user is
// told. That takes from a fraction of a second under EASY to several seconds for forecasts.
const slowVisits = 50_000_000

// Visited says that a policy has looked at so many waiting jobs in lists of its own, as a walk of [Cluster.Queue] does by
// itself. The user gets a notice if long queues make the run slow.
func (c *Cluster) Visited(jobs int) { c.step.visited += jobs }

// noteLongWalk ends a step that has visited many waiting jobs.
func (n *Node) noteLongWalk() {
	if n.warned || n.visited >= slowVisits {
		return
	}
	n.visited += int32(min(n.step.visited, slowVisits))
	if n.visited >= slowVisits {
		n.step.ctx.Emit(Notice{"a node goes through thousands of waiting jobs again and again, to backfill or to forecast, " +
			"so the run's time grows with the square of its queue; a lower load or fewer jobs at once avoid this, " +
			`and so does the policy "fcfs" under local or k-distributed`})
	}
}
