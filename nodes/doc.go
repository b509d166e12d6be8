// Package nodes is the contract between Gridweave and a scheduler that you write.
//
// A node has a queue and multicore hosts. A [Policy] decides which of its waiting jobs starts when. A
// brokering scheme decides on which node a job waits: it gives every node an [Agent], and may add any
// number of brokers, each a [Broker]. Policies and schemes only propose. The node checks each proposal,
// and stops the run rather than oversell a core.
//
// # The calls that most authors need
//
// An agent's Act gets a [Node], and an [Instant] with all that is due:
//
//	n.Enqueue(job)               queue a job here
//	n.Schedule()                 let the policy start what it can; call it in every Act, near the end
//	n.Grid().Admits(node, job)   whether a node can hold a job, and its policy would keep it
//	n.Migrate(job, to, promised) send a job to another node
//	n.Expect(transfer)           accept a job that was sent here, while its data is on the way
//	n.Arrivals()                 take the expected jobs that have arrived
//	n.Grid().TransitOf(r, a, b)  how long a job's move from a to b takes on an empty network
//	n.RejectAsTooLarge(job)      give up a job that no node can hold
//	n.Send(to, message)          send a message to a node or a broker
//	n.SetTimer(t)                act again at t
//	n.Demand(), n.Forecast()     the node's load now, and its free cores from now on
//	n.Grid()                     what all actors know: the nodes' sizes, the links and the brokers
//	n.Count(counter, amount)     add to a figure of your own in the results
//
// A broker's Act gets a [BrokerContext], which has Send, SetTimer and Count too. A policy's Schedule
// gets a [Cluster]:
//
//	c.Queue()                    the waiting jobs, in submit order
//	c.Free()                     the cores that are free now
//	c.Start(entry)               start a waiting job now
//	c.Reserve(entry)             give it the earliest hole, at which the node starts it
//
// # Where an agent puts a job
//
// An agent owns each job that is submitted at its node or arrives there, until it hands the job on. A run
// that loses a job, or runs one twice, fails. There are five ways to keep a job, or a place for one:
//
//   - [Node.Enqueue] is the usual one. The job joins the queue, and the policy decides when it starts.
//   - [Node.Place] is for a scheme that plans in the policy's stead, as distributed backfilling does. The
//     job joins the queue and gets the earliest hole at once. The scheme must need [Reserves].
//   - [Node.Hold] reserves a hole for a job that another node is expected to send. [Node.Redeem] gives the
//     hole to the job when it comes, and [Node.Withdraw] frees it if the job does not.
//   - [Node.Park] keeps a job outside the queue, where it cannot start, while you wait for an answer or an
//     order. [Node.Unpark] takes it out again.
//   - [Node.Propose] queues a stand-in for a job that waits on several nodes at once. When the policy
//     starts the stand-in, it only claims the cores, until [Node.Confirm] or [Node.Retract]. The scheme
//     must need [HoldsBack].
//
// If transfers share the links, a job may arrive later than its [Transfer] said. The node then puts off a job
// that it was told to expect or place, and reserves it afresh when it comes. The comment on [Transfer] says
// what an agent must do if it keeps the job elsewhere.
//
// The records, such as [Outcome] and [Totals], and the constructors of actors are for the simulator
// itself. docs/library.md works through a whole scheme.
package nodes
