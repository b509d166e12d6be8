package config

import (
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
		case w.Model != "":
			r.checkModel(path, w)
		default:
			r.checkListedJobs(path, w)
		}
	}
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
	case len(w.Sites) > 0 && w.NodeFrom == "":
		r.reject(path+".sites", "say which column has these names, with \"node_from: site\" or \"node_from: partition\"")
	case w.Node != "" && w.NodeFrom != "":
		r.reject(path+".node_from", "node already says where the jobs are submitted; keep one of the two")
	case w.Node != "":
		id, _ := r.findNode(path+".node", w.Node)
		w.Targets = NodeRange{id, 1}
	case w.NodeFrom == "" && len(r.Names) > 1 && r.sound(path+".node", path+".node_from"):
		r.reject(path, "the jobs could be submitted at any of %d nodes; "+
			"add \"node: NAME\" or \"node_from: partition\" (or site)", len(r.Names))
	}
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
	if r.byName != nil && w.Targets.Count > 0 && len(w.Load) > w.Targets.Count {
		r.notices = append(r.notices, path+".load: there are more loads than nodes; the last ones have no effect")
	}
	if w.Estimates.Model == "trace" {
		w.Estimates.Model = "exact" // models have no estimates of their own
	}
}

func (r *resolver) checkListedJobs(path string, w *Workload) {
	if w.Jobs.PerNode != nil {
		r.reject(path+".jobs", "only a model takes a number of jobs; give the list alone")
	}
	if w.Node != "" {
		id, _ := r.findNode(path+".node", w.Node)
		w.Targets = NodeRange{id, 1}
	}
	home := w.Targets.First
	for i := range w.Jobs.List {
		j, jobPath := &w.Jobs.List[i], entry(path+".jobs", i)
		j.Needs = r.needsOf(jobPath+".resources", j.Resources)
		j.Origin = home
		switch {
		case j.Node != "":
			j.Origin, _ = r.findNode(jobPath+".node", j.Node)
		case w.Node == "" && len(r.Names) > 1 && r.sound(jobPath+".node"):
			r.reject(path+".node", "job %d of the list could be submitted at any of %d nodes; "+
				"give it, or the workload, a node", i+1, len(r.Names))
		}
	}
}
