package endtoend

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/config"
)

// A tenancy is a job's part of one host.
type tenancy struct {
	from, to   clock.Time
	held, busy int
}

// integrate is a slow and simple meter to compare with. From the scenario and jobs.csv alone, it adds up each
// host of a node between every two instants at which anything changes.
//
// The files do not say when a sleeping host was asked for, nor which cores a job holds only for their memory.
// So it checks the energy of hosts with jobs only where the busy cores are known, and that of idle hosts only
// where they do not sleep. TestSleepAgreesWithHostsFollowedEverySecond covers the rest.
func integrate(c *checkedRun, id clock.ActorID, node row) {
	g := &overviewOf(c, c.scenario).Scenario.Nodes[id]
	hosts, instants, exact := tenanciesOf(c, g, node)
	from, to := clock.Time(math.Round(*c.run.Energy.From*1e6)), clock.Time(math.Round(*c.run.Energy.To*1e6))
	for t := from.RoundUp(clock.Second); t < to; t = t.Add(clock.Second) {
		instants = append(instants, t) // the scenario's changes are at whole seconds
	}
	instants = append(instants, from, to)
	slices.Sort(instants)
	var computing, idle, carbon float64
	for i, end := range instants[1:] {
		t := instants[i]
		state := g.Power.Script[0]
		grams := 0.0
		for _, s := range g.Power.Script {
			if s.From <= t {
				state = s
			}
		}
		for _, s := range g.Carbon.Steps {
			if s.At <= clock.Duration(t)%*g.Carbon.Repeat {
				grams = s.Value
			}
		}
		for _, host := range hosts {
			held, busy := occupancy(host, t)
			joules := float64(float64(wattsOf(state.Power, float64(busy)/float64(g.Cores))) * end.Sub(t).Seconds())
			carbon += joules / 3.6e6 * grams * *g.PUE
			if held > 0 {
				computing += joules
			} else {
				idle += joules
			}
		}
	}
	if exact {
		near(c.T, "computing_energy", node.number("computing_energy"), computing, 1e-5+1e-9*computing)
	}
	if g.Power.SleepAfter == nil {
		near(c.T, "idle_energy", node.number("idle_energy"), idle, 1e-5+1e-9*idle)
		if exact && node.number("migration_energy") == 0 {
			near(c.T, "carbon", node.number("carbon"), carbon, 1e-5)
		}
	}
}

func wattsOf(p *energy.Power, load float64) energy.Watts {
	points := []energy.Point{{Load: 0, Power: p.Epsilon}, {Load: 1, Power: p.Full}}
	if load == 0 {
		return p.Idle
	} else if p.Curve != nil {
		points = p.Curve
	}
	for points[1].Load < load {
		points = points[1:]
	}
	low, high := points[0], points[1]
	return low.Power + (high.Power-low.Power)*energy.Watts((load-low.Load)/(high.Load-low.Load))
}

func occupancy(host []tenancy, t clock.Time) (held, busy int) {
	for _, j := range host {
		if j.from <= t && t < j.to {
			held += j.held
			busy += j.busy
		}
	}
	return held, busy
}

func tenanciesOf(c *checkedRun, g *config.NodeGroup, node row) (hosts [][]tenancy, instants []clock.Time, exact bool) {
	hosts = make([][]tenancy, g.Hosts)
	exact = true
	for _, j := range c.run.table("jobs") {
		if j.text("node") != node.text("node") {
			continue
		}
		held := make([]int, g.Hosts)
		wanted := j.index("requested_number_of_resources")
		for interval := range strings.FieldsSeq(j.text("allocated_resources")) {
			ends := strings.Split(interval, "-")
			for core := must(strconv.Atoi(ends[0])); core <= must(strconv.Atoi(ends[len(ends)-1])); core++ {
				held[(core-node.index("first_core"))/g.Cores]++
			}
		}
		all := 0
		for host, cores := range held {
			busy := min(cores, max(wanted-all, 0))
			hosts[host] = append(hosts[host], tenancy{j.time("starting_time"), j.time("finish_time"), cores, busy})
			all += cores
		}
		exact = exact && (all == wanted || slices.Max(held) == all || g.Allocation == "exclusive")
		instants = append(instants, j.time("starting_time"), j.time("finish_time"))
	}
	return hosts, instants, exact
}
