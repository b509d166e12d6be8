package nodes

// A Policy is a node's local scheduler.
type Policy interface {
	// Schedule is one pass. It may start waiting jobs, or reserve a start for them.
	Schedule(c *Cluster, news News)
}

// Abilities is a set of things that a policy can do beyond running its jobs. A policy declares those that
// it offers, and a scheme those that it needs of every node's policy.
type Abilities uint8

// The abilities.
const (
	Reserves        Abilities = 1 << iota // it gives every job a reservation as it arrives
	Predicts                              // it is a [Predictor]
	HoldsBack                             // it never gives up a job, so some may be tentative: see [Node.Propose]
	RunsOnce                              // it runs every job once, to its end
	SharesCores                           // it starts its jobs with [Cluster.Share]
	CountsResources                       // it keeps within the node's memory and named resources: see [Spec.Pooled]
	KeepsLimits                           // it keeps within the named resources and the guests' share: see [Cluster.Fits]
)

// A MultiQueuePolicy divides its node among named queues. The results are then given by queue too.
type MultiQueuePolicy interface {
	// QueueOf names the queue of a job that is running, or has ended since the last pass.
	QueueOf(*Job) string
	// Queues is called when the run ends.
	Queues(*Cluster) []QueueTotals
}

// News is what has happened since a policy's last pass. It is valid during the pass.
type News struct {
	Ended   []*Job
	Arrived []*Waiting
	Freed   bool // whether a job has ended or left, so that there may be room for others
}

func (n *News) clear() {
	n.Ended = n.Ended[:0]
	n.Arrived = n.Arrived[:0]
	n.Freed = false
}
