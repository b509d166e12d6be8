package endtoend

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

// allSites has a node for each site of a file, and more jobs at the first than it can start.
func allSites(path string) string {
	return fmt.Sprintf("{nodes: [{sites: all}], topology: {file: %q}, workloads: [%s]}", path, listed(repeated(4, "0 1 60")...))
}

func linksOf(scenario *config.Resolved) string {
	var links []string
	for _, l := range scenario.Topology.Links {
		links = append(links, fmt.Sprint(l.Between, " ", *l.Latency, " ", *l.Bandwidth))
	}
	return strings.Join(links, ", ")
}

func TestGeantLoadsUneditedAndIsCompared(t *testing.T) {
	scenario := parse(allSites(outside.Path(t, "outside/Geant2012.graphml.gz")))
	got := overviewOf(t, scenario).Scenario
	if len(got.Names) != 40 || len(got.Topology.Links) != 61 || len(got.Topology.Vertices) != 37 {
		t.Errorf("the nodes are %v, the links %s, and the vertices %v", got.Names, linksOf(got), got.Topology.Vertices)
	}
	// Amsterdam is 173 km from Brussels.
	if !strings.HasPrefix(linksOf(got), "[NL BE] 867us 1Gbit/s") {
		t.Errorf("the links are %s", linksOf(got))
	}
	comparison := must(experiment.Comparison((*config.Scenario)(scenario), "local,subgrid,central", "", 2))
	outcome := must(experiment.Run(t.Context(), comparison, optionsFor(t.TempDir())))
	notices := strings.Join(outcome.Notices, "\n")
	if strings.Count(notices, "no coordinates for 3 vertices (UA, MD and BY)") != 1 {
		t.Error(notices)
	}
}

const threeSites = ",x,y,z\nx,,10,\ny,12,,30\nz,,30,\n"

func TestOneEntryStandsForTheSitesThatNoOtherNames(t *testing.T) {
	text := allSites(writeFile(t, "m.csv", threeSites))
	got := overviewOf(t, parse(text, "nodes=[{name: y, hosts: 2}, {sites: all, hosts: 4}, {hosts: 8}]",
		"nodes.1.policy=easy", "brokering.kind=local")).Scenario
	var nodes []string
	for i, g := range got.Nodes {
		nodes = append(nodes, fmt.Sprint(got.Names[i], " ", g.Hosts, " ", g.PolicyName))
	}
	if want := []string{"y 2 conservative", "x 4 easy", "z 4 easy", "node-3 8 conservative"}; !slices.Equal(nodes, want) {
		t.Errorf("the nodes are %q", nodes)
	}
	expectRefusals(t, text, map[string]string{
		"topology.file=null":                 "nodes.0.sites: the sites are those of topology.file",
		"nodes.0.count=2":                    "remove this entry's name, count or platform",
		"nodes=[{sites: all}, {sites: all}]": "keep one",
		"nodes=[{count: 3}]":                 `"sites: all"`,
		"topology={round_trip: true}":        "remove it, or give a file",
		"topology.round_trip=half":           "neither true nor false",
	})
}

func TestTheScenarioOverridesAndCompletesItsFile(t *testing.T) {
	text := allSites(writeFile(t, "m.csv", threeSites))
	got := overviewOf(t, parse(text, "topology.latency=7ms", "topology.round_trip=true",
		"topology.links=[{between: [z, 1], bandwidth: 5Gbit/s, delay: 3s}]")).Scenario
	if want := "[z 1] 15ms 5Gbit/s, [x y] 5500us 1Gbit/s, [x z] 7ms 1Gbit/s"; linksOf(got) != want {
		t.Errorf("the links are %s, want %s", linksOf(got), want)
	}
	notices := strings.Join(got.Notices, "\n")
	if !strings.Contains(notices, "topology.latency is used for 1 link ([x, z])") ||
		!strings.Contains(notices, "topology.bandwidth is used for 2 links") {
		t.Error(notices)
	}
	expectRefusals(t, text, map[string]string{"topology.links=[{between: [x, y]}, {between: [y, x]}]": "already links"})
}

func TestAVertexThatIsNoNodeOnlyRelays(t *testing.T) {
	text := allSites(writeFile(t, "edges", "x hub 1s\nhub y 2s\n"))
	got := simulate(t, text, "nodes=[{name: x}, {name: y}]", "brokering.kind=central")
	want := simulate(t, text, "nodes=[{name: x}, {name: y}]", "brokering.kind=central", "topology={latency: 3s}")
	if got.Digest != want.Digest || got.Migrations == 0 || !got.noticed("no node at 1 vertex (hub)") {
		t.Errorf("the summary is %+v, want %+v", got.Summary, want.Summary)
	}
	expectReproduced(t, got.dir)
	expectRefusals(t, text, map[string]string{
		"nodes=[{name: x}, {name: why}]": `edges:2: topology.links.1.between.1: there is no node`,
	})
}

func TestSitesWithOddNamesRunOnWorkersAndAreReproduced(t *testing.T) {
	t.Parallel()
	names := []string{"Washington, DC", "2", "all", "<b>=x", "=1+1", "null", "0"}
	var edges strings.Builder
	for i, name := range names[1:] {
		fmt.Fprintf(&edges, "%q;%q;1ms\n%[2]q;%[1]q;3ms\n", names[i], name)
	}
	text := allSites(writeFile(t, "edges", edges.String()))
	overrides := []string{"workloads.0.node=2", "outages=[{node: all, at: 1, for: 1}]"}
	want := simulate(t, text, overrides...)
	if origin := want.table("jobs")[0].text("origin"); origin != "2" || want.Migrations == 0 || !want.noticed("differ on 6 links") {
		t.Errorf("the origin is %s, and the summary %+v", origin, want.Summary)
	}
	expectReproduced(t, want.dir)
	pool := must(remote.NewPool(t.Context(), startCluster(t, 2), 2, time.Minute, func(string) {}))
	scenario := (*config.Scenario)(parse(text, overrides...))
	options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith()}
	expectSameFiles(t, want, result{must(pool.RunPartitioned(t.Context(), scenario, options)), options.Dir})
	options.Dir = t.TempDir()
	expectSameFiles(t, want, result{must(pool.RunWhole(t.Context(), scenario, nil, options)), options.Dir})
}

func TestASweepActsOnTheSitesAndTellsEachNoticeOnce(t *testing.T) {
	t.Parallel()
	scenario := (*config.Scenario)(parse(allSites(writeFile(t, "m.csv", threeSites)), "sweep.seeds=2"))
	for _, axis := range []string{"nodes.0.hosts=1,2", "topology.latency=1ms,2s"} {
		sweep, options := must(experiment.NewSweep(scenario)), optionsFor(t.TempDir())
		var notices []string
		options.Notice = func(text string) { notices = append(notices, text) }
		sweep.Vary(experiment.Axes{must(experiment.ParseAxis("", axis))})
		must(sweep.Run(t.Context(), options, nil))
		runs := readTable(options.Dir + "/runs.csv")
		if runs[0].text("mean_wait") == runs[2].text("mean_wait") || strings.Count(fmt.Sprint(notices), "directions differ") != 1 {
			t.Errorf("%s gives %v, with the notices %q", axis, runs, notices)
		}
		expectReproduced(t, options.Dir)
	}
}
