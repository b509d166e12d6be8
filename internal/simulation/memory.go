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
	linkBytes       = 90   // one end of a link in a random topology; the other shapes have few, or do not list them
	hostBytes       = 1
	coreBytes       = 0.125
	tracedJobBytes  = 150 // a job of a trace or a list, which is held throughout
	runningJobBytes = 350
	waitingJobBytes = 900

	// jobsKeptPerNode is the number of running jobs that a node keeps room for, once it has had so many.
	jobsKeptPerNode = 8
)

// Memory is an estimate of a run's peak resident memory. It cannot foresee queues that grow under overload, or the
// state of an extension.
type Memory struct {
	// Neither figure counts the program itself, or garbage.
	Common  nodes.Bytes // what every process of a partitioned run holds
	Divided nodes.Bytes // what its workers share out: the state of the nodes, and the jobs
}

// Total returns what the run needs in one process.
func (m Memory) Total() nodes.Bytes { return m.PerWorker(1) }

// PerWorker returns what one of so many workers needs.
func (m Memory) PerWorker(workers int) nodes.Bytes {
	return peak(m.Common + m.Divided/nodes.Bytes(workers))
}

// OfClient returns what the client of a partitioned run needs.
func (m Memory) OfClient() nodes.Bytes { return peak(m.Common) }

func peak(held nodes.Bytes) nodes.Bytes {
	swollen := min(float64(held)*usualGarbage, garbage.RoomyHeap)
	return programBytes + max(held, nodes.Bytes(swollen))
}

func (s *simulation) estimateMemory() Memory {
	var hosts, cores, traced, bagged float64
	for _, spec := range s.grid.Specs {
		hosts += float64(spec.Hosts)
		cores += float64(spec.Capacity())
	}
	for i, w := range s.scenario.Workloads {
		reading := &s.workloads.Readings[i]
		traced += float64(reading.Records - reading.Skipped)
		if w.Model == "bag" {
			bagged += float64(float64(*w.Jobs.PerNode) * float64(w.Targets.Count))
		}
	}
	size, jobs := float64(len(s.grid.Specs)), float64(s.workloads.ExpectedJobs())
	var links float64
	if t := &s.scenario.Topology; t.Kind == "random" || t.Kind == "small-world" {
		links = size * float64(t.Degree)
	}
	running := min(max(s.runningJobs(), size*jobsKeptPerNode), jobs-bagged)
	ofGrid := float64(size*nodeBytes) + float64(links*linkBytes) + float64(hosts*hostBytes) + float64(cores*coreBytes)
	ofJobs := float64(traced*tracedJobBytes) + float64(running*runningJobBytes) + float64(bagged*waitingJobBytes)
	return Memory{Common: toBytes(size * listedNodeBytes), Divided: toBytes(ofGrid + ofJobs)}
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
