package endtoend

import (
	"bufio"
	"compress/gzip"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/tools/outside"
)

// These tests compare the schemes for bags of tasks with their authors' simulators, the peers.

var allPeers = flag.Bool("peers", false, "compare every result of the task schedulers' simulators, which takes minutes")

// peerSeeds is how many runs give each of our figures, and their spread.
const peerSeeds = 5

// A peerSetting is the rows of a peer's results that one scenario gives.
type peerSetting struct {
	simulator, scheme, workload, parameters string
	rows                                    []row
}

func (s *peerSetting) String() string { return s.scheme + " " + s.workload + " " + s.parameters }

// parameter returns the value of one that is written as in "W=250".
func (s *peerSetting) parameter(name string) float64 {
	_, rest, _ := strings.Cut(" "+s.parameters, " "+name+"=")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
}

// peerSettings leaves out what has no like here: Sparrow's own rule for stopping, and the scheme lwl.
func peerSettings(t *testing.T, simulators ...string) (settings []*peerSetting) {
	byName := map[string]*peerSetting{}
	for _, r := range readTable(outside.Path(t, "cases", "tasks", "task-scheduling-results.csv")) {
		s := &peerSetting{r.text("simulator"), r.text("scheme"), r.text("workload"), r.text("parameters"), nil}
		if !slices.Contains(simulators, s.simulator) || s.scheme == "lwl" || strings.HasSuffix(s.parameters, "native") {
			continue
		}
		if byName[s.String()] == nil {
			byName[s.String()] = s
			settings = append(settings, s)
		}
		byName[s.String()].rows = append(byName[s.String()].rows, r)
	}
	return settings
}

// compare runs a scenario for each seed, and has every row judged with our figures for it. The first bags are left out.
func (s *peerSetting) compare(t *testing.T, scenario string, seeds, skip int, judge func(peer row, ours []float64)) {
	ours := make([][]float64, len(s.rows))
	for seed := range seeds {
		run := simulate(t, scenario, fmt.Sprint("seed=", seed+1))
		bags := slices.DeleteFunc(run.table("bags"), func(b row) bool { return b.index("bag_id") <= skip })
		for i, r := range s.rows {
			ours[i] = append(ours[i], figureOf(bags, r))
		}
		if err := os.RemoveAll(run.dir); err != nil { // The largest runs write 200 MB each.
			t.Fatal(err)
		}
	}
	for i, r := range s.rows {
		mean, _ := meanAndDeviation(ours[i])
		t.Logf("%s %s: %.5g against %s, %+.1f%%", r.text("class"), r.text("measure"), mean, r.text("value"),
			100*(mean/r.number("value")-1))
		judge(r, ours[i])
	}
}

// figureOf measures some bags as a row of the peers' results does.
func figureOf(bags []row, peer row) float64 {
	var times []float64
	for _, b := range bags {
		if class := peer.text("class"); class != "all" && class != b.text("class") {
			continue
		}
		time := b.number("response_time")
		if peer.text("measure") == "mean_excess" {
			time -= b.number("longest_task")
		}
		times = append(times, time*map[string]float64{"s": 1, "ms": 1000}[peer.text("unit")])
	}
	if share, ok := map[string]float64{"median": 0.5, "p95": 0.95}[peer.text("measure")]; ok {
		slices.Sort(times)
		rank, part := math.Modf(share * float64(len(times)-1))
		return times[int(rank)] + part*(times[int(rank)+1]-times[int(rank)])
	}
	mean, _ := meanAndDeviation(times)
	return mean
}

func meanAndDeviation(sample []float64) (mean, deviation float64) {
	for _, x := range sample {
		mean += x / float64(len(sample))
	}
	for _, x := range sample {
		deviation += (x - mean) * (x - mean) / float64(len(sample)-1)
	}
	return mean, math.Sqrt(deviation)
}

func TestSparrowAgreesWithItsAuthorsSimulator(t *testing.T) {
	if !*full && !*allPeers {
		t.Skip("each setting takes a million tasks; give -full or -peers")
	}
	for _, s := range peerSettings(t, "sparrow") {
		usual := s.parameter("W") == 250 && s.parameter("load") == 0.8
		if !*allPeers && !usual {
			continue
		}
		t.Run(s.String(), func(t *testing.T) {
			t.Parallel()
			brokering, origins := "{kind: sparrow, rule: "+s.scheme+"}", ""
			if s.scheme == "central" { // The peer's jobs arrive at the scheduler itself.
				brokering, origins = "{kind: central-queue}", ", node: n-0"
			}
			scenario := fmt.Sprintf(`{nodes: [{name: n, count: %v, cores: %v}], topology: {kind: full, latency: %vms},
				workloads: [{model: poisson, jobs: %v, tasks: %v, load: %v, run_time: {mean: %vms}, node_from: random%s}],
				brokering: %s}`, s.parameter("W"), s.parameter("c"), s.parameter("d"),
				s.parameter("jobs"), s.parameter("m"), s.parameter("load"), s.parameter("T"), origins, brokering)
			s.compare(t, scenario, peerSeeds, int(s.parameter("skip")), func(peer row, ours []float64) {
				mean, deviation := meanAndDeviation(ours)
				standardError := math.Hypot(peer.number("sd")/math.Sqrt(peer.number("seeds")), deviation/math.Sqrt(peerSeeds))
				near(t, peer.text("measure"), mean, peer.number("value"), max(3*standardError, 0.03*peer.number("value")))
			})
		})
	}
}

func TestHawkEagleAndPigeonAgreeWithTheirAuthorsSimulators(t *testing.T) {
	seeds := 1 // The traces are fixed, so one run comes close to the mean.
	if *allPeers {
		seeds = peerSeeds
	}
	for _, s := range peerSettings(t, "hawk", "pigeon") {
		usual := *full || s.workload == "mixed-a.tr" && s.scheme == "eagle"
		if !*allPeers && !usual {
			continue
		}
		t.Run(s.String(), func(t *testing.T) {
			t.Parallel()
			trace := outside.Path(t, "cases", "tasks", s.workload+".gz")
			if s.workload == "YH2_sub.tr" {
				trace = outside.Path(t, "outside", s.workload+".gz")
			}
			if s.simulator == "hawk" {
				trace = inWholeSeconds(t, trace)
			}
			scenario := fmt.Sprintf(`{nodes: [{count: %v}], topology: {kind: full, latency: 500us}, measures: {long_bag: %v},
				workloads: [{file: %q, node_from: random}], brokering: {%s}}`,
				s.parameter("W"), s.parameter("cutoff"), trace, s.brokering())
			s.compare(t, scenario, seeds, 0, func(peer row, ours []float64) {
				if mean, _ := meanAndDeviation(ours); peer.text("measure") == "mean" {
					near(t, "the mean of "+peer.text("class")+" bags", mean, peer.number("value"), 0.05*peer.number("value"))
				}
			})
		})
	}
}

// brokering gives the keys for a scheme of Hawk's or Pigeon's simulator.
func (s *peerSetting) brokering() string {
	switch s.scheme {
	case "pigeon":
		groups := s.parameter("G")
		return fmt.Sprintf("kind: pigeon, groups: %v, reserved: %v", groups, 100*s.parameter("k")*groups/s.parameter("W"))
	case "sparrow": // This one draws workers with replacement, as Hawk does for a short bag.
		return "kind: hawk, cutoff: 1000d, steal_attempts: 0"
	case "hawk-no-steal":
		return fmt.Sprint("kind: hawk, steal_attempts: 0, reserved: ", 100-s.parameter("P"))
	}
	return fmt.Sprintf("kind: %s, reserved: %v", s.scheme, 100-s.parameter("P"))
}

// inWholeSeconds rewrites a trace as Hawk's simulator reads it: it rounds the times of tasks down, and delays each repeat
// of a submit time by a further 10 ms.
func inWholeSeconds(t *testing.T, path string) string {
	file := must(os.Open(path))
	defer file.Close()
	lines := bufio.NewScanner(must(gzip.NewReader(file)))
	lines.Buffer(nil, 1<<24)
	var text strings.Builder
	repeats := map[string]float64{}
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		fmt.Fprintf(&text, "%.6f", must(strconv.ParseFloat(fields[0], 64))+0.01*repeats[fields[0]])
		repeats[fields[0]]++
		for _, field := range fields[1:] {
			fmt.Fprint(&text, " ", int(must(strconv.ParseFloat(field, 64))))
		}
		text.WriteString("\n")
	}
	return writeFile(t, "whole.tr", text.String())
}

// The peer's scheduler takes 0.1 s for a job and 5 ms for each of its tasks. It gives its figures for two classes of
// job, and these are their sum and their mean.
func TestACentralQueueIsAsBusyAsOmegasMonolithicScheduler(t *testing.T) {
	t.Parallel()
	var trace strings.Builder
	for _, job := range readTable(outside.Path(t, "cases", "tasks", "omega-a.csv.gz")) {
		fmt.Fprintln(&trace, job.text("submit"), job.text("tasks"), strings.Repeat(job.text("duration")+" ", job.index("tasks")+1))
	}
	run := simulate(t, fmt.Sprintf(`{nodes: [{count: 1000, cores: 4}], topology: {kind: full, latency: 500us},
		workloads: [{file: %q, node_from: random}], brokering: {kind: central-queue, costs: {bag: 100ms, job: 5ms}}}`,
		writeFile(t, "omega.tr", trace.String())))
	broker := run.table("server-load")[1000]
	t.Log(broker)
	near(t, "the busyness", broker.number("busyness"), 0.2085, 0.03*0.2085)
	near(t, "the time until a decision begins", broker.number("mean_queueing_delay"), 0.0334, 0.03*0.0334)
}
