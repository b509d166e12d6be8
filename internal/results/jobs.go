package results

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// The digest covers these columns. One that is added must stay outside it.
const (
	// The first 17 are Batsim's, so that evalys and its like read the file.
	jobsHeader = "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time," +
		"success,final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch," +
		"allocated_resources,consumed_energy,metadata," +
		"origin,node,migrations,bounded_slowdown,speedup,attributed_energy,dynamic_energy,reason"
)

// These are outside the digest.
const moreJobsHeader = "service_time,interruptions,cost,queue,carbon,energy_cost,resources,bag"

// successAndState gives the cells of the columns success and final_state.
var successAndState = [...]string{
	nodes.Completed:  "1,COMPLETED_SUCCESSFULLY",
	nodes.Killed:     "0,COMPLETED_WALLTIME_REACHED",
	nodes.Rejected:   "0,REJECTED",
	nodes.Unfinished: "0,UNFINISHED",
	nodes.Failed:     "0,COMPLETED_FAILED",
}

// A rowFormat measures and formats single jobs and migrations. It never changes, and needs nothing from other records,
// so workers can use it too.
type rowFormat struct {
	specs         []*nodes.Spec
	labels        []nodeLabel
	workloads     *workload.Set
	workloadNames []string // escaped
	slowdownBound clock.Duration

	resourceNames      []string // not escaped
	plainResourceNames bool     // whether none of them needs escaping
}

// A nodeLabel is how the tables name a node and its cores.
type nodeLabel struct {
	name      string // escaped
	firstCore int64
}

func newRowFormat(s *Subject) rowFormat {
	f := rowFormat{specs: s.Grid.Specs, workloads: s.Workloads, slowdownBound: s.Scenario.Measures.SlowdownBound}
	for _, r := range s.Workloads.Readings {
		f.workloadNames = append(f.workloadNames, escape(r.Name))
	}
	f.resourceNames = s.Scenario.ResourceNames
	f.plainResourceNames = !slices.ContainsFunc(f.resourceNames, func(name string) bool { return escape(name+"=") != name+"=" })
	f.labels = make([]nodeLabel, len(f.specs))
	firstCore := int64(0)
	for i, spec := range f.specs {
		f.labels[i] = nodeLabel{escape(s.Scenario.Names[i]), firstCore}
		firstCore += int64(spec.Capacity())
	}
	return f
}

// measures are a job's figures. If it never ran to its end, only those of its past attempts are set.
type measures struct {
	pastAttempts
	wait, execution, turnaround clock.Duration
	// service is the time that it needed on its cores: its execution, with what checkpoints saved and
	// without what it lost to sharing.
	service           clock.Duration
	slowdown, speedup float64
	measured          bool // whether the job counts in the means
}

// measure adds a job's last execution to its past attempts.
func (f *rowFormat) measure(m *measures, node clock.ActorID, o *nodes.Outcome) {
	if !o.State.Ran() {
		return
	}
	spec := f.specs[node]
	m.wait = o.Start.Sub(o.Job.Submit)
	m.execution = o.Finish.Sub(o.Start)
	m.turnaround = o.Finish.Sub(o.Job.Submit)
	m.service = m.execution - o.Slowed + m.saved
	m.atOrigin += o.AtOrigin
	m.slowdown = max(1, float64(m.turnaround)/float64(max(m.service, f.slowdownBound)))
	m.speedup = 1
	if m.turnaround > 0 {
		m.speedup = float64(m.atOrigin) / float64(m.turnaround)
	}
	m.energy.add(spec, o.Energy)
	m.cost += spec.Charge(o.Job.Cores, m.execution)
	m.unpriced = m.unpriced || spec.Price == nil
}

// price returns the job's cost. It is nil if the job has used no node, or has used one with no price.
func (m *measures) price(o *nodes.Outcome) *nodes.Money {
	if m.unpriced || m.attempts == 0 && !o.State.Ran() {
		return nil
	}
	return &m.cost
}

func (f *rowFormat) formatJob(t *table, node clock.ActorID, o *nodes.Outcome, m *measures) {
	j := o.Job
	ran := o.State.Ran()
	f.writeID(t, j.Key)
	t.word(f.workloadNames[j.Workload])
	t.empty(1) // profile
	t.time(j.Submit)
	t.integer(int64(j.Cores))
	// Batsim's walltime is time on the clock, so the limit is scaled to the speed of the job's node.
	limitOn := j.Origin
	if ran {
		limitOn = node
	}
	t.duration(f.specs[limitOn].Scaled(j.Estimate + m.work))
	t.word(successAndState[o.State])
	if ran {
		f.writeExecution(t, node, o, m)
	} else {
		t.empty(7)
	}
	t.energy(m.energy.metered, m.energy.Consumed)
	t.empty(1) // metadata
	t.word(f.labels[j.Origin].name)
	if ran {
		t.word(f.labels[node].name)
	} else {
		t.empty(1)
	}
	t.integer(int64(j.Migrations))
	t.optional(ran, m.slowdown)
	t.optional(ran, m.speedup)
	t.energy(m.energy.metered, m.energy.Attributed, m.energy.Dynamic)
	t.word(escape(o.Reason))
	t.endDigest()
	t.optionalDuration(ran, m.service)
	t.integer(m.attempts)
	t.optional(m.price(o) != nil, float64(m.cost))
	t.word(escape(o.Queue))
	m.energy.writeFootprint(t)
	f.writeNeeds(t, j)
	f.writeBagID(t, j)
}

// writeExecution writes the cells from starting_time to allocated_resources.
func (f *rowFormat) writeExecution(t *table, node clock.ActorID, o *nodes.Outcome, m *measures) {
	t.time(o.Start)
	t.duration(m.execution)
	t.time(o.Finish)
	t.duration(m.wait)
	t.duration(m.turnaround)
	t.ratio(float64(m.turnaround), float64(m.execution))
	writeCores(t, f.labels[node].firstCore, o.Cores)
}

// writeCores writes an interval set, such as "0-3 7 9-10".
func writeCores(t *table, firstCore int64, cores []nodes.CoreRange) {
	if len(cores) == 0 {
		t.empty(1)
	}
	for _, r := range cores {
		first := firstCore + int64(r.First)
		t.buffer = quantity.AppendInt(t.buffer, first)
		if r.Count > 1 {
			t.buffer = quantity.AppendInt(append(t.buffer, '-'), first+int64(r.Count)-1)
		}
		t.buffer = append(t.buffer, ' ')
	}
	t.buffer[len(t.buffer)-1] = ','
}

func (f *rowFormat) writeID(t *table, job nodes.Key) {
	offset := len(t.buffer)
	t.buffer = f.workloads.AppendID(t.buffer, job)
	t.escapeFrom(offset)
}
