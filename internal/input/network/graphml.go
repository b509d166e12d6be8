package network

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A graphReader makes a network of a GraphML document.
type graphReader struct {
	Network
	*Options
	doc  *document
	byID map[string]int // the index in Vertices
}

func readGraphML(text io.Reader, options *Options) (*Network, error) {
	if options.Delimiter != "" {
		return nil, errors.New("the file is GraphML, which has no delimiter; remove topology.delimiter")
	}
	doc, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	g := &graphReader{Options: options, doc: doc, byID: map[string]int{}}
	if err := g.readVertices(); err != nil {
		return nil, err
	}
	g.separateNamesakes()
	if err := g.readLinks(); err != nil {
		return nil, err
	}
	g.measureLinks()
	return &g.Network, nil
}

// value returns the first value that an element has under any of some names, which are given as [sheet.Name] spells them.
func (a *attributes) value(values []string, names ...string) string {
	for _, name := range names {
		for i, value := range values {
			if value != "" && sheet.Name(a.names[i]) == name {
				return value
			}
		}
	}
	return ""
}

func (g *graphReader) readVertices() error {
	attributes := g.doc.attributesOf("node")
	var unlabelled []string
	for _, node := range g.doc.Graphs[0].Nodes {
		values, err := attributes.valuesOf(&node)
		if err != nil {
			return err
		}
		if _, taken := g.byID[node.ID]; taken || oneLine(node.ID) == "" {
			return errorAt(node.line, "the node has the id %q; give each node an id of its own", node.ID)
		}
		isJunction := attributes.value(values, "hyperedge") == "1"
		v := Vertex{Name: attributes.value(values, "label", "nodelabel"), Line: node.line}
		v.IsSite = !isJunction && attributes.value(values, "internal") != "0"
		if isJunction && (v.Name == "" || v.Name == "None") { // the Zoo labels its junctions so
			v.Name = "junction-" + oneLine(node.ID)
		} else if v.Name == "" {
			v.Name = oneLine(node.ID)
			unlabelled = append(unlabelled, v.Name)
		}
		v.Coordinates, err = coordinatesOf(
			attributes.value(values, "latitude", "lat"), attributes.value(values, "longitude", "lon", "long", "lng"))
		if err != nil {
			return errorAt(node.line, "%.40q: %w", v.Name, err)
		}
		g.byID[node.ID] = len(g.Vertices)
		g.Vertices = append(g.Vertices, v)
	}
	if len(g.Vertices) == 0 {
		return errors.New("the graph has no node; check that this is the file you meant")
	}
	if len(unlabelled) < len(g.Vertices) {
		g.note("the id stands in for a missing label at %s", "vertex", unlabelled)
	}
	return nil
}

// coordinatesOf returns nil if either is missing.
func coordinatesOf(latitude, longitude string) (*Coordinates, error) {
	if sheet.IsMissing(latitude) || sheet.IsMissing(longitude) {
		return nil, nil
	}
	north, northErr := strconv.ParseFloat(latitude, 64)
	east, eastErr := strconv.ParseFloat(longitude, 64)
	if northErr == nil && eastErr == nil && math.Abs(north) <= 90 && math.Abs(east) <= 180 {
		return &Coordinates{north, east}, nil
	}
	return nil, errors.New("latitude " + strconv.Quote(latitude) + " and longitude " + strconv.Quote(longitude) +
		" are not on the Earth; write degrees from -90 to 90 and from -180 to 180, with a point for decimals")
}

// separateNamesakes numbers the second and later vertices of one name, as in Paris#2.
func (g *graphReader) separateNamesakes() {
	taken, uses := map[string]bool{}, map[string]int{}
	for _, v := range g.Vertices {
		taken[v.Name] = true
	}
	var numbered []string
	for i := range g.Vertices {
		v := &g.Vertices[i]
		label := v.Name
		uses[label]++
		if uses[label] == 1 {
			continue
		}
		for taken[label+"#"+strconv.Itoa(uses[label])] {
			uses[label]++
		}
		v.Name = label + "#" + strconv.Itoa(uses[label])
		numbered = append(numbered, v.Name)
	}
	g.note("a repeated label gets a number at %s", "vertex", numbered)
}

func (g *graphReader) readLinks() error {
	graph := &g.doc.Graphs[0]
	amounts, err := newEdgeAmounts(g.doc.attributesOf("edge"), &g.Layout)
	if err != nil {
		return err
	}
	var d directions
	var loops, oneWay []string
	parallel := map[[2]string]bool{}
	for _, edge := range graph.Edges {
		l, err := g.linkOf(&edge)
		if err != nil {
			return err
		}
		if l.From == l.To {
			loops = append(loops, l.From)
			continue
		}
		if err := amounts.read(&edge, &l); err != nil {
			return err
		}
		ways := []Link{l}
		if !isDirected(&edge, graph.EdgeDefault) {
			l.From, l.To = l.To, l.From
			ways = append(ways, l)
		}
		for _, way := range ways {
			if d.bundle(way) {
				parallel[[2]string{way.From, way.To}] = true
			}
		}
	}
	g.setLinks(&d, g.RoundTrip)
	var bundles []string
	for _, l := range g.Links {
		if parallel[[2]string{l.From, l.To}] || parallel[[2]string{l.To, l.From}] {
			bundles = append(bundles, l.Name())
		}
		if d.find(l.To, l.From) == nil {
			oneWay = append(oneWay, l.Name())
		}
	}
	g.note("the link to itself is ignored for %s", "vertex", loops)
	g.note("parallel edges are merged into %s, with the sum of the bandwidths that they give", "link", bundles)
	g.note("the file gives one direction of %s, and the other is taken to be the same", "link", oneWay)
	g.Notices = append(g.Notices, amounts.notices()...)
	return nil
}

func isDirected(edge *element, edgeDefault string) bool {
	if edge.Directed == "" {
		return edgeDefault == "directed"
	}
	return strings.EqualFold(edge.Directed, "true") || edge.Directed == "1"
}

func (g *graphReader) linkOf(edge *element) (Link, error) {
	for _, id := range []string{edge.Source, edge.Target} {
		if _, found := g.byID[id]; !found {
			return Link{}, errorAt(edge.line, "the edge ends at %q, and no node has that id; add the node", id)
		}
	}
	return Link{From: g.Vertices[g.byID[edge.Source]].Name, To: g.Vertices[g.byID[edge.Target]].Name, Line: edge.line}, nil
}

// bundle adds a link, or merges it with an earlier one that is parallel to it, and reports whether there was one. The two
// then have the sum of their bandwidths, the lesser latency and the greater delay.
func (d *directions) bundle(l Link) (isParallel bool) {
	const mostBandwidth = 2e18 // more than a scenario allows, and little enough that sums cannot overflow
	earlier := d.find(l.From, l.To)
	if earlier == nil {
		d.add(l)
		return false
	}
	earlier.Bandwidth = min(earlier.Bandwidth+l.Bandwidth, mostBandwidth)
	earlier.Latency = min(cmp.Or(earlier.Latency, l.Latency), cmp.Or(l.Latency, earlier.Latency))
	if earlier.Delay == nil || l.Delay != nil && *l.Delay > *earlier.Delay {
		earlier.Delay = l.Delay
	}
	return true
}

// measureLinks gives the links that have no latency that of the distance between their ends.
func (g *graphReader) measureLinks() {
	places := map[string]*Coordinates{}
	for i := range g.Vertices {
		v := &g.Vertices[i]
		if given, ok := g.Coordinates[v.Name]; ok {
			v.Coordinates = &given
		}
		places[v.Name] = v.Coordinates
	}
	for i, l := range g.Links {
		if from, to := places[l.From], places[l.To]; l.Latency == 0 && from != nil && to != nil {
			g.Links[i].Latency = from.latencyTo(*to)
		}
	}
	var unplaced []string
	for _, v := range g.Vertices {
		if v.Coordinates == nil {
			unplaced = append(unplaced, v.Name)
		}
	}
	if len(unplaced) < len(g.Vertices) || slices.ContainsFunc(g.Links, func(l Link) bool { return l.Latency == 0 }) {
		g.note("there are no coordinates for %s; topology.vertices can give them", "vertex", unplaced)
	}
}
