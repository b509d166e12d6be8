package endtoend

import (
	"fmt"
	"testing"

	"github.com/gridweave/gridweave/internal/tools/outside"
)

func underEasy(t *testing.T, cores int, trace string, overrides ...string) result {
	t.Helper()
	const scenario = "{nodes: [{cores: %d, policy: easy}], workloads: [{file: %q, start_at: 0}]}"
	return simulate(t, fmt.Sprintf(scenario, cores, writeFile(t, "jobs", trace)), overrides...)
}

func TestAJobCancelledInTheQueueHoldsNoReservation(t *testing.T) {
	// Up to version 21.08, Slurm gives such a job a start at the time of its end.
	got := underEasy(t, 4, `JobID|Submit|Start|End|Elapsed|Timelimit|NCPUS|NodeList|State
1|2023-06-05T08:00:00|2023-06-05T08:00:00|2023-06-05T09:00:00|01:00:00|01:00:00|2|c01|COMPLETED
2|2023-06-05T08:00:20|2023-06-05T08:00:40|2023-06-05T08:00:40|00:00:00|12:00:00|4|None assigned|CANCELLED by 51
3|2023-06-05T08:01:00|2023-06-05T08:01:00|2023-06-05T09:31:00|01:30:00|01:30:00|2|c02|COMPLETED
`)
	got.jobsByID()["3"].expect(t, "starting_time", "60")
	if got.Jobs.Skipped != 1 || got.Jobs.Completed != 2 || !got.noticed("never started") {
		t.Errorf("jobs %+v, notices %q", got.Jobs, got.Notices)
	}
	got = underEasy(t, 8, `JobID|Submit|Elapsed|Timelimit|ReqCPUS|NCPUS|State
1|2023-06-05T08:00:00|01:00:00|01:00:00|4|4|COMPLETED
2|2023-06-05T08:01:00|00:00:00|06:00:00|8|0|CANCELLED by 51
3|2023-06-05T08:02:00|00:10:00|03:00:00|4|4|COMPLETED
`)
	got.jobsByID()["3"].expect(t, "starting_time", "120", "turnaround_time", "600")
}

func TestEstimatesThatAreAllAlikeAndFarTooLongGetANotice(t *testing.T) {
	const notice = "the estimates are alike and far above the run times, so little can backfill"
	const trace = "JobID|Submit|Elapsed|NCPUS|Timelimit\n1|0|02:00|3|%[1]s\n2|1|02:00|4|%[1]s\n3|2|00:20|1|%[1]s\n"
	yearLong := fmt.Sprintf(trace, "365-00:00:00")
	got := underEasy(t, 4, yearLong)
	expectColumn(t, got, "starting_time", "0|120|240")
	if !got.noticed(notice) {
		t.Errorf("notices %q", got.Notices)
	}
	replaced := underEasy(t, 4, yearLong, "workloads.0.estimates=exact")
	expectColumn(t, replaced, "starting_time", "0|120|2")
	if replaced.noticed(notice) || underEasy(t, 4, fmt.Sprintf(trace, "05:00")).noticed(notice) {
		t.Error("estimates that are near the run times get the notice")
	}
}

// kilowatt runs a job that draws 1 kW, at a node that has the given series.
func kilowatt(t *testing.T, series, submit, runTime string) result {
	t.Helper()
	return simulate(t, oneNode("power: {idle: 0, full: 1000}, "+series, submit+" 1 "+runTime))
}

func TestTheZoneInAHeaderDecidesWhichPriceAJobPays(t *testing.T) {
	const prices = `"MTU (CET/CEST)","Day-ahead Price [EUR/MWh]"
"01.07.2023 00:00 - 01.07.2023 01:00","100.00"
"01.07.2023 01:00 - 01.07.2023 02:00","200.00"
"01.07.2023 02:00 - 01.07.2023 03:00","300.00"
"01.07.2023 03:00 - 01.07.2023 04:00","400.00"
`
	const firstOfJuly = "1688169600" // midnight in UTC, and 02:00 in the file
	series := fmt.Sprintf("electricity_price: {file: %q, dates: unix}", writeFile(t, "prices.csv", prices))
	kilowatt(t, series, firstOfJuly, "1h").table("jobs")[0].expect(t, "energy_cost", "0.3")
}

// The counts and sums were taken from the raw files.
func TestRealSeriesGiveTheirCountsAndSums(t *testing.T) {
	for _, c := range []struct {
		file, series, column, count string
		want                        float64
	}{
		{"electricitymaps-DE-2023", "carbon: {file: %q, column: Carbon Intensity gCO₂eq/kWh (LCA)}", "carbon", "8,760", 12675.33},
		{"price-DE-2023", "electricity_price: {file: %q}", "energy_cost", "8,760", 3.3296},
		{"carbon-GB-2020", "carbon: {file: %q, unit: g/kWh}", "carbon", "21,980", 10946.805239},
	} {
		got := kilowatt(t, fmt.Sprintf(c.series, outside.Path(t, "outside/"+c.file+".csv.gz")), "0", "48h")
		near(t, c.file, got.table("jobs")[0].number(c.column), c.want, 1e-6)
		if !got.noticed("is read as " + c.count + " values") {
			t.Errorf("notices %q", got.Notices)
		}
	}
}

func TestAnEdgeListIsReadAsItsKeysSay(t *testing.T) {
	const grid = "{nodes: [{name: x}, {name: y}], workloads: [{node: x, jobs: [{run_time: 1}]}]}"
	topology := func(text, keys string) string {
		return fmt.Sprintf("topology={file: %q, %s}", writeFile(t, "edges", text), keys)
	}
	const ownNames = "here,there,ping_ms,km\nx,y,12,900\n"
	for text, keys := range map[string]string{
		ownNames:                     "rename: {here: from, there: to, ping_ms: latency, km: unused}",
		"from,to,weight\nx,y,12\n":   "rename: {weight: latency (ms)}",
		"x->y->12ms\n":               "delimiter: '->'",
		"# from,to,lat_ms\nx,y,12\n": "",
		"FROM,TO,LATENCY (MS),BANDWIDTH (MBIT/S)\nx,y,12,1000\n": "",
	} {
		links := overviewOf(t, parse(grid, topology(text, keys))).Scenario.Topology.Links
		if len(links) != 1 || *links[0].Latency != 12_000 {
			t.Errorf("%q gives %+v", text, links)
		}
	}
	expectRefusals(t, grid, map[string]string{
		topology(ownNames, ""):                                 `"rename: {HEADER: from, HEADER: to`,
		topology("x->y\n", ""):                                 `its cells are ["x->y"]`,
		topology("from,to\nx,y\n#REF!,y\n", ""):                `no node "#REF!"`,
		topology("from,to,w\nx,y,1\n", "rename: {v: latency}"): `no column "v" to rename`,
		"topology={delimiter: tab}":                            "this key is for an edge list",
	})
}
