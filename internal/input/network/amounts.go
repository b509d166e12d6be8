package network

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// The roles that a column of an edge list may have. The amounts, from latencyColumn on, may also be attributes in GraphML.
const (
	fromColumn = iota
	toColumn
	latencyColumn
	bandwidthColumn
	delayColumn
	roles
)

var headersOf = [roles][]string{
	{"from", "source", "src", "a", "node1", "nodea"}, {"to", "target", "dst", "destination", "b", "node2", "nodeb"},
	{"latency", "delay", "lat"}, {"bandwidth", "bw"}, {"migrationdelay"},
}

// columns says where each role is under a header, and in what unit.
type columns struct {
	index [roles]int // -1 if absent
	units [roles]string
}

func columnsOf(h *sheet.Header) columns {
	c := columns{index: [roles]int{-1, -1, -1, -1, -1}}
	for i, cell := range h.Names {
		name, unit := sheet.CutUnit(cell)
		for role, names := range headersOf {
			switch {
			case c.index[role] >= 0 && !h.Renamed[i]:
			case slices.Contains(names, sheet.Name(cell)):
				c.index[role] = i
				if h.Renamed[i] {
					c.units[role] = unitKept(role, h.Written[i])
				}
			case slices.Contains(names, name):
				c.index[role] = i
				c.units[role] = unit
			}
		}
	}
	return c
}

// unitKept returns the unit in the header of a column that is renamed, or "" if that is in doubt.
func unitKept(role int, header string) string {
	_, unit := sheet.CutUnit(header)
	if role != bandwidthColumn && sheet.UnitUnder(header) == 0 {
		return ""
	}
	return unit
}

var (
	amountCell = regexp.MustCompile(`^([\d.,]*\d(?:[eE][-+]?\d+)?) *([^\d\s:]*)$`)
	bitRate    = regexp.MustCompile(`^([kKmMgGtT]?)(?:bps|(?i:bits?/s)|b/s)$`)

	errNoUnit = errors.New(`has no unit, and no header such as "latency (ms)" gives one`)
)

// setAmount reads one of a link's amounts from a cell, which may be empty. A bare number takes the given unit.
func (l *Link) setAmount(role int, cell, unit string) error {
	text, err := withUnit(cell, unit)
	if text == "" || err != nil {
		return err
	}
	if role == bandwidthColumn {
		err = l.Bandwidth.UnmarshalText([]byte(text))
		if err == nil && l.Bandwidth == 0 {
			return fmt.Errorf("the bandwidth %s is less than 1bit/s", text)
		}
		return err
	}
	duration, err := durationOf(text)
	switch {
	case err != nil:
		return err
	case role == delayColumn:
		l.Delay = &duration
	case duration == 0:
		return fmt.Errorf("the latency %s is less than 1us", text)
	default:
		l.Latency = duration
	}
	return nil
}

// durationOf takes a table's ways of writing a duration, and a scenario's.
func durationOf(text string) (clock.Duration, error) {
	duration, err := sheet.Duration(text, 1)
	if err != nil || duration < 0 {
		err = duration.UnmarshalText([]byte(text))
	}
	return duration, err
}

// withUnit spells an amount as a scenario does. A bare number takes its header's unit.
func withUnit(cell, unit string) (string, error) {
	parts := amountCell.FindStringSubmatch(cell)
	if parts == nil {
		return cell, nil
	}
	x, err := sheet.Number(parts[1])
	if parts[2] != "" {
		unit = parts[2]
	}
	if rate := bitRate.FindStringSubmatch(unit); rate != nil {
		unit = strings.Replace(strings.ToUpper(rate[1]), "K", "k", 1) + "bit/s"
	}
	if err == nil && unit == "" {
		err = fmt.Errorf("%s %w", cell, errNoUnit)
	}
	return strconv.FormatFloat(x, 'f', -1, 64) + unit, err
}
