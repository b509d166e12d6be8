package nodes

import "github.com/gridweave/gridweave/clock"

// A work is one message or decision, as a server has booked it.
type work struct {
	due        clock.Time     // when it was called for
	start, end clock.Time     // either is Never if the actor goes down for good before then
	length     clock.Duration // the time from start to end, less any outage
}

// A serverMeter measures how hard a server works.
type serverMeter struct {
	decisions int64
}

func newServerMeter(*Grid) serverMeter { return serverMeter{} }

func (m *serverMeter) note(*clock.Context, work) {}
