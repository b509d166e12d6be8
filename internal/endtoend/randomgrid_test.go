package endtoend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
)

// randomGrid is a small, awkward scenario: unequal nodes and links, jobs of length 0, jobs that
// are too large, and whole-second times, so that ties abound.
type randomGrid struct {
	*clock.Stream
	nodes        []randomNode
	links        []randomLink
	jobs         []randomJob
	kind         string
	brokering    string
	plansMaySlip bool // whether a job can start later than a plan has promised, even without an outage
	slowMessages bool // whether a message costs so much that heartbeats must be rare
	delay        int  // seconds
	data         int  // megabytes
}

type randomNode struct {
	hosts, cores, memory     int // memory in GiB, or 0
	speed                    float64
	idle, epsilon, full      int
	policy, allocation, ties string
}

type randomLink struct {
	a, b     int
	latency  clock.Duration
	megabits int
}

type randomJob struct {
	node, submit, cores, runTime, estimate, memory int
	bag                                            int // 0 for none
}

func pick[T any](s *clock.Stream, choices ...T) T { return choices[s.IntN(len(choices))] }

// kinds lists every scheme that takes jobs of any width. Those with more cases to cover are listed more than once, so that
// they get more seeds.
var kinds = func() []string {
	names := []string{"subgrid", "subgrid", "central", "central-push"}
	for _, c := range catalogWith().Choices().Schemes {
		if !c.OneCore && c.Name != "script" { // Scripts need a file, and have a test of their own.
			names = append(names, c.Name)
		}
	}
	return names
}()

// faultFinders has the seeds that found a fault in a grid without costs. Each keeps its scheme, and is given no costs.
var faultFinders = map[uint64]string{
	170: "central", 861: "k-distributed", 1295: "k-distributed", 1402: "central",
	17260: "central-capacity", 19111: "subgrid", 19205: "central-push", 19337: "central-push", 19584: "central-capacity",
}

func schemeSettings(s *clock.Stream) string {
	const format = "rule: %s, d: %d, report_period: %d, count_assigned: %v, window: %d, quiet_period: %d, " +
		"k: %d, threshold: %d, max_hops: %d, backoff: %d, period: %s%s"
	return fmt.Sprintf(format,
		pick(s, "random", "round-robin", "least-loaded", "best-of", "earliest-completion"),
		1+s.IntN(3), pick(s, 0, 0, 10), pick(s, true, false), s.IntN(3), s.IntN(2),
		1+s.IntN(4), pick(s, 0, 10), 1+s.IntN(3), pick(s, 1, 10), pick(s, "0", "0", "3s", "20s"), pick(s, "", ", at: 3"))
}

func newRandomGrid(seed uint64) *randomGrid {
	s := clock.NewStream(seed, "test", "grid")
	g := &randomGrid{Stream: s, delay: pick(s, 0, 0, 1, 5, 30), data: pick(s, 0, 0, 10)}
	policies, ties := []string{"conservative"}, []string{"instant"}
	g.kind = cmp.Or(faultFinders[seed], kinds[seed%uint64(len(kinds))])
	if !slices.Contains([]string{"neighbour", "subgrid", "central"}, g.kind) {
		policies = []string{"fcfs", "easy", "easy-sjbf", "conservative", "conservative, depth: 1", "conservative, depth: 4"}
	}
	if g.kind == "local" {
		ties = []string{"instant", "per-event"}
	}
	g.brokering = fmt.Sprintf("{kind: %s, radius: %d, decision_time: %s, %s}",
		g.kind, 1+s.IntN(3), pick(s, "0", "0", "1s", "2500ms"), schemeSettings(s))
	for range 5 + s.IntN(5) {
		idle := pick(s, 0, 10, 95)
		g.nodes = append(g.nodes, randomNode{
			hosts: 1 + s.IntN(3), cores: 1 + s.IntN(4), memory: pick(s, 0, 0, 8), speed: pick(s, 1, 1, 1, 0.5, 2, 1.25),
			idle: idle, epsilon: idle + pick(s, 0, 25), full: idle + 30 + s.IntN(100),
			policy: pick(s, policies...), allocation: pick(s, "pack", "spread", "exclusive"), ties: pick(s, ties...),
		})
	}
	g.drawLinks()
	if faultFinders[seed] == "" {
		g.drawCosts(clock.NewStream(seed, "test", "costs"))
	}
	for range 20 + s.IntN(120) {
		j := randomJob{
			node: s.IntN(1 + s.IntN(len(g.nodes))), submit: s.IntN(150), cores: pick(s, 1, 1, 1, 2, 2, 3, 4, 6, 9, 13),
			runTime: pick(s, 0, 1, s.IntN(20), s.IntN(60)), memory: pick(s, 0, 0, 0, 3, 10),
		}
		j.estimate = max(1, pick(s, j.runTime, j.runTime/2, j.runTime*3, j.runTime+50))
		if j.runTime == 0 && s.IntN(2) == 0 {
			j.estimate = 0 // left out, so it is planned as a microsecond
		}
		g.jobs = append(g.jobs, j)
	}
	return g
}

// drawCosts gives most grids some of the keys for costs and for a fair centre. The larger costs overload the actors.
func (g *randomGrid) drawCosts(s *clock.Stream) {
	more := fmt.Sprintf("region_size: %d, fanout: %d, summary_period: %d", 1+s.IntN(3), 2+s.IntN(2), pick(s, 0, 4, 30))
	if s.IntN(3) > 0 {
		homeFirst := pick(s, true, false)
		g.plansMaySlip = homeFirst
		more += fmt.Sprintf(", home_first: %v, fallback: %s, brokers: %d, tie_break: %s",
			homeFirst, pick(s, "none", "local"), pick(s, 1, 2, 4), pick(s, "lowest", "random"))
	}
	if s.IntN(2) == 0 {
		message := pick(s, "0", "1us", "100ms", "1s", "4s")
		more += fmt.Sprintf(", costs: {message: %s, job: %s, candidate: %s, broker_speed: %v}",
			message, pick(s, "0", "1ms", "1s", "7s"), pick(s, "0", "1us", "200ms"), pick(s, 1, 1, 0.5, 3))
		g.plansMaySlip = g.plansMaySlip || message != "0"
		g.slowMessages = message == "1s" || message == "4s"
		if g.slowMessages {
			more += ", heartbeat_period: 90s, heartbeat_timeout: 100s"
		}
	}
	g.brokering = strings.TrimSuffix(g.brokering, "}") + ", " + more + "}"
}

func (g *randomGrid) drawLinks() {
	latencies := pick(g.Stream,
		[]clock.Duration{clock.Second},
		[]clock.Duration{clock.Second, 2 * clock.Second, 7 * clock.Second},
		[]clock.Duration{1, 50 * clock.Millisecond, clock.Second})
	density := pick(g.Stream, 0.1, 0.3, 0.9)
	connected := g.IntN(8) > 0 || strings.HasPrefix(g.kind, "central") || g.kind == "economy" || g.kind == "hierarchical"
	for b := range g.nodes {
		parent := g.IntN(b)
		for a := range b {
			if connected && a == parent || g.Float64() < density {
				g.links = append(g.links, randomLink{a, b, pick(g.Stream, latencies...), pick(g.Stream, 10, 80)})
			}
		}
	}
}

func (g *randomGrid) String() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	unlessZero := func(format string, n int) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(format, n)
	}
	line("brokering: %s\nmigration: {delay: %d, data: %dMB}\nnodes:", g.brokering, g.delay, g.data)
	for i, n := range g.nodes {
		line("- {name: %d, price: 1, hosts: %d, cores: %d, speed: %v, power: {idle: %d, epsilon: %d, full: %d}, "+
			"policy: %s, allocation: %s, ties: %s%s}",
			i, n.hosts, n.cores, n.speed, n.idle, n.epsilon, n.full,
			n.policy, n.allocation, n.ties, unlessZero(", memory: %dGiB", n.memory))
	}
	line("topology: {kind: links, links: [")
	for _, l := range g.links {
		line("  {between: [%d, %d], latency: %v, bandwidth: %dMbit/s},", l.a, l.b, l.latency, l.megabits)
	}
	line("  ]}\nworkloads:\n- jobs:")
	for _, j := range g.jobs {
		line("  - {node: %d, submit: %d, cores: %d, run_time: %d%s%s%s}", j.node, j.submit, j.cores, j.runTime,
			unlessZero(", estimate: %d", j.estimate), unlessZero(", memory: %dGiB", j.memory), unlessZero(", bag: b%d", j.bag))
	}
	return text.String()
}

// routes is the algorithm of Floyd and Warshall. A pair with no route has the latency Forever.
func (g *randomGrid) routes() [][]randomLink {
	routes := make([][]randomLink, len(g.nodes))
	for i := range routes {
		routes[i] = slices.Repeat([]randomLink{{latency: clock.Forever}}, len(g.nodes))
		routes[i][i] = randomLink{megabits: 1e9}
	}
	for _, l := range g.links {
		routes[l.a][l.b], routes[l.b][l.a] = l, l
	}
	for via := range routes {
		for a := range routes {
			for b, old := range routes[a] {
				first, second := routes[a][via], routes[via][b]
				r := randomLink{a, b, first.latency + second.latency, min(first.megabits, second.megabits)}
				if r.latency < old.latency || r.latency == old.latency && r.megabits > old.megabits {
					routes[a][b] = r
				}
			}
		}
	}
	return routes
}

// held returns the cores that a job holds on the node.
func (n randomNode) held(j randomJob) int {
	held := j.cores
	for n.memory > 0 && held*n.memory < j.memory*n.cores || n.allocation == "exclusive" && held%n.cores != 0 {
		held++
	}
	return held
}
