package audit

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// Three jobs leave a together, and pass b on their way to c. The first link sends 1 MB a second, and the second twice that.
const sharedLinks = `{nodes: [{name: a}, {name: b}, {name: c, cores: 3}], brokering: {kind: central-push},
	topology: {kind: full, latency: 1s, sharing: max-min, links: [
		{between: [a, b], latency: 1ms, bandwidth: 1MB/s, delay: 3s}, {between: [b, c], latency: 1ms, bandwidth: 2MB/s}]},
	migration: {delay: 1s, data: 2MB}, workloads: [
	{jobs: [{node: a, run_time: 1000}, {node: b, run_time: 1000}]},
	{node: a, jobs: [{submit: 100, run_time: 9, data: 1MB}, {submit: 100, run_time: 9, data: 4MB}]},
	{node: a, jobs: [{submit: 100, run_time: 9}]}]}`

// cells has an amount for each of some columns.
type cells map[string]float64

// adding returns a change that adds to some cells of a row.
func adding(row int, amounts cells) func([]byte) []byte {
	return inRows(func(rows [][]string) [][]string {
		for i, column := range rows[0] {
			if amount, changes := amounts[column]; changes {
				rows[row][i] = strconv.FormatFloat(must(strconv.ParseFloat(rows[row][i], 64))+amount, 'f', 6, 64)
				rows[row][i] = strings.TrimSuffix(rows[row][i], ".000000")
			}
		}
		return rows
	})
}

func replacing(pattern, with string) func([]byte) []byte {
	return func(text []byte) []byte { return regexp.MustCompile(pattern).ReplaceAll(text, []byte(with)) }
}

func TestEachGuaranteeOfTheNetworkHasItsCheck(t *testing.T) {
	f := newForger(t, sharedLinks)
	if n := f.Summary.Network; n.Bytes != 7e6 || n.LateMoves != 3 {
		t.Fatalf("the network is %+v", n)
	}
	const moves, loads, summary, setup = results.MigrationsFile, results.LinksFile, results.SummaryFile, results.ScenarioFile
	for _, c := range []struct {
		file   string
		change func([]byte) []byte
		want   string
	}{
		{moves, adding(1, cells{"congestion": 1e-6}), "but its route takes 4.002s and its congestion is"},
		{moves, adding(1, cells{"congestion": -1e-6}), "but its route takes 4.002s and its congestion is"},
		{moves, adding(1, cells{"data": 1}), "but its route takes 4.002001s"},
		{moves, adding(3, cells{"data": -1e6, "congestion": 1}), "the job has none of its own"},
		{moves, adding(1, cells{"data": -1e6, "congestion": 1}), "the move shared no link"},
		{moves, adding(2, cells{"arrival": -1e-4, "congestion": -1e-4}), "the link from a to b cannot have carried"},
		{setup, replacing("delay: 3s", "delay: 4s"), "but its route takes 5.002s"},
		{setup, replacing("sharing: max-min", "sharing: none"), "the move shared no link"},
		{setup, replacing("16Mbit/s", "9Mbit/s"), "bandwidth is 16000000, but the scenario gives 9000000"},
		{loads, adding(2, cells{"moves": 1}), "moves is 4"},
		{loads, adding(2, cells{"bytes": 1}), "bytes is 7000001"},
		{loads, adding(2, cells{"utilisation": 1e-5}), "utilisation is"},
		{loads, replacing("\nb,c,", "\nc,b,"), "no move went from c to b"},
		{loads, replacing("\nb,c,.*", ""), "the link from b to c is missing"},
		{loads, replacing("\na,b,.*", ""), "the link from a to b is missing"},
		{loads, replacing("\nb,c,.*", "$0$0"), "the row is repeated"},
		{summary, replacing(`"bytes": `, "${0}1"), "network.bytes"},
		{summary, replacing(`"late_moves": `, "${0}1"), "network.late_moves"},
		{summary, replacing(`"mean_transit": `, "${0}1"), "network.mean_transit"},
		{summary, replacing(`"mean_congestion": `, "${0}1"), "network.mean_congestion"},
		{summary, replacing(`"to": "b"`, `"to": "c"`), "network.busiest_link"},
		{summary, replacing(`"network"`, `"other"`), "it must be there if"},
		{summary, replacing(`"own_data": true`, `"own_data": false`), "the job has none of its own"},
	} {
		if got := f.examplesWith(c.file, c.change); !strings.Contains(got, c.want) {
			t.Errorf("a change of %s gives\n%s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestAFolderCannotPassForAnOlderOneByLosingItsNetwork(t *testing.T) {
	f := newForger(t, sharedLinks)
	must(0, os.Remove(f.Path(results.LinksFile)))
	if failed := f.audit(true); !slices.Contains(failed, "links") {
		t.Errorf("without %s, %v fail", results.LinksFile, failed)
	}
	got := f.examplesWith(results.SummaryFile, replacing(`"network"`, `"other"`))
	if !strings.Contains(got, "there is no network") {
		t.Error(got)
	}
}

func TestAnOutageMayDelayAMoveButNotHastenIt(t *testing.T) {
	f := newForger(t, "{outages: [{node: b, at: 500s, for: 1s}], "+sharedLinks[1:])
	const complaint = "but its route takes"
	if got := f.examplesWith(results.MigrationsFile, adding(1, cells{"time": -0.001})); strings.Contains(got, complaint) {
		t.Errorf("a slower move gives %s", got)
	}
	if got := f.examplesWith(results.MigrationsFile, adding(1, cells{"time": 1e-6})); !strings.Contains(got, complaint) {
		t.Errorf("a faster move gives %s", got)
	}
}

func TestAJobHasTheSameDataInEveryMove(t *testing.T) {
	f := newForger(t, sharedLinks)
	moveAgain := inRows(func(rows [][]string) [][]string {
		again := slices.Clone(rows[1])
		again[slices.Index(rows[0], "data")] = "5"
		return append(rows, again)
	})
	if got := f.examplesWith(results.MigrationsFile, moveAgain); !strings.Contains(got, "data is 5, but it was 1000000") {
		t.Error(got)
	}
}

// The slow twin tries every span from a beginning to an arrival.
func TestTheReplayOfALinkFindsEverySpanThatIsTooFull(t *testing.T) {
	const rounds = 500
	route := nodes.Route{Bandwidth: 8} // a byte a second
	path := []topology.Link{{A: 0, B: 1, Route: route}}
	overloads := 0
	for round := range rounds {
		random := clock.NewStream(uint64(round), "test", "moves")
		seconds := func(n int) clock.Duration { return clock.Duration(random.IntN(n)) * clock.Second }
		a := newAuditor(&results.Stored{})
		a.grid = &results.Grid{Nodes: make([]results.Node, 2)}
		var spans [][3]clock.Duration // when each begins and arrives, and what it takes
		var left clock.Duration
		for range 6 {
			left += seconds(6)
			begins, takes, congestion := left+seconds(6), clock.Second+seconds(3), seconds(5)
			spans = append(spans, [3]clock.Duration{begins, begins + takes + congestion, takes})
			a.addFlow("", &move{
				left: clock.Time(left), arrives: clock.Time(begins + takes + congestion),
				data: nodes.Bytes(takes / clock.Second), congestion: congestion,
			}, route, path)
		}
		a.finishFlows()
		isTooFull := false
		for _, from := range spans {
			for _, to := range spans {
				var needed clock.Duration
				for _, s := range spans {
					if s[0] >= from[0] && s[1] <= to[1] {
						needed += s[2]
					}
				}
				isTooFull = isTooFull || needed > max(to[1]-from[0], 0)
			}
		}
		if isTooFull {
			overloads++
		}
		if isTooFull != (a.links.Failures > 0) {
			t.Fatalf("round %d: %v has %d failures", round, spans, a.links.Failures)
		}
	}
	if overloads < rounds/5 || overloads > rounds*4/5 {
		t.Errorf("%d of %d links were too full, so one of the two cases is hardly tested", overloads, rounds)
	}
}
