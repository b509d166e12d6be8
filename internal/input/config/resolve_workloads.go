package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
)

func (r *resolver) checkWorkloads() {
	named := map[string]bool{}
	for i := range r.Workloads {
		w, path := &r.Workloads[i], entry("workloads", i)
		if w.Name == "" {
			w.Name = "w" + strconv.Itoa(i)
		}
		if named[w.Name] {
			r.reject(path+".name", "the name %q is used twice; choose another", w.Name)
		}
		named[w.Name] = true
		w.Targets = NodeRange{0, len(r.Names)}
		if needs := r.needsOf(path+".resources", w.Resources); needs != nil {
			w.Needs = *needs
		}
		switch {
		case !r.sound(path+".file", path+".model", path+".jobs"):
		case w.variant() == "":
			r.reject(path, "a workload is a file, a model or a list of jobs; give exactly one of them")
		case w.File != "":
			r.checkTrace(path, w)
			r.checkTraceTimes(path, w)
		case w.NodeFrom != "" && !w.HasRandomOrigins():
			r.reject(path+".node_from", "only the jobs of a file have a %s; write random, or remove this key", w.NodeFrom)
		case w.Model != "":
			r.checkModel(path, w)
			r.checkTasks(path, w)
		default:
			r.checkListedJobs(path, w)
			r.checkListedBags(path, w)
		}
	}
	r.checkData()
}

func (r *resolver) checkTrace(path string, w *Workload) {
	w.Path = r.decoder.scenario.locate(w.File)
	info, err := os.Stat(w.Path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		r.reject(path+".file", "cannot read %s: %v; "+
			"put the trace there, or correct the path, which is relative to the scenario", w.Path, failure.Err)
	} else if err == nil && info.IsDir() {
		r.reject(path+".file", "%s is a folder; name a trace file", w.Path)
	}
	if w.Jobs != nil {
		r.reject(path+".jobs", "a trace has its own jobs; remove this key")
	}
	if len(w.Cores) > 1 {
		r.reject(path+".cores", "for a trace, this is the size of each job that has none; write one number")
	}
	named := map[string]bool{}
	for i := range w.Sites {
		s, at := &w.Sites[i], entry(path+".sites", i)
		s.Origin, _ = r.findNode(at+".node", s.Node)
		if named[s.Name] {
			r.reject(at+".name", "the site %q is listed twice; keep one", s.Name)
		}
		named[s.Name] = true
	}
	switch {
	case len(w.Sites) > 0 && (w.NodeFrom == "" || w.HasRandomOrigins()):
		r.reject(path+".sites", "say which column has these names, with \"node_from: site\" or \"node_from: partition\"")
	case w.Node != "" && w.NodeFrom != "" && !w.HasRandomOrigins():
		r.reject(path+".node_from", "node already says where the jobs are submitted; keep one of the two")
	case w.Node != "":
		r.findTargets(path, w)
	case w.NodeFrom == "" && len(r.Names) > 1 && r.sound(path+".node", path+".node_from"):
		r.reject(path, "the jobs could be submitted at any of %d nodes; "+
			"add \"node: NAME\" or \"node_from: partition\" (or site, or random)", len(r.Names))
	}
}

// findTargets looks up the node of a trace or a list. It may be a group only if the origins are drawn from it.
func (r *resolver) findTargets(path string, w *Workload) {
	if w.HasRandomOrigins() {
		w.Targets, _ = r.findNodes(path+".node", w.Node)
		return
	}
	id, _ := r.findNode(path+".node", w.Node)
	w.Targets = NodeRange{id, 1}
}

// checkTraceTimes checks the keys that cut a trace or move it in time.
func (r *resolver) checkTraceTimes(path string, w *Workload) {
	if w.From != nil && w.Until != nil && *w.Until <= *w.From {
		r.reject(path+".until", "like from, it counts from the trace's first submission; write more than %v", *w.From)
	}
	if w.Align != "" && w.StartAt != nil {
		r.reject(path+".start_at", "align already says when the trace begins; keep one of the two")
	}
	if w.Align != "" && w.LoadFactor != nil && *w.LoadFactor != 1 && r.sound(path+".load_factor") {
		r.reject(path+".load_factor", "it would move the jobs from the hours that align keeps; "+
			"keep one of the two, or change the load by the nodes' speed or size")
	}
	if w.Align == "" && w.TimeZero != "" {
		r.notices = append(r.notices, path+".time_zero: it has no effect without align")
	}
}

func (r *resolver) checkModel(path string, w *Workload) {
	switch {
	case w.Jobs != nil && w.Jobs.PerNode == nil || w.Jobs != nil && w.Jobs.List != nil:
		r.reject(path+".jobs", "a model makes its own jobs; write how many each node gets")
	case w.Model == "bag" && w.Jobs == nil:
		r.reject(path+".jobs", "a bag needs a number of jobs; add how many each node gets")
	case (w.Jobs == nil) == (w.Duration == nil) && r.sound(path+".duration"):
		r.reject(path, "a model ends after a duration or after a number of jobs; give exactly one of the two")
	}
	if w.Model != "lublin" && w.Cores == nil {
		w.Cores = []int{1}
	}
	if w.Model == "poisson" && w.Load == nil {
		r.reject(path+".load", "the poisson model needs a load; add one, such as 0.8")
	}
	if d := w.RunTime; d != nil && d.Kind == "uniform" && d.Min > d.Max && r.sound(path+".run_time.max") {
		r.reject(path+".run_time.min", "%v is above the maximum; write at most %v", d.Min, d.Max)
	}
	if w.Node != "" {
		w.Targets, _ = r.findNodes(path+".node", w.Node)
	}
	if w.HasRandomOrigins() && len(w.Load) > 1 {
		r.reject(path+".load", "with \"node_from: random\" this is the load of the whole grid; write one number")
	} else if r.byName != nil && w.Targets.Count > 0 && len(w.Load) > w.Targets.Count {
		r.notices = append(r.notices, path+".load: there are more loads than nodes; the last ones have no effect")
	}
	if w.Estimates.Model == "trace" && w.Tasks == nil {
		w.Estimates.Model = "exact" // models have no estimates of their own, except the longest task of a bag
	}
}

func (r *resolver) checkTasks(path string, w *Workload) {
	if w.Tasks != nil {
		w.TaskTimes = cmp.Or(w.TaskTimes, "per-bag")
	} else if w.TaskTimes != "" && r.sound(path+".tasks") {
		r.reject(path+".task_times", "it is for bags; add the number of tasks in each, as in \"tasks: 100\", or remove this key")
	}
}

func (r *resolver) checkListedJobs(path string, w *Workload) {
	if w.Jobs.PerNode != nil {
		r.reject(path+".jobs", "only a model takes a number of jobs; give the list alone")
	}
	if w.Node != "" {
		r.findTargets(path, w)
	}
	home := w.Targets.First
	for i := range w.Jobs.List {
		j, jobPath := &w.Jobs.List[i], entry(path+".jobs", i)
		j.Needs = r.needsOf(jobPath+".resources", j.Resources)
		j.Origin = home
		switch {
		case j.Node != "" && w.HasRandomOrigins():
			r.reject(jobPath+".node", "\"node_from: random\" draws the node of every job in this list; "+
				"remove this key, or put the job in a workload of its own")
		case w.HasRandomOrigins():
		case j.Node != "":
			j.Origin, _ = r.findNode(jobPath+".node", j.Node)
		case w.Node == "" && len(r.Names) > 1 && r.sound(jobPath+".node"):
			r.reject(path+".node", "job %d of the list could be submitted at any of %d nodes; "+
				"give it, or the workload, a node, or add \"node_from: random\"", i+1, len(r.Names))
		}
	}
}

// checkListedBags refuses a bag whose tasks are not submitted together.
func (r *resolver) checkListedBags(path string, w *Workload) {
	firsts := map[string]int{}
	for i, j := range w.Jobs.List {
		jobPath := entry(path+".jobs", i)
		if j.Bag == "" || !r.sound(path+".node", jobPath+".submit", jobPath+".node") {
			continue
		}
		k, seen := firsts[j.Bag]
		switch first := &w.Jobs.List[k]; {
		case !seen:
			firsts[j.Bag] = i
		case j.Submit != first.Submit:
			r.reject(jobPath+".bag", "this task is submitted at %v, and job %d of the same bag at %v; "+
				"give all the tasks of %q one submit time, or put this one in another bag", j.Submit, k+1, first.Submit, j.Bag)
		case j.Origin != first.Origin:
			r.reject(jobPath+".bag", "this task is submitted at another node than job %d of the same bag; "+
				"give all the tasks of %q one node, or put this one in another bag", k+1, j.Bag)
		}
	}
}
