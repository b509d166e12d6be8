package endtoend

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// sendOnSubmit moves each job at once to the node whose number is the job's user.
const sendOnSubmit = "def on_submit(node, job):\n    move(job, all_nodes()[job.user])\n"

func TestTransfersFinishAsInSimGrid(t *testing.T) {
	var vectors struct {
		Cases []struct {
			Name  string
			Nodes []string
			Links []struct {
				Between        [2]string
				BytesPerSecond int64 `json:"bytes_per_second"`
				Latency        float64
			}
			Flows []struct {
				Route         []string
				Bytes         int64
				Start, Finish float64
			}
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile("testdata/simgrid-flows.json")), &vectors))
	script, checked := writeFile(t, "send.star", sendOnSubmit), 0
	for _, c := range vectors.Cases {
		var links, jobs []string
		for _, l := range c.Links {
			links = append(links, fmt.Sprintf("{between: [%s, %s], bandwidth: %dB/s, latency: %v}",
				l.Between[0], l.Between[1], l.BytesPerSecond, l.Latency))
		}
		for _, f := range c.Flows {
			jobs = append(jobs, fmt.Sprintf("{node: %s, user: %d, submit: %v, data: %dB, run_time: 1}",
				f.Route[0], slices.Index(c.Nodes, f.Route[len(f.Route)-1]), f.Start, f.Bytes))
		}
		r := simulate(t, fmt.Sprintf(`{nodes: [{name: %s, cores: 8}], brokering: {kind: script, file: %q},
			topology: {kind: links, sharing: max-min, links: [%s]}, workloads: [{jobs: [%s]}]}`,
			strings.Join(c.Nodes, ", cores: 8}, {name: "), script, strings.Join(links, ", "), strings.Join(jobs, ", ")))
		ran := r.jobsByID()
		for _, m := range r.table("migrations") {
			near(t, c.Name+": the arrival of "+m.String(), m.number("arrival"), c.Flows[m.index("job_id")-1].Finish, 10e-6)
			ran[m.text("job_id")].expect(t, "starting_time", m.text("arrival"))
			checked++
		}
	}
	if checked != 30 {
		t.Errorf("%d flows were checked", checked)
	}
}

// twoMoves sends 10 and 20 MB from a through b to c, where 1 MB takes a second.
const twoMoves = `{nodes: [{name: a, power: {idle: 0, full: 1}}, {name: b, power: {idle: 0, full: 1}},
		{name: c, cores: 4, power: {idle: 0, full: 1}}],
	topology: {kind: mesh, width: 3, latency: 1s, bandwidth: 1MB/s}, migration: {delay: 3s, data: 20MB, joules_per_byte: 1e-6},
	brokering: {kind: subgrid},
	workloads: [{node: a, jobs: [{cores: 2, run_time: 5, data: 10MB}, {cores: 2, run_time: 5}]}]}`

func TestAMovePaysForItsOwnDataAndItsRoutesLargestDelay(t *testing.T) {
	for links, want := range map[string]string{
		"[]":                            "15|25",
		"[{between: [a, b], delay: 7}]": "19|29",
		"[{between: [a, b], delay: 0}]": "15|25", // The other link has migration.delay.
		"[{between: [a, b], delay: 0}, {between: [b, c], delay: 1}]": "13|23",
	} {
		r := simulate(t, twoMoves, "topology.links="+links)
		expectColumn(t, r, "starting_time", want)
		near(t, "the energy of migration", *r.Energy.Migration, 30, 1e-9)
	}
}

func TestTheResultsTellWhatCongestionCost(t *testing.T) {
	r := simulate(t, twoMoves, maxMin)
	moves, links := r.table("migrations"), r.table("link-load")
	moves[0].expect(t, "arrival", "25", "data", "10000000", "congestion", "10")
	moves[1].expect(t, "arrival", "35", "data", "20000000", "congestion", "10")
	links[0].expect(t, "from", "a", "to", "b", "moves", "2", "bytes", "30000000", "utilisation", "0.75")
	links[1].expect(t, "from", "b", "to", "c", "bandwidth", "8000000", "utilisation", "0.75")
	if n := r.Network; len(links) != 2 || *n.MeanTransit != 30 || *n.MeanCongestion != 10 || n.LateMoves != 2 || r.Regrets != 2 {
		t.Errorf("the network is %+v, with %d regrets", n, r.Regrets)
	}
	if apart := simulate(t, twoMoves); r.Messages != apart.Messages {
		t.Errorf("there are %d messages with sharing, and %d without", r.Messages, apart.Messages)
	}
	_, words := tell(t, twoMoves, "w0!1", maxMin)
	for _, want := range []string{"Of that, 10 s was lost to other transfers", "Lost its reservation, since it was still in transit to c", "25 s in transit"} {
		if !strings.Contains(words, want) {
			t.Errorf("the story lacks %q:\n%s", want, words)
		}
	}
}

func TestALinksOutageSparesTheTransfersThatHaveLeft(t *testing.T) {
	for sharing, want := range map[string]string{"none": "15|25", "max-min": "25|35"} {
		r := simulate(t, twoMoves, "topology.sharing="+sharing, "outages=[{link: [a, b], at: 8, for: 100}]")
		expectColumn(t, r, "starting_time", want)
	}
}

func TestSettingsThatHideCongestionGetNotices(t *testing.T) {
	for overrides, want := range map[string]string{
		"workloads.0.jobs.0.data=20MB":                            "the link from a to b carried 133.3% of what its bandwidth allows",
		maxMin + ";workloads.0.jobs.0.data=null;migration.data=0": "topology.sharing has no effect",
		maxMin + ";outages=[{link: all, mtbf: 100d, mttr: 1}]":    `"paths: spread"`,
	} {
		if r := simulate(t, twoMoves, strings.Split(overrides, ";")...); !r.noticed(want) {
			t.Errorf("%s gives the notices %q", overrides, r.Notices)
		}
	}
}

// The job would end 50 s sooner on b, so it moves only if that takes less.
func TestEverySchemePlansWithAJobsOwnData(t *testing.T) {
	const scenario = `{nodes: [{name: a}, {name: b}], topology: {latency: 1ms, bandwidth: 1MB/s},
		workloads: [{node: a, jobs: [{run_time: 60, data: 1GB}, {submit: 10, run_time: 100}]}]}`
	for _, scheme := range []string{
		"subgrid", "neighbour", "central", "hierarchical", "sender-initiated, threshold: 0", "central-push, rule: earliest-completion",
	} {
		for sizes, want := range map[[2]string]string{{"40MB", "1GB"}: "a|b", {"60MB", "0"}: "a|a"} {
			r := simulate(t, scenario, "brokering={kind: "+scheme+"}", "workloads.0.jobs.1.data="+sizes[0], "migration.data="+sizes[1])
			expectColumn(t, r, "node", want)
		}
	}
}

// Jobs 2 and 3 are reserved for 30 and 80 s, and are due at 11 s. They arrive at 21 s, after job 1 has ended early.
func TestALateJobKeepsAStartThatItCanMakeUnderCentralAsUnderSubgrid(t *testing.T) {
	const scenario = `{nodes: [{name: a}, {name: b, cores: 2}], migration: {data: 10MB},
		topology: {latency: 1ms, bandwidth: 1MB/s, sharing: max-min}, workloads: [{jobs: [
		{node: b, cores: 2, run_time: 12, estimate: 30}, {node: a, submit: 1, cores: 2, run_time: 50},
		{node: a, submit: 1, cores: 2, run_time: 50}, {node: b, submit: 15, cores: 2, run_time: 1000}]}]}`
	for _, kind := range []string{"subgrid", "central"} {
		jobs := simulate(t, scenario, "brokering.kind="+kind).jobsByID()
		for id, want := range map[string]float64{"2": 21, "3": 71} {
			near(t, "the start of job "+id+" under "+kind, jobs[id].number("starting_time"), want, 0.1)
		}
	}
	if _, words := tell(t, twoMoves, "w0!1", maxMin, "brokering.kind=central"); !strings.Contains(words, "Lost its reservation") {
		t.Errorf("the story lacks the recall:\n%s", words)
	}
}

// Job 3 takes the cores first, so both holds are regrets. The cost of a message makes the transfers replace the holds.
func TestALateJobWhoseHoldWasARegretDoesNotCountAgain(t *testing.T) {
	const scenario = `{nodes: [{name: a}, {name: b, cores: 2}], migration: {data: 10MB},
		topology: {latency: 1s, bandwidth: 1MB/s, sharing: max-min}, workloads: [{jobs: [{node: a, cores: 2, run_time: 50},
		{node: a, cores: 2, run_time: 50}, {node: b, submit: 1.5, cores: 2, run_time: 100}]}]}`
	for _, cost := range []string{"0", "10ms"} {
		if s := summarise(t, scenario, "brokering.costs.message="+cost); s.Regrets != 2 || s.Network.LateMoves != 2 {
			t.Errorf("at a cost of %s, %d late moves give %d regrets", cost, s.Network.LateMoves, s.Regrets)
		}
	}
}
