package endtoend

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/audit"
)

var grids = flag.Uint64("grids", 70, "how many random grids to check")

// seedsAnd returns those that the flag asks for, and some that have each found a fault.
func seedsAnd(seeds ...uint64) []uint64 {
	for seed := range *grids {
		seeds = append(seeds, seed)
	}
	slices.Sort(seeds)
	return slices.Compact(seeds)
}

// TestGuarantees checks random grids from their files alone. A subtest's name is its seed.
func TestGuarantees(t *testing.T) {
	for _, seed := range seedsAnd(170, 861, 1295, 1402) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(seed)
			defer func() {
				if t.Failed() {
					t.Logf("the scenario:\n%v", g)
				}
			}()
			a := newTrial(t, g)
			a.jobsMoveOnlyAlongRoutesAndInTime()
			a.noNodeLearnsARunTimeEarly()
			a.rowsAreInOneOrder()
			a.nothingButTheScenarioChangesAByte()
			a.everyJobIsAccountedFor()
			a.noCoreIsUsedTwice()
			a.energyAddsUp()
			a.aBrokenInvariantStopsTheRun()
			a.theAuditPasses()
			a.theStoryAgreesWithTheFiles()
		})
	}
}

type trial struct {
	*testing.T
	grid     *randomGrid
	scenario *configs.Scenario
	routes   [][]randomLink
	run      result
	jobs     []row
	ran      []row
}

func newTrial(t *testing.T, g *randomGrid) *trial {
	a := &trial{T: t, grid: g, routes: g.routes(), run: simulate(t, g.String())}
	a.jobs = a.run.table("jobs")
	a.ran = slices.DeleteFunc(slices.Clone(a.jobs), func(j row) bool { return j.text("starting_time") == "" })
	return a
}

func (r row) index(column string) int { return int(r.number(column)) }

func (a *trial) input(j row) randomJob { return a.grid.jobs[j.index("job_id")-1] }

func (a *trial) jobsMoveOnlyAlongRoutesAndInTime() {
	moves := map[string][]row{}
	for _, m := range a.run.table("migrations") {
		moves[m.text("job_id")] = append(moves[m.text("job_id")], m)
	}
	for _, j := range a.ran {
		at, ready := j.index("origin"), j.time("submission_time")
		for _, m := range moves[j.text("job_id")] {
			route := a.routes[at][m.index("to")]
			transit := route.latency + clock.Duration(a.grid.delay)*clock.Second + clock.Duration(8*a.grid.data)*clock.Second/clock.Duration(route.megabits)
			if m.index("from") != at || m.time("time") < ready || m.time("arrival").Sub(m.time("time")) != transit {
				a.Errorf("migration %v of a job that is ready at node %d at %v, with a transit of %v", m, at, ready, transit)
			}
			at, ready = m.index("to"), m.time("arrival")
		}
		if j.index("node") != at || j.time("starting_time") < ready || j.index("migrations") != len(moves[j.text("job_id")]) {
			a.Errorf("job %v was ready at node %d at %v", j, at, ready)
		}
	}
}

// noNodeLearnsARunTimeEarly lets one job run longer. Nothing may start differently until the news
// could have come.
func (a *trial) noNodeLearnsARunTimeEarly() {
	i := slices.IndexFunc(a.ran, func(j row) bool { return a.input(j).runTime < a.input(j).estimate && j.number("finish_time") > 50 })
	if i < 0 {
		return
	}
	changed := a.ran[i]
	startsBeforeTheNews := func(jobs []row) map[string]string {
		starts := map[string]string{}
		for _, j := range jobs {
			if j.text("node") != "" && j.time("starting_time").Sub(changed.time("finish_time")) < a.routes[changed.index("node")][j.index("node")].latency {
				starts[j.text("job_id")] = j.text("starting_time") + " on " + j.text("allocated_resources")
			}
		}
		return starts
	}
	other := simulate(a.T, a.grid.String(), fmt.Sprintf("workloads.0.jobs.%d.run_time=%d", changed.index("job_id")-1, a.input(changed).estimate))
	before, after := startsBeforeTheNews(a.jobs), startsBeforeTheNews(other.table("jobs"))
	if !maps.Equal(before, after) {
		a.Errorf("a longer run of %v changed earlier starts from\n%v to\n%v", changed, before, after)
	}
}

func (a *trial) theAuditPasses() {
	for _, check := range must(audit.Run(a.Context(), must(results.Open(a.run.dir)))).Checks {
		if check.Failures > 0 {
			a.Errorf("the audit finds %q", check.Examples)
		}
	}
}

func (a *trial) rowsAreInOneOrder() {
	by := func(time, node string) func(x, y row) int {
		return func(x, y row) int {
			return cmp.Or(cmp.Compare(x.time(time), y.time(time)), cmp.Compare(x.index(node), y.index(node)))
		}
	}
	if !slices.IsSortedFunc(a.ran, by("finish_time", "node")) || !slices.IsSortedFunc(a.run.table("migrations"), by("time", "from")) {
		a.Error("the rows are not in order of time and node")
	}
}

func TestChangingTheSchemeChangesNoJob(t *testing.T) {
	trace := writeFile(t, "a.swf", swf("1 0 10", "2 100 50", "3 200 5"))
	scenario := fmt.Sprintf(`{nodes: [{count: 6, cores: 8, price: 1}], topology: {kind: random}, brokering: {rule: random}, workloads: [
		{model: lublin, jobs: 100, load: 0.8, estimates: uniform}, {file: %q, node: 2, shake: 1m, estimates: rounded}]}`, trace)
	var want []string
	for _, kind := range kinds {
		var got []string
		for _, j := range simulate(t, scenario, "brokering.kind="+kind).table("jobs") {
			got = append(got, fmt.Sprint(j.cells[:6], j.text("origin"), j.text("execution_time")))
		}
		if slices.Sort(got); want == nil {
			want = got
		}
		if len(got) != 603 || !slices.Equal(got, want) {
			t.Errorf("the jobs differ under %s", kind)
		}
	}
}

func expectSameFiles(t *testing.T, want, got result) {
	t.Helper()
	for _, entry := range must(os.ReadDir(want.dir)) {
		if name := entry.Name(); name != "run.json" && !bytes.Equal(want.file(name), got.file(name)) {
			t.Errorf("%s differs", name)
		}
	}
}

func (a *trial) nothingButTheScenarioChangesAByte() {
	verbose := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(io.Discard), zap.DebugLevel))
	expectSameFiles(a.T, a.run, simulateWith(a.T, gridweave.Options{Shards: 2, Log: verbose}, parse(a.grid.String())))
	expectSameFiles(a.T, a.run, simulateWith(a.T, gridweave.Options{Shards: 5}, parse(string(a.run.file("scenario.yaml")))))
	if digestOverTheWire(a.T, parse(a.grid.String(), "measures.timeline_step=7s")) != a.run.Digest {
		a.Error("another timeline step, or serialising the messages, changes the digest")
	}
}

func (a *trial) everyJobIsAccountedFor() {
	if n := a.run.Jobs; len(a.run.jobsByID()) != len(a.grid.jobs) || len(a.jobs) != len(a.grid.jobs) ||
		n.Read != int64(len(a.jobs)) || n.Completed+n.Killed != int64(len(a.ran)) || n.Read != n.Completed+n.Killed+n.Rejected {
		a.Errorf("%d jobs gave %d rows and the counts %+v", len(a.grid.jobs), len(a.jobs), n)
	}
	for _, j := range a.jobs {
		in, want := a.input(j), "REJECTED"
		for i, n := range a.grid.nodes {
			reachable := i == in.node || a.routes[in.node][i].latency < clock.Forever && a.grid.kind != "local"
			if reachable && n.held(in) <= n.hosts*n.cores {
				want = map[bool]string{true: "COMPLETED_SUCCESSFULLY", false: "COMPLETED_WALLTIME_REACHED"}[in.runTime <= in.estimate]
			}
		}
		j.expect(a.T, "final_state", want, "origin", strconv.Itoa(in.node), "submission_time", strconv.Itoa(in.submit))
	}
	for _, j := range a.ran {
		in := a.input(j)
		near(a.T, "execution time", j.number("finish_time")-j.number("starting_time"), float64(min(in.runTime, in.estimate))/a.grid.nodes[j.index("node")].speed, 1e-9)
	}
}

func coresOf(j row) (cores []int) {
	for interval := range strings.FieldsSeq(j.text("allocated_resources")) {
		first, last, _ := strings.Cut(interval, "-")
		for core := must(strconv.Atoi(first)); core <= must(strconv.Atoi(cmp.Or(last, first))); core++ {
			cores = append(cores, core)
		}
	}
	return cores
}

func (a *trial) noCoreIsUsedTwice() {
	nodes, freeFrom := a.run.table("nodes"), map[int]clock.Time{}
	for _, j := range a.ran { // in order of ending
		cores, node := coresOf(j), nodes[j.index("node")]
		if len(cores) != a.grid.nodes[j.index("node")].held(a.input(j)) {
			a.Errorf("job %v holds %d cores", j, len(cores))
		}
		for _, core := range cores {
			if own := core - node.index("first_core"); own < 0 || own >= node.index("cores") || j.time("starting_time") < freeFrom[core] {
				a.Errorf("job %v has core %d, which is not its node's or is in use until %v", j, core, freeFrom[core])
			}
			freeFrom[core] = j.time("finish_time")
		}
	}
}

func (a *trial) energyAddsUp() {
	if len(a.ran) == 0 {
		return
	}
	attributed, total := make([]float64, len(a.grid.nodes)), 0.0
	for _, j := range a.ran {
		attributed[j.index("node")] += j.number("attributed_energy")
		if j.number("dynamic_energy") > j.number("attributed_energy") || j.number("attributed_energy") > j.number("consumed_energy")+1e-6 {
			a.Errorf("the energies of %v are out of order", j)
		}
	}
	const rounding = 1e-4 // of up to 140 cells with six decimals
	for i, n := range a.run.table("nodes") {
		near(a.T, "the jobs' energy", attributed[i], n.number("attributed_energy"), rounding)
		near(a.T, "a node's parts", n.number("attributed_energy")+n.number("unattributed_energy"), n.number("energy"), 2e-6)
		total += n.number("energy")
	}
	near(a.T, "the nodes' energy", total, *a.run.Energy.Total, rounding)

	var joules, busy, waited float64
	for _, step := range a.run.table("timeline") {
		joules += step.number("power") * step.number("duration")
		busy += step.number("busy_cores") * step.number("duration")
		waited += step.number("waiting_jobs") * step.number("duration")
	}
	for _, j := range a.ran {
		busy -= j.number("requested_number_of_resources") * j.number("execution_time")
		waited -= j.number("waiting_time")
	}
	tolerance := 1e-6 * math.Max(*a.run.Makespan, 100)
	near(a.T, "the timeline's energy", joules, total, tolerance)
	near(a.T, "the timeline's busy time, less the jobs'", busy, 0, tolerance)
	near(a.T, "the timeline's waiting time, less the jobs'", waited, 0, tolerance)
}

func (a *trial) aBrokenInvariantStopsTheRun() {
	culprit := a.grid.IntN(len(a.grid.nodes))
	scenario := parse(a.grid.String(), "brokering.kind=local", fmt.Sprintf("nodes.%d.policy=twice", culprit),
		fmt.Sprintf("workloads.0.jobs.0={node: %d, submit: 0, run_time: 1}", culprit))
	_, err := gridweave.Run(a.Context(), scenario, gridweave.Options{Shards: pick(a.grid.Stream, 1, 2, 5), Extensions: faulty})
	if want := fmt.Sprintf("node %d, at virtual time 0s: policy twice tried to start job w0!1,", culprit); err == nil || !strings.HasPrefix(err.Error(), want) {
		a.Errorf("error %v, want %s", err, want)
	}
}
