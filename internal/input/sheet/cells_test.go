package sheet

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestALineIsSplitAtItsOwnDelimiter(t *testing.T) {
	for line, want := range map[string][]string{
		"a, b ,c":          {"a", "b", "c"},
		"a,,c,":            {"a", "", "c", ""},
		"  a   b c ":       {"a", "b", "c"},
		"1,5;2,5":          {"1,5", "2,5"},
		"a;b\tc d":         {"a;b", "c d"},
		"a\tb|c":           {"a\tb", "c"},
		`"a;b", "c ""d"""`: {"a;b", `c "d"`},
		`"a,b" c`:          {"a,b", "c"},
		`7|say "hi|x`:      {"7", `say "hi`, "x"},
		"1.500,2":          {"1.500", "2"},
		"0.125;1.25":       {"0.125", "1.25"},
		"; ;":              nil,
	} {
		if got, err := DelimiterOf(line).Split(line, []string{"stale"}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestALineThatCouldMeanTwoThingsIsRefused(t *testing.T) {
	for line, want := range map[string]string{`a,"b`: "quotation mark is not closed", "1.500;2": "thousands or decimals"} {
		_, err := DelimiterOf(line).Split(line, nil)
		expectError(t, line, err, want)
	}
}

func TestAHeaderHasANameAndMayHaveAUnit(t *testing.T) {
	for header, want := range map[string][2]string{
		"Run-Time":       {"runtime", ""},
		"Run time (min)": {"runtime", "min"},
		"run_time_ms":    {"runtime", "ms"},
		"CO2 [g/kWh]":    {"co2", "g/kWh"},
		"time（h）":        {"time", "h"},
		"_id":            {"id", ""},
	} {
		if name, unit := CutUnit(header); [2]string{name, unit} != want {
			t.Errorf("%q gives %q and %q, want %q", header, name, unit, want)
		}
	}
}

func TestAUnitStaysWithItsNameBetweenSpaces(t *testing.T) {
	got := new(Layout).headerIn(Row{Text: "from to latency (ms) bandwidth [Mbit/s]"}).Names
	if want := []string{"from", "to", "latency (ms)", "bandwidth [Mbit/s]"}; !slices.Equal(got, want) {
		t.Errorf("header %q, want %q", got, want)
	}
}

func TestRowsKeepTheirLinesAndTheCommentsAboveThem(t *testing.T) {
	got, err := Rows(strings.NewReader("#one\n\n  #two\na,b\n,,\n\"\";\"\"\nc,d\n#last\n"))
	want := []Row{{Line: 4, Text: "a,b", Comments: []Row{{Line: 1, Text: "one"}, {Line: 3, Text: "two"}}}, {Line: 7, Text: "c,d"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("rows %+v, %v", got, err)
	}
}
