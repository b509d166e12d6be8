package traces

import (
	"strconv"

	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/nodes"
)

// Data describes what the jobs of a trace send when they move.
type Data struct {
	Jobs    int         `json:"jobs"` // those that have a size of their own
	Mean    float64     `json:"mean_bytes"`
	Largest nodes.Bytes `json:"largest_bytes"`
}

// dataOf returns nil if no job has data of its own.
func dataOf(jobs []workload.Job) *Data {
	var all Data
	sum := 0.0
	for i := range jobs {
		if size := jobs[i].Data; size != nil {
			all.Jobs++
			all.Largest = max(all.Largest, *size)
			sum += float64(*size)
		}
	}
	if all.Jobs == 0 {
		return nil
	}
	all.Mean = sum / float64(all.Jobs)
	return &all
}

// dataCell is empty for a job that has no data of its own.
func dataCell(j *workload.Job) string {
	if j.Data == nil {
		return ""
	}
	return strconv.FormatInt(int64(*j.Data), 10)
}

// noticeOfData is for a format that has no room for it.
func (l *List) noticeOfData(format string) []string {
	if dataOf(l.Jobs) == nil {
		return nil
	}
	return []string{format + " has no room for the jobs' data, so it is left out; .csv keeps it"}
}
