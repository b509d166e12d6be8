package traces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
)

const batsim5Ending = ".v5.json"

// Batsim names its workloads w0, w1 and so on, and takes an id that holds such a name for "workload!job". Version 4
// also rewrites each id in the text of the JSON, which breaks at quotes, brackets and separators.
var refusedByBatsim = regexp.MustCompile(`w\d|[!,|(){}"\\[:cntrl:]]`)

// batsimDelay returns a job's run time, or the least that Batsim accepts.
func batsimDelay(j workload.Job) clock.Duration { return max(j.RunTime, clock.Microsecond) }

func writeBatsim(out *bufio.Writer, list List, version5 bool) (notices []string) {
	delayType, versions := "delay", "the file is for Batsim 2 to 4; for version 5, end its name in "+batsim5Ending
	if version5 {
		delayType, versions = "DelayProfile", "the file is for Batsim 5; earlier versions do not load it"
	}
	notices = append(notices, versions, "each core is written as a host and each run time as a delay, "+
		"so the jobs stay the same only on hosts of one core at speed 1")
	renumber := slices.ContainsFunc(list.Jobs, func(j workload.Job) bool { return refusedByBatsim.MatchString(j.ID) })
	if renumber {
		notices = append(notices, "Batsim refuses some of the ids, so the jobs are numbered from 1, with their own ids in extra_data")
	}
	losesFields := func(j workload.Job) bool { return j.Memory > 0 || max(j.User, j.Group, j.Queue) >= 0 }
	if len(list.Sites) > 1 || slices.ContainsFunc(list.Jobs, losesFields) {
		notices = append(notices, "Batsim's format has no sites, memory, users, groups or queues, so they are left out")
	}
	if slices.ContainsFunc(list.Jobs, func(j workload.Job) bool { return j.RunTime == 0 }) {
		notices = append(notices, "some jobs take no time, which Batsim refuses, so they are given a microsecond")
	}

	widest := slices.MaxFunc(list.Jobs, func(a, b workload.Job) int { return a.Cores - b.Cores }).Cores
	_, _ = fmt.Fprintf(out, "{\"nb_res\": %d, \"jobs\": [", max(widest, list.Cores))
	writeBatsimJobs(out, list.Jobs, renumber)
	_, _ = out.WriteString("\n], \"profiles\": {")
	writeBatsimProfiles(out, list.Jobs, delayType)
	_, _ = out.WriteString("\n}}\n")
	return notices
}

func writeBatsimJobs(out *bufio.Writer, jobs []workload.Job, renumber bool) {
	for i, j := range jobs {
		id, _ := json.Marshal(j.ID)
		if renumber {
			id = fmt.Appendf(nil, `"%d", "extra_data": %s`, i+1, id)
		}
		_, _ = fmt.Fprintf(out, "%s\n {\"id\": %s, \"subtime\": %s, \"res\": %d, \"walltime\": %s, \"profile\": \"%s\"}",
			commaBefore(i), id, seconds(j.Submit), j.Cores, orElse(seconds(j.Estimate), "-1"), seconds(batsimDelay(j)))
	}
}

// writeBatsimProfiles writes a profile for each run time, and names it by its seconds.
func writeBatsimProfiles(out *bufio.Writer, jobs []workload.Job, delayType string) {
	delays := make([]clock.Duration, len(jobs))
	for i, j := range jobs {
		delays[i] = batsimDelay(j)
	}
	slices.Sort(delays)
	for i, delay := range slices.Compact(delays) {
		_, _ = fmt.Fprintf(out, "%s\n \"%s\": {\"type\": %q, \"delay\": %[2]s}", commaBefore(i), seconds(delay), delayType)
	}
}

// commaBefore returns what goes before the item of a JSON list that has the given index.
func commaBefore(index int) string {
	if index == 0 {
		return ""
	}
	return ","
}
