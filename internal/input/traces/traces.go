// Package traces describes, cuts and writes lists of jobs, for the trace commands.
package traces

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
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

	UnixStartTime *float64   `json:"unix_start_time,omitempty"` // of the trace's time 0
	TimeZone      sheet.Zone `json:"time_zone,omitempty"`
	Resources     []Resource `json:"resources,omitempty"`
	Bags          *Bags      `json:"bags,omitempty"`
	Data          *Data      `json:"data,omitempty"`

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

// A Resource is what the jobs ask for of one named resource.
type Resource struct {
	Name    string  `json:"name"`
	Jobs    int     `json:"jobs"`    // those that ask for any
	Seconds float64 `json:"seconds"` // the count times the run time, cut at the estimates
	Most    int64   `json:"most"`    // in one job

	index int // in a job's needs
}

// resourcesOf returns the resources that some job asks for.
func resourcesOf(jobs []workload.Job, names []string) (asked []Resource) {
	for k, name := range names {
		r := Resource{Name: name, index: k}
		for i := range jobs {
			if count := needOf(&jobs[i], k); count > 0 {
				r.Jobs++
				r.Seconds += float64(float64(count) * secondsRun(&jobs[i]))
				r.Most = max(r.Most, count)
			}
		}
		if r.Jobs > 0 {
			asked = append(asked, r)
		}
	}
	return asked
}

func needOf(j *workload.Job, resource int) int64 {
	if j.Needs == nil {
		return 0
	}
	return j.Needs[resource]
}

func secondsRun(j *workload.Job) float64 {
	return min(j.RunTime, cmp.Or(j.Estimate, j.RunTime)).Seconds()
}

func workOf(j *workload.Job) float64 { return float64(float64(j.Cores) * secondsRun(j)) }

// Inspect describes jobs that are in submit order. Cores is the machine's size, or 0 for the size that the file declares.
func Inspect(t *workload.Trace, jobs []workload.Job, cores int) *Inspection {
	in := &Inspection{
		Format: t.Format, Records: t.Records, Jobs: len(jobs), Cores: cmp.Or(cores, t.Declared),
		Sites: []Site{}, Oddities: t.Counts, Numbered: t.Numbered,
		TimeZone: t.Calendar.Zone, Resources: resourcesOf(jobs, t.Resources), Bags: bagsOf(jobs), Data: dataOf(jobs),
	}
	if zero := t.Calendar.Zero; zero != nil {
		in.UnixStartTime = new(zero.Seconds())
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

func submitOf(j *workload.Job) *clock.Time { return &j.Submit }

// Slice returns the jobs that [workload.Cut] keeps, but no more than most of them, and only whole bags.
func Slice(jobs []workload.Job, from, until clock.Duration, most int) []workload.Job {
	return firstJobs(workload.Cut(jobs, submitOf, from, until), most)
}

// Scale is [workload.ScaleLoad] for a list of jobs.
func Scale(jobs []workload.Job, factor float64) bool {
	return workload.ScaleLoad(jobs, submitOf, factor)
}
