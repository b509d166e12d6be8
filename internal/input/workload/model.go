package workload

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// A process is a statistical model of the jobs at a node of one size.
type process interface {
	// rates returns the jobs, and the core-seconds of work, that it submits in a second, on average
	// over a span that begins at time 0.
	rates(over clock.Duration) (jobs, work float64)
	// start returns a function that draws one job after another, with all gaps multiplied by stretch.
	start(stretch float64, arrivals, shapes *clock.Stream) func() draw
}

// A draw is one job of a process.
type draw struct {
	submit, runTime float64 // seconds
	cores           int
	queue           int32
}

// model is a workload with an independent stream of jobs at each of its nodes.
type model struct {
	scenario  *config.Resolved
	settings  *config.Workload
	specs     []*nodes.Spec
	processes map[int]process // by a node's cores
	expected  float64         // the mean number of jobs, over all nodes
	lasts     float64         // how many seconds the submissions last at the slowest node
}

func newModel(scenario *config.Resolved, path string, settings *config.Workload, specs []*nodes.Spec) (*model, error) {
	m := &model{scenario: scenario, settings: settings, specs: specs, processes: map[int]process{}}
	for i := range settings.Targets.Count {
		node := settings.Targets.First + clock.ActorID(i)
		if cores := specs[node].Capacity(); m.processes[cores] == nil {
			m.processes[cores] = newProcess(settings, cores)
		}
		p, stretch := m.at(node)
		if p == nil {
			continue
		}
		rate, _ := p.rates(m.duration())
		rate /= stretch
		if settings.Duration != nil {
			m.expected += float64(rate * settings.Duration.Seconds())
			m.lasts = settings.Duration.Seconds()
		} else {
			m.expected += float64(*settings.Jobs.PerNode)
			m.lasts = max(m.lasts, float64(*settings.Jobs.PerNode)/rate)
		}
	}
	if m.lasts > clock.MaxInput.Seconds() {
		return nil, scenario.Errorf(path+".jobs", "so many jobs would take centuries to arrive; ask for fewer, or raise the load")
	}
	return m, nil
}

func newProcess(settings *config.Workload, cores int) process {
	switch settings.Model {
	case "lublin":
		return newLublin(settings.Classes, cores)
	case "bag":
		return bag{newPoisson(settings)}
	}
	return newPoisson(settings)
}

func (m *model) duration() clock.Duration { return valueOr(m.settings.Duration, clock.Forever) }

// at returns a node's process, or nil if it has no jobs. Multiplying the gaps by stretch gives the node its load.
func (m *model) at(node clock.ActorID) (p process, stretch float64) {
	if !m.settings.Targets.Contains(node) {
		return nil, 0
	}
	spec, loads := m.specs[node], m.settings.Load
	p = m.processes[spec.Capacity()]
	if loads == nil {
		return p, 1
	}
	load := loads[int(node-m.settings.Targets.First)%len(loads)]
	if load == 0 {
		return nil, 0
	}
	_, work := p.rates(m.duration())
	return p, work / (load * float64(spec.Capacity()) * spec.Nominal)
}

func (m *model) stream(node clock.ActorID) stream {
	p, stretch := m.at(node)
	if p == nil {
		return nil
	}
	// With a stream for each purpose, another load or estimate model leaves the jobs' shapes alone.
	random := func(purpose string) *clock.Stream {
		return clock.NewStream(m.scenario.Seed, m.scenario.Names[node], purpose+" of "+m.settings.Name)
	}
	next := p.start(stretch, random("arrivals"), random("shapes"))
	estimate := newEstimator(m.settings, random("estimates"))
	duration := m.duration()
	jobs := int64(math.MaxInt64)
	if m.settings.Jobs != nil {
		jobs = int64(*m.settings.Jobs.PerNode)
	}
	start, _ := m.span()
	// The nodes number their jobs in turn, so that ids are unique without a shared counter.
	stride := int64(m.settings.Targets.Count)
	r := record{
		node: node, user: valueOr(m.settings.User, -1), group: valueOr(m.settings.Group, -1),
		position: int64(node-m.settings.Targets.First) - stride,
	}
	return func() *record {
		d := next()
		after := microseconds(d.submit * float64(clock.Second))
		jobs--
		if jobs < 0 || after >= duration {
			return nil
		}
		r.position += stride
		r.submit = max(r.submit, start.Add(after))
		r.cores = int32(d.cores)
		r.queue = valueOr(m.settings.Queue, d.queue)
		r.runTime = microseconds(d.runTime * float64(clock.Second))
		r.estimate = estimate.of(r.runTime)
		return &r
	}
}

func (m *model) appendID(b []byte, position int64) []byte {
	return quantity.AppendInt(b, position+1)
}

func (m *model) needsOfJobs() needsTable { return alike(m.settings.Needs) }

// originOf undoes the numbering in turn of [model.stream].
func (m *model) originOf(position int64) clock.ActorID {
	return m.settings.Targets.First + clock.ActorID(position%int64(m.settings.Targets.Count))
}

func (m *model) expectedJobs() float64 { return m.expected }

func (m *model) span() (first, last clock.Time) {
	first = clock.Time(valueOr(m.settings.StartAt, 0))
	return first, first.Add(microseconds(m.lasts * float64(clock.Second)))
}
