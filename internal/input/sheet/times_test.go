package sheet

import (
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave/clock"
)

// inUTC reads dates that are separated by bars, as a series does, and returns them in UTC or else the first error.
func inUTC(layout Layout, header, dates string) (got, remarks string) {
	column := layout.Column(header)
	for date := range strings.SplitSeq(dates, "|") {
		column.Settle(date)
	}
	var all []string
	var earliest clock.Time
	for date := range strings.SplitSeq(dates, "|") {
		at, err := column.Time(date, 1, earliest)
		if err != nil {
			return err.Error(), ""
		}
		earliest = at + 1
		all = append(all, time.UnixMicro(int64(at)).UTC().Format("2006-01-02 15:04"))
	}
	return strings.Join(all, "|"), strings.Join(column.Remarks(), "\n")
}

func TestADateIsInTheZoneOfItsOffsetOrItsHeaderOrTheKey(t *testing.T) {
	for _, c := range []struct {
		zone                        Zone
		header, dates, want, remark string
	}{
		{"", "time", "2024-07-01 12:00", "2024-07-01 12:00", `taken as UTC; give the zone, as in "time_zone: UTC"`},
		{"UTC", "time", "2024-07-01 12:00", "2024-07-01 12:00", ""},
		{"", "datetime_utc", "2024-07-01 12:00", "2024-07-01 12:00", ""},
		{"", "time (UTC+5:30)", "2024-07-01 12:00", "2024-07-01 06:30", ""},
		{"", "time (UTC+2h)", "2024-07-01 12:00", "2024-07-01 10:00", ""},
		{"", "time (UTC, 15 min)", "2024-07-01 12:00", "2024-07-01 12:00", ""},
		{"UTC+2", "time (UTC + 2)", "2024-07-01 12:00", "2024-07-01 10:00", ""},
		{"", "time (West)", "2024-07-01 12:00", "2024-07-01 12:00", "taken as UTC"},
		{"UTC-3:30", "time", "2024-07-01 12:00", "2024-07-01 15:30", ""},
		{"", "MTU (EET/EEST)", "2024-01-01 12:00|2024-07-01 12:00", "2024-01-01 10:00|2024-07-01 09:00", ""},
		{"", "time (America/Denver)", "2024-01-01 12:00|2024-07-01 12:00", "2024-01-01 19:00|2024-07-01 18:00", ""},
		{"Australia/Sydney", "time (local)", "2024-01-01 12:00|2024-07-01 12:00", "2024-01-01 01:00|2024-07-01 02:00", ""},
		{"Europe/Paris", "MTU (CET/CEST)", "2024-07-01 12:00", "2024-07-01 10:00", ""},
		{"Asia/Tokyo", "time", "2024-07-01T12:00+01:00", "2024-07-01 11:00", "has no effect"},
		{
			"Europe/Berlin", "time", "2024-10-27 02:00|2024-10-27 02:30|2024-10-27 02:00|2024-10-27 02:30|2024-10-27 03:00",
			"2024-10-27 00:00|2024-10-27 00:30|2024-10-27 01:00|2024-10-27 01:30|2024-10-27 02:00", "the clocks go back",
		},
		{"", "MTU (CET/CEST)", "27/10/2024 02:00:00 (CET)|27/10/2024 02:00:00 (CEST)", "2024-10-27 01:00|2024-10-27 00:00", ""},
	} {
		got, remarks := inUTC(Layout{TimeZone: c.zone}, c.header, c.dates)
		if got != c.want || !strings.Contains(remarks, c.remark) || c.remark == "" && remarks != "" {
			t.Errorf("%+v gives %s, with the remarks %q", c, got, remarks)
		}
	}
}

func TestADateWhoseZoneIsInDoubtIsRefused(t *testing.T) {
	for _, c := range []struct {
		zone               Zone
		header, date, want string
	}{
		{"", "time (local)", "2024-07-01 12:00", `"time_zone: Europe/Berlin"`},
		{"", "time (UTC + 2)", "2024-07-01 12:00", `"UTC + 2", which does not settle its offset`},
		{"", "time (UTC−5)", "2024-07-01 12:00", `"UTC−5", which does not settle its offset`},
		{"", "time_utc_plus_2", "2024-07-01 12:00", `"utc_plus_2", which does not settle its offset`},
		{"", "timeGMTminus5", "2024-07-01 12:00", `"GMTminus5", which does not settle its offset`},
		{"", "time (WEST)", "2024-07-01 12:00", `"WEST", which does not settle its offset`},
		{"", "time (CET)", "2024-07-01 12:00", `"CET", which does not settle its offset`},
		{"", "time", "2024-07-01 12:00 PDT", `"PDT", which does not settle its offset`},
		{"Europe/Berlin", "time", "2024-07-01 12:00 PDT", "then has CEST"},
		{"Europe/Berlin", "time (UTC)", "2024-07-01 12:00", "the header says UTC and the time zone given is Europe/Berlin"},
		{"Europe/Berlin", "time", "2024-03-31 02:30", "the clocks skip it"},
	} {
		if got, _ := inUTC(Layout{TimeZone: c.zone}, c.header, c.date); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestAZoneThatDependsOnTheMachineIsRefused(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "posixrules", "right/UTC", "EST", "Europe", "Europe/Atlantis"} {
		if err := new(Zone).UnmarshalText([]byte(name)); err == nil {
			t.Errorf("%q is taken for a zone", name)
		}
	}
}

func TestTheOrderOfDayAndMonthIsGivenOrSettledOrAskedFor(t *testing.T) {
	for _, c := range []struct {
		format      DateFormat
		dates, want string
	}{
		{"DD/MM/YYYY", "03/04/2024 13:05", "2024-04-03 13:05"},
		{"MM/DD/YYYY", "3/4/2024 1:05 PM", "2024-03-04 13:05"},
		{"DD-MMM-YY", "03-Apr-24", "2024-04-03 00:00"},
		{"YYYYMMDDhhmm", "202404031305", "2024-04-03 13:05"},
		{"", "03/04/2024|13/04/2024", "2024-04-03 00:00|2024-04-13 00:00"},
		{"", "03/04/2024|03/13/2024", "2024-03-04 00:00|2024-03-13 00:00"},
		{"", "03/04/2024|04/04/2024", `the day or the month first; say which, as in "date_format: DD/MM/YYYY"`},
		{"", "13/04/2024|04/14/2024", `"04/14/2024" is not a date in a known form`},
		{"MM/DD/YYYY", "13/04/2024", "is not a date in the format MM/DD/YYYY"},
	} {
		if got, _ := inUTC(Layout{DateFormat: c.format}, "time", c.dates); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
	for _, format := range []string{"", "DD/MM", "%d/%m/%Y", "DD/DD/YYYY", "02/01/2006"} {
		if err := new(DateFormat).UnmarshalText([]byte(format)); err == nil {
			t.Errorf("%q is taken for a format", format)
		}
	}
}
