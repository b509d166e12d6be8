package config

import (
	"cmp"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Data is what a move sends of each job of a workload: one size, a size for each core, or a draw from a distribution.
type Data struct {
	Size    *nodes.Bytes `key:"size" bare:"yes"`
	PerCore *nodes.Bytes `key:"per_core"`

	Kind string `key:"distribution" only:"exponential constant uniform lognormal" default:"exponential" oneof:"exponential constant uniform lognormal"`

	Mean nodes.Bytes `key:"mean" only:"exponential constant lognormal" required:"yes"`
	CV   float64     `key:"cv" only:"lognormal" required:"yes" min:"0" max:"100"`
	Min  nodes.Bytes `key:"min" only:"uniform" default:"0"`
	Max  nodes.Bytes `key:"max" only:"uniform" required:"yes"`
}

func (d *Data) variant() string {
	switch {
	case d.Size != nil:
		return "size"
	case d.PerCore != nil:
		return "per_core"
	}
	return cmp.Or(d.Kind, "exponential")
}

// MostData returns the most data that a job may have: what the narrowest link sends in the longest time that a user may give.
func (r *Resolved) MostData() nodes.Bytes {
	narrowest := r.Topology.narrowest()
	if narrowest <= 0 { // the bandwidth is a mistake of its own
		return nodes.MaxBytes
	}
	return nodes.Bytes(min(float64(narrowest)/8*clock.MaxInput.Seconds(), float64(nodes.MaxBytes)))
}

func (t *Topology) narrowest() nodes.Bandwidth {
	narrowest := t.Bandwidth
	for _, l := range t.Links {
		narrowest = min(narrowest, *cmp.Or(l.Bandwidth, &t.Bandwidth))
	}
	return narrowest
}

// checkData checks the data of the workloads and of their listed jobs.
func (r *resolver) checkData() {
	most := r.MostData()
	for i := range r.Workloads {
		w, path := &r.Workloads[i], entry("workloads", i)
		if w.Data != nil {
			r.checkWorkloadData(path+".data", w.Data, most)
		}
		if w.Jobs == nil {
			continue
		}
		for k := range w.Jobs.List {
			if data := w.Jobs.List[k].Data; data != nil && *data > most {
				r.rejectData(entry(path+".jobs", k)+".data", *data)
			}
		}
	}
}

func (r *resolver) checkWorkloadData(path string, d *Data, most nodes.Bytes) {
	switch {
	case d.Size != nil && d.PerCore != nil:
		r.reject(path, "size is for the whole job, and per_core for each of its cores; keep one of the two")
	case d.Size != nil && *d.Size > most:
		r.rejectData(path, *d.Size)
	case d.PerCore != nil && *d.PerCore > most/nodes.Bytes(r.widestNode()):
		r.reject(path+".per_core", "%v for each of a node's %d cores takes centuries at %v; check both units",
			*d.PerCore, r.widestNode(), r.Topology.narrowest())
	case d.Mean > most:
		r.rejectData(path+".mean", d.Mean)
	case d.Max > most:
		r.rejectData(path+".max", d.Max)
	case d.Min > d.Max && r.sound(path+".max"):
		r.reject(path+".min", "%v is above the maximum; write at most %v", d.Min, d.Max)
	}
}

func (r *resolver) rejectData(path string, data nodes.Bytes) {
	r.reject(path, "%v takes centuries at %v; check both units", data, r.Topology.narrowest())
}

// widestNode returns the cores of the largest node, and so of the widest job that can move.
func (r *resolver) widestNode() int {
	cores := 1
	for i := range r.Nodes {
		cores = max(cores, r.Nodes[i].Hosts*r.Nodes[i].Cores)
	}
	return cores
}
