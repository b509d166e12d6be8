package series

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

// stepsIn returns each step as "seconds=value", or else the error.
func stepsIn(t *testing.T, text string, s config.Series, isPrice bool) (steps, remarks string) {
	s.File = "grid.csv"
	s.Path = filepath.Join(t.TempDir(), s.File)
	if err := os.WriteFile(s.Path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	r, err := Read("series", &s, isPrice)
	if err != nil {
		return err.Error(), ""
	}
	var all []string
	for _, step := range r.Steps {
		all = append(all, fmt.Sprintf("%d=%.6g", step.At/clock.Time(clock.Second), step.Value))
	}
	return strings.Join(all, " "), strings.Join(r.Remarks, "\n")
}

// entsoe writes prices in the form of ENTSO-E, from rows of "start - end,price".
func entsoe(rows ...string) string {
	var text strings.Builder
	text.WriteString(`"MTU (CET/CEST)","Day-ahead Price [EUR/MWh]","Currency","BZN|NL"` + "\n")
	for _, row := range rows {
		span, price, _ := strings.Cut(row, ",")
		fmt.Fprintf(&text, "%q,%q,\"EUR\"\n", span, price)
	}
	return text.String()
}

func TestPricesOfENTSOEAcrossAChangeOfTheClocks(t *testing.T) {
	for text, want := range map[string]string{
		entsoe("31.03.2024 01:00 - 31.03.2024 02:00,10", "31.03.2024 02:00 - 31.03.2024 03:00,",
			"31.03.2024 03:00 - 31.03.2024 04:00,20"): "0=0.01 3600=0.02",
		entsoe("27.10.2024 02:00 - 27.10.2024 03:00,10", "27.10.2024 02:00 - 27.10.2024 03:00,20",
			"27.10.2024 03:00 - 27.10.2024 04:00,30"): "0=0.01 3600=0.02 7200=0.03",
		entsoe("26/10/2025 02:45:00 (CEST) - 26/10/2025 02:00:00 (CET),10",
			"26/10/2025 02:00:00 (CET) - 26/10/2025 02:15:00 (CET),20"): "0=0.01 900=0.02",
		entsoe("12/06/2025 23:45:00 - 13/06/2025 00:00:00,10", "13/06/2025 00:00:00 - 13/06/2025 00:15:00,20"): "0=0.01 900=0.02",

		entsoe("02/06/2025 00:00:00 - 02/06/2025 00:15:00,10"): `as in "date_format: DD/MM/YYYY"`,
		`"MTU (CET/CEST)","Area","Sequence","Day-ahead Price (EUR/MWh)","Intraday Period (CET/CEST)","Intraday Price (EUR/MWh)"
"21/06/2025 08:00:00 - 21/06/2025 08:15:00","BZN|NL","Without Sequence","-5.00","",""
"21/06/2025 08:15:00 - 21/06/2025 08:30:00","BZN|NL","Without Sequence","7.50","",""`: "0=-0.005 900=0.0075",
	} {
		if got, _ := stepsIn(t, text, config.Series{}, true); !strings.HasSuffix(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestAWholeYearOfLocalHoursIsEvenlySpaced(t *testing.T) {
	amsterdam, err := time.LoadLocation("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	text, want := new(strings.Builder), []string{}
	text.WriteString(entsoe())
	for hour := range 8760 {
		at := time.Date(2025, 1, 1, 0, 0, 0, 0, amsterdam).Add(time.Duration(hour) * time.Hour)
		fmt.Fprintf(text, "%s,%d000,EUR\n", at.Format("02/01/2006 15:04:05"), hour)
		want = append(want, fmt.Sprintf("%d=%d", at.Unix(), hour))
	}
	if got, _ := stepsIn(t, text.String(), config.Series{Dates: "unix"}, true); got != strings.Join(want, " ") {
		t.Errorf("the year gives %.300s", got)
	}
}

func TestASeriesIsReadAsItsKeysSay(t *testing.T) {
	const wattTime = "timestamp,MOER\n2024-06-01 00:00:00+00:00,1000\n"
	for _, c := range []struct {
		settings           config.Series
		text, want, remark string
	}{
		{config.Series{Unit: "lb/MWh"}, wattTime, "0=453.592", ""},
		{config.Series{}, "time,carbon\n0,7\n", "0=7", `no unit, so they are taken to be in g/kWh; give their unit, as in "unit`},
		{config.Series{}, "time,g/kWh\n0,7\n60,\n120,9\n", "0=7 120=9", "1 row with no value, where the last value holds"},
		{config.Series{Column: "actual (g/kWh)"}, "time,actual (g/kWh),forecast\n0,,1\n60,n/e,2\n120,9,3\n", "120=9", "2 rows with"},
		{config.Series{}, "Datetime (UTC),g/kWh,source\n2024-02-01 00:00,7,a; b\n2024-02-01 01:00,9,a; b\n", "0=7 3600=9", ""},
		{config.Series{}, "time_ns,g/kWh\n0,7\n60000000000,9\n", "0=7 60=9", ""},
		{config.Series{}, "hour_of_day,g/kWh\n0,7\n1,9\n", "0=7 3600=9", ""},
		{config.Series{Delimiter: "::"}, "time::g/kWh\n0::7\n60::9\n", "0=7 60=9", ""},
		{
			config.Series{Rename: config.Renames{"b": "time (min)", "c": "value (kg/kWh)"}},
			"a,b,c\n5,0,1\n5,1,2\n", "0=1000 60=2000", "",
		},
		{
			config.Series{DateFormat: "MM/DD/YYYY", TimeZone: "UTC-2", Dates: "unix"},
			"time,g/kWh\n01/02/1970 00:00,7\n", "93600=7", "",
		},
	} {
		got, remarks := stepsIn(t, c.text, c.settings, false)
		if got != c.want || !strings.Contains(remarks, c.remark) || c.remark == "" && remarks != "" {
			t.Errorf("%q gives %s, with the remarks %q", c.text, got, remarks)
		}
	}
	for text, want := range map[string]string{
		wattTime:                            `add "unit: lb/MWh"`,
		"time_of_day,g/kWh\n60,1\n":         `as in "rename: {time_of_day: 'time (h)'}"`,
		"time,g/Wh\n0,1\n":                  "give the series a unit",
		"time,gCO2 per MJ\n0,1\n":           "give the series a unit",
		"a,b,c\n5,0,1\n":                    `the columns are "a", "b", "c"; which is the time? Say so with "rename: {HEADER: time}"`,
		"time,a,b\n0,1,2\n":                 `the columns are "time", "a", "b"; which is the value? Give its header, as in "column`,
		"time::g/kWh\n0::7\n":               `"delimiter: `,
		"time,g/kWh\n0,1\n#REF!,2\n120,3\n": `grid.csv:3: "#REF!" is not a time`,
		"time,g/kWh\n#DIV/0!,2\n120,3\n":    `grid.csv:2: this is neither a header nor a row: "#DIV/0!,2"`,
	} {
		if got, _ := stepsIn(t, text, config.Series{}, false); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestARenamingIsObeyedOrRefused(t *testing.T) {
	const twoTimes = "stamp,t,g/kWh\n2024-01-01 00:00,0,7\n2024-01-01 00:10,60,9\n"
	const twoZones = "when (Local),when (UTC),g/kWh\n1970-01-01 02:01,1970-01-01 00:01,7\n"
	for _, c := range []struct {
		names      config.Renames
		text, want string
	}{
		{config.Renames{"stamp": "unused"}, twoTimes, "0=7 60=9"},
		{config.Renames{"a": "unused"}, "time,a,b\n0,1,7\n60,2,9\n", "0=7 60=9"},
		{config.Renames{"a": "value"}, "a,b\n7,0\n9,60\n", "0=7 60=9"},
		{config.Renames{"t": "tme"}, twoTimes, `"t" is renamed to "tme", which is no column of a series; use time, value or unused`},
		{config.Renames{"t": "time", "stamp": "time"}, twoTimes, "two columns are renamed to time"},
		{config.Renames{"T_D": "time"}, "T_D,g/kWh\n60,7\n", `as in "rename: {T_D: 'time (h)'}"`},
		{nil, twoZones, `"time_zone: Europe/Berlin", or take the times from another column, as in "rename: {'when (UTC)': time}"`},
		{config.Renames{"when (UTC)": "time"}, twoZones, "60=7"},
	} {
		if got, _ := stepsIn(t, c.text, config.Series{Rename: c.names, Dates: "unix"}, false); !strings.Contains(got, c.want) {
			t.Errorf("%q with %v gives %s, want %s", c.text, c.names, got, c.want)
		}
	}
	if got, _ := stepsIn(t, "a,b\n7,0\n", config.Series{Column: "a"}, false); !strings.Contains(got, "both the time and the value") {
		t.Errorf("one column as both gives %s", got)
	}
}
