package workload

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// This file has the data that a move of a job sends. A size in a list or a table counts first, then the workload's key data,
// and then migration.data.

// noData stands for the size of a job that has none of its own, since 0 is a size.
const noData nodes.Bytes = -1

// A dataTable has the sizes that a list or a table gives, by position. It ends with the last job that has one.
type dataTable []nodes.Bytes

func (t dataTable) of(position int64) nodes.Bytes {
	if position >= int64(len(t)) {
		return noData
	}
	return t[position]
}

// add gives a size to a job that comes after all those in the table.
func (t *dataTable) add(position int, size nodes.Bytes) {
	if size == noData {
		return
	}
	for len(*t) < position {
		*t = append(*t, noData)
	}
	*t = append(*t, size)
}

// workloadData is the data of one workload's jobs.
type workloadData struct {
	given  dataTable
	key    *config.Data // nil if the workload has none
	most   nodes.Bytes
	sizes  distribution
	random clock.Stream // never drawn from, since each job has a branch of its own
}

func newWorkloadData(scenario *config.Resolved, settings *config.Workload, given dataTable) workloadData {
	d := workloadData{given: given, key: settings.Data}
	if key := d.key; key != nil {
		d.most = scenario.MostData()
		d.sizes = newDistribution(key.Kind, float64(key.Mean), key.CV, float64(key.Min), float64(key.Max))
		d.random = *clock.NewStream(scenario.Seed, settings.Name, "data")
	}
	return d
}

func (d workloadData) exists() bool { return d.key != nil || len(d.given) > 0 }

// of returns a job's own data, or noData.
func (d *workloadData) of(position int64, cores int) nodes.Bytes {
	switch size := d.given.of(position); {
	case size != noData || d.key == nil:
		return size
	case d.key.Size != nil:
		return *d.key.Size
	case d.key.PerCore != nil && *d.key.PerCore > d.most/nodes.Bytes(max(cores, 1)): // no node is that wide
		return d.most
	case d.key.PerCore != nil:
		return *d.key.PerCore * nodes.Bytes(cores)
	}
	random := d.random.Branch(uint64(position))
	return nodes.Bytes(min(math.Round(d.sizes.draw(&random)), float64(d.most)))
}

// HasData reports whether some job may have data of its own.
func (s *Set) HasData() bool { return slices.ContainsFunc(s.data, workloadData.exists) }

// HasDataIn is [Set.HasData] for one workload.
func (s *Set) HasDataIn(workload int) bool { return s.data[workload].exists() }

// DataOf returns what a move of a job sends: its own data, or else migration.data. It knows every job, also in a worker's
// share and after [Set.DropTraces].
func (s *Set) DataOf(job *nodes.Request) nodes.Bytes {
	if size := s.data[job.Workload].of(job.Position, job.Cores); size != noData {
		return size
	}
	return s.scenario.Migration.Data
}

// MovesSendData reports whether some job may have data, be it migration.data.
func (s *Set) MovesSendData() bool { return s.scenario.Migration.Data > 0 || s.HasData() }

// DataBytes returns the memory that [Set.DataOf] takes, in every process of a run.
func (s *Set) DataBytes() (bytes int) {
	for i := range s.data {
		bytes += 8 * len(s.data[i].given)
	}
	return bytes
}

// noteIdleDataKeys says which keys about data have no effect. That is known only once the tables have been read.
func (s *Set) noteIdleDataKeys() {
	if m := s.scenario.Migration; m.JoulesPerByte != nil && *m.JoulesPerByte > 0 && !s.MovesSendData() {
		s.Notices = append(s.Notices, "migration.joules_per_byte has no effect, since migration.data is 0")
	}
	allOwn := true
	for i := range s.data {
		d := &s.data[i]
		allGiven := len(d.given) > 0 && float64(len(d.given)) == s.workloads[i].expectedJobs() && !slices.Contains(d.given, noData)
		if allGiven && d.key != nil {
			s.Notices = append(s.Notices, pathOf(i)+".data has no effect, since each of the workload's jobs has a size of its own")
		}
		allOwn = allOwn && (allGiven || d.key != nil)
	}
	if allOwn && s.scenario.Migration.Data > 0 {
		s.Notices = append(s.Notices, "migration.data has no effect, since every job has data of its own")
	}
}
