package workload

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A Calendar gives a trace's times their dates.
type Calendar struct {
	Zero *clock.Time // the Unix time of the trace's time 0; nil if unknown
	Zone sheet.Zone  // where the jobs were submitted; empty if unknown. One from a header may be no valid name
}

// earliestDate is in 1985. No trace is older, and none is so long, so it tells Unix times from times since a trace began.
const earliestDate = clock.Time(500_000_000 * clock.Second)

// calendarHeaders has the different values that a file's headers give. Files that were joined may have several.
//
// SWF's older header TimeZone is not read. It knows no summer time, and real files get it wrong.
type calendarHeaders struct{ zeros, zones []string }

var calendarHeader = regexp.MustCompile(`(?i)^[;#]\s*(?:UnixStartTime\s*:\s*([^#]*)|TimeZoneString\s*:\s*([^\s#,;]*))`)

func (h *calendarHeaders) readComment(line []byte) {
	found := calendarHeader.FindSubmatch(line)
	if found == nil {
		return
	}
	add := func(values []string, text []byte) []string {
		value := strings.TrimRight(string(text), " \t,;")
		if value == "" || len(values) > 1 || slices.Contains(values, value) {
			return values
		}
		return append(values, value)
	}
	h.zeros = add(h.zeros, found[1])
	h.zones = add(h.zones, found[2])
}

func (h *calendarHeaders) calendar() (c Calendar) {
	if len(h.zones) == 1 {
		c.Zone = sheet.Zone(h.zones[0])
	}
	if len(h.zeros) == 1 {
		if x, err := sheet.Number(h.zeros[0]); err == nil && x >= 0 && x <= clock.MaxInput.Seconds() {
			c.Zero = new(clock.Time(microseconds(float64(x * float64(clock.Second)))))
		}
	}
	return c
}

// settleCalendar combines what the user, the dates and the headers say, in this order of trust.
func (t *Trace) settleCalendar() error {
	submits := &t.times[submitRole]
	t.Calendar = t.headers.calendar()
	t.Calendar.Zone = cmp.Or(t.layout.TimeZone, submits.Zone(), t.Calendar.Zone)
	switch {
	case submits.Dated && t.settings.TimeZero != "":
		return fmt.Errorf("the file has dates of its own; remove %s", t.layout.Key("time_zero", t.settings.TimeZero))
	case submits.AssumesUTC():
		t.Calendar = Calendar{}
	case submits.Dated:
		t.Calendar.Zero = new(clock.Time)
	case t.settings.TimeZero != "":
		return t.readTimeZero()
	}
	return nil
}

func (t *Trace) readTimeZero() error {
	layout := sheet.Layout{ByFlags: t.layout.ByFlags}
	if t.Calendar.Zone.Location() != nil {
		layout.TimeZone = t.Calendar.Zone
	}
	column, key := layout.Column(), t.layout.Key("time_zero", t.settings.TimeZero)
	zero, err := column.Time(t.settings.TimeZero, 1, 0)
	switch {
	case err != nil, zero != 0 && zero < earliestDate:
		return fmt.Errorf("%s is no time since 1985 that the zone's clocks show; write a date such as 1996-06-26 16:06, "+
			"or a Unix time in seconds, or 0 if the file has Unix times", key)
	case column.AssumesUTC():
		return fmt.Errorf("%s is in no known zone; give that, as in %s", key, t.layout.Key("time_zone", "Europe/Berlin"))
	}
	t.Calendar.Zero = &zero
	return nil
}
