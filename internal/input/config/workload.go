package config

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// A Workload is a trace file, a model, or a list of jobs.
type Workload struct {
	Name  string `key:"name"`
	File  string `key:"file" verbatim:"yes"`
	Model string `key:"model" oneof:"lublin poisson bag"`
	Jobs  *Jobs  `key:"jobs"`

	Duration *clock.Duration `key:"duration" only:"lublin poisson" min:"1us"`
	Load     []float64       `key:"load" only:"lublin poisson" min:"0" max:"1000"`
	Classes  int             `key:"classes" only:"lublin" default:"2" min:"1" max:"2"`
	Cores    []int           `key:"cores" only:"poisson bag file" min:"1" max:"16777216"` // only a model has a default
	RunTime  *Distribution   `key:"run_time" only:"poisson bag" required:"yes"`

	Tasks     *int   `key:"tasks" only:"poisson" min:"1" max:"1000000"`
	TaskTimes string `key:"task_times" only:"poisson" oneof:"per-bag per-task"` // it has a default only beside tasks

	User      *int32     `key:"user" only:"lublin poisson bag" min:"0"`
	Group     *int32     `key:"group" only:"lublin poisson bag" min:"0"`
	Queue     *int32     `key:"queue" only:"poisson bag" min:"0"`
	Resources []Resource `key:"resources" default:"[]"`
	Data      *Data      `key:"data"`

	Node      string          `key:"node"`
	NodeFrom  string          `key:"node_from" oneof:"partition site random"`
	Sites     []Site          `key:"sites" only:"file" default:"[]"`
	Format    string          `key:"format" only:"file" oneof:"swf gwf sacct csv batsim tasks"`
	Columns   []string        `key:"columns" only:"file"`
	Arrays    string          `key:"arrays" only:"file" oneof:"jobs bags"`
	OnError   string          `key:"on_error" only:"file" default:"fail" oneof:"fail skip"`
	Estimates Estimates       `key:"estimates" default:"trace"`
	Shake     *clock.Duration `key:"shake" only:"file list"`
	StartAt   *clock.Duration `key:"start_at"`

	From       *clock.Duration `key:"from" only:"file"`
	Until      *clock.Duration `key:"until" only:"file" min:"1us"`
	LoadFactor *float64        `key:"load_factor" only:"file" min:"0.000001" max:"1000000"`
	Align      string          `key:"align" only:"file" oneof:"week day"`
	TimeZero   string          `key:"time_zero" only:"file"`

	Rename     Renames          `key:"rename" only:"file"`
	Delimiter  sheet.Delimiter  `key:"delimiter" only:"file"`
	DateFormat sheet.DateFormat `key:"date_format" only:"file"`
	TimeZone   sheet.Zone       `key:"time_zone" only:"file"`

	Path    string // File, from the working directory
	Needs   nodes.Needs
	Targets NodeRange // the nodes at which it may submit
}

func (w *Workload) variant() string {
	switch {
	case w.File != "" && w.Model != "":
		return ""
	case w.File != "":
		return "file"
	case w.Jobs != nil && w.Jobs.List != nil && w.Model == "":
		return "list"
	}
	return w.Model
}

// HasRandomOrigins reports whether each bag, and each job outside any bag, is submitted at a node drawn from Targets.
func (w *Workload) HasRandomOrigins() bool { return w.NodeFrom == "random" }

// A Site says at which node the jobs of a trace's site or partition are submitted.
type Site struct {
	Name string `key:"name" required:"yes"`
	Node string `key:"node" required:"yes"`

	Origin clock.ActorID
}

// Jobs is a list of jobs, or the number of arrivals in each stream of a model: a node's own, or the one of the whole grid.
type Jobs struct {
	PerNode *int  `key:"per_node" bare:"yes" min:"1" max:"1000000000000"`
	List    []Job `key:"list" bare:"yes"`
}

// A Job is listed in the scenario.
type Job struct {
	ID        string         `key:"id"` // its number in the list, from 1, if absent
	Bag       string         `key:"bag"`
	Submit    clock.Duration `key:"submit" default:"0"`
	Cores     int            `key:"cores" default:"1" min:"1" max:"1000000000"`
	RunTime   Work           `key:"run_time" required:"yes"`
	Estimate  *Work          `key:"estimate" min:"1us"`
	Memory    *nodes.Bytes   `key:"memory"`
	Data      *nodes.Bytes   `key:"data"`
	Node      string         `key:"node"`
	User      *int32         `key:"user" min:"0"`
	Group     *int32         `key:"group" min:"0"`
	Queue     *int32         `key:"queue" min:"0"`
	Resources []Resource     `key:"resources" default:"[]"`

	Origin clock.ActorID
	Needs  *nodes.Needs // nil if it has its workload's
}

// A Distribution gives run times.
type Distribution struct {
	Kind string  `key:"distribution" default:"exponential" oneof:"exponential constant uniform lognormal"`
	Mean Work    `key:"mean" only:"exponential constant lognormal" required:"yes" min:"1ms" max:"365d"`
	CV   float64 `key:"cv" only:"lognormal" required:"yes" min:"0" max:"100"`
	Min  Work    `key:"min" only:"uniform" default:"0"`
	Max  Work    `key:"max" only:"uniform" required:"yes" min:"1ms" max:"365d"`
}

func (d *Distribution) variant() string { return d.Kind }

// Estimates is where the users' estimates come from.
type Estimates struct {
	Model  string  `key:"model" bare:"yes" required:"yes" oneof:"trace exact fixed uniform rounded"`
	Factor float64 `key:"factor" only:"fixed uniform rounded" default:"4" min:"1" max:"1000"`
}

func (e *Estimates) variant() string { return e.Model }
