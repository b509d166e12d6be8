package audit

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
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
	needs                 nodes.Needs
	estimate              float64 // seconds at speed 1
	estimateRounding      float64 // by how much that may be too high
	past                  history
	last                  *allocation    // its last execution, if it ran
	service               clock.Duration // its time on its cores, including what checkpoints saved
}

type jobTotals struct {
	rows, migrated      int64
	byState, byWorkload map[string]int64
	names               map[string]struct{}
	first, latest       clock.Time // the earliest and the latest submission
	end                 clock.Time // the end of the last job or attempt
	last                position   // of the previous row of a job that ran
	unknownWaits        bool       // whether a job that never ran may have waited, for a time that no file gives

	measured, turnaround, speedup, area, weightedTurnaround float64
	lostWork, cost, measuredCost                            float64
	worstWait, worstTurnaround, worstSlowdown               float64
}

type nodeTotals struct {
	submitted, ran           int64
	busy, attributed         float64
	measured, wait, slowdown float64      // of the jobs submitted here
	freeFrom                 []clock.Time // by core
	downtimes                []downtime
	footprint                footprint
	elsewhere                float64    // the energy of its jobs on other nodes
	lastEnd                  clock.Time // of its executions
	holdings                 []holding  // kept only if the node has something to check them against
	loans                    loans
	resources                []resourceUse // by resource; nil until it has some use
}

func (a *auditor) readJobs() error {
	t := &a.jobs
	t.byState = map[string]int64{}
	t.byWorkload = map[string]int64{}
	t.names = map[string]struct{}{}
	t.first = clock.Never
	err := a.stored.Each(results.JobsFile, a.checkJob)
	a.checkAttemptCores(&allocation{end: clock.Never})
	for _, name := range slices.Sorted(maps.Keys(a.byJob)) {
		a.accounted.failf(a.stored.Path(results.AttemptsFile),
			"job %s was interrupted, but has no row in %s", name, results.JobsFile)
	}
	for _, name := range slices.Sorted(maps.Keys(a.journeys)) {
		a.accounted.failf(a.stored.Path(results.MigrationsFile),
			"job %s moved, but has no row in %s", name, results.JobsFile)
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
	t.names[j.name] = struct{}{}
	t.first = min(t.first, j.submit)
	t.latest = max(t.latest, j.submit)
	t.rows++
	t.byState[j.state]++
	t.byWorkload[r.Text("workload_name")]++
	a.nodes[j.origin].submitted++
	ran := j.state == completed || j.state == killed
	known := ran || j.state == rejected || j.state == unfinished || j.state == failed
	if !known || ran != (r.Text("starting_time") != "") || (j.state == completed) != (r.Int("success") == 1) {
		a.accounted.failf(r.Place(), "the state %s is unknown, or does not go with success and starting_time", j.state)
		return
	}
	a.readRequest(r, j, ran)
	a.countTask(r, j, ran)
	a.countFootprint(r, j)
	ready := a.checkJourney(r, j)
	j.past = a.checkAttempts(r, j)
	if !ran {
		a.checkEnergy(r, j, false)
		a.checkCost(r, j, false)
		// A job that is too large is rejected at once, unless the node that could hold it goes down or leaves, or a
		// script holds it first.
		mayWait := a.hasOutages || a.hasLeavers || a.stored.Run.HasScript()
		t.unknownWaits = t.unknownWaits || mayWait || !strings.HasPrefix(r.Text("reason"), "too large")
		return
	}
	j.node = a.grid.In(r, "node")
	j.start = r.Time("starting_time")
	j.finish = r.Time("finish_time")
	j.service = r.Duration("service_time")
	t.end = max(t.end, j.finish)
	a.checkOrder(r, &t.last, position{j.finish, j.node})
	if !a.hasCopies && (j.node != ready.node || j.start < ready.at) {
		a.moves.failf(r.Place(), "the job starts on %s at %v, but is on %s from %v",
			r.Text("node"), j.start, a.grid.Nodes[ready.node].Name, ready.at)
	}
	a.checkTimes(r, j)
	a.checkAllocation(r, j)
	a.countInQueue(r, j)
	a.checkEnergy(r, j, true)
	a.checkCost(r, j, true)
	a.count(r, j)
}

// readRequest reads what a job asked for besides cores. Its row gives the estimate at the speed of the node on which it
// ran, or else of its origin.
func (a *auditor) readRequest(r *results.Reader, j *job, ran bool) {
	if a.hasNeeds && !r.Has("resources") {
		r.Failf("the table has no column resources")
	}
	j.needs = a.grid.Needs(r)
	limitOn := j.origin
	if ran {
		limitOn = a.grid.In(r, "node")
	}
	speed := speedOf(a.grid.Nodes[limitOn].Group)
	j.estimate = float64(r.Number("requested_time") * speed)
	j.estimateRounding = float64(cell*speed) + float64(1e-12*j.estimate)
}

func (a *auditor) checkTimes(r *results.Reader, j *job) {
	wait := j.start.Sub(j.submit)
	execution := j.finish.Sub(j.start)
	turnaround := j.finish.Sub(j.submit)
	if wait != r.Duration("waiting_time") || execution != r.Duration("execution_time") ||
		turnaround != r.Duration("turnaround_time") {
		a.times.failf(r.Place(), "the waiting, execution and turnaround times are not the differences of %v, %v and %v",
			j.submit, j.start, j.finish)
		return
	}
	own := j.service - j.past.saved // how long its last execution would take on cores of its own
	startsTooSoon := j.start < j.past.end && !a.hasCopies
	if startsTooSoon || own < 0 || own > execution || own < execution && !a.grid.Nodes[j.node].Shared {
		a.times.failf(r.Place(), "the start or the service_time does not go with the job's execution and attempts")
		return
	}
	a.times.equal(r.Place, "stretch", r.Number("stretch"), mean(float64(turnaround), float64(execution)), 0)
	slowdown := max(1, float64(turnaround)/float64(max(j.service, a.grid.Measures.SlowdownBound)))
	a.times.equal(r.Place, "bounded_slowdown", r.Number("bounded_slowdown"), slowdown, 0)
	if !j.past.scripted && !a.grid.Nodes[j.node].Scripted && !a.grid.Nodes[j.origin].Scripted {
		a.checkWork(r, j, own)
	}
}

// checkWork checks a job's limit and speedup, which follow from the files only if its nodes keep one speed.
// The tolerances allow for the rounding of both speeds and times.
func (a *auditor) checkWork(r *results.Reader, j *job, own clock.Duration) {
	turnaround := j.finish.Sub(j.submit)
	here, home := a.grid.Nodes[j.node].Speed, a.grid.Nodes[j.origin].Speed
	roundings := float64(1 + j.past.count)
	requested := r.Number("requested_time")
	work := float64(own.Seconds()*here) + j.past.work
	limit := float64(requested * here)
	slack := float64(cell * (float64(3*roundings*(1+here)) + j.service.Seconds() + requested))
	if over := work - limit; over > slack || j.state == killed && over < -slack {
		a.times.failf(r.Place(), "the job did %ss of work and ended as %s, but its limit is %ss",
			describe(work), j.state, describe(limit))
	}
	speedup, rounding := 1.0, 0.0
	if turnaround > 0 {
		speedup = work / home / turnaround.Seconds()
		rounding = roundings*(1+(1+here)/home)/turnaround.Seconds() + speedup/here + speedup/home
	}
	a.times.equal(r.Place, "speedup", r.Number("speedup"), speedup, rounding)
}

func (a *auditor) checkAllocation(r *results.Reader, j *job) {
	t := &allocation{node: j.node, start: j.start, end: j.finish, cores: r.Cores("allocated_resources"), place: r.Place()}
	j.last = t
	shared := a.grid.Nodes[j.node].Shared
	if shared && (j.cores > 1 || t.cores != nil) || !shared && t.held() < j.cores {
		a.cores.failf(t.place, "the job asked for %d cores and held %d", j.cores, t.held())
	}
	a.checkAttemptCores(t)
	a.checkCores(t)
	a.checkExecution(j, t, &j.past, float64(float64(j.cores)*(j.service-j.past.saved).Seconds()))
}

// checkCores relies on the order of ending: a core's next job must start after its last has ended.
func (a *auditor) checkCores(t *allocation) {
	node, totals := &a.grid.Nodes[t.node], &a.nodes[t.node]
	a.checkUp(t)
	if totals.freeFrom == nil {
		totals.freeFrom = make([]clock.Time, node.Cores)
	}
	previous := node.FirstCore
	for _, interval := range t.cores {
		if interval[0] < previous || interval[1] > node.FirstCore+node.Cores {
			a.cores.failf(t.place, "the cores repeat, or are not all of node %s", node.Name)
			return
		}
		cores := totals.freeFrom[interval[0]-node.FirstCore : interval[1]-node.FirstCore]
		if i := slices.IndexFunc(cores, func(free clock.Time) bool { return free > t.start }); i >= 0 {
			a.cores.failf(t.place, "the job starts at %v on core %d, which another holds until %v",
				t.start, interval[0]+int64(i), cores[i])
		}
		for i := range cores {
			cores[i] = t.end
		}
		previous = interval[1]
	}
}

func (a *auditor) checkEnergy(r *results.Reader, j *job, ran bool) {
	consumed := r.Number("consumed_energy")
	attributed := r.Number("attributed_energy")
	dynamic := r.Number("dynamic_energy")
	unmetered := !ran || math.IsNaN(a.grid.Nodes[j.node].Energy) // whether it has no metered last execution
	if unmetered {
		a.energy.equal(r.Place, "attributed_energy", attributed, j.past.energy, float64(j.past.count))
	} else {
		a.attribute(j, j.node, plus(attributed, -j.past.energy))
		a.checkExecutionPower(j, j.last, plus(attributed, -j.past.energy), float64(j.past.count))
	}
	none := unmetered && math.IsNaN(consumed) && math.IsNaN(attributed) && math.IsNaN(dynamic)
	slack := 2*cell + float64(1e-9*consumed)
	ascending := -slack <= dynamic && dynamic <= attributed+slack && attributed <= consumed+slack
	if !none && !ascending {
		a.energy.failf(r.Place(),
			"the dynamic, attributed and consumed energy are missing, or not in ascending order from 0")
	}
}

func (a *auditor) attribute(j *job, node clock.ActorID, joules float64) {
	a.nodes[node].attributed += joules
	if node != j.origin {
		a.nodes[j.origin].elsewhere += joules
	}
}

func (a *auditor) checkCost(r *results.Reader, j *job, ran bool) {
	cost := j.past.cost
	if ran {
		cost += float64(a.grid.Nodes[j.node].Price * float64(j.cores) * j.finish.Sub(j.start).Seconds())
	}
	a.jobs.cost += cost
	if ran && a.summary.Measured.Includes(j.submit) {
		a.jobs.measuredCost += cost
	}
	if !ran && j.past.count == 0 {
		cost = math.NaN()
	}
	a.figures.equal(r.Place, "cost", r.Number("cost"), cost, 0)
}

func (a *auditor) count(r *results.Reader, j *job) {
	t, here, origin := &a.jobs, &a.nodes[j.node], &a.nodes[j.origin]
	wait := j.start.Sub(j.submit).Seconds()
	turnaround := j.finish.Sub(j.submit).Seconds()
	slowdown := r.Number("bounded_slowdown")
	area := float64(float64(j.cores) * j.service.Seconds())
	here.ran++
	here.busy += float64(float64(j.cores) * (j.service - j.past.saved).Seconds())
	a.addToTimeline(j.past.end, j.start, j.finish, j.cores)
	if !a.summary.Measured.Includes(j.submit) {
		return
	}
	origin.measured++
	origin.wait += wait
	origin.slowdown += slowdown
	t.measured++
	t.turnaround += turnaround
	t.speedup += r.Number("speedup")
	t.area += area
	t.weightedTurnaround += float64(area * turnaround)
	t.worstWait = max(t.worstWait, wait)
	t.worstTurnaround = max(t.worstTurnaround, turnaround)
	t.worstSlowdown = max(t.worstSlowdown, slowdown)
}
