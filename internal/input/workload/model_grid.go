package workload

import (
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// This file has a model under "node_from: random", which has one stream of arrivals for the whole grid. A node cannot find
// its own without drawing them all, so they are drawn once and held. Only the tasks of a bag are left until they are asked for.

// maxGridArrivals keeps a mistyped number from exhausting the memory before that has been estimated.
const maxGridArrivals = 20_000_000

// drawForGrid fills [model.held].
func (m *model) drawForGrid(path string) error {
	targets := m.settings.Targets
	cores := m.specs[targets.First].Capacity()
	differs := func(spec *nodes.Spec) bool { return spec.Capacity() != cores }
	if m.settings.Model == "lublin" && slices.ContainsFunc(m.specs[targets.First:][:targets.Count], differs) {
		return m.scenario.Errorf(path+".node_from", "lublin fits its jobs to the size of a node, and these nodes differ; "+
			"give \"node\" a group of nodes of one size, or remove this key so that each node has a stream of its own")
	}
	m.held = &replay{}
	p := newProcess(m.settings, cores)
	stretch := 1.0
	if m.settings.Load != nil {
		if m.settings.Load[0] == 0 {
			return nil
		}
		capacity := 0.0
		for _, spec := range m.specs {
			capacity += float64(float64(spec.Capacity()) * spec.Nominal)
		}
		_, work := p.rates(m.duration())
		stretch = work / (m.settings.Load[0] * capacity)
	}
	m.expect(p, stretch)
	if m.expected > maxGridArrivals {
		return m.scenario.Errorf(path+".node_from", "it holds every arrival in memory, and there would be more than %d; "+
			"ask for fewer, or remove this key so that each node has a stream of its own", maxGridArrivals)
	}
	m.held.records = make([]record, 0, int(m.expected*1.01))
	next := m.draw(targets.First, p, stretch)
	for r, _ := next(); r != nil; r, _ = next() {
		m.held.records = append(m.held.records, *r)
	}
	m.held.scatter(m.scenario, m.settings)
	m.held.indexByNode(len(m.specs))
	return nil
}

// ArrivalsBytes returns the memory that the models' streams for the whole grid take, in every process of a run.
func (s *Set) ArrivalsBytes() (bytes int) {
	const arrivalBytes = 68 // a record and its index
	for _, w := range s.workloads {
		if m, isModel := w.(*model); isModel && m.held != nil {
			bytes += arrivalBytes * len(m.held.records)
		}
	}
	return bytes
}
