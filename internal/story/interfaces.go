package story

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A story knows no scheme. It learns what it cannot see through these optional interfaces.
type (
	// A Carrier is a message that holds a job. Any message that embeds a [nodes.Transfer] is one.
	Carrier interface {
		Carries() *nodes.Job
	}

	// A Cause is a message that can say why its receiver moved a job or its reservation.
	Cause interface {
		// AsCause returns the end of a sentence, such as "in a round of north".
		AsCause(sender string) string
	}

	// A Describer is a message that puts itself into text, because its fields are known only at run time.
	Describer interface {
		// Describe returns the text that follows the kind's name. The two functions give names, and the message counts
		// as mentioning each job whose name it asks for.
		Describe(job func(nodes.Key) string, actor func(clock.ActorID) string) string
	}

	// A Planner is a broker that keeps the reservations itself.
	Planner interface {
		nodes.Broker
		// Planned returns a job's place in the plan, and the finish that its origin offered when it was placed.
		Planned(nodes.Key) (place nodes.Offer, atHome clock.Time, ok bool)
	}

	// A Keeper is a broker that keeps jobs back until it has cores for them. Any other is late only by being busy.
	Keeper interface {
		KeepsJobsBack()
	}
)
