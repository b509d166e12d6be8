package endtoend

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
)

const host = `{nodes: [{name: n, power: {idle: 100, full: 200}}], brokering: {kind: local},
	workloads: [{jobs: [{run_time: 100}]}]}`

// Each row is run as a scenario. A job that takes no time marks the end of a row in which nothing runs.
func TestEveryRowOfSimGridRunsAsAScenario(t *testing.T) {
	t.Parallel()
	rows := readTable("../../energy/testdata/simgrid-energy.csv")
	for _, r := range rows {
		var states []string
		for i, state := range strings.Split(r.text("wattage_per_state"), ", ") {
			w := strings.Split(state, ":")
			states = append(states, fmt.Sprintf("{name: p%d, speed: %v, idle: %s, epsilon: %s, full: %s}",
				i, 1/float64(int(1)<<i), w[0], w[len(w)-2], w[len(w)-1]))
		}
		step := strings.Fields(r.text("step"))
		overrides := []string{
			"nodes.0.cores=" + r.text("cores"),
			"nodes.0.power.states=[" + strings.Join(states, ", ") + "]",
			"nodes.0.power.state=p" + r.text("pstate_at_end"),
		}
		switch step[0] {
		case "off":
			down := map[string]int{"partial": 10}[r.text("host")]
			overrides = append(overrides, fmt.Sprint("nodes.0.power.down=", down),
				"outages=[{node: n, at: 0, for: "+step[1]+"}]", batches("1 0 0 0 1"))
		case "sleep":
			overrides = append(overrides, batches("1 0 0 0 1", "1 0 "+step[1]+" 0 1"))
		case "chg":
			overrides = append(overrides, "nodes.0.power.state=p0",
				"nodes.0.power.changes=[{at: "+step[3]+", state: p"+step[4]+"}]")
			fallthrough
		default:
			overrides = append(overrides, batches(step[1]+" 0 0 "+strings.TrimSuffix(step[2], "e9")+" 1"))
		}
		got := summarise(t, host, overrides...)
		near(t, r.String()+": seconds", *got.Makespan, r.number("seconds"), 0)
		near(t, r.String()+": joules", *got.Energy.Total, r.number("joules"), 1e-6)
	}
	if len(rows) != 22 {
		t.Errorf("%d rows, want 22", len(rows))
	}
}

func TestWorkCarriesOverAChangeOfFrequency(t *testing.T) {
	overrides := []string{
		"nodes.0.power.states=[{name: half, speed: 0.5, idle: 100, full: 170}]",
		"nodes.0.power.changes=[{at: 50s, state: half}]",
	}
	for _, policy := range []string{"conservative", "time-shared"} {
		got := simulate(t, host, append(overrides, "nodes.0.policy="+policy)...)
		got.table("jobs")[0].expect(t, "finish_time", "150", "attributed_energy", "27000", "dynamic_energy", "12000",
			"service_time", "150", "speedup", "1")
	}
	// The first is planned for 200 s, and the second comes forward when it ends.
	expectColumn(t, simulate(t, host, append(overrides, batches("2 0 0 100 1"))...), "finish_time", "150|350")
}

const sleepy = "nodes.0.power={idle: 100, full: 200, sleep_after: 20s, asleep: 1, " +
	"shutdown: {time: 4s, watts: 50}, boot: {time: 5s, watts: 100}}"

func TestTwoBootsAndTwoShutdowns(t *testing.T) {
	// It is off from 34 to 100 and from 139 to 200, and the last job finds it idle.
	got := simulate(t, host, sleepy, batches("1 0 0 10 1", "1 0 100 10 1", "1 0 200 10 1", "1 0 225 10 1"))
	expectColumn(t, got, "starting_time", "0|105|205|225")
	got.table("nodes")[0].expect(t, "switching_energy", "1400", "asleep_energy", "127", "idle_energy", "5000",
		"computing_energy", "8000", "energy", "14527")
	near(t, "the resting power", *got.Energy.RestingPower, 1, 0)
}

func TestAHostThatIsShuttingDownFinishesFirst(t *testing.T) {
	expectColumn(t, simulate(t, host, sleepy, batches("1 0 0 10 1", "1 0 31 10 1")), "starting_time", "0|39")
}

func TestAHostThatIsAwakeIsPreferredAndAWokenOneHasAllItsCores(t *testing.T) {
	got := simulate(t, host, sleepy, "nodes.0.hosts=2", "nodes.0.cores=2",
		batches("1 0 0 1 2", "1 0 0 100 2", "1 0 110 100 2", "1 0 111 200 1", "1 0 112 201 1"))
	expectColumn(t, got, "starting_time", "0|0|110|116|116")
	expectColumn(t, got, "allocated_resources", "0-1|2-3|2-3|0|1")
}

func TestAHostThatIsReadyIsPreferredToOneThatIsBooting(t *testing.T) {
	got := simulate(t, host, sleepy, "nodes.0.hosts=2", "nodes.0.cores=2",
		batches("1 0 0 101 2", "1 0 100 50 1", "1 0 102 50 1"))
	expectColumn(t, got, "starting_time", "0|105|102")
}

func TestAStateDoesNotChangeAModelsJobs(t *testing.T) {
	model := []string{
		"workloads=[{model: poisson, duration: 1h, load: 0.3, run_time: {mean: 10}}]",
		"nodes.0.power.states=[{name: half, speed: 0.5, idle: 1, full: 2}]",
	}
	nominal := summarise(t, host, model...)
	half := summarise(t, host, append(model, "nodes.0.power.state=half")...)
	if nominal.Jobs != half.Jobs {
		t.Errorf("jobs %+v and %+v", nominal.Jobs, half.Jobs)
	}
}

// The longer run is the same but for a last job that takes no time, on a node that uses no energy. That job
// makes it last exactly to the time to which the shorter run is extended.
func TestExtendingARunGivesWhatALongerOneUses(t *testing.T) {
	grid := []string{
		"nodes=[{name: n, hosts: 3}, {name: idle, carbon: 0, power: {idle: 0, full: 0}}]",
		sleepy,
		"nodes.0.carbon={steps: [{at: 0, value: 100}, {at: 110, value: 900}], repeat: 200}",
		"nodes.0.power.states=[{name: low, speed: 1, idle: 30, full: 40}]",
		"nodes.0.power.changes=[{at: 105, state: low}]",
		"workloads.0.node=n",
	}
	short := summarise(t, host, append(grid, batches("1 0 0 100 1", "1 0 0 90 1"))...)
	for _, end := range []float64{100, 107, 112, 122, 5000} {
		jobs := batches("1 0 0 100 1", "1 0 0 90 1", fmt.Sprint("1 0 ", end, " 0 1 node: idle"))
		long := summarise(t, host, append(grid, jobs)...)
		got := short.Energy.Until(end)
		near(t, fmt.Sprint("the energy at ", end), got[0], *long.Energy.Total, 1e-5)
		near(t, fmt.Sprint("the carbon at ", end), got[1], *long.Energy.Carbon, 1e-5)
	}
}

// A sleepyHost is followed a second at a time, by the manual's rules.
type sleepyHost struct {
	state string
	left  int // the seconds left in that state
	job   int // the seconds of the job that has asked for it
}

func (h *sleepyHost) settle() {
	for h.left == 0 {
		switch {
		case h.state == "asleep" && h.job == 0:
			return
		case h.state == "asleep":
			h.state, h.left = "boot", 5
		case h.state == "shutdown":
			h.state = "asleep"
		case h.state == "idle" && h.job == 0:
			h.state, h.left = "shutdown", 4
		case h.state == "computing":
			h.state, h.left = "idle", 20
		default:
			h.state = "computing"
			h.left = h.job
			h.job = 0
		}
	}
}

func (h *sleepyHost) free() bool { return h.job == 0 && h.state != "computing" }

func TestSleepAgreesWithHostsFollowedEverySecond(t *testing.T) {
	t.Parallel()
	watts := map[string]float64{"idle": 100, "computing": 200, "asleep": 1, "shutdown": 50, "boot": 100}
	for seed := range uint64(40) {
		s := clock.NewStream(seed, "test", "sleep")
		joules := map[string]float64{}
		starts := map[string]string{}
		hosts := []sleepyHost{{"idle", 20, 0}, {"idle", 20, 0}, {"idle", 20, 0}}
		owners := make([]int, 3)
		var jobs []string
		for now, busy := 0, true; now < 600 || busy; now++ {
			submits := now == 0 || now == 599 || now < 599 && s.IntN(25) == 0
			if i := chooseHost(hosts); submits && i >= 0 {
				hosts[i].job = 1 + s.IntN(40)
				if hosts[i].state == "idle" {
					hosts[i].left = 0
				}
				jobs = append(jobs, fmt.Sprintf("1 0 %d %d 1", now, hosts[i].job))
				owners[i] = len(jobs)
			}
			busy = false
			for i := range hosts {
				h := &hosts[i]
				h.settle()
				if h.state == "computing" && owners[i] > 0 {
					starts[fmt.Sprint(owners[i])] = fmt.Sprint(now)
					owners[i] = 0
				}
				joules[h.state] += watts[h.state]
				h.left = max(h.left-1, 0)
				busy = busy || h.job > 0 || h.state == "computing" && h.left > 0
			}
		}
		got := simulate(t, host, sleepy, "nodes.0.hosts=3", batches(jobs...))
		for id, j := range got.jobsByID() {
			j.expect(t, "starting_time", starts[id])
		}
		joules["switching"] = joules["boot"] + joules["shutdown"]
		for _, part := range []string{"idle", "computing", "asleep", "switching"} {
			near(t, part, got.table("nodes")[0].number(part+"_energy"), joules[part], 1e-6)
		}
	}
}

// chooseHost returns the free host that will be ready first, or -1.
func chooseHost(hosts []sleepyHost) int {
	best, soonest := -1, 0
	for i := range hosts {
		h := &hosts[i]
		if h.state != "idle" { // one that is about to switch off is taken instead
			h.settle()
		}
		wait := map[string]int{"idle": 0, "asleep": 5, "shutdown": h.left + 5}[h.state]
		if h.free() && (best < 0 || wait < soonest) {
			best, soonest = i, wait
		}
	}
	return best
}

func TestAReservationAllowsForTheWakeUp(t *testing.T) {
	// The wide job holds host 0 from 109, and waits for host 1 to boot. The job behind it keeps its reservation.
	got := simulate(t, host, sleepy, "nodes.0.hosts=2", batches("1 0 0 109 1", "1 0 1 50 2", "1 0 2 500 1"))
	expectColumn(t, got, "starting_time", "0|114|164")
}

func TestACurveIsLinearBetweenItsPoints(t *testing.T) {
	curve := "nodes.0.power={curve: [{load: 0, watts: 50}, {load: 0.5, watts: 150}, {load: 1, watts: 170}]}"
	for cores, want := range map[int]float64{1: 100, 2: 150, 3: 160, 4: 170} {
		got := summarise(t, host, curve, "nodes.0.cores=4", batches(fmt.Sprint("1 0 0 1 ", cores)))
		near(t, "the energy", *got.Energy.Total, want, 1e-9)
	}
}

func TestCarbonAndCostFollowTheSite(t *testing.T) {
	site := []string{
		"nodes.0.power.full=1000",
		"nodes.0.carbon=100",
		"nodes.0.electricity_price=[{at: 0, value: 0.1}, {at: 30m, value: 0.5}]",
		batches("1 0 0 2h 1"),
	}
	got := simulate(t, host, site...)
	got.table("jobs")[0].expect(t, "carbon", "200", "energy_cost", "0.8")
	got.table("nodes")[0].expect(t, "carbon", "200", "energy_cost", "0.8", "origin_carbon", "200")
	if len(got.Notices) != 1 || !got.noticed("nodes.0.electricity_price ends at 1800s") {
		t.Errorf("notices %q", got.Notices)
	}
	got = simulate(t, host, append(site, "nodes.0.pue=1.5")...)
	got.table("nodes")[0].expect(t, "energy", "7200000", "facility_energy", "10800000", "carbon", "300")
	simulate(t, host).table("jobs")[0].expect(t, "carbon", "", "energy_cost", "")
}

func TestASeriesFileIsAnInputOfTheRun(t *testing.T) {
	path := writeFile(t, "grid.csv", "time,g/kWh\n2024-05-01 00:00,360\n2024-05-01 00:01,720\n2024-05-01 00:02,0\n")
	text := strings.Replace(host, "name: n", "name: n, carbon: {file: grid.csv}", 1)
	scenario := must(configs.Parse(filepath.Join(filepath.Dir(path), "s.yaml"), []byte(text)))
	got := simulateWith(t, gridweave.Options{}, scenario)
	got.table("jobs")[0].expect(t, "carbon", "2.8")
	if len(got.Inputs) != 1 || got.Inputs[0].File != "grid.csv" || !got.noticed("the first date of grid.csv") ||
		!strings.Contains(string(must(os.ReadFile(filepath.Join(got.dir, "run.json")))), got.Inputs[0].SHA256) {
		t.Errorf("inputs %v, notices %q", got.Inputs, got.Notices)
	}
}

// Home uses much power, of a high carbon intensity. The frugal node is half as fast, and the green one is busy until 500.
const choice = `{topology: {kind: full, latency: 1s}, brokering: {allowance: 1h}, nodes: [
	{name: home, power: {idle: 0, full: 200}, carbon: 500},
	{name: frugal, speed: 0.5, power: {idle: 0, full: 50}, carbon: 500},
	{name: green, power: {idle: 0, full: 200}, carbon: 10}],
	workloads: [{jobs: [{id: other, node: green, run_time: 500}, {id: job, node: home, submit: 10, run_time: 100}]}]}`

func TestAJobGoesWhereItsObjectiveSaysWithinTheAllowance(t *testing.T) {
	for _, kind := range []string{"subgrid", "neighbour", "central"} {
		for settings, want := range map[string]string{
			"objective=completion":           "home",
			"objective=carbon":               "green",
			"objective=carbon allowance=200": "frugal",
			"objective=carbon allowance=50":  "home",
		} {
			overrides := strings.Fields(strings.ReplaceAll(" kind="+kind+" "+settings, " ", " brokering."))
			if got := simulate(t, choice, overrides...).jobsByID()["job"]; got.text("node") != want {
				t.Errorf("%s, %s: %v, want %s", kind, settings, got, want)
			}
		}
		alone := []string{
			"brokering.kind=" + kind, "brokering.objective=energy", "workloads.0.jobs.0=null", "migration.data=1MB",
		}
		got := simulate(t, choice, append(alone, "migration.joules_per_byte=0.001")...)
		got.table("nodes")[0].expect(t, "migration_energy", "1000", "energy", "1000",
			"origin_energy", "10000", "origin_energy_elsewhere", "10000")
		got = simulate(t, choice, append(alone, "migration.joules_per_byte=0.011")...)
		got.table("jobs")[0].expect(t, "node", "home")
	}
}

func TestPowerThatMakesNoSenseIsRefused(t *testing.T) {
	const unordered = "nodes.0.power={curve: [{load: 0, watts: 5}, {load: 1, watts: 9}, {load: 0.5, watts: 7}]}"
	expectRefusals(t, host, map[string]string{
		unordered: "nodes.0.power.curve.2: the curve is out of order",

		"nodes.0.power={curve: [{load: 0, watts: 5}, {load: 1, watts: 4}]}":        "out of order",
		"nodes.0.power={curve: [{load: 0.1, watts: 5}, {load: 1, watts: 9}]}":      "points at 0 and at 1",
		"nodes.0.power.curve=[{load: 0, watts: 5}]":                                "keep one of the two",
		"nodes.0.power.changes=[{at: 5, state: nominal}, {at: 4, state: nominal}]": "in order of time",
		"nodes.0.power.states=[{name: s, speed: 1, idle: 5, full: 4}]":             "states.0.full: 4 W is below",

		"nodes.0.power.idle=-1":                        "nodes.0.power.idle: -1 is too small",
		"nodes.0.power.state=slow":                     `there is no state "slow"`,
		"nodes.0.power.sleep_after=1m":                 "needs asleep, shutdown and boot",
		sleepy + ";nodes.0.policy=time-shared":         "cannot sleep",
		"nodes.0.pue=0.5":                              "at least 1",
		"nodes.0.carbon=-5":                            "nodes.0.carbon: the carbon intensity -5 is negative",
		"nodes.0.carbon={file: nowhere.csv}":           "cannot read the series",
		"nodes.0.carbon={value: 1, file: x}":           "give one of",
		"nodes.0.carbon=5;nodes.0.power=null":          "give the node a power",
		"brokering={objective: energy}":                "allowance",
		"brokering={objective: carbon, allowance: 1h}": "a carbon intensity on every node",
	})
}
