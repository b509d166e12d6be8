// Package traces describes, cuts and writes lists of jobs, for the trace commands.
package traces

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
)

// An Inspection describes a trace. Times are seconds, and work is core-seconds, cut at the estimates.
type Inspection struct {
	Format  string `json:"format"`
	Records int64  `json:"records"`
	Jobs    int    `json:"jobs"`

	First       float64  `json:"first_submit"`
	Span        float64  `json:"span"`
	Work        float64  `json:"work"`
	MeanRunTime float64  `json:"mean_run_time"`
	Widest      int      `json:"widest"`
	Cores       int      `json:"cores"` // the machine's size; 0 if unknown
	Load        *float64 `json:"load"`

	Sites    []Site                     `json:"sites"` // the busiest first
	Oddities map[workload.Rule]int64    `json:"oddities"`
	Numbered map[string]workload.Legend `json:"numbered"`
}

// A Site is the jobs of one site or partition.
type Site struct {
	Name string  `json:"name"`
	Jobs int     `json:"jobs"`
	Work float64 `json:"work"`
}

func workOf(j *workload.Job) float64 {
	return float64(float64(j.Cores) * min(j.RunTime, cmp.Or(j.Estimate, j.RunTime)).Seconds())
}

// Inspect describes jobs that are in submit order. Cores is the machine's size, or 0 for the size that the file declares.
func Inspect(t *workload.Trace, jobs []workload.Job, cores int) *Inspection {
	in := &Inspection{
		Format: t.Format, Records: t.Records, Jobs: len(jobs), Cores: cmp.Or(cores, t.Declared),
		Sites: []Site{}, Oddities: t.Counts, Numbered: t.Numbered,
	}
	if len(jobs) > 0 {
		in.First = jobs[0].Submit.Seconds()
		in.Span = jobs[len(jobs)-1].Submit.Sub(jobs[0].Submit).Seconds()
	}
	siteIndex := map[string]int{}
	for i := range jobs {
		j := &jobs[i]
		in.Work += workOf(j)
		in.MeanRunTime += j.RunTime.Seconds() / float64(len(jobs))
		in.Widest = max(in.Widest, j.Cores)
		if j.Site == "" || j.Site == "-1" {
			continue
		}
		if _, known := siteIndex[j.Site]; !known {
			siteIndex[j.Site] = len(in.Sites)
			in.Sites = append(in.Sites, Site{Name: j.Site})
		}
		s := &in.Sites[siteIndex[j.Site]]
		s.Jobs++
		s.Work += workOf(j)
	}
	slices.SortStableFunc(in.Sites, func(a, b Site) int { return cmp.Compare(b.Work, a.Work) })
	if in.Cores > 0 && in.Span > 0 {
		in.Load = new(in.Work / in.Span / float64(in.Cores))
	}
	return in
}

// Slice returns the jobs that are submitted at or after from and before until, both counted from the first
// submission. It keeps no more than most of them.
func Slice(jobs []workload.Job, from, until clock.Duration, most int) []workload.Job {
	at := func(d clock.Duration) int {
		i, _ := slices.BinarySearchFunc(jobs, d, func(j workload.Job, d clock.Duration) int {
			return cmp.Compare(j.Submit.Sub(jobs[0].Submit), d)
		})
		return i
	}
	kept := jobs[at(from):at(max(from, until))]
	return kept[:min(most, len(kept))]
}

// Scale multiplies the load by dividing the times since the first submission. It reports whether they stay in range.
func Scale(jobs []workload.Job, factor float64) bool {
	first := jobs[0].Submit
	for i := range jobs {
		since := math.Round(float64(jobs[i].Submit.Sub(first)) / factor)
		if !(float64(first)+since <= float64(clock.MaxInput)) {
			return false
		}
		jobs[i].Submit = first.Add(clock.Duration(since))
	}
	return true
}
