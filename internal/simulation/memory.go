package simulation

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/garbage"
	"github.com/gridweave/gridweave/nodes"
)

// What each thing adds to the peak resident memory of a process that keeps little garbage, in bytes. To measure them
// again, run BenchmarkMemoryEstimate in cmd with GOGC=10.
const (
	programBytes = 35e6 // the code, the runtime and the buffers of the result files

	// usualGarbage is the factor by which garbage swells the rest, as long as the heap has room for it.
	usualGarbage = 1.45

	// Every process of a partitioned run holds this for the whole grid.
	listedNodeBytes = 250 // a node's name and totals

	// These are divided among its workers.
	nodeBytes       = 1900 // a node that gets no job
	scriptBytes     = 1800 // what a script like the shipped ones keeps for a node
	linkBytes       = 90   // one end of a link in a random topology; the other shapes have few, or do not list them
	hostBytes       = 1
	coreBytes       = 0.125
	tracedJobBytes  = 150 // a job of a trace or a list, which is held throughout
	runningJobBytes = 350
	waitingJobBytes = 900

	// jobsKeptPerNode is the number of running jobs that a node keeps room for, once it has had so many.
	jobsKeptPerNode = 8
)

// Memory is an estimate of the peak resident memory of a process that simulates a run, or a part of one. It cannot foresee
// queues that grow under overload, or the state of an extension.
type Memory struct {
	// Neither figure counts the program itself, or garbage.
	Common nodes.Bytes // what every process of a partitioned run holds
	Own    nodes.Bytes // the state of the nodes that this process simulates, and their jobs
}

// Total returns what the process needs.
func (m Memory) Total() nodes.Bytes { return peak(m.Common + m.Own) }

// OfClient returns what the client of a partitioned run needs.
func (m Memory) OfClient() nodes.Bytes { return peak(m.Common) }

func peak(held nodes.Bytes) nodes.Bytes {
	swollen := min(float64(held)*usualGarbage, garbage.RoomyHeap)
	return programBytes + max(held, nodes.Bytes(swollen))
}

// estimateMemory is for the whole run in one process.
func (s *simulation) estimateMemory() Memory {
	return s.estimateParts(1, make([]int, len(s.grid.Specs)))[0]
}

// estimateParts returns the memory of each of so many workers. Owners gives each node's worker. A job counts where it is
// submitted.
func (s *simulation) estimateParts(workers int, owners []int) []Memory {
	own := make([]float64, workers)
	var atOnce float64
	for _, w := range s.scenario.Workloads {
		if w.Model != "bag" {
			continue
		}
		atNode := float64(*w.Jobs.PerNode)
		if w.HasRandomOrigins() {
			atNode /= float64(w.Targets.Count)
		}
		for _, worker := range owners[w.Targets.First:][:w.Targets.Count] {
			atOnce += atNode
			own[worker] += float64(atNode * waitingJobBytes)
		}
	}
	// All the tasks of a bag wait at once, and the largest may come to any worker.
	for worker := range own {
		own[worker] += float64(float64(s.workloads.LargestBag()) * waitingJobBytes)
	}
	for node, jobs := range s.workloads.HeldJobs() {
		own[owners[node]] += float64(float64(jobs) * tracedJobBytes)
	}
	size := float64(len(s.grid.Specs))
	running := min(max(s.runningJobs(), size*jobsKeptPerNode), float64(s.workloads.ExpectedJobs())-atOnce)
	ofAnyNode := nodeBytes + float64(running/size*runningJobBytes)
	if t := &s.scenario.Topology; t.Kind == "random" || t.Kind == "small-world" {
		ofAnyNode += float64(float64(t.Degree) * linkBytes)
	}
	if s.script != nil {
		ofAnyNode += scriptBytes
	}
	for node, spec := range s.grid.Specs {
		own[owners[node]] += ofAnyNode + float64(float64(spec.Hosts)*hostBytes) + float64(float64(spec.Capacity())*coreBytes)
	}
	tables := s.workloads.NeedsBytes() + s.workloads.DataBytes() + s.workloads.OriginsBytes() +
		s.workloads.BagsBytes() + s.workloads.ArrivalsBytes()
	common := float64(size*listedNodeBytes) + float64(tables)
	parts := make([]Memory, workers)
	for i := range parts {
		parts[i] = Memory{Common: toBytes(common), Own: toBytes(own[i])}
	}
	return parts
}

func toBytes(amount float64) nodes.Bytes { return nodes.Bytes(min(amount, float64(nodes.MaxBytes))) }

// runningJobs returns about how many jobs run at once in the whole grid. It looks at a few nodes, evenly spaced,
// because drawing all of a model's jobs can take minutes.
func (s *simulation) runningJobs() (jobs float64) {
	const mostSamples = 32
	samples := min(len(s.grid.Specs), mostSamples)
	stride := float64(len(s.grid.Specs)) / float64(samples)
	for i := range samples {
		node := clock.ActorID(stride * (float64(i) + 0.5))
		jobs += float64(stride * s.runningJobsAt(node))
	}
	return jobs
}

// runningJobsAt applies Little's law to a node's first jobs: the number that run is their rate times their length.
func (s *simulation) runningJobsAt(node clock.ActorID) float64 {
	const mostJobs = 64
	var count, cores, seconds float64
	first, last := clock.Never, clock.Time(0)
	source := s.workloads.Source(node)
	job := source.Next()
	for ; job != nil && count < mostJobs; job = source.Next() {
		count++
		cores += float64(job.Cores)
		seconds += job.Estimate.Seconds()
		first = min(first, job.Submit)
		last = job.Submit
	}
	if count == 0 {
		return 0
	}
	spec := s.grid.Specs[node]
	offered := seconds / spec.Speed / max(last.Sub(first), clock.Second).Seconds()
	room := float64(spec.Capacity()) / (cores / count)
	if job == nil { // the node has no more jobs than these
		return min(offered, room, count)
	}
	return min(offered, room)
}
