package series

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/config"
)

func read(t *testing.T, text string) (Reading, error) {
	path := filepath.Join(t.TempDir(), "grid.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read("carbon", &config.Series{File: "grid.csv", Path: path}, false)
}

func TestAFileAsPeopleSaveItGivesTheCleanFilesSeries(t *testing.T) {
	const clean = "time,carbon\n0,100.5\n3600,80\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	want := []energy.Step{{At: 0, Value: 100.5}, {At: 3600e6, Value: 80}}
	for _, text := range []string{
		clean, wide, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), "0,100.5\n1h,80",
		"Grid intensity, 2024\n\nZeit;CO2\n0;100,5\n;\n3600;80;\n", "# a note\n\"0\",\"100.5\"\n 60m , 8e1 \n",
		"time (h),carbon\n0,100.5\n1,80\n", "time（h）,carbon\n0,100.5\n1,80\n",
		"hour_of_day,CI(t) [g/kWh]\n0,100.5\n1,80\n", "TimeHours,kgCO2PerMWhe\n0,100.5\n1,80\n",
		"time carbon kg/kWh\n0 0.1005\n1h 0.08\n",
		",point_time,value\n0,2024-05-01 00:00,100.5\n1,2024-05-01 01:00,80\n",
		"time,date,v\n23:00,2024-05-01,100.5\n0:00,2024-05-02,80\n",
		"MTU,kilograms CO2 per kWh,Comment\n01.05.2024 00:00 - 01.05.2024 01:00,0.1005,\n" +
			"01.05.2024 01:00 - 01.05.2024 02:00,0.08,late\n",
		"# time (h),carbon\n# a source\n0,100.5\n1,80\n",
		"Hour,carbon\n0,100.5\n1,80\n", "# time (min) carbon\n0 100.5\n60 80\n", "2024 carbon intensity\nPT0S,100.5\nPT1H,80\n",
		",hour,carbon\n0,0h,100.5\n1,1h,80\n",
		",from,to,carbon\n0,2024-05-01 13:00,2024-05-01 14:00,100.5\n1,2024-05-01 14:00,2024-05-01 15:00,80\n",
		"zone,datetime,carbon\nDE,2024-05-01 1:00 pm,100.5\nDE,2024-05-01 16:00:00+02,80\n",
		"Date;Time;CO2\n01.05.2024;23:00;100,5\n02.05.2024;00:00;80\n",
		"t,kgCO2eq/kWh\n0,0.1005\n1h,0.08\n", "time,carbon (kg/MWh)\n0,100.5\n1h,80\n",
		"time,co2_t_per_mwh\n0,0.1005\n1h,0.08\n", wide[2:],
		"carbon,zone,Time\n100.5,north,0\n80,north,1h\n",
		"2024-05-01 13:00,100.5\n2024-05-01 14:00:00,80\n",
		"2024-03-31T01:00+01:00,100.5\n2024-03-31T03:00:00+02:00,80\n", "2024/05/01,100.5\n2024-05-01T01:00:00Z,80\n",
	} {
		if got, err := read(t, text); err != nil || !slices.Equal(got.Steps, want) {
			t.Errorf("%q gives %v, %v", text, got.Series, err)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"time,carbon\n":                        "has no rows",
		"0,1\n5,x\n":                           `grid.csv:2: "x" is not a number`,
		"0,1\n5\n":                             "grid.csv:2: the row has 1 cells",
		"0,100,\n60,,900\n":                    "grid.csv:2",
		"time,carbon\n0,100,5\n":               "3 cells and the header 2",
		"time,carbon\n0,high\n1h,80\n":         "grid.csv:2: this is neither",
		"time (weeks),carbon\n0,1\n":           "no unit of time",
		"from,forecast,actual\n0,1,\n1h,1,2\n": "which is the value",
		"point_time,value,units\n2024-05-01,1,lbs_co2_per_mwh\n": "give the series a unit",
		"Intensity in kg/kWh\ntime,value\n0,1\n":                 "give the series a unit",
		"# Zeit,CO2 (t/MWh)\n0,1\n":                              "give the series a unit",
		"time,mtCO2/MWh\n0,1\n":                                  "the mass in",
		"T0,100\n1h,80\n":                                        "grid.csv:1: this is neither",
		"time,tons/MWh\n0,1\n":                                   "the mass in",
		"0,1\nP1M,2\n":                                           "not a time",
		"0,1,2\n":                                                "3 cells",
		"0,1\n0,2\n":                                             "grid.csv:2: the time is not after",
		"0,-1\n":                                                 "negative",
		"0,1\n1,Inf\n":                                           "not a number",
		"0;1,250\n":                                              "thousands or decimals",
		"01/05/2024 13:00,1\n":                                   "the day or the month first",
		"0,1\n2024-05-01,2\n":                                    "not the same kind",
		"0,1\ntime,carbon\n9,2\n":                                "grid.csv:2",
	} {
		if _, err := read(t, text); !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestAColumnIsChosenByItsHeader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "grid.csv")
	if err := os.WriteFile(path, []byte("Datetime (UTC),Direct,Life cycle\n1970-01-02,1,2\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	got, err := Read("carbon", &config.Series{File: "grid.csv", Path: path, Column: "life_cycle", Dates: "unix"}, false)
	if err != nil || !slices.Equal(got.Steps, []energy.Step{{At: 86400e6, Value: 2}}) {
		t.Errorf("%v, %v", got.Series, err)
	}
}

func TestANamedColumnLeavesNoDoubtOfTheTime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "grid.csv")
	for text, want := range map[string]string{
		",hour,Price (EUR/MWh)\n0,2,-50\n": "[{7200s -0.05}] <nil>",
		",when,price\n0,2h,50\n":           "is the time?",
	} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := Read("price", &config.Series{File: "grid.csv", Path: path, Column: "price"}, true)
		if !strings.Contains(fmt.Sprint(got.Steps, err), want) {
			t.Errorf("%q gives %v, %v", text, got.Steps, err)
		}
	}
}

func TestAUnitMayBeGivenAndTheReadingIsTold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "grid.csv")
	if err := os.WriteFile(path, []byte("Prices in EUR/MWh\nhour,SE3\n0,120\n2,-30\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	got, err := Read("price", &config.Series{File: "grid.csv", Path: path, Unit: "EUR/MWh"}, true)
	if want := `2 values, from -0.03 to 0.12 for a kWh, over 2 h, in the column "SE3"`; err != nil || got.Account != want {
		t.Errorf("%s, %v", got.Account, err)
	}
}

func FuzzSeries(f *testing.F) {
	f.Add("time,carbon\n0,100.5\n1h,80\n")
	f.Add(";2024-05-01 13:00;1,5\n;2024-05-01 14:00;2\n")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read(t, text)
		if err != nil && !errors.Is(err, config.ErrInvalid) || err == nil && (got.Steps[0].At < 0 || !(got.Mean(0, 1e9) >= 0)) {
			t.Errorf("%v, %v", got.Series, err)
		}
	})
}
