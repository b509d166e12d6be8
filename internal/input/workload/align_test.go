package workload

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// swfAt returns a trace with the given header and submit times.
func swfAt(header string, submits ...int64) string {
	for i, submit := range submits {
		header += fmt.Sprintf("%d %d -1 9 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1\n", i+1, submit)
	}
	return header
}

// onCommonClock returns a time as a date in a week that begins on a Monday.
func onCommonClock(t clock.Time) time.Time {
	return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(t) * time.Microsecond)
}

func TestAlignmentByHand(t *testing.T) {
	const (
		hour, day = 3600, 86400
		// This is Tuesday 22 October 1996 at 09:00, in summer time, which ended on the Sunday after it at 03:00.
		start     = "; UnixStartTime: 845967600\n"
		stockholm = start + "; TimeZone: 0\n;TimeZoneString: Europe/Stockholm  # CET\n"
		twoOClock = 4*day + 17*hour
		dated     = "submit,run_time,cores\n2024-07-02 09:00,9,1\n"
	)
	for _, c := range []struct{ keys, trace, want string }{
		{"align: week", swfAt(stockholm, 0, 7*day+hour), "<Tue 2 08:00, Tue 9 08:00>"},
		{"align: day", swfAt(stockholm, 0, day), "<Mon 1 08:00, Tue 2 08:00>"},
		{"align: week, from: 1d", swfAt(stockholm, 0, 7*day+hour), "<Tue 2 08:00>"},
		{"align: week", swfAt(stockholm, 5*day+16*hour+1800), "<Sun 7 23:30>"},
		{"align: week", swfAt(stockholm, twoOClock+1800, twoOClock+4200, twoOClock+6000),
			"<Sun 7 01:30, Sun 7 01:30, Sun 7 01:40> w0: 1 record from the hour that the clocks repeat"},
		{"align: week, time_zone: US/Pacific", swfAt(stockholm, 0), "<Tue 2 08:00>"}, // midnight there, in summer time
		{"align: week, time_zone: Asia/Tokyo", swfAt(start, 0), "<Tue 2 07:00>"},
		{"align: week, time_zone: Australia/Sydney, time_zero: 2001-01-02 09:00", swfAt("", 0), "<Mon 1 23:00>"},
		{"align: week, time_zero: 1997-01-08 09:00", swfAt(stockholm, 0), "<Wed 3 08:00>"},
		{"align: week, time_zero: 0", swfAt(stockholm, 845967600), "<Tue 2 08:00>"},
		{"align: week, time_zone: Europe/Berlin", dated, "<Tue 2 08:00>"},
		{"align: week", strings.Replace(dated, "submit", "submit (America/New_York)", 1), "<Tue 2 14:00>"},
		{"align: week, time_zone: UTC-5, time_zero: 845967600", tableOf("estimate", "9"), "<Tue 2 07:00> ."},
		{"time_zone: UTC", swfAt(stockholm, 0), "no effect without align"},
		{"align: week", dated, `does not settle its time zone (TimeZoneString); give its site's zone, as in "time_zone: `},
		{"align: week", swfAt(start+"; TimeZone: 3600\n", 0), "does not settle its time zone"},
		{"align: week", swfAt("", 0), "settles neither its start"},
		{"align: week, time_zone: UTC", swfAt("; UnixStartTime: -1\n", 0), "does not settle its start"},
		{"align: week", swfAt(stockholm+"; UnixStartTime: 945967600\n", 0), "does not settle its start"},
		{"align: week", swfAt(start+"; TimeZoneString: PST\n", 0), `"PST", which is not known`},
		{"align: week, time_zone: UTC", swfAt("; UnixStartTime: 0\n", 0), "would begin in 1970"},
		{"align: week", swfAt(stockholm, 845967600), `would begin in 2023; give the local date`},
		{"align: week, time_zero: 1996-06-26", swfAt("", 0), "is in no known zone"},
		{"align: week, time_zero: 19960626", swfAt(stockholm, 0), "is no time since 1985"},
		{"align: week, time_zone: UTC, time_zero: 0", dated, "has dates of its own"},
		{"from: 2", swfAt("", 5, 6), "from and until leave no job"},
		{"load_factor: 0.000001", swfAt("", 0, day), "over centuries"},
	} {
		set, err := open(t, onGrid("", c.keys), []byte(c.trace))
		got := fmt.Sprint(err)
		if err == nil {
			var times []string
			for _, r := range recordsAt(set, 0) {
				times = append(times, onCommonClock(r.submit).Format("Mon 2 15:04"))
			}
			got = "<" + strings.Join(times, ", ") + "> " + strings.Join(set.Notices, "\n") + "."
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("{%s} on %q gives %s, want %s", c.keys, c.trace, got, c.want)
		}
	}
}

func TestAlignedJobsKeepTheirOrderWeekdayAndHour(t *testing.T) {
	random := clock.NewStream(3, "test", "trace")
	for _, zone := range []struct {
		name     sheet.Zone
		standard time.Duration
	}{
		{"Europe/Stockholm", time.Hour}, {"US/Pacific", -8 * time.Hour}, {"Australia/Sydney", 10 * time.Hour},
		{"Asia/Kolkata", 330 * time.Minute}, {"Europe/Dublin", 0},
	} {
		start := 8e8 + int64(random.IntN(8e8))
		submits := []int64{int64(random.IntN(1e7))}
		for len(submits) < 20_000 { // about 14 months
			submits = append(submits, submits[len(submits)-1]+int64(random.IntN(3600)))
		}
		var text strings.Builder
		fmt.Fprintf(&text, "# UnixStartTime: %d\n# TimeZoneString: %s\nsubmit,run_time,cores\n", start, zone.name)
		for _, submit := range submits {
			fmt.Fprintf(&text, "%d,1,1\n", submit)
		}
		records := recordsAt(mustOpen(t, onGrid("", "align: week"), []byte(text.String())), 0)
		if first := records[0].submit; len(records) != len(submits) || first < 0 || first >= clock.Time(7*clock.Day) {
			t.Fatalf("%s has %d jobs from %v", zone.name, len(records), first)
		}
		location := zone.name.Location()
		for i, r := range records {
			got := onCommonClock(r.submit).Add(zone.standard).Format("Mon 15")
			want := time.Unix(start+submits[i], 0).In(location).Format("Mon 15")
			drift := r.submit.Sub(records[0].submit) - clock.Duration(submits[i]-submits[0])*clock.Second
			if got != want || r.position != int64(i) || max(drift, -drift) > clock.Hour {
				t.Fatalf("%s: job %d comes in place %d on %s, off by %v; want %s", zone.name, r.position, i, got, drift, want)
			}
		}
	}
}
