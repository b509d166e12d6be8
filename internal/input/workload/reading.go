package workload

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// A Rule is one way in which an odd record is treated. Nothing is changed without being counted.
type Rule string

// The rules, under their names in summary.json.
const (
	Malformed         Rule = "skipped_malformed"
	NoSubmitTime      Rule = "skipped_no_submit_time"
	NoSize            Rule = "skipped_no_size"
	NoRunTime         Rule = "skipped_no_run_time"
	SizeFromAllocated Rule = "size_from_allocated"
	ZeroRunTime       Rule = "zero_run_time"
	NoEstimate        Rule = "no_estimate"
	OverEstimate      Rule = "over_estimate"
	OutOfOrder        Rule = "out_of_order"
	RepeatedID        Rule = "repeated_id"
	StatusIgnored     Rule = "status_ignored"
	DependencyIgnored Rule = "dependency_ignored"
	ExtraColumns      Rule = "extra_columns"
	JobStep           Rule = "skipped_job_step"
	CommentedOut      Rule = "skipped_commented_out"
	MoreAllocated     Rule = "more_allocated"
	NamesNumbered     Rule = "names_numbered"

	OutsideWindow          Rule = "skipped_outside_window"
	RoundedUp              Rule = "rounded_up"
	ResourceUnknown        Rule = "resource_unknown"
	DefaultCores           Rule = "default_cores"
	ResourcesFromAllocated Rule = "resources_from_allocated"
	MoreResourcesAllocated Rule = "more_resources_allocated"
	InRepeatedHour         Rule = "in_repeated_hour"

	NoTaskEstimate Rule = "no_task_estimate"
	LostTask       Rule = "lost_task"
	RequeuedTask   Rule = "requeued_task"
	MovedTask      Rule = "moved_task"
)

var explanations = []struct {
	rule Rule
	text string
}{
	{Malformed, "skipped as malformed or for no node"},
	{NoSubmitTime, "skipped: no submit time"},
	{NoSize, "skipped: no requested or allocated processors"},
	{NoRunTime, "skipped: run time unknown, or never started"},
	{JobStep, "skipped as a step of another job"},
	{CommentedOut, "skipped for beginning with #"},
	{OutsideWindow, "skipped: left out by from or until"},
	{LostTask, "missing from a bag, or too damaged to tell: a bag that lacks a task may end too soon"},
	{RequeuedTask, "submitted after the rest of an array, as when requeued: run outside the bag, which may end too soon"},
	{MovedTask, "in another partition than the first task of its array: submitted with that task"},
	{RoundedUp, "with a fraction of a core or of a resource: rounded up"},
	{ResourceUnknown, "with a word such as N/A, or -1, for the count of a resource: taken as none"},
	{DefaultCores, "with no cores: the default stands in"},
	{ResourcesFromAllocated, "given a resource by Slurm that it did not ask for: what was allocated stands in"},
	{MoreResourcesAllocated, "given more of a resource by Slurm than it asked for: what it asked for counts"},
	{InRepeatedHour, "from the hour that the clocks repeat: submitted with the job before it, to keep their order"},
	{MoreAllocated, "given more cores by Slurm than it asked for: those that it asked for count"},
	{NamesNumbered, "with a name for a user, group or queue: \"gridweave trace inspect\" lists their numbers"},
	{SizeFromAllocated, "with no requested processors: the allocated ones stand in"},
	{ZeroRunTime, "with run time 0: each waits for its cores and ends as it starts"},
	{NoEstimate, "with no estimate: the run time stands in"},
	{NoTaskEstimate, "in a bag, with no estimate: the longest run time in the bag stands in"},
	{OverEstimate, "with a run time above the estimate: killed at the estimate"},
	{OutOfOrder, "out of order: sorted by submit time"},
	{RepeatedID, "with a repeated id: told apart by a suffix such as #2"},
	{StatusIgnored, "marked as failed, cancelled or partial: run like any other"},
	{DependencyIgnored, "with a preceding job: the dependency is ignored"},
	{ExtraColumns, "with more than 18 columns: the rest is ignored"},
}

// A Reading is what became of one workload's input.
type Reading struct {
	Name    string
	File    string // as the scenario gives it
	Path    string // absolute; empty unless it is a trace
	SHA256  string // of the file as stored
	Records int64  // 0 for a model
	Skipped int64
	Counts  map[Rule]int64
	Remarks []string // on the file as a whole
}

func (r *Reading) skip(rule Rule) {
	r.Counts[rule]++
	r.Skipped++
}

// admit reports whether a record has what every job needs. If not, it counts the record as skipped.
func (r *Reading) admit(hasSubmitTime, hasSize, hasRunTime bool) bool {
	switch {
	case !hasSubmitTime:
		r.skip(NoSubmitTime)
	case !hasSize:
		r.skip(NoSize)
	case !hasRunTime:
		r.skip(NoRunTime)
	}
	return hasSubmitTime && hasSize && hasRunTime
}

func (r *Reading) countIf(applies bool, rule Rule) {
	if applies {
		r.Counts[rule]++
	}
}

// Notices says in words what was odd.
func (r *Reading) Notices() (notices []string) {
	for _, remark := range r.Remarks {
		notices = append(notices, r.Name+": "+remark)
	}
	for _, e := range explanations {
		switch n := r.Counts[e.rule]; {
		case n == 1:
			notices = append(notices, fmt.Sprintf("%s: 1 record %s", r.Name, e.text))
		case n > 1:
			notices = append(notices, fmt.Sprintf("%s: %s records %s", r.Name, humanize.Comma(n), e.text))
		}
	}
	return notices
}
