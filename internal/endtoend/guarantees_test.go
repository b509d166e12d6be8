package endtoend

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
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

var grids = flag.Uint64("grids", 18, "how many random grids to check")

// seedsAnd returns the seeds that the flag asks for, and the given ones, each of which once found a fault.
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
			c := newCheckedRun(t, g)
			c.jobsMoveOnlyAlongRoutesAndInTime()
			c.noNodeLearnsARunTimeEarly()
			c.rowsAreInOneOrder()
			c.nothingButTheScenarioChangesAByte()
			c.everyJobIsAccountedFor()
			c.noCoreIsUsedTwice()
			c.energyAddsUp()
			c.aBrokenInvariantStopsTheRun()
			c.theAuditPasses()
			c.theStoryAgreesWithTheFiles()
		})
	}
}

// A checkedRun is a finished run of a random grid. Its methods check one guarantee each.
type checkedRun struct {
	*testing.T
	grid     *randomGrid
	scenario *configs.Scenario
	routes   [][]randomLink
	run      result
	jobs     []row
	ran      []row // the jobs that started
}

func newCheckedRun(t *testing.T, g *randomGrid) *checkedRun {
	c := &checkedRun{T: t, grid: g, routes: g.routes(), run: simulate(t, g.String())}
	c.jobs = c.run.table("jobs")
	c.ran = slices.DeleteFunc(slices.Clone(c.jobs), func(j row) bool { return j.text("starting_time") == "" })
	return c
}

func (r row) index(column string) int { return int(r.number(column)) }

func (c *checkedRun) input(j row) randomJob { return c.grid.jobs[j.index("job_id")-1] }

func (c *checkedRun) jobsMoveOnlyAlongRoutesAndInTime() {
	moves := map[string][]row{}
	for _, m := range c.run.table("migrations") {
		moves[m.text("job_id")] = append(moves[m.text("job_id")], m)
	}
	for _, j := range c.ran {
		at, ready := j.index("origin"), j.time("submission_time")
		for _, m := range moves[j.text("job_id")] {
			route := c.routes[at][m.index("to")]
			transfer := clock.Duration(8*c.grid.data) * clock.Second / clock.Duration(route.megabits)
			transit := route.latency + clock.Duration(c.grid.delay)*clock.Second + transfer
			if m.index("from") != at || m.time("time") < ready || m.time("arrival").Sub(m.time("time")) != transit {
				c.Errorf("migration %v of a job that is ready at node %d at %v, with a transit of %v", m, at, ready, transit)
			}
			at = m.index("to")
			ready = m.time("arrival")
		}
		if j.index("node") != at || j.time("starting_time") < ready || j.index("migrations") != len(moves[j.text("job_id")]) {
			c.Errorf("job %v was ready at node %d at %v", j, at, ready)
		}
	}
}

// noNodeLearnsARunTimeEarly lets one job run longer. Nothing may start differently until the news
// could have come.
func (c *checkedRun) noNodeLearnsARunTimeEarly() {
	i := slices.IndexFunc(c.ran, func(j row) bool {
		return c.input(j).runTime < c.input(j).estimate && j.number("finish_time") > 50
	})
	if i < 0 {
		return
	}
	changed := c.ran[i]
	startsBeforeTheNews := func(jobs []row) map[string]string {
		starts := map[string]string{}
		for _, j := range jobs {
			if j.text("node") == "" {
				continue
			}
			latency := c.routes[changed.index("node")][j.index("node")].latency
			if j.time("starting_time").Sub(changed.time("finish_time")) < latency {
				starts[j.text("job_id")] = j.text("starting_time") + " on " + j.text("allocated_resources")
			}
		}
		return starts
	}
	longer := fmt.Sprintf("workloads.0.jobs.%d.run_time=%d", changed.index("job_id")-1, c.input(changed).estimate)
	other := simulate(c.T, c.grid.String(), longer)
	before, after := startsBeforeTheNews(c.jobs), startsBeforeTheNews(other.table("jobs"))
	if !maps.Equal(before, after) {
		c.Errorf("a longer run of %v changed earlier starts from\n%v to\n%v", changed, before, after)
	}
}

func (c *checkedRun) theAuditPasses() {
	for _, check := range must(audit.Run(c.Context(), must(results.Open(c.run.dir)))).Checks {
		if check.Failures > 0 {
			c.Errorf("the audit finds %q", check.Examples)
		}
	}
	if c.run.noticed("did not pay") {
		c.Errorf("the run's own accounting finds %q", c.run.Notices)
	}
}

func (c *checkedRun) rowsAreInOneOrder() {
	by := func(time, node string) func(x, y row) int {
		return func(x, y row) int {
			return cmp.Or(cmp.Compare(x.time(time), y.time(time)), cmp.Compare(x.index(node), y.index(node)))
		}
	}
	if !slices.IsSortedFunc(c.ran, by("finish_time", "node")) ||
		!slices.IsSortedFunc(c.run.table("migrations"), by("time", "from")) {
		c.Error("the rows are not in order of time and node")
	}
}

func TestChangingTheSchemeChangesNoJob(t *testing.T) {
	trace := writeFile(t, "a.swf", swf("1 0 10", "2 100 50", "3 200 5"))
	scenario := fmt.Sprintf(`{nodes: [{count: 6, cores: 8, price: 1}], topology: {kind: random},
		brokering: {rule: random}, workloads: [
		{model: lublin, jobs: 100, load: 0.8, estimates: uniform},
		{file: %q, node: 2, shake: 1m, estimates: rounded}]}`, trace)
	var want []string
	for _, kind := range kinds {
		var got []string
		for _, j := range simulate(t, scenario, "brokering.kind="+kind).table("jobs") {
			got = append(got, fmt.Sprint(j.cells[:6], j.text("origin"), j.text("execution_time")))
		}
		slices.Sort(got)
		if want == nil {
			want = got
		}
		if len(got) != 603 || !slices.Equal(got, want) {
			t.Errorf("the jobs differ under %s", kind)
		}
	}
}

func (c *checkedRun) nothingButTheScenarioChangesAByte() {
	encoder := zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig())
	verbose := zap.New(zapcore.NewCore(encoder, zapcore.AddSync(io.Discard), zap.DebugLevel))
	expectSameFiles(c.T, c.run, simulateWith(c.T, gridweave.Options{Shards: 2, Log: verbose}, parse(c.grid.String())))
	expectSameFiles(c.T, c.run, simulateWith(c.T, gridweave.Options{Shards: 5}, parse(string(c.run.file("scenario.yaml")))))
	if digestOverTheWire(c.T, parse(c.grid.String(), "measures.timeline_step=7s")) != c.run.Digest {
		c.Error("another timeline step, or serialising the messages, changes the digest")
	}
}

func (c *checkedRun) everyJobIsAccountedFor() {
	if n := c.run.Jobs; len(c.run.jobsByID()) != len(c.grid.jobs) || len(c.jobs) != len(c.grid.jobs) ||
		n.Read != int64(len(c.jobs)) || n.Completed+n.Killed != int64(len(c.ran)) ||
		n.Read != n.Completed+n.Killed+n.Rejected {
		c.Errorf("%d jobs gave %d rows and the counts %+v", len(c.grid.jobs), len(c.jobs), n)
	}
	for _, j := range c.jobs {
		in, want := c.input(j), "REJECTED"
		for i, n := range c.grid.nodes {
			reachable := i == in.node || c.routes[in.node][i].latency < clock.Forever && c.grid.kind != "local"
			if reachable && n.held(in) <= n.hosts*n.cores {
				want = "COMPLETED_SUCCESSFULLY"
				if in.runTime > in.estimate {
					want = "COMPLETED_WALLTIME_REACHED"
				}
			}
		}
		j.expect(c.T, "final_state", want, "origin", strconv.Itoa(in.node), "submission_time", strconv.Itoa(in.submit))
	}
	for _, j := range c.ran {
		in := c.input(j)
		want := float64(min(in.runTime, in.estimate)) / c.grid.nodes[j.index("node")].speed
		near(c.T, "execution time", j.number("finish_time")-j.number("starting_time"), want, 1e-9)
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

func (c *checkedRun) noCoreIsUsedTwice() {
	nodes, freeFrom := c.run.table("nodes"), map[int]clock.Time{}
	for _, j := range c.ran { // in order of ending
		cores, node := coresOf(j), nodes[j.index("node")]
		if len(cores) != c.grid.nodes[j.index("node")].held(c.input(j)) {
			c.Errorf("job %v holds %d cores", j, len(cores))
		}
		for _, core := range cores {
			own := core - node.index("first_core")
			if own < 0 || own >= node.index("cores") || j.time("starting_time") < freeFrom[core] {
				c.Errorf("job %v has core %d, which is not its node's or is in use until %v", j, core, freeFrom[core])
			}
			freeFrom[core] = j.time("finish_time")
		}
	}
}

func (c *checkedRun) energyAddsUp() {
	if len(c.ran) == 0 {
		return
	}
	attributed, total := make([]float64, len(c.grid.nodes)), 0.0
	for _, j := range c.ran {
		attributed[j.index("node")] += j.number("attributed_energy")
		if j.number("dynamic_energy") > j.number("attributed_energy") ||
			j.number("attributed_energy") > j.number("consumed_energy")+1e-6 {
			c.Errorf("the energies of %v are out of order", j)
		}
	}
	const rounding = 1e-4 // of up to 140 cells with six decimals
	for i, n := range c.run.table("nodes") {
		near(c.T, "the jobs' energy", attributed[i], n.number("attributed_energy"), rounding)
		near(c.T, "a node's parts", n.number("attributed_energy")+n.number("unattributed_energy"), n.number("energy"), 2e-6)
		total += n.number("energy")
	}
	near(c.T, "the nodes' energy", total, *c.run.Energy.Total, rounding)

	var joules, busy, waited float64
	for _, step := range c.run.table("timeline") {
		joules += step.number("power") * step.number("duration")
		busy += step.number("busy_cores") * step.number("duration")
		waited += step.number("waiting_jobs") * step.number("duration")
	}
	for _, j := range c.ran {
		busy -= j.number("requested_number_of_resources") * j.number("execution_time")
		waited -= j.number("waiting_time")
	}
	tolerance := 1e-6 * math.Max(*c.run.Makespan, 100)
	near(c.T, "the timeline's energy", joules, total, tolerance)
	near(c.T, "the timeline's busy time, less the jobs'", busy, 0, tolerance)
	near(c.T, "the timeline's waiting time, less the jobs'", waited, 0, tolerance)
}

func (c *checkedRun) aBrokenInvariantStopsTheRun() {
	culprit := c.grid.IntN(len(c.grid.nodes))
	scenario := parse(c.grid.String(), "brokering.kind=local", fmt.Sprintf("nodes.%d.policy=twice", culprit),
		fmt.Sprintf("workloads.0.jobs.0={node: %d, submit: 0, run_time: 1}", culprit))
	_, err := gridweave.Run(c.Context(), scenario, gridweave.Options{Shards: pick(c.grid.Stream, 1, 2, 5), Extensions: faulty})
	want := fmt.Sprintf("node %d, at virtual time 0s: policy twice tried to start job w0!1,", culprit)
	if err == nil || !strings.HasPrefix(err.Error(), want) {
		c.Errorf("error %v, want %s", err, want)
	}
}
