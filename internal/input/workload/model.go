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

// model is a workload with an independent stream of arrivals at each of its nodes, or with one for the whole grid. An arrival
// is a job, or else a bag.
type model struct {
	scenario  *config.Resolved
	settings  *config.Workload
	specs     []*nodes.Spec
	processes map[int]process             // by a node's cores
	held      *replay                     // the arrivals of the whole grid; nil if each node has a stream of its own
	taskTime  func(*clock.Stream) float64 // draws seconds; nil unless the arrivals are bags
	expected  float64                     // the mean number of arrivals, over all streams
	busiest   float64                     // the same in the stream that has the most
	lasts     float64                     // how many seconds the slowest stream lasts
}

func newModel(scenario *config.Resolved, path string, settings *config.Workload, specs []*nodes.Spec) (*model, error) {
	m := &model{scenario: scenario, settings: settings, specs: specs, processes: map[int]process{}}
	if m.hasBags() {
		m.taskTime = newPoisson(settings).runTime
	}
	if !settings.HasRandomOrigins() {
		m.calibrateNodes()
	} else if err := m.drawForGrid(path); err != nil {
		return nil, err
	}
	switch {
	case m.lasts > clock.MaxInput.Seconds():
		return nil, scenario.Errorf(path+".jobs", "so many jobs would take centuries to arrive; ask for fewer, or raise the load")
	case m.hasBags() && !m.canNumberBags():
		return nil, scenario.Errorf(path, "the bags of the busiest node, times the number of nodes, may not exceed %d; "+
			"ask for fewer bags, or submit them at fewer nodes", math.MaxInt32)
	}
	return m, nil
}

func (m *model) calibrateNodes() {
	for i := range m.settings.Targets.Count {
		node := m.settings.Targets.First + clock.ActorID(i)
		if cores := m.specs[node].Capacity(); m.processes[cores] == nil {
			m.processes[cores] = newProcess(m.settings, cores)
		}
		if p, stretch := m.at(node); p != nil {
			m.expect(p, stretch)
		}
	}
}

// expect adds a stream to what the model is expected to submit.
func (m *model) expect(p process, stretch float64) {
	rate, _ := p.rates(m.duration())
	rate /= stretch
	var arrivals float64
	if m.settings.Duration != nil {
		m.lasts = m.settings.Duration.Seconds()
		arrivals = float64(rate * m.lasts)
	} else {
		arrivals = float64(*m.settings.Jobs.PerNode)
		m.lasts = max(m.lasts, arrivals/rate)
	}
	m.expected += arrivals
	m.busiest = max(m.busiest, arrivals)
}

func newProcess(settings *config.Workload, cores int) process {
	switch settings.Model {
	case "lublin":
		return newLublin(settings.Classes, cores)
	case "bag":
		return atOnce{newPoisson(settings)}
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
	var arrivals stream
	if m.held != nil {
		arrivals = m.held.stream(node)
	} else if p, stretch := m.at(node); p != nil {
		arrivals = m.draw(node, p, stretch)
	}
	if arrivals == nil || !m.hasBags() {
		return arrivals
	}
	return (&bagStream{model: m, arrivals: arrivals}).next
}

// random returns a node's random stream, or the grid's. With one for each purpose, another load or estimate model leaves the
// jobs' shapes alone.
func (m *model) random(node clock.ActorID, purpose string) *clock.Stream {
	owner := m.scenario.Names[node]
	if m.held != nil {
		owner = ""
	}
	return clock.NewStream(m.scenario.Seed, owner, purpose+" of "+m.settings.Name)
}

// stride returns how many streams of arrivals there are. They number their jobs in turn, so that ids are unique without a
// shared counter.
func (m *model) stride() int64 {
	if m.held != nil {
		return 1
	}
	return int64(m.settings.Targets.Count)
}

// draw returns the arrivals of a process at a node.
func (m *model) draw(node clock.ActorID, p process, stretch float64) stream {
	next := p.start(stretch, m.random(node, "arrivals"), m.random(node, "shapes"))
	estimate := newEstimator(m.settings, m.random(node, "estimates"))
	duration := m.duration()
	jobs := int64(math.MaxInt64)
	if m.settings.Jobs != nil {
		jobs = int64(*m.settings.Jobs.PerNode)
	}
	start, _ := m.span()
	stride := m.stride()
	r := record{
		node: node, user: valueOr(m.settings.User, -1), group: valueOr(m.settings.Group, -1),
		position: int64(node-m.settings.Targets.First) - stride,
	}
	return func() (*record, nodes.Bag) {
		d := next()
		after := microseconds(d.submit * float64(clock.Second))
		jobs--
		if jobs < 0 || after >= duration {
			return nil, nodes.Bag{}
		}
		r.position += stride
		r.submit = max(r.submit, start.Add(after))
		r.cores = int32(d.cores)
		r.queue = valueOr(m.settings.Queue, d.queue)
		r.runTime = microseconds(d.runTime * float64(clock.Second))
		r.estimate = estimate.of(r.runTime)
		return &r, nodes.Bag{}
	}
}

func (m *model) appendID(b []byte, position int64) []byte {
	if !m.hasBags() {
		return quantity.AppendInt(b, position+1)
	}
	bag, index := m.arrivalOf(position)
	return appendTaskSuffix(m.appendBagID(b, int32(bag)), index)
}

func (m *model) needsOfJobs() needsTable { return alike(m.settings.Needs) }

func (m *model) dataOfJobs() dataTable { return nil }

func (m *model) originOf(position int64) clock.ActorID {
	if m.held != nil {
		arrival, _ := m.arrivalOf(position)
		return m.held.records[arrival].node
	}
	return m.settings.Targets.First + clock.ActorID(position%m.stride())
}

func (m *model) expectedJobs() float64 { return float64(m.expected * float64(m.tasks())) }

func (m *model) span() (first, last clock.Time) {
	first = clock.Time(valueOr(m.settings.StartAt, 0))
	return first, first.Add(microseconds(m.lasts * float64(clock.Second)))
}
