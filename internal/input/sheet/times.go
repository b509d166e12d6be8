package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// ErrSkippedTime matches the error for a local time that the clocks skip when summer time begins.
var ErrSkippedTime = errors.New("the clocks skip it")

// ErrVagueZone matches the error for a local time whose zone has a name that may mean several offsets.
var ErrVagueZone = errors.New("does not settle its offset")

// A Column of times holds durations, or else dates. The zero value reads them with no help from a [Layout].
type Column struct {
	Dated    bool // whether it holds dates
	Relative bool // whether only the differences between its dates matter, so that a vague zone need not be asked for
	Aligned  bool // whether the user's zone has a use even if no date is read in it

	layout  Layout
	layouts []dateLayout // those of the format that was given or has been settled; nil for the usual ones
	last    dateLayout   // that of the last date, which is tried first
	begun   bool         // whether a time has been read, which settles Dated

	named        Zone           // the zone that the header names
	given, filed *time.Location // the user's zone, and the header's unless that is vague
	inherited    bool           // whether the header is that of another column

	// These are the evidence for Remarks.
	local           int  // how many dates had no offset
	repeated        int  // how many of them could have been either of two instants
	hasFraction     bool // whether some number has a fraction
	notDayNumbers   bool // whether some number cannot be a spreadsheet's day between 2000 and 2050
	notCompactDates bool // whether some number cannot be a date such as 20240501
}

// Column returns a column of times. Its zone is in the first of the headers that names one.
func (l *Layout) Column(headers ...string) Column {
	c := Column{layout: *l, layouts: l.DateFormat.layouts()}
	if l.TimeZone != "" {
		c.given = l.TimeZone.Location()
	}
	for _, header := range headers {
		zone, vague := ZoneIn(header)
		if zone != "" && !vague {
			c.filed = zone.Location()
		}
		if zone != "" {
			c.named = zone
			break
		}
	}
	return c
}

// ShareZone gives the zone that some columns of a table name to those that name none, unless the user gives a zone.
// If they name several, the zone of the others is vague.
func ShareZone(columns ...*Column) {
	var names []string
	var filed *time.Location
	for _, c := range columns {
		if c.named != "" && !slices.Contains(names, string(c.named)) {
			names = append(names, string(c.named))
			filed = c.filed
		}
	}
	if len(names) > 1 {
		filed = nil
	}
	for _, c := range columns {
		if names != nil && c.named == "" && c.given == nil {
			c.named = Zone(strings.Join(names, " or "))
			c.filed = filed
			c.inherited = true
		}
	}
}

// NamesZone reports whether the header leaves no doubt of the zone.
func (c *Column) NamesZone() bool { return c.filed != nil }

// Zone returns the zone that the header names, unless that is vague.
func (c *Column) Zone() Zone {
	if c.filed == nil {
		return ""
	}
	return c.named
}

// AssumesUTC reports whether some date has been taken as UTC for want of a zone.
func (c *Column) AssumesUTC() bool { return c.local > 0 && c.given == nil && c.filed == nil }

// IsDate reports whether a text is in the user's format or, if there is none, begins like a date.
func (c *Column) IsDate(text string) bool {
	if c.layout.DateFormat != "" {
		text, _ = cutLabel(text)
		_, ok := c.parse(text)
		return ok
	}
	return yearFirst.MatchString(text) || dayFirst.MatchString(text) || yearLast.MatchString(text)
}

// Settle looks ahead at a cell, for whether dates such as 01/02/2024 begin with the day or the month. It reports
// whether there is no need to look further.
func (c *Column) Settle(text string) (done bool) {
	if c.layouts != nil || !IsMissing(text) && !yearLast.MatchString(text) {
		return true
	}
	c.layouts = formatSettledBy(text).layouts()
	return c.layouts != nil
}

var compactDate = regexp.MustCompile(`^(19[7-9]|20\d)\d(0[1-9]|1[012])[0-3]\d(\d\d)?$`)

// Time reads a date as Unix time, or a number in the given unit. A local time that the clocks show twice is the first
// of the two, unless only the second is as late as earliest. Any error but [ErrNoUnit] ends with a remedy.
func (c *Column) Time(text string, unit float64, earliest clock.Time) (clock.Time, error) {
	if c.Dated {
		if shown, err := time.ParseInLocation(c.last.text, text, time.UTC); err == nil {
			return c.place(text, shown, "", earliest)
		}
	}
	switch dated := c.layout.DateFormat != "" || c.IsDate(text); {
	case c.begun && dated != c.Dated:
		return 0, fmt.Errorf("%.40q is not the same kind of time as the first; write all as numbers or all as dates", text)
	case !dated:
		return c.number(text, unit)
	}
	date, label := cutLabel(text)
	shown, ok := c.parse(date)
	switch {
	case ok:
		c.Dated = true
		c.begun = true
		return c.place(text, shown, label, earliest)
	case c.layout.DateFormat != "":
		return 0, fmt.Errorf("%.40q is not a date in the format %s; correct one or the other", text, c.layout.DateFormat)
	case c.layouts == nil && yearLast.MatchString(text):
		return 0, fmt.Errorf("%.40q could have the day or the month first; say which, as in %s",
			text, c.layout.Key("date_format", dayFirstFormat(text)))
	}
	return 0, fmt.Errorf("%.40q is not a date in a known form; correct it, or give the form, as in %s",
		text, c.layout.Key("date_format", "DD/MM/YYYY"))
}

func dayFirstFormat(text string) string {
	parts := yearLast.FindStringSubmatch(text)
	return strings.Join([]string{"DD", "MM", strings.Repeat("Y", len(parts[4]))}, parts[2])
}

func (c *Column) number(text string, unit float64) (clock.Time, error) {
	d, err := Duration(text, unit)
	if errors.Is(err, ErrNoUnit) {
		return 0, err // only the caller knows which column to rename
	}
	if _, notNumber := Number(text); err != nil && notNumber == nil {
		return 0, fmt.Errorf("%w; give its unit, as in %s, or if it is a date, its form, as in %s",
			err, c.layout.Renaming("", "NAME (ms)"), c.layout.Key("date_format", "YYYYMMDDhhmm"))
	} else if err != nil {
		return 0, fmt.Errorf("%w; write seconds or a date such as 2024-05-01 13:00, or give the dates' form, as in %s",
			err, c.layout.Key("date_format", "DD/MM/YYYY"))
	}
	const day2000, day2050 = 36526 * clock.Second, 54789 * clock.Second
	c.begun = true
	c.hasFraction = c.hasFraction || d%clock.Second != 0
	c.notDayNumbers = c.notDayNumbers || d < day2000 || d > day2050
	c.notCompactDates = c.notCompactDates || !compactDate.MatchString(text)
	return clock.Time(d), nil
}

var labelled = regexp.MustCompile(`^(.*\d|.* [AP]M) \(?([A-Z]{3,5})\)?$`)

// cutLabel takes a zone's abbreviation from the end of a date such as "26/10/2025 02:00:00 (CEST)".
func cutLabel(text string) (date, label string) {
	if parts := labelled.FindStringSubmatch(text); parts != nil && !strings.HasSuffix(text, " UTC") {
		return parts[1], parts[2]
	}
	return text, ""
}

// parse returns what a date shows, as if it were in UTC unless it has an offset.
func (c *Column) parse(text string) (shown time.Time, ok bool) {
	layouts := c.layouts
	if layouts == nil || c.layout.DateFormat == "" && !yearLast.MatchString(text) {
		layouts = usualLayouts
	}
	for _, layout := range layouts {
		if shown, err := time.ParseInLocation(layout.text, text, time.UTC); err == nil {
			c.last = layout
			return shown, true
		}
	}
	return time.Time{}, false
}

// place returns the instant of a date that has just been parsed.
func (c *Column) place(text string, shown time.Time, label string, earliest clock.Time) (clock.Time, error) {
	if c.last.zoned || label == "UTC" || label == "GMT" {
		return unix(shown)
	}
	c.local++
	if c.given == nil && c.filed == nil {
		if label == "" && (c.named == "" || c.Relative) {
			return unix(shown)
		}
		return 0, fmt.Errorf("%.40q is in %q, which %w; give the zone, as in %s",
			text, cmp.Or(label, string(c.named)), ErrVagueZone, c.layout.Key("time_zone", "Europe/Berlin"))
	}
	zone := cmp.Or(c.given, c.filed)
	instants := instantsOf(shown, zone)
	switch {
	case c.given != nil && c.filed != nil && !slices.EqualFunc(instants, instantsOf(shown, c.filed), time.Time.Equal):
		return 0, fmt.Errorf("the header says %s and the time zone given is %s, which differ at %.40q; "+
			"give no time zone or, if the header is wrong, correct it, as in %s",
			c.named, c.layout.TimeZone, text, c.layout.Renaming("", "NAME ("+string(c.layout.TimeZone)+")"))
	case instants == nil:
		return 0, fmt.Errorf("%.40q is no time in %s, where %w; correct it, or give another zone, as in %s",
			text, zone, ErrSkippedTime, c.layout.Key("time_zone", "UTC+1"))
	case label != "":
		i := slices.IndexFunc(instants, func(instant time.Time) bool { return instant.Format("MST") == label })
		if i < 0 {
			return 0, fmt.Errorf("%.40q is in %s, but %s then has %s; give the right zone, as in %s",
				text, label, zone, instants[0].Format("MST"), c.layout.Key("time_zone", "Europe/Berlin"))
		}
		return unix(instants[i])
	case len(instants) > 1:
		c.repeated++
		if instants[0].UnixMicro() < int64(earliest) && int64(earliest) <= instants[1].UnixMicro() {
			return unix(instants[1])
		}
	}
	return unix(instants[0])
}

func unix(date time.Time) (clock.Time, error) {
	if t := clock.Time(date.UnixMicro()); t >= 0 && t <= clock.Time(clock.MaxInput) {
		return t, nil
	}
	return 0, fmt.Errorf("the year %d is not between 1970 and 2242; correct it", date.UTC().Year())
}

// Remarks says what was assumed in reading the column, and the others of its table.
func (c *Column) Remarks(others ...*Column) (remarks []string) {
	switch {
	case c.hasFraction && !c.notDayNumbers:
		remarks = append(remarks, "the times are read as seconds, but all look like a spreadsheet's day numbers; "+
			"if they are dates, format them as such")
	case c.begun && !c.Dated && !c.notCompactDates:
		remarks = append(remarks, "the times are read as seconds, but all look like dates such as 20240501; "+
			"if they are, give their form, as in "+c.layout.Key("date_format", "YYYYMMDD"))
	}
	local, repeated, assumed := 0, 0, false
	var inherited Zone
	for _, column := range append(others, c) {
		local += column.local
		repeated += column.repeated
		assumed = assumed || column.AssumesUTC()
		if column.inherited && column.local > 0 {
			inherited = column.named
		}
	}
	if inherited != "" {
		remarks = append(remarks, fmt.Sprintf("dates whose header names no time zone are taken to be in %s, "+
			"which another column names", inherited))
	}
	switch {
	case assumed:
		remarks = append(remarks, fmt.Sprintf("the file does not settle its dates' time zone, so they are taken as UTC; "+
			"give the zone, as in %s or %s", c.layout.Key("time_zone", "UTC"), c.layout.Key("time_zone", "Europe/Berlin")))
	case local == 0 && c.given != nil && !c.Aligned:
		remarks = append(remarks, "the time zone given has no effect, since the times are numbers or have their own offsets")
	case repeated > 0:
		remarks = append(remarks, "the clocks go back, and the order of the times decides which hour is meant for "+
			human.Count(repeated, "date"))
	}
	return remarks
}
