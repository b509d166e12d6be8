package sheet

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

func TestANumberHasAPointOrAComma(t *testing.T) {
	for text, want := range map[string]float64{
		"2.5": 2.5, "-2,5": -2.5, "1e3": 1000, "1.500": 1.5, "0,125": 0.125, "1234,500": 1234.5,
	} {
		if got, err := Number(text); err != nil || got != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "NaN", "Inf", "0x1p4", "1_000", "1,2,3", "1.000,5", "1e999"} {
		_, err := Number(text)
		expectError(t, text, err, "is not a number")
	}
}

// The unit is minutes throughout, and must apply to bare numbers alone.
func TestEveryFormOfADuration(t *testing.T) {
	for text, want := range map[string]clock.Duration{
		"90":             90 * clock.Minute,
		"-1":             -clock.Minute,
		"0,5":            30 * clock.Second,
		"1:30:00":        90 * clock.Minute,
		"0:00:01.5":      1_500_000,
		"2-01:00:00":     49 * clock.Hour,
		"1 day, 2:00:00": 26 * clock.Hour,
		"1h 30m":         90 * clock.Minute,
		"1.5 Hours":      90 * clock.Minute,
		"90 minutes":     90 * clock.Minute,
		"PT1H30M":        90 * clock.Minute,
		"P1DT1S":         clock.Day + clock.Second,
		"2ms 1.6us":      2002,
	} {
		if got, err := Duration(text, 60); err != nil || got != want {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestADoubtfulDurationIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"1:30":    "hours and minutes, or minutes and seconds",
		"1,500":   "thousands or decimals",
		"1,500 s": "thousands or decimals",
		"P1M":     "not a time",
		"3 weeks": "not a time",
		"1h 30":   "not a time",
		"1:60:00": "not a time",
		"1e12":    "centuries",
	} {
		_, err := Duration(text, 1)
		expectError(t, text, err, want)
	}
}

func TestEveryFormOfADate(t *testing.T) {
	// From 1970 to 2025 there are 55 years, of which 14 are leap years.
	const lastDayOf2024 = (55*365 + 14 - 1) * clock.Day
	var column Column // one column reads them all, since a file may change its form from row to row
	for _, c := range []struct {
		text string
		hour clock.Duration
	}{
		{"2024-12-31", 0}, {"2024/12/31 13:00", 13}, {"31.12.2024 13:00:00", 13}, {"31 Dec 2024", 0},
		{"December 31, 2024 1:00 PM", 13}, {"2024-12-31T13:00:00Z", 13}, {"2024-12-31 13:00 UTC", 13},
		{"2024-12-31T13:00:00+02:00", 11}, {"2024-12-31 13:00 -0500", 18},
	} {
		want := clock.Time(lastDayOf2024 + c.hour*clock.Hour)
		if got, err := column.Time(c.text, 60, 0); err != nil || got != want || !column.Dated || !column.IsDate(c.text) {
			t.Errorf("%q gives %v, %v; want %v", c.text, got, err, want)
		}
	}
}

// readColumn reads times that are separated by bars, and returns the last one's error.
func readColumn(times string) (c Column, err error) {
	for text := range strings.SplitSeq(times, "|") {
		_, err = c.Time(text, 1, 0)
	}
	return c, err
}

func TestADoubtfulDateIsRefused(t *testing.T) {
	for times, want := range map[string]string{
		"01/02/2024":    "the day or the month first",
		"2023-02-29":    "not a date",
		"1969-12-31":    "not between 1970 and 2242",
		"2244-01-01":    "not between 1970 and 2242", // 100,000 days from 1970 end in 2243
		"60|2024-05-01": "not the same kind",
		"2024-05-01|60": "not the same kind",
	} {
		_, err := readColumn(times)
		expectError(t, times, err, want)
	}
}

func TestNumbersThatAllLookLikeDatesRaiseADoubt(t *testing.T) {
	for times, want := range map[string]string{
		"45425.5|45426":     "day numbers",
		"20240501|20240502": "dates such as 20240501",
		"45425|45426":       "",
		"0.5|45425.5":       "",
		"20240501|20249999": "",
		"2024-05-01T00:00Z": "",
	} {
		column, err := readColumn(times)
		if got := strings.Join(column.Remarks(), ""); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s raises %q, %v; want %q", times, got, err, want)
		}
	}
}
