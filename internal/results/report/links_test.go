package report

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/plot/plotter"
)

// Two jobs of 10 MB leave a together, and cross a relay whose link to b carries 1 MB a second. The run takes 16 s without
// sharing: 1 s of latency, 10 s of sending, and 5 s for both jobs.
const bottleneck = `{nodes: [{name: a, cores: 4}, {name: b, cores: 4}], migration: {data: 10MB},
	topology: {kind: links, sharing: none, latency: 500ms, vertices: ["` + script + `"],
		links: [{between: [a, "` + script + `"], bandwidth: 80Mbit/s}, {between: [b, "` + script + `"], bandwidth: 8Mbit/s}]},
	brokering: {kind: bouncing, moves: 1}, workloads: [{node: a, jobs: [{cores: 2, run_time: 5}, {cores: 2, run_time: 5}]}]}`

func TestTheReportTellsOfAnOverloadedLink(t *testing.T) {
	t.Parallel()
	stored := write(t, bottleneck)
	expectText(t, stored, "report.html", "&lt;/script&gt; to b was offered 125.0% of what it can carry.")
	expectText(t, stored, "tables/links.csv", script+",b,8 Mbit/s,2,20 MB,125\na,"+script+",80 Mbit/s,2,20 MB,12.5\n")
	expectText(t, stored, "tables/transit.csv", "mean 11 s, worst 11 s", "not modelled")
	expectText(t, stored, "figures/links.svg", "stroke:#D55E00", "offered more than it can carry", "relay", "&lt;script")
	if strings.Contains(read(stored, "report.html"), "<script") {
		t.Error("the page has a script")
	}
}

func TestTheReportTellsOfCongestion(t *testing.T) {
	t.Parallel()
	stored := simulate(t, strings.Replace(bottleneck, "sharing: none", "sharing: max-min", 1))
	p := must(compose(t.Context(), stored, Options{}))
	var tables strings.Builder
	for _, s := range p.Sections {
		for _, table := range s.Tables {
			tables.Write(table.csv())
		}
	}
	for _, want := range []string{"mean 21 s, of which 10 s was congestion", "mean 10 s, or 47.6% of", "2, or 100.0%", "20 MB,76.9"} {
		if !strings.Contains(tables.String(), want) {
			t.Errorf("the tables lack %q:\n%s", want, &tables)
		}
	}
	if first := readRun(t, stored).transits.columns[0]; len(p.Findings) > 0 || first.transit != 42 || first.congestion != 20 {
		t.Errorf("findings %q, and the first bar is %+v", p.Findings, first)
	}
}

// placesOf lays out a ring of nodes, each given as "latitude longitude" or as "" for no coordinates.
func placesOf(t *testing.T, coordinates ...string) *layout {
	var vertices []string
	for i, pair := range coordinates {
		if latitude, longitude, ok := strings.Cut(pair, " "); ok {
			vertices = append(vertices, fmt.Sprintf("{name: node-%d, latitude: %s, longitude: %s}", i, latitude, longitude))
		}
	}
	const format = "{nodes: [{count: %d}], topology: {vertices: [%s]}, workloads: [{node: 0, jobs: [{run_time: 1}]}]}"
	return newLayout(must(simulate(t, fmt.Sprintf(format, len(coordinates), strings.Join(vertices, ", "))).Grid()))
}

func distance(a, b plotter.XY) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func TestAMapStaysWholeAcrossTheDateLine(t *testing.T) {
	t.Parallel()
	l := placesOf(t, "55 170", "", "55 -170", "65 -170")
	west, between, east, north := l.place(0), l.place(1), l.place(2), l.place(3)
	// At 60 degrees north, 20 degrees of longitude are as long as 10 of latitude.
	if across, up := east.X-west.X, east.Y-north.Y; across <= 0 || math.Abs(across-up) > 1e-6 || len(l.segments(west, east)) != 1 {
		t.Errorf("the places are %v", l.places)
	}
	if math.Abs(distance(west, between)+distance(between, east)-distance(west, east)) > 1e-6 {
		t.Errorf("%v is not between its neighbours %v and %v", between, west, east)
	}
	globe := placesOf(t, "0 -130", "0 -45", "0 45", "0 130")
	if len(globe.segments(globe.place(3), globe.place(0))) != 2 || len(globe.segments(globe.place(1), globe.place(2))) != 1 {
		t.Errorf("only the link across the Pacific should go around, with the places %v", globe.places)
	}
}

func TestPlacesOnAMapAreApartAndInsideIt(t *testing.T) {
	t.Parallel()
	l := placesOf(t, "90 0", "90 0", "90 180", "90 -180", "89.99 0", "-90 0", "", "", "")
	for i, p := range l.places {
		if !(p.X >= 0 && p.X <= float64(l.columns-1) && p.Y >= 0 && p.Y <= float64(l.rows-1)) {
			t.Errorf("%v is outside %d by %d", p, l.columns, l.rows)
		}
		for _, q := range l.places[:i] {
			if distance(p, q) < 0.9 {
				t.Errorf("%v and %v touch", p, q)
			}
		}
	}
	if !l.isMap || placesOf(t, "1 1", "2 2", "", "", "").isMap || placesOf(t, "1 1", "1 1").isMap {
		t.Error("a map needs half of the nodes, and two different places")
	}
}
