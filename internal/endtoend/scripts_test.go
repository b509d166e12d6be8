package endtoend

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gridweave/gridweave/configs"
)

var scriptFiles = []string{
	"testdata/erratic.star", "../../configs/auction.star", "../../configs/polling.star", "../../configs/gossip.star",
}

// newRandomScript returns a connected grid of unlike sites under one of the scripts.
func newRandomScript(seed uint64) *randomSites {
	r := newRandomSites(uint64(len(kinds))*seed + 2) // Its kind is central, so it is connected.
	file := scriptFiles[seed%uint64(len(scriptFiles))]
	r.set("brokering.kind=script")
	r.set("brokering.file=%q", must(filepath.Abs(file)))
	return r
}

func TestGuaranteesUnderScripts(t *testing.T) {
	for seed := range *grids / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := newRandomScript(seed)
			hasOutages, allRecover := r.IntN(2) == 0, true
			if hasOutages {
				var outages []string
				outages, allRecover = randomOutages(r.randomGrid)
				r.overrides = append(r.overrides, outages...)
			}
			run := checkByAudit(t, r.randomGrid, r.overrides).run
			if allRecover && run.Jobs.Unfinished > 0 {
				t.Errorf("everything came back, but the jobs are %+v", run.Jobs)
			}
			if hasOutages {
				return
			}
			r.expectLimitsKept(t, run.table("jobs"))
			r.expectNoNeedlessLoss(t, run.table("jobs"))
		})
	}
}

func TestTheShippedScriptsAreShortAndBeatWorkingAlone(t *testing.T) {
	t.Parallel()
	const short = "workloads.0.duration=1d"
	alone := summarise(t, example("script"), short, "brokering.kind=local")
	if len(configs.Scripts()) != 3 {
		t.Errorf("there are %d scripts", len(configs.Scripts()))
	}
	for _, s := range configs.Scripts() {
		got := summarise(t, example("script"), short, "brokering.params=null", "brokering.file=../../configs/"+s.Name+".star")
		lines := bytes.Count(s.Text, []byte("\n"))
		if lines >= 60 || got.Jobs.Completed != got.Jobs.Read || len(got.Notices) > 0 || *got.MeanWait > 0.7**alone.MeanWait {
			t.Errorf("%s has %d lines, and a mean wait of %v against %v; jobs %+v, notices %q",
				s.Name, lines, *got.MeanWait, *alone.MeanWait, got.Jobs, got.Notices)
		}
	}
}

func TestTheAuctionPaysForAJobThatGetsNoBid(t *testing.T) {
	got := simulate(t, `{nodes: [{count: 2}], workloads: [{jobs: [{node: 0, run_time: 100}, {node: 1, run_time: 100},
		{node: 0, submit: 1, run_time: 1}, {node: 1, submit: 90, run_time: 1}]}],
		brokering: {kind: script, file: ../../configs/auction.star, costs: {job: 10s, candidate: 3s}}}`)
	if got.Migrations != 0 {
		t.Errorf("%d migrations", got.Migrations)
	}
	got.table("server-load")[0].expect(t, "busy_time", "16")
}

func TestThePollingBrokerIsNotTakenForDeadWhenItIsBusy(t *testing.T) {
	busy := []string{"workloads.0.duration=3h", "brokering={kind: script, file: ../../configs/polling.star, decision_time: 90s}"}
	plain := simulate(t, example("script"), busy...)
	withOutage := simulate(t, example("script"), append(busy, "outages=[{node: site-5, at: 300d, for: 1s}]")...)
	if plain.Migrations == 0 || !bytes.Equal(withOutage.file("jobs.csv"), plain.file("jobs.csv")) {
		t.Errorf("%d migrations, and %d with an outage that never comes", plain.Migrations, withOutage.Migrations)
	}
}
