package endtoend

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/story"
)

// routed has two sites, with two routers between them. The route takes 1 s.
const routed = `{nodes: [{name: a}, {name: b}], recovery: {timeout: 3s},
	topology: {kind: links, latency: 250ms, vertices: [west, {name: a, latitude: 50, longitude: 8}, east],
		links: [{between: [a, west]}, {between: [east, west], latency: 500ms, bandwidth: 8Mbit/s}, {between: [east, b]}]},
	workloads: [{node: a, jobs: [{run_time: 1000}, {submit: 10, run_time: 50}]}]}`

func TestAJobMovesThroughRelays(t *testing.T) {
	got := simulate(t, routed, "migration.data=2MB", "brokering.kind=neighbour")
	got.table("migrations")[0].expect(t, "from", "a", "to", "b", "time", "12", "arrival", "15")
	if len(got.table("nodes")) != 2 || len(got.Notices) > 0 {
		t.Errorf("nodes %v, notices %q", got.table("nodes"), got.Notices)
	}
	expectAuditPasses(t, got)
	var crossed []string
	for _, r := range got.table("link-load") {
		crossed = append(crossed, r.text("from")+">"+r.text("to"))
	}
	if want := "a>west west>east east>b"; strings.Join(crossed, " ") != want {
		t.Errorf("the move crossed %v, want %s", crossed, want)
	}
}

func TestALinkToARelayCanFail(t *testing.T) {
	for link, name := range map[string]string{"[west, a]": "a west", "[east, west]": "west east", "[b, east]": "b east"} {
		outages := "outages=[{link: " + link + ", at: 12, for: 7}]"
		got := simulate(t, routed, outages, "brokering.kind=neighbour")
		got.jobsByID()["2"].expect(t, "node", "b", "starting_time", "23") // as over one link
		got.table("outages")[0].expect(t, "kind", "link", "name", name, "start", "12", "end", "19")
		expectAuditPasses(t, got)

		// The broker has the first relay's number.
		var text strings.Builder
		downs := story.Selection{To: clock.Never, Kinds: []string{"down"}}
		must(0, listMessages(t, parse(routed, outages, "brokering.kind=central"), downs, "west,b").WriteText(&text))
		if want := "12s  link " + name + " goes down\n"; text.String() != want {
			t.Errorf("the messages are %q, want %q", text.String(), want)
		}
	}
}

func TestANodeActsWhenItsLinkToARelayIsBack(t *testing.T) {
	got := simulate(t, routed, "outages=[{link: [b, east], at: 5, for: 95}]", "brokering.kind=subgrid")
	got.jobsByID()["2"].expect(t, "node", "b")
	near(t, "the start", got.jobsByID()["2"].number("starting_time"), 103, 3)
}

func TestLinksToRelaysFailAlikeWhateverTheirNumbers(t *testing.T) {
	outagesUnder := func(overrides ...string) string {
		got := simulate(t, routed, append(overrides, "outages=[{link: all, mtbf: 100, mttr: 1}]")...)
		var rows []string
		for _, r := range got.table("outages")[:20] {
			rows = append(rows, r.String())
		}
		return strings.Join(rows, "\n")
	}
	want, got := outagesUnder(), outagesUnder("brokering.kind=central", "topology.vertices=[spare, west, east]")
	if got != want || !strings.Contains(got, "west east") || !strings.Contains(got, "b east") || strings.Contains(got, "a b") {
		t.Errorf("the outages are\n%s\nand then\n%s", want, got)
	}
}

func TestMistakesAboutVertices(t *testing.T) {
	expectRefusals(t, routed, map[string]string{
		"topology.vertices=[west, east, west]":                         `entry 0 already lists "west"`,
		"topology.vertices=[west, east, a, a]":                         `entry 2 already lists "a"`,
		"topology.vertices.0={name: w, latitude: 1}":                   `"w" has only one of latitude and longitude`,
		"topology.vertices.1.latitude=91":                              "90",
		"nodes.1.count=2;topology.vertices.1.name=b":                   `"b" is a group of 2 nodes`,
		"topology.links.0.between=[a, wset]":                           `there is no node or relay "wset"`,
		"topology.links.0.between=[west, west]":                        "to itself",
		"workloads.0.node=west":                                        `"west" is a relay`,
		"brokering={kind: central, at: east}":                          `"east" is a relay`,
		"outages=[{node: east, at: 1}]":                                `"east" is a relay`,
		"outages=[{link: [a, east], at: 1}]":                           "no link between a and east",
		"outages=[{link: [a, b], at: 1}]":                              "no link between a and b",
		"brokering.kind=central;topology.links=[{between: [a, west]}]": "in 2 parts",
	})
	for vertex, want := range map[string]string{"bb": `"bb" is no node and has no link`, "1": `for the node, write "b"`} {
		got := simulate(t, handover, "topology.vertices=["+vertex+"]")
		if !got.noticed(want) {
			t.Errorf("notices %q, want %s", got.Notices, want)
		}
		expectAuditPasses(t, got)
	}
}

// throughRelays returns the overrides that put a relay in the middle of each link that is long enough.
func throughRelays(g *randomGrid) []string {
	var relays, links []string
	add := func(a, b any, latency clock.Duration, megabits int) {
		links = append(links, fmt.Sprintf("{between: [%v, %v], latency: %v, bandwidth: %dMbit/s}", a, b, latency, megabits))
	}
	for i, l := range g.links {
		if l.latency == 1 {
			add(l.a, l.b, l.latency, l.megabits)
			continue
		}
		relay := fmt.Sprint("r", i)
		relays = append(relays, relay)
		add(l.a, relay, l.latency/4, l.megabits)
		add(relay, l.b, l.latency-l.latency/4, 2*l.megabits)
	}
	return []string{"topology.vertices=[" + strings.Join(relays, ", ") + "]", "topology.links=[" + strings.Join(links, ", ") + "]"}
}

// TestRelaysUnderEveryScheme checks that a relay within a link changes no job, and that shards change nothing when the
// links to relays fail.
func TestRelaysUnderEveryScheme(t *testing.T) {
	for seed := range max(*grids/4, uint64(len(kinds))) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(seed)
			g.jobs = g.jobs[:20]
			const at = "brokering.at=2" // Relays can shift the centre.
			overrides := append(throughRelays(g), at)
			want, got := simulate(t, g.String(), at), simulate(t, g.String(), overrides...)
			if !bytes.Equal(want.file("jobs.csv"), got.file("jobs.csv")) {
				t.Errorf("%s: the relays have changed the jobs", g.kind)
			}
			overrides = append(overrides, "outages=[{link: all, mtbf: 60, mttr: 5}, {broker: all, at: 9, for: 9}]")
			if seed%2 == 0 {
				overrides = append(overrides, "topology.sharing=max-min", "migration.data=10MB")
			}
			scenario := parse(g.String(), overrides...)
			whole := simulateWith(t, gridweave.Options{Shards: 1}, scenario)
			expectSameFiles(t, whole, simulateWith(t, gridweave.Options{Shards: 2 + g.IntN(4)}, scenario))
			expectAuditPasses(t, whole)
		})
	}
}

func TestRelaysGiveTheSameFilesOnWorkers(t *testing.T) {
	scenario := parse(routed, "migration.data=2MB", "outages=[{link: all, mtbf: 100, mttr: 1}]")
	pool := must(remote.NewPool(t.Context(), startCluster(t, 2), 2, time.Minute, func(string) {}))
	options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith()}
	if summary := must(pool.RunPartitioned(t.Context(), (*config.Scenario)(scenario), options)); summary.Workers != 2 {
		t.Fatalf("it ran on %d workers", summary.Workers)
	}
	expectSameFiles(t, simulateWith(t, gridweave.Options{}, scenario), result{dir: options.Dir})
}
