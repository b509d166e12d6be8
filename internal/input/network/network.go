// Package network reads the file of a network: GraphML, a matrix of latencies or an edge list.
//
// Whatever the file has, the result has at most one link for a pair of vertices, which is the same in both directions.
// It knows nothing of a scenario's nodes or defaults, and its errors do not name the file.
package network

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

// A Network is what a file describes, in the file's order.
type Network struct {
	Vertices   []Vertex
	Links      []Link
	IsEdgeList bool
	Notices    []string
}

// A Vertex is a point at which links may end.
type Vertex struct {
	Name        string
	Line        int
	Coordinates *Coordinates // nil if they are not known
	IsSite      bool         // false if the file marks it as a junction, or as a part of another network
}

// A Link joins two vertices, by their names.
type Link struct {
	From, To  string
	Line      int
	Latency   clock.Duration  // one way; 0 if it is not known
	Bandwidth nodes.Bandwidth // 0 if it is not known
	Delay     *clock.Duration // of a migration; nil if the link has none of its own
}

// Name returns what messages call the link.
func (l Link) Name() string { return "[" + l.From + ", " + l.To + "]" }

// Options are what the user says about the file.
type Options struct {
	sheet.Layout
	RoundTrip   bool                   // whether the latencies in the file are there and back
	Coordinates map[string]Coordinates // by the names of vertices; they take the place of the file's
}

// An Error has the line at fault.
type Error struct {
	Line int
	error
}

func errorAt(line int, format string, args ...any) error {
	return &Error{line, fmt.Errorf(format, args...)}
}

var (
	xmlStart = regexp.MustCompile(`^\s*<(\?xml|!--|!DOCTYPE|graphml)`)
	gmlStart = regexp.MustCompile(`(?m)^graph\s+\[`)
)

// Read tells the format by the content. The file may be gzipped.
func Read(file io.Reader, options *Options) (*Network, error) {
	decoded, err := sheet.Decode(file)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReader(decoded)
	start, err := text.Peek(1024)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case xmlStart.Match(start):
		return readGraphML(text, options)
	case gmlStart.Match(start):
		return nil, errors.New("the file is GML, which is not read; use the same network in GraphML")
	}
	rows, err := sheet.Rows(text)
	if err != nil {
		return nil, err
	}
	// A table that can be read as an edge list is one. The names above a matrix's columns are no valid link.
	network, err := readEdgeList(rows, options)
	if err == nil {
		return network, nil
	}
	if m := findMatrix(rows, &options.Layout); m != nil {
		return m.read(options)
	}
	return nil, err
}

// note adds a notice about some vertices or links, if there are any. See [Notice].
func (n *Network) note(format, noun string, names []string) {
	if len(names) > 0 {
		n.Notices = append(n.Notices, Notice(format, noun, names))
	}
}

// Notice puts the number of some things and a few of their names in place of a format's %s, as in
// "5 links (a, b, c and 2 more)".
func Notice(format, noun string, names []string) string {
	const most = 3
	few := names
	if len(names) > most {
		few = append(slices.Clone(names[:most]), human.Figure(float64(len(names)-most))+" more")
	}
	count := human.Count(len(names), noun)
	if noun == "vertex" && len(names) > 1 {
		count = human.Figure(float64(len(names))) + " vertices"
	}
	return fmt.Sprintf(format, count+" ("+human.List(few)+")")
}
