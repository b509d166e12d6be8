package script

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A forecastData is a node's forecast as plain data, with the places of the jobs that it counts. Without those, a job that
// already waits there would be put behind itself.
type forecastData struct {
	Node     clock.ActorID
	Taken    clock.Time
	Forecast nodes.Forecast
	Counted  []slot // in submit order
}

type slot struct {
	Job           nodes.Key
	Start, Finish clock.Time
}

func (o *forecastData) clone() forecastData {
	return forecastData{o.Node, o.Taken, o.Forecast.Clone(), slices.Clone(o.Counted)}
}

func (o *forecastData) size() int { return len(o.Forecast.Free) + len(o.Counted) }

func (o *forecastData) find(job nodes.Key) (index int, found bool) {
	return slices.BinarySearchFunc(o.Counted, job, func(s slot, job nodes.Key) int { return s.Job.Compare(job) })
}

// A forecast is a forecastData as a script sees it.
type forecast struct {
	opaque
	in   *interpreter
	data forecastData
}

var forecastFields = []string{"node", "taken", "start", "finish", "add"}

func (a *agent) forecast(c call) (starlark.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	free, bookings := a.node.ForecastQueue()
	o := forecastData{Node: a.id, Taken: a.node.Now(), Forecast: free, Counted: make([]slot, 0, len(bookings))}
	for i := range bookings {
		if b := &bookings[i]; b.Start != clock.Never {
			o.Counted = append(o.Counted, slot{b.Key, b.Start, b.Start.Add(b.Length)})
		}
	}
	a.in.charge(o.size())
	return &forecast{in: a.in, data: o}, nil
}

func (*forecast) Type() string        { return "forecast" }
func (f *forecast) String() string    { return "<forecast of " + f.in.grid.Names[f.data.Node] + ">" }
func (*forecast) AttrNames() []string { return slices.Clone(forecastFields) }

func (f *forecast) Attr(name string) (starlark.Value, error) {
	switch name {
	case "node":
		return f.in.peer(f.data.Node), nil
	case "taken":
		return inSeconds(f.data.Taken), nil
	case "start":
		return ofJob(name, func(j *nodes.Job) starlark.Value { return inSeconds(f.slotOf(j).Start) }), nil
	case "finish":
		return ofJob(name, func(j *nodes.Job) starlark.Value { return inSeconds(f.slotOf(j).Finish) }), nil
	case "add":
		return ofJob(name, f.add), nil
	}
	return nil, nil
}

func (f *forecast) view() nodes.View { return f.in.grid.View(f.data.Node, &f.data.Forecast) }

func (f *forecast) slotOf(j *nodes.Job) slot {
	if i, counted := f.data.find(j.Key); counted {
		return f.data.Counted[i]
	}
	o := f.offer(j)
	return slot{j.Key, o.Start, o.Finish}
}

// offer returns the earliest hole for a job whose holder gets an order that the running actor sends now.
func (f *forecast) offer(j *nodes.Job) nodes.Offer {
	grid, node, now := f.in.grid, f.data.Node, f.in.context.Now()
	if !grid.Admits(node, j) || grid.HasLeft(node) {
		return nodes.Offer{Start: clock.Never, Finish: clock.Never}
	}
	holder, ready := holderOf(j), now
	if planner := f.in.actor.id; planner != holder {
		ready = now.Add(grid.Latency(planner, holder))
	}
	ready = max(ready, j.Arrival)
	if holder != node {
		ready = ready.Add(grid.TransitOf(&j.Request, holder, node))
	}
	f.data.Forecast.Forget(now)
	return f.view().Offer(&j.Request, ready)
}

func (f *forecast) add(j *nodes.Job) starlark.Value {
	i, counted := f.data.find(j.Key)
	if counted {
		return starlark.None
	}
	if o := f.offer(j); o.Finish != clock.Never {
		f.view().Take(j.Key, &o)
		f.data.Counted = slices.Insert(f.data.Counted, i, slot{j.Key, o.Start, o.Finish})
	}
	return starlark.None
}
