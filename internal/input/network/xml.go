package network

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// This file has the structure of GraphML, and graphml.go has its meaning.

type document struct {
	XMLName xml.Name
	Keys    []key `xml:"key"`
	Graphs  []struct {
		EdgeDefault string    `xml:"edgedefault,attr"`
		Nodes       []element `xml:"node"`
		Edges       []element `xml:"edge"`
		Hyperedges  []element `xml:"hyperedge"`
	} `xml:"graph"`
}

// A key declares an attribute.
type key struct {
	ID      string `xml:"id,attr"`
	For     string `xml:"for,attr"`
	Name    string `xml:"attr.name,attr"`
	YFiles  string `xml:"yfiles.type,attr"`
	Default string `xml:"default"`
}

// An element is a node or an edge.
type element struct {
	line     int
	ID       string    `xml:"id,attr"`
	Source   string    `xml:"source,attr"`
	Target   string    `xml:"target,attr"`
	Directed string    `xml:"directed,attr"`
	Graph    *struct{} `xml:"graph"`
	Data     []struct {
		Key  string `xml:"key,attr"`
		Text string `xml:",chardata"`
		// yEd keeps a label inside the shape that it draws.
		Shape struct {
			NodeLabels []string `xml:"NodeLabel"`
			EdgeLabels []string `xml:"EdgeLabel"`
		} `xml:",any"`
	} `xml:"data"`
}

// UnmarshalXML notes the element's line.
func (e *element) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	type plain element
	e.line, _ = d.InputPos()
	return d.DecodeElement((*plain)(e), &start)
}

// parseDocument returns a document that has exactly one graph, which is flat.
func parseDocument(text io.Reader) (*document, error) {
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	doc := new(document)
	err := decoder.Decode(doc)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, errorAt(syntax.Line, "not valid XML: %s; correct it, and save it as UTF-8", syntax.Msg)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case doc.XMLName.Local != "graphml":
		return nil, errors.New("the file is XML, but not GraphML; export the network as GraphML")
	case len(doc.Graphs) != 1:
		return nil, fmt.Errorf("the file has %d graphs; give one with a single graph", len(doc.Graphs))
	case len(doc.Graphs[0].Hyperedges) > 0:
		return nil, errorAt(doc.Graphs[0].Hyperedges[0].line, "a hyperedge is not read; write a node, with an edge to each end")
	}
	for _, node := range doc.Graphs[0].Nodes {
		if node.Graph != nil {
			return nil, errorAt(node.line, "the node %q holds a graph of its own; ungroup it", node.ID)
		}
	}
	return doc, nil
}

// attributes are those that one kind of element may have.
type attributes struct {
	names    []string
	defaults []string
	byID     map[string]int
}

func (d *document) attributesOf(kind string) *attributes {
	a := &attributes{byID: map[string]int{}}
	for _, k := range d.Keys {
		if k.For == kind || k.For == "all" || k.For == "" {
			drawnLabel := map[string]string{"nodegraphics": "NodeLabel", "edgegraphics": "EdgeLabel"}[k.YFiles]
			a.byID[k.ID] = len(a.names)
			a.names = append(a.names, cmp.Or(k.Name, drawnLabel, k.ID))
			a.defaults = append(a.defaults, oneLine(k.Default))
		}
	}
	return a
}

// valuesOf returns an element's values in the order of the names, with "" for those that it lacks.
func (a *attributes) valuesOf(e *element) ([]string, error) {
	values := append([]string{}, a.defaults...)
	for _, data := range e.Data {
		i, declared := a.byID[data.Key]
		if !declared {
			return nil, errorAt(e.line, "no key with the id %q is declared for this element; add a <key> for it", data.Key)
		}
		values[i] = oneLine(cmp.Or(cmp.Or(data.Shape.NodeLabels...), cmp.Or(data.Shape.EdgeLabels...), data.Text))
	}
	return values, nil
}

func oneLine(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }
