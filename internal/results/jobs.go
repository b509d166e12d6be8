package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// The digest covers these columns. One that is added must stay outside it.
const (
	// The first 17 are Batsim's, so that evalys and its like read the file.
	jobsHeader = "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time," +
		"success,final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch," +
		"allocated_resources,consumed_energy,metadata," +
		"origin,node,migrations,bounded_slowdown,speedup,attributed_energy,dynamic_energy,reason"
	migrationsHeader = "time,workload_name,job_id,from,to,arrival,promised_finish"
)

const attemptsHeader = "workload_name,job_id,node,start,end,cores,energy,cause"

// successAndState is two cells.
var successAndState = [...]string{
	nodes.Completed:  "1,COMPLETED_SUCCESSFULLY",
	nodes.Killed:     "0,COMPLETED_WALLTIME_REACHED",
	nodes.Rejected:   "0,REJECTED",
	nodes.Unfinished: "0,UNFINISHED",
}

// measures are those of a job that ran.
type measures struct {
	wait, execution, turnaround clock.Duration
	slowdown, speedup           float64
	measured                    bool // it counts in the means
}

func measure(o *nodes.Outcome, bound clock.Duration) measures {
	if !o.State.Ran() {
		return measures{}
	}
	m := measures{wait: o.Start.Sub(o.Job.Submit), execution: o.Finish.Sub(o.Start), turnaround: o.Finish.Sub(o.Job.Submit), speedup: 1}
	m.slowdown = max(1, float64(m.turnaround)/float64(max(m.execution, bound)))
	if m.turnaround > 0 {
		m.speedup = float64(o.AtOrigin) / float64(m.turnaround)
	}
	return m
}

func (w *Writer) writeJob(node clock.ActorID, o *nodes.Outcome, m *measures) error {
	t, j := w.jobs, o.Job
	w.writeID(t, j.Key)
	t.word(w.workloadNames[j.Workload])
	t.empty(1) // profile
	t.time(j.Submit)
	t.integer(int64(j.Cores))
	t.duration(j.Estimate)
	t.word(successAndState[o.State])
	if o.State.Ran() {
		w.writeExecution(node, o, m)
	} else {
		t.empty(9)
		t.word(w.nodes[j.Origin].name)
		t.empty(1)
		t.integer(int64(j.Migrations))
		t.empty(4)
	}
	t.word(escape(o.Reason))
	return t.endRow()
}

// writeExecution writes the cells from starting_time to dynamic_energy.
func (w *Writer) writeExecution(node clock.ActorID, o *nodes.Outcome, m *measures) {
	t, metered := w.jobs, w.Specs[node].Power != nil
	t.time(o.Start)
	t.duration(m.execution)
	t.time(o.Finish)
	t.duration(m.wait)
	t.duration(m.turnaround)
	t.ratio(float64(m.turnaround), float64(m.execution))
	writeCores(t, w.nodes[node].firstCore, o.Cores)
	t.energy(metered, o.Energy.Consumed)
	t.empty(1) // metadata
	t.word(w.nodes[o.Job.Origin].name)
	t.word(w.nodes[node].name)
	t.integer(int64(o.Job.Migrations))
	t.decimal(m.slowdown)
	t.decimal(m.speedup)
	t.energy(metered, o.Energy.Attributed, o.Energy.Dynamic)
}

// writeCores writes an interval set, such as "0-3 7 9-10".
func writeCores(t *table, firstCore int64, cores []nodes.CoreRange) {
	for _, r := range cores {
		first := firstCore + int64(r.First)
		if t.buffer = quantity.AppendInt(t.buffer, first); r.Count > 1 {
			t.buffer = quantity.AppendInt(append(t.buffer, '-'), first+int64(r.Count)-1)
		}
		t.buffer = append(t.buffer, ' ')
	}
	t.buffer[len(t.buffer)-1] = ','
}

func (w *Writer) writeID(t *table, job nodes.Key) {
	offset := len(t.buffer)
	t.buffer = w.Workloads.AppendID(t.buffer, job)
	t.escapeFrom(offset)
}

func (w *Writer) writeMigration(at clock.Time, m *nodes.Migration) error {
	t := w.migrations
	t.time(at)
	t.word(w.workloadNames[m.Job.Workload])
	w.writeID(t, m.Job)
	t.word(w.nodes[m.From].name)
	t.word(w.nodes[m.To].name)
	t.time(m.Arrival)
	if m.Promised == clock.Never {
		t.empty(1)
	} else {
		t.time(m.Promised)
	}
	return t.endRow()
}
