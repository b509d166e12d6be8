package audit

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

const (
	completed  = "COMPLETED_SUCCESSFULLY"
	killed     = "COMPLETED_WALLTIME_REACHED"
	failed     = "COMPLETED_FAILED"
	rejected   = "REJECTED"
	unfinished = "UNFINISHED"
)

// job is a row of jobs.csv.
type job struct {
	name, state           string
	origin, node          clock.ActorID
	submit, start, finish clock.Time
	cores                 int64
}

type jobTotals struct {
	rows, migrated      int64
	byState, byWorkload map[string]int64
	names               map[string]struct{}
	first, latest       clock.Time // submissions
	last                position
	lingered            bool // a job that never ran may have waited, for a time that no file gives

	measured, turnaround, speedup, area, weightedTurnaround float64
	worstWait, worstTurnaround, worstSlowdown               float64
}

type nodeTotals struct {
	submitted, ran           int64
	busy, attributed         float64
	measured, wait, slowdown float64      // of the jobs submitted here
	freeFrom                 []clock.Time // by core
}

func (a *auditor) readJobs() error {
	t := &a.jobs
	t.byState, t.byWorkload, t.names, t.first = map[string]int64{}, map[string]int64{}, map[string]struct{}{}, clock.Never
	err := a.stored.Each(results.JobsFile, a.checkJob)
	for _, name := range slices.Sorted(maps.Keys(a.journeys)) {
		a.accounted.failf(a.stored.Path(results.MigrationsFile), "job %s moved, but has no row in %s", name, results.JobsFile)
	}
	return err
}

func (a *auditor) checkJob(r *results.Reader) {
	t := &a.jobs
	j := &job{
		name: r.JobName(), state: r.Text("final_state"), origin: a.grid.In(r, "origin"),
		submit: r.Time("submission_time"), cores: r.Int("requested_number_of_resources"),
	}
	if _, twice := t.names[j.name]; twice {
		a.accounted.failf(r.Place(), "job %s has an earlier row", j.name)
	}
	t.names[j.name], t.first, t.latest = struct{}{}, min(t.first, j.submit), max(t.latest, j.submit)
	t.rows++
	t.byState[j.state]++
	t.byWorkload[r.Text("workload_name")]++
	a.nodes[j.origin].submitted++
	ran := j.state == completed || j.state == killed
	if known := ran || j.state == rejected || j.state == unfinished || j.state == failed; !known ||
		ran != (r.Text("starting_time") != "") || (j.state == completed) != (r.Int("success") == 1) {
		a.accounted.failf(r.Place(), "the state %s is unknown, or does not go with success and starting_time", j.state)
		return
	}
	ready := a.checkJourney(r, j)
	if !ran {
		t.lingered = t.lingered || !strings.HasPrefix(r.Text("reason"), "too large")
		return
	}
	j.node, j.start, j.finish = a.grid.In(r, "node"), r.Time("starting_time"), r.Time("finish_time")
	a.advance(r, &t.last, position{j.finish, j.node})
	if j.node != ready.node || j.start < ready.at {
		a.moves.failf(r.Place(), "the job starts on %s at %v, but is on %s from %v", r.Text("node"), j.start, a.grid.Nodes[ready.node].Name, ready.at)
	}
	a.checkTimes(r, j)
	a.checkCores(r, j)
	a.checkEnergy(r, j)
	a.count(r, j)
}

func (a *auditor) checkTimes(r *results.Reader, j *job) {
	wait, execution, turnaround := j.start.Sub(j.submit), j.finish.Sub(j.start), j.finish.Sub(j.submit)
	if wait != r.Duration("waiting_time") || execution != r.Duration("execution_time") || turnaround != r.Duration("turnaround_time") {
		a.times.failf(r.Place(), "the waiting, execution and turnaround times are not the differences of %v, %v and %v", j.submit, j.start, j.finish)
		return
	}
	// Both a speed and a time may be rounded.
	here, home := a.grid.Nodes[j.node].Speed, a.grid.Nodes[j.origin].Speed
	limit := r.Number("requested_time") / here
	if over, slack := execution.Seconds()-limit, cell*(2+limit/here); over > slack || j.state == killed && over < -slack {
		a.times.failf(r.Place(), "the job ran for %vs and ended as %s, but its limit there is %ss", execution.Seconds(), j.state, describe(limit))
	}
	stretch, speedup, rounding := math.NaN(), 1.0, 0.0
	if execution > 0 {
		stretch = float64(turnaround) / float64(execution)
	}
	if turnaround > 0 {
		speedup = float64(execution) * here / home / float64(turnaround)
		rounding = (1+here/home)/turnaround.Seconds() + speedup/here + speedup/home
	}
	a.times.equal(r.Place, "stretch", r.Number("stretch"), stretch, 0)
	a.times.equal(r.Place, "speedup", r.Number("speedup"), speedup, rounding)
	a.times.equal(r.Place, "bounded_slowdown", r.Number("bounded_slowdown"), max(1, float64(turnaround)/float64(max(execution, a.grid.Measures.SlowdownBound))), 0)
}

// checkCores relies on the order of ending: a core's next job must start after its last has ended.
func (a *auditor) checkCores(r *results.Reader, j *job) {
	node, totals, held := &a.grid.Nodes[j.node], &a.nodes[j.node], int64(0)
	if totals.freeFrom == nil {
		totals.freeFrom = make([]clock.Time, node.Cores)
	}
	previous := node.FirstCore
	for _, interval := range r.Cores() {
		if interval[0] < previous || interval[1] > node.FirstCore+node.Cores {
			a.cores.failf(r.Place(), "the cores %s repeat, or are not all of node %s", r.Text("allocated_resources"), node.Name)
			return
		}
		held, previous = held+interval[1]-interval[0], interval[1]
		cores := totals.freeFrom[interval[0]-node.FirstCore : interval[1]-node.FirstCore]
		if i := slices.IndexFunc(cores, func(free clock.Time) bool { return free > j.start }); i >= 0 {
			a.cores.failf(r.Place(), "the job starts at %v on core %d, which another holds until %v", j.start, interval[0]+int64(i), cores[i])
		}
		for i := range cores {
			cores[i] = j.finish
		}
	}
	if held < j.cores {
		a.cores.failf(r.Place(), "the job asked for %d cores and held %d", j.cores, held)
	}
}

func (a *auditor) checkEnergy(r *results.Reader, j *job) {
	consumed, attributed, dynamic := r.Number("consumed_energy"), r.Number("attributed_energy"), r.Number("dynamic_energy")
	if math.IsNaN(a.grid.Nodes[j.node].Energy) {
		if r.Text("consumed_energy")+r.Text("attributed_energy")+r.Text("dynamic_energy") != "" {
			a.energy.failf(r.Place(), "the job has an energy, and its node has none")
		}
		return
	}
	if slack := 2*cell + float64(1e-9*consumed); !(-slack <= dynamic && dynamic <= attributed+slack && attributed <= consumed+slack) {
		a.energy.failf(r.Place(), "the dynamic, attributed and consumed energy are missing, or not in ascending order from 0")
	}
	a.nodes[j.node].attributed += attributed
}

func (a *auditor) count(r *results.Reader, j *job) {
	t, here, origin := &a.jobs, &a.nodes[j.node], &a.nodes[j.origin]
	wait, turnaround, slowdown := j.start.Sub(j.submit).Seconds(), j.finish.Sub(j.submit).Seconds(), r.Number("bounded_slowdown")
	area := float64(float64(j.cores) * j.finish.Sub(j.start).Seconds())
	here.ran, here.busy = here.ran+1, here.busy+area
	a.spread(j)
	if !a.summary.Measured.Includes(j.submit) {
		return
	}
	origin.measured, origin.wait, origin.slowdown = origin.measured+1, origin.wait+wait, origin.slowdown+slowdown
	t.measured, t.turnaround, t.speedup = t.measured+1, t.turnaround+turnaround, t.speedup+r.Number("speedup")
	t.area, t.weightedTurnaround = t.area+area, t.weightedTurnaround+float64(area*turnaround)
	t.worstWait, t.worstTurnaround, t.worstSlowdown = max(t.worstWait, wait), max(t.worstTurnaround, turnaround), max(t.worstSlowdown, slowdown)
}
