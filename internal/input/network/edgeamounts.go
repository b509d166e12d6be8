package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// describing has the attributes whose numbers need no notice: they name an edge or, in the Zoo, repeat its speed.
var describing = []string{
	"id", "key", "index", sheet.Unused, "linklabel", "linknote", "linktype", "linkspeed", "linkspeedraw",
}

// edgeAmounts reads the attributes of GraphML's edges, whose names mean what they do above an edge list's columns.
type edgeAmounts struct {
	*attributes
	layout *sheet.Layout
	header *sheet.Header
	unread []string // the attributes that have amounts and are not used
}

func newEdgeAmounts(a *attributes, layout *sheet.Layout) (*edgeAmounts, error) {
	header := layout.NewHeader("", a.names)
	a.names = header.Names
	return &edgeAmounts{attributes: a, layout: layout, header: header}, cmp.Or(header.CheckRenaming(), header.RefuseScaling())
}

// read gives a link the amounts of an edge.
func (e *edgeAmounts) read(edge *element, l *Link) error {
	values, err := e.valuesOf(edge)
	if err != nil {
		return err
	}
	if err := l.setAmount(bandwidthColumn, e.zooSpeed(values), "bit/s"); err != nil {
		return errorAt(edge.line, "the LinkSpeed of %s: %w", l.Name(), err)
	}
	columns := columnsOf(e.headerOf(values))
	for i, value := range values {
		name := e.header.Written[i]
		isRead := false
		if role := slices.Index(columns.index[:], i); role >= latencyColumn {
			err := l.setAmount(role, value, columns.units[role])
			if err != nil && (e.header.Renamed[i] || !errors.Is(err, errNoUnit)) {
				return errorAt(edge.line, "the %s of %s: %w; correct it, or give %s",
					name, l.Name(), err, e.layout.Renaming(name, e.example(i)))
			}
			isRead = err == nil
		}
		isLost := !isRead && amountCell.MatchString(value) && !slices.Contains(describing, sheet.Name(e.names[i]))
		if isLost && !slices.Contains(e.unread, name) {
			e.unread = append(e.unread, name)
		}
	}
	return nil
}

// headerOf leaves out the attributes that an edge lacks. NetworkX declares one name twice if its values differ in type.
func (e *edgeAmounts) headerOf(values []string) *sheet.Header {
	header := *e.header
	header.Names = slices.Clone(header.Names)
	for i, value := range values {
		if sheet.IsMissing(value) {
			header.Names[i] = ""
		}
	}
	return &header
}

// zooSpeed returns an edge's bandwidth as the Zoo gives it, or "". Its oldest files have no LinkSpeedRaw.
func (e *edgeAmounts) zooSpeed(values []string) string {
	speed, prefix := e.value(values, "linkspeed"), e.value(values, "linkspeedunits")
	if raw := e.value(values, "linkspeedraw"); raw != "" || speed == "" || prefix == "" {
		return raw
	}
	return speed + prefix + "bps"
}

// example returns a new name for an attribute, with a unit.
func (e *edgeAmounts) example(i int) string {
	if name, _ := sheet.CutUnit(e.names[i]); slices.Contains(headersOf[bandwidthColumn], name) || name == "capacity" {
		return "bandwidth (Mbit/s)"
	}
	return "latency (ms)"
}

func (e *edgeAmounts) notices() (notices []string) {
	for _, name := range e.unread {
		example := e.example(slices.Index(e.header.Written, name))
		notices = append(notices, fmt.Sprintf("the edges' %.40q is not used; to use it, give its meaning and its unit, as in %s",
			name, e.layout.Renaming(name, example)))
	}
	return notices
}
