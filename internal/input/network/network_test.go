package network

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A reading is a file, and what should come of it.
type reading struct {
	text    string
	options Options
	links   string
	notices []string // a part of each
}

func (r reading) check(t *testing.T) *Network {
	t.Helper()
	n, err := Read(strings.NewReader(r.text), &r.options)
	if err != nil {
		t.Fatalf("%q: %v", r.text, err)
	}
	var links []string
	for _, l := range n.Links {
		text := fmt.Sprintf("%s-%s %v", l.From, l.To, l.Latency)
		if l.Bandwidth > 0 {
			text += " " + l.Bandwidth.String()
		}
		if l.Delay != nil {
			text += " +" + l.Delay.String()
		}
		links = append(links, text)
	}
	if got := strings.Join(links, ", "); got != r.links {
		t.Errorf("%q gives\n%s, want\n%s", r.text, got, r.links)
	}
	isSame := len(n.Notices) == len(r.notices)
	for i := 0; isSame && i < len(r.notices); i++ {
		isSame = strings.Contains(n.Notices[i], r.notices[i])
	}
	if !isSame {
		t.Errorf("%q gives the notices\n%q, want\n%q", r.text, n.Notices, r.notices)
	}
	return n
}

// expectErrors takes each file with a part of its error, which begins with the line if there is one.
func expectErrors(t *testing.T, options Options, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		_, err := Read(strings.NewReader(text), &options)
		got := fmt.Sprint(err)
		if failure, ok := errors.AsType[*Error](err); ok {
			got = fmt.Sprintf("%d: %v", failure.Line, err)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives the error %s, want %s", text, got, want)
		}
	}
}

func renaming(old, name string) Options {
	return Options{Layout: sheet.Layout{Rename: map[string]string{old: name}}}
}

func TestTheDirectionsOfAnEdgeListAreMadeOne(t *testing.T) {
	for _, r := range []reading{
		{text: "x y 10ms 1Gbit/s\ny x 20ms 3Gbit/s\nx y 10ms 1Gbit/s", links: "x-y 15ms 2Gbit/s",
			notices: []string{"differ on 1 link ([x, y])"}},
		{text: "x y\ny x 20ms\ny z 1ms\nz y 1ms", links: "x-y 20ms, y-z 1ms"},
		{text: "x x 0\nx y 1ms\ny y 0ms", links: "x-y 1ms", notices: []string{"ignored for 2 vertices (x and y)"}},
		{text: "from,to,delay_ms,migration delay (s)\nx,y,5,30\ny,x,5,10\ny,z,6,0\nz,w,7,",
			links: "x-y 5ms +20s, y-z 6ms +0, z-w 7ms", notices: []string{"differ"}},
		{text: "x y 9ms\ny z 1us", options: Options{RoundTrip: true}, links: "x-y 4500us, y-z 1us"},
		{text: "x y", options: Options{RoundTrip: true}, links: "x-y 0", notices: []string{"round_trip has no effect"}},
	} {
		r.check(t)
	}
	expectErrors(t, Options{}, map[string]string{
		"x y 1ms\nx y 2ms": `2: line 1 already links "x" to "y"`,
		"x y 0ms":          "less than 1us",
		"x y -5ms":         "negative",
		"x x":              "every row links a node to itself",
	})
}

func TestAMatrixIsReadAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		",a,b,c\na,0,12,30\nb,12,0,7.5\nc,30,7.5,0",
		"Source,a,b,c\nc,30,7.5,\na,,12,30\nb,12,,7.5",
		"To \\ From\ta\tb\tc\na\t2.1ms\t12.00ms\tN/A\nb\t12ms\t1ms\t7.5 ms\nc\t0.03s\t-\tx",
		"\uFEFFLatencies in May\r\n\r\nUS regions;a;b;c;\r\na;;12;30;\r\nb;;;7,5;\r\nc;;;;\r\n",
		`"a" "b" "c"` + "\n\"a\" NA 12 30\n\"b\" 12 NA 7.5\n\"c\" 30 7.5 NA",
		"   a  b  c\na  0\nb  12 0\nc  30 7.5 0",
		"```csv\nSOURCE,A,B,C\na,,12,30\nb,12,,7.5\nc,30,7.5,\n```",
		"a b c\na\nb 12\nc 30 7.5",
		"# ,a,b,c\na,,12,30\nb,12,,7.5\nc,30,7.5,",
		"RTT (μs),a,b,c\na,,12000,30000\nb,,,7500\nc,,,",
		"latency_s,a,b,c\na,,0.012,0.03\nb,,,0.0075\nc,,,",
		"| | a | b | c |\n|---|:---:|---|---|\n| **a** | | 12 | 30 |\n| **b** | 12 | – | 7.5 |\n| **c** | 30 | 7.5 | |",
	} {
		reading{text: text, links: "a-b 12ms, a-c 30ms, b-c 7500us", notices: []string{"set topology.round_trip"}}.check(t)
	}
}

func TestWhatIsOddInAMatrixGetsANotice(t *testing.T) {
	for _, r := range []reading{
		{text: ",0,1\n0,0,10\n1,13,0", links: "0-1 11500us", notices: []string{"in milliseconds", "differ on 1 link"}},
		{text: "s,a,b\na,,10\nb,14,", options: Options{RoundTrip: true}, links: "a-b 6s",
			notices: []string{"halved; bare numbers are in s", "differ"}},
		{text: ",a,b,c\na,,1,0\nb,1,,\nc,2,,\nd,3,4,5", links: "a-b 1ms, a-c 2ms, a-d 3ms, b-c 0, b-d 4ms, c-d 5ms",
			notices: []string{"matrix", "only a column for 1 site (d)", "no value in 1 cell ([a, c])"}},
	} {
		r.check(t)
	}
	expectErrors(t, Options{}, map[string]string{
		"a b c\na 0 1 2\nb 0 3\nc 0":          "4: the matrix has 3 columns, and this row has 1",
		",a,b\na,,12,5\nb,12,5,":              "2: the matrix has 2 columns, and this row has 3",
		",a,b\na,,fast\nb,1,":                 `2: under "b": "fast" is not a latency`,
		",a,b\na,,-1\nb,1,":                   `"-1" is not a latency`,
		";a;b\na;;1,200\nb;1;":                "could mark thousands or decimals",
		";a;b\na;;1.200\nb;1;":                "2: between semicolons",
		",a,b\na,,1\nb,1,\na,,2":              `4: line 2 is also the row of "a"`,
		",a,b,a\na,,1,\nb,1,,1":               `1: column 4 has the name "a"`,
		",a,b\na,,1\nb,1,\nTotal,1,1":         `4: "Total" is no site`,
		",a,b\na,,1\nb,1,\nMeasured in May":   "4: the matrix has 2 columns, and this row has 0",
		"RTT,p,q\np,0,1,9\nq,1,0,9":           "2: the matrix has 2 columns, and this row has 3",
		"Gbit/s,a,b\na,,1\nb,1,":              "must hold latencies",
		",a,b\na,,\nb,,":                      "no latency off its diagonal",
		"Source,p,q\nx,1,2\ny,3,4":            "its first row and its first column need the same names",
		"0 1 2\n1 2 3\n2 0 4":                 "2 has no unit",
		"0 1 2\n0 2 3\n1 2 4\n2 3 1":          "2 has no unit",
		"graph [\n  node [\n    id 0\n  ]\n]": "the file is GML",
	})
	expectErrors(t, renaming("a", "x"), map[string]string{",a,b\na,,1\nb,1,": "remove topology.rename"})
}

func graphML(keys, edgeDefault, body string) string {
	var text strings.Builder
	text.WriteString(`<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">`)
	for key := range strings.FieldsSeq(keys) {
		name, byDefault, _ := strings.Cut(key, "=")
		kind, name, _ := strings.Cut(name, ":")
		fmt.Fprintf(&text, `<key id=%q for=%q attr.name=%[1]q><default>%[3]s</default></key>`, name, kind, byDefault)
	}
	return fmt.Sprintf("%s<graph edgedefault=%q>\n%s</graph></graphml>", &text, edgeDefault, body)
}

func data(values []string) (text string) {
	for _, value := range values {
		key, value, _ := strings.Cut(value, "=")
		text += fmt.Sprintf("<data key=%q>%s</data>", key, value)
	}
	return text
}

func node(id string, values ...string) string {
	return fmt.Sprintf("<node id=%q>%s</node>\n", id, data(values))
}

func edge(from, to string, values ...string) string {
	return fmt.Sprintf("<edge source=%q target=%q>%s</edge>\n", from, to, data(values))
}

func TestTheZoosOdditiesAreResolved(t *testing.T) {
	const keys = "node:label node:Latitude node:Longitude node:Internal=1 node:hyperedge " +
		"edge:LinkSpeedRaw edge:LinkSpeed edge:LinkSpeedUnits edge:key"
	body := node("0", "label=Pole", "Latitude=90", "Longitude=0") + node("1", "label=Pole", "Latitude=0", "Longitude=10") +
		node("2", "label=None", "hyperedge=1") + node("3", "label=Pole#2", "Internal=0") + node("4") +
		edge("0", "1", "LinkSpeedRaw=2500000000.0", "key=0") + edge("1", "0", "LinkSpeedRaw=1e9") + edge("0", "1") +
		edge("1", "1") + edge("1", "2", "LinkSpeed=34", "LinkSpeedUnits=M") + edge("2", "3") + edge("0", "4")
	n := reading{
		text:    graphML(keys, "undirected", body),
		options: Options{Coordinates: map[string]Coordinates{"4": {90, 0}}},
		// A quarter of the way round the Earth is 10,007.543 km.
		links: "Pole-Pole#3 50038us 3500Mbit/s, Pole#3-junction-2 0 34Mbit/s, junction-2-Pole#2 0, Pole-4 1us",
		notices: []string{
			"missing label at 1 vertex (4)", "number at 1 vertex (Pole#3)", "itself is ignored for 1 vertex (Pole#3)",
			"merged into 1 link ([Pole, Pole#3])", "no coordinates for 2 vertices (junction-2 and Pole#2)",
		},
	}.check(t)
	for i, want := range []bool{true, true, false, false, true} {
		if n.Vertices[i].IsSite != want {
			t.Errorf("vertex %+v", n.Vertices[i])
		}
	}
}

func TestNoAmountOnAnEdgeIsLostInSilence(t *testing.T) {
	ab := node("a") + node("b")
	const unplaced = "no coordinates"
	for _, r := range []reading{
		{text: graphML("edge:latency_ms=7 all:bandwidth=1Gbps", "undirected", ab+edge("a", "b")), links: "a-b 7ms 1Gbit/s"},
		{text: graphML("edge:latency", "directed", ab+edge("a", "b", "latency=1ms")+edge("b", "a", "latency=2ms")),
			links: "a-b 1500us", notices: []string{"differ"}},
		{text: graphML("edge:bw=1Gbit/s edge:delay=1ms", "directed", ab+edge("a", "b")+edge("b", "a")), links: "a-b 1ms 1Gbit/s"},
		{text: graphML("edge:delay=1ms", "directed", ab+edge("b", "a")), links: "b-a 1ms", notices: []string{"one direction"}},
		{text: graphML("edge:latency edge:bandwidth", "undirected", ab+edge("a", "b", "latency=5", "bandwidth=10")),
			links: "a-b 0", notices: []string{"{latency: 'latency (ms)'}", "{bandwidth: 'bandwidth (Mbit/s)'}", unplaced}},
		{text: graphML("edge:weight=2", "undirected", ab+edge("a", "b")), links: "a-b 0",
			notices: []string{`"weight" is not used`, unplaced}},
		{text: graphML("edge:weight=2", "undirected", ab+edge("a", "b")), options: renaming("weight", "latency (ms)"),
			links: "a-b 2ms"},
		{text: `<graphml><key id="d0" for="edge" attr.name="lat_ms"/><key id="d1" for="edge" attr.name="lat_ms"/><graph>` +
			ab + node("c") + edge("a", "b", "d0=1") + edge("b", "c", "d1=1.5") + "</graph></graphml>", links: "a-b 1ms, b-c 1500us"},
		{text: `<graphml xmlns:y="y"><key id="n" for="node" yfiles.type="nodegraphics"/>` +
			`<key id="e" for="edge" yfiles.type="edgegraphics"/><graph>` +
			node("n0", "n=<y:ShapeNode><y:NodeLabel>New\n York<y:LabelModel/></y:NodeLabel></y:ShapeNode>") +
			node("n1", "n=<y:GenericNode><y:NodeLabel>Rome</y:NodeLabel></y:GenericNode>") +
			edge("n0", "n1", "e=<y:PolyLineEdge><y:EdgeLabel>5 ms</y:EdgeLabel></y:PolyLineEdge>") + "</graph></graphml>",
			links: "New York-Rome 0", notices: []string{`"EdgeLabel" is not used`, unplaced}},
	} {
		r.check(t)
	}
	flat := func(body string) string { return graphML("node:lat node:lon edge:latency", "undirected", body) }
	expectErrors(t, Options{}, map[string]string{
		flat(ab + edge("a", "c")):                 `4: the edge ends at "c"`,
		flat(ab + node("a")):                      `4: the node has the id "a"`,
		flat(ab + edge("a", "b", "latency=soon")): "4: the latency of [a, b]",
		flat(ab + edge("a", "b", "speed=1")):      `4: no key with the id "speed"`,
		flat(node("a", "lat=91", "lon=0")):        "not on the Earth",
		flat(`<node id="a"><graph/></node>`):      "ungroup it",
		flat(ab + "<hyperedge/>"):                 "4: a hyperedge is not read",
		flat(ab + "<edge>"):                       "4: not valid XML",
		flat(""):                                  "has no node",
		`<?xml version="1.0"?><gexf/>`:            "not GraphML",
	})
}

func TestLatencyFollowsTheGreatCircle(t *testing.T) {
	// The twin takes the angle between two vectors, where the product takes haversines.
	vector := func(c Coordinates) (x, y, z float64) {
		north, east := c.Latitude*math.Pi/180, c.Longitude*math.Pi/180
		return math.Cos(north) * math.Cos(east), math.Cos(north) * math.Sin(east), math.Sin(north)
	}
	places := []Coordinates{{90, 0}, {-90, 0}, {0, 180}, {0, -180}, {0, 0}, {0.01, 179.99}}
	for i := range 100 {
		places = append(places, Coordinates{math.Mod(float64(i)*37.7, 180) - 90, math.Mod(float64(i)*101.3, 360) - 180})
	}
	for _, a := range places {
		for _, b := range places {
			x, y, z := vector(a)
			u, v, w := vector(b)
			angle := math.Atan2(math.Hypot(math.Hypot(y*w-z*v, z*u-x*w), x*v-y*u), x*u+y*v+z*w)
			if got, want := a.latencyTo(b), max(1, angle*6371/200_000*1e6); math.Abs(float64(got)-want) > 0.501 {
				t.Fatalf("from %v to %v takes %v, want %vus", a, b, got, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("x y 5ms 1Gbit/s\ny x 6ms\n")
	f.Add("RTT (ms),a,b\na,,1\nb,2,\n")
	f.Add(graphML("node:label edge:latency=1ms", "directed", node("a", "label=b")+node("b")+edge("a", "b")))
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Read(strings.NewReader(text), &Options{})
		if err != nil {
			return
		}
		names, pairs := map[string]bool{}, map[[2]string]bool{}
		for _, v := range n.Vertices {
			names[v.Name] = true
		}
		for _, l := range n.Links {
			pairs[[2]string{min(l.From, l.To), max(l.From, l.To)}] = true
			if !names[l.From] || !names[l.To] || l.From == l.To || l.Latency < 0 || l.Bandwidth < 0 {
				t.Errorf("link %+v", l)
			}
		}
		if len(names) == 0 || len(names) != len(n.Vertices) || len(pairs) != len(n.Links) {
			t.Errorf("network %+v", n)
		}
	})
}
