package endtoend

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// randomSites makes the nodes of a random grid unlike sites: mixed policies, GPUs, rules for guests, and times of their own.
type randomSites struct {
	*randomGrid
	overrides []string
	sites     []randomSite
	gpus      []int // by job
}

type randomSite struct {
	gpus          int
	from          []int // nil for anywhere
	maxCores      int
	maxRunTime    int
	share         int // in percent
	joins, leaves float64
	hasQueues     bool
}

func (r *randomSites) set(format string, args ...any) {
	r.overrides = append(r.overrides, fmt.Sprintf(format, args...))
}

func newRandomSites(seed uint64) *randomSites {
	r := &randomSites{randomGrid: newRandomGrid(seed)}
	r.Stream = clock.NewStream(seed, "test", "sites")
	policies := []string{"fcfs", "easy", "easy-sjbf", "conservative", "conservative", "conservative, depth: 2"}
	if r.IntN(3) == 0 {
		policies = []string{"conservative"}
	} else if r.kind != "k-distributed" && r.kind != "economy" {
		policies = append(policies, "capacity")
	}
	churns := r.IntN(3) > 0
	for i := range r.nodes {
		n := &r.nodes[i]
		n.policy = pick(r.Stream, policies...)
		if n.policy == "capacity" {
			n.memory, n.ties = 0, "instant"
		}
		r.sites = append(r.sites, r.drawSite(i, churns))
	}
	for i := range r.jobs {
		r.gpus = append(r.gpus, pick(r.Stream, 0, 0, 0, 1, 2, 3))
		r.set("workloads.0.jobs.%d.user=%d", i, r.IntN(4))
		if r.gpus[i] > 0 {
			r.set("workloads.0.jobs.%d.resources=[{name: gpu, count: %d}]", i, r.gpus[i])
		}
	}
	if least := pick(r.Stream, -1, 0, 0, 5); least >= 0 {
		r.set("brokering.min_gain=%d", least)
	}
	return r
}

func (r *randomSites) drawSite(i int, churns bool) randomSite {
	s := randomSite{gpus: pick(r.Stream, 0, 2, 3, 8), maxCores: 100, maxRunTime: 1000, share: 100, leaves: math.Inf(1)}
	if i == 0 || s.gpus > 0 {
		s.gpus = max(s.gpus, 1)
		r.set("nodes.%d.resources=[{name: gpu, count: %d, power: {idle: %d, busy: 40}}]", i, s.gpus, pick(r.Stream, 0, 5))
	}
	if r.nodes[i].policy == "capacity" && r.IntN(2) == 0 {
		s.hasQueues = true
		r.nodes[i].hosts += 3
		r.set("nodes.%d.queues=%s", i, randomQueues(r.Stream))
		r.set("nodes.%d.preemption={interval: 1, wait: 2, round_limit: 1}", i)
		if r.IntN(2) == 0 && r.kind != "central-capacity" { // That refuses checkpoints if there are outages.
			r.set("nodes.%d.preemption.checkpoint=3", i)
		}
	}
	if r.IntN(2) == 0 {
		r.drawGuests(i, &s)
	}
	if churns && r.IntN(3) == 0 {
		s.joins = float64(1+r.IntN(300)) / 2
		r.set("nodes.%d.joins_at=%v", i, s.joins)
	}
	if churns && r.IntN(3) == 0 {
		s.leaves = s.joins + float64(1+r.IntN(300))/2
		r.set("nodes.%d.leaves_at=%v", i, s.leaves)
	}
	return s
}

func (r *randomSites) drawGuests(i int, s *randomSite) {
	s.maxCores, s.maxRunTime, s.share = pick(r.Stream, 2, 100), pick(r.Stream, 40, 1000), pick(r.Stream, 0, 30, 50, 75, 100)
	r.set("nodes.%d.guests={max_cores: %d, max_run_time: %d, max_share: %d%%}", i, s.maxCores, s.maxRunTime, s.share)
	if r.IntN(3) == 0 {
		s.from = []int{0, 1 + r.IntN(len(r.nodes)-1)}
		r.set("nodes.%d.guests.from=['0', '%d']", i, s.from[1])
	}
}

// addObjective gives the grid power states and tariffs, and may have it defer.
func (r *randomSites) addObjective() {
	r.overrides = append(r.overrides, randomPower(r.randomGrid, false)...)
	r.set("brokering.objective=%s", pick(r.Stream, "energy", "carbon", "price"))
	r.set("brokering.defer=%v", r.IntN(3) > 0)
}

// takes applies a site's fixed rules to a job.
func (r *randomSites) takes(node, job int) bool {
	n, s, j := r.nodes[node], r.sites[node], r.jobs[job]
	cores, gpus := n.hosts*n.cores, s.gpus
	if j.node != node {
		if n.held(j) > s.maxCores || float64(j.estimate)/n.speed > float64(s.maxRunTime) ||
			s.from != nil && !slices.Contains(s.from, j.node) {
			return false
		}
		cores, gpus = cores*s.share/100, gpus*s.share/100
	}
	return n.held(j) <= cores && r.gpus[job] <= gpus
}

// expectLimitsKept checks the rows without the audit's help.
func (r *randomSites) expectLimitsKept(t *testing.T, jobs []row) {
	jobs = slices.DeleteFunc(jobs, func(j row) bool { return j.text("starting_time") == "" })
	for _, j := range jobs {
		node, start := j.index("node"), j.number("starting_time")
		n, s := r.nodes[node], r.sites[node]
		if start < s.joins || start >= s.leaves || !s.hasQueues && !r.takes(node, j.index("job_id")-1) {
			t.Errorf("job %v ran on %+v", j, s)
		}
		var gpus, guestGPUs, guestCores int
		for _, other := range jobs {
			if other.index("node") != node || other.number("starting_time") > start || other.number("finish_time") <= start {
				continue
			}
			gpus += r.gpus[other.index("job_id")-1]
			if other.index("origin") != node {
				guestGPUs += r.gpus[other.index("job_id")-1]
				guestCores += len(coresOf(other))
			}
		}
		if gpus > s.gpus || 100*guestGPUs > s.share*s.gpus || 100*guestCores > s.share*n.hosts*n.cores {
			t.Errorf("at %v, %d GPUs are held on %+v, and guests hold %d GPUs and %d cores", start, gpus, s, guestGPUs, guestCores)
		}
	}
}

// expectNoNeedlessLoss checks that every job ran for which a site within its reach stays in the grid.
func (r *randomSites) expectNoNeedlessLoss(t *testing.T, jobs []row) {
	routes := r.routes()
	connected := !slices.ContainsFunc(routes[0], func(l randomLink) bool { return l.latency >= clock.Forever })
	for _, j := range jobs {
		job := j.index("job_id") - 1
		if j.text("starting_time") != "" {
			continue
		}
		if j.text("final_state") != "REJECTED" && !strings.HasPrefix(j.text("reason"), "not for sale") {
			t.Errorf("job %v", j)
		}
		for node, s := range r.sites {
			reachable := r.kind == "local" && node == r.jobs[job].node || r.kind != "local" && connected
			if reachable && math.IsInf(s.leaves, 1) && !s.hasQueues && r.takes(node, job) {
				t.Errorf("node %d would have taken job %v", node, j)
			}
		}
	}
}

func TestGuaranteesAtUnlikeSites(t *testing.T) {
	for _, seed := range seedsAnd() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := newRandomSites(seed)
			c := checkByAudit(t, r.randomGrid, r.overrides)
			r.expectLimitsKept(t, c.run.table("jobs"))
			r.expectNoNeedlessLoss(t, c.run.table("jobs"))
		})
	}
}

func TestGuaranteesAtUnlikeSitesWithOutagesAndObjectives(t *testing.T) {
	for _, seed := range seedsAnd() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, allRecover := newRandomSites(seed), true
			hasOutages := r.IntN(3) > 0
			if hasOutages {
				var outages []string
				outages, allRecover = randomOutages(r.randomGrid)
				r.overrides = append(r.overrides, outages...)
			}
			if !hasOutages || r.IntN(2) == 0 {
				r.addObjective()
			}
			for _, j := range checkByAudit(t, r.randomGrid, r.overrides).run.table("jobs") {
				if allRecover && j.text("final_state") == "UNFINISHED" && !strings.HasPrefix(j.text("reason"), "not for sale") {
					t.Errorf("everything came back, but not job %v", j)
				}
			}
		})
	}
}

// Limits that bind nothing must not change a schedule, although the nodes then count pools.
func TestLimitsThatNeverBindChangeNoSchedule(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2 * len(kinds)) {
		g := newRandomGrid(seed)
		overrides := []string{"nodes.*.guests={max_share: 100%, max_cores: 100}", "nodes.*.resources=[{name: gpu, count: 1000}]"}
		overrides = append(overrides, "workloads.0.resources=[{name: gpu}]")
		if g.kind != "central" { // That only moves jobs once a node may leave.
			overrides = append(overrides, "nodes.*.leaves_at=1000d")
		}
		plain, limited := simulate(t, g.String()), simulate(t, g.String(), overrides...)
		same := func(a, b row) bool { return slices.Equal(a.cells[:14], b.cells[:14]) }
		if !slices.EqualFunc(plain.table("jobs"), limited.table("jobs"), same) ||
			!bytes.Equal(plain.file("migrations.csv"), limited.file("migrations.csv")) {
			t.Errorf("seed %d: %s differs", seed, g.kind)
		}
	}
}
