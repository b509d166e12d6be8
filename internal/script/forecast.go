package script

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// An outlook is a node's forecast as plain data, with the places of the jobs that it counts. Without those, a job that
// already waits there would be put behind itself.
type outlook struct {
	Node     clock.ActorID
	Forecast nodes.Forecast
	Counted  []slot // in submit order
}

type slot struct {
	Job           nodes.Key
	Start, Finish clock.Time
}

func (o *outlook) clone() outlook {
	return outlook{o.Node, o.Forecast.Clone(), slices.Clone(o.Counted)}
}

func (o *outlook) size() int { return len(o.Forecast.Free) + len(o.Counted) }

func (o *outlook) find(job nodes.Key) (index int, found bool) {
	return slices.BinarySearchFunc(o.Counted, job, func(s slot, job nodes.Key) int { return s.Job.Compare(job) })
}

// A forecast is an outlook as a script sees it.
type forecast struct {
	opaque
	in      *interpreter
	outlook outlook
}

var forecastFields = []string{"node", "start", "finish", "add"}

func (a *agent) forecast(c call) (starlark.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	free, bookings := a.node.ForecastQueue()
	o := outlook{Node: a.id, Forecast: free, Counted: make([]slot, 0, len(bookings))}
	for i := range bookings {
		if b := &bookings[i]; b.Start != clock.Never {
			o.Counted = append(o.Counted, slot{b.Key, b.Start, b.Start.Add(b.Length)})
		}
	}
	a.in.charge(o.size())
	return &forecast{in: a.in, outlook: o}, nil
}

func (*forecast) Type() string        { return "forecast" }
func (f *forecast) String() string    { return "<forecast of " + f.in.grid.Names[f.outlook.Node] + ">" }
func (*forecast) AttrNames() []string { return slices.Clone(forecastFields) }

func (f *forecast) Attr(name string) (starlark.Value, error) {
	switch name {
	case "node":
		return f.in.peer(f.outlook.Node), nil
	case "start":
		return ofJob(name, func(j *nodes.Job) starlark.Value { return inSeconds(f.slotOf(j).Start) }), nil
	case "finish":
		return ofJob(name, func(j *nodes.Job) starlark.Value { return inSeconds(f.slotOf(j).Finish) }), nil
	case "add":
		return ofJob(name, f.add), nil
	}
	return nil, nil
}

func (f *forecast) view() nodes.View { return f.in.grid.View(f.outlook.Node, &f.outlook.Forecast) }

func (f *forecast) slotOf(j *nodes.Job) slot {
	if i, counted := f.outlook.find(j.Key); counted {
		return f.outlook.Counted[i]
	}
	o := f.offer(j)
	return slot{j.Key, o.Start, o.Finish}
}

// offer returns the earliest hole for a job that leaves its holder now.
func (f *forecast) offer(j *nodes.Job) nodes.Offer {
	grid, node, now := f.in.grid, f.outlook.Node, f.in.context.Now()
	if !grid.Admits(node, j) || grid.HasLeft(node) {
		return nodes.Offer{Start: clock.Never, Finish: clock.Never}
	}
	ready := max(now, j.Arrival)
	if holder := holderOf(j); holder != node {
		ready = ready.Add(grid.Transit(holder, node))
	}
	f.outlook.Forecast.Forget(now)
	return f.view().Offer(&j.Request, ready)
}

func (f *forecast) add(j *nodes.Job) starlark.Value {
	i, counted := f.outlook.find(j.Key)
	if counted {
		return starlark.None
	}
	if o := f.offer(j); o.Finish != clock.Never {
		f.view().Take(j.Key, &o)
		f.outlook.Counted = slices.Insert(f.outlook.Counted, i, slot{j.Key, o.Start, o.Finish})
	}
	return starlark.None
}
