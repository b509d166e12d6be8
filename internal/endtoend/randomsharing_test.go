package endtoend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

const maxMin = "topology.sharing=max-min"

// randomMoves gives jobs data and links delays. On the random grids' links, a megabyte takes 0.1 or 0.8 s.
func randomMoves(g *randomGrid, data ...string) (overrides []string) {
	size := pick(g.Stream, data...)
	overrides = []string{fmt.Sprintf(pick(g.Stream,
		"migration.data=%s", "workloads.0.data={per_core: %s}", "workloads.0.data={mean: %s}"), size)}
	for i := range g.links {
		if g.IntN(4) == 0 {
			overrides = append(overrides, fmt.Sprintf("topology.links.%d.delay=%d", i, pick(g.Stream, 0, 2, 9)))
		}
	}
	return overrides
}

func randomSharing(g *randomGrid) []string {
	return append(randomMoves(g, "1MB", "10MB", "50MB"), maxMin)
}

// newRandomAnything goes through every scheme on plain grids, at unlike sites and with bags, and through the scripts.
func newRandomAnything(seed uint64) (g *randomGrid, overrides []string) {
	switch turn := seed / 4; seed % 4 {
	case 0:
		return newRandomGrid(turn), nil
	case 1:
		r := newRandomSites(turn)
		if r.IntN(3) == 0 {
			r.addObjective()
		}
		return r.randomGrid, r.overrides
	case 2:
		return newRandomBags(2 * turn), nil
	default:
		r := newRandomScript(turn)
		return r.randomGrid, r.overrides
	}
}

func TestGuaranteesOverSharedLinks(t *testing.T) {
	for seed := range max(*grids, 4*uint64(len(kinds))) { // So many go through all schemes.
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g, overrides := newRandomAnything(seed)
			overrides = append(overrides, randomSharing(g)...)
			hasOutages, allRecover := g.IntN(2) == 0, true
			if hasOutages {
				var outages []string
				outages, allRecover = randomOutages(g)
				overrides = append(overrides, outages...)
			}
			run := checkByAudit(t, g, overrides).run
			for _, j := range run.table("jobs") {
				isMarkets := strings.HasPrefix(j.text("reason"), "out of") || strings.HasPrefix(j.text("reason"), "not for sale")
				if allRecover && j.text("final_state") == "UNFINISHED" && !isMarkets {
					t.Errorf("everything came back, but not job %v", j)
				}
			}
			// A deferred job may be late without harm, as may a copy that is dropped.
			if mayBeHarmless := hasOutages || seed%4 == 1 || g.kind == "central-capacity"; !mayBeHarmless &&
				run.Regrets < run.Network.LateMoves {
				t.Errorf("%d late moves gave %d regrets", run.Network.LateMoves, run.Regrets)
			}
		})
	}
}

// The data is so little that transfers seldom overlap unless they begin together. Where some do, the test looks at what
// came before the first that is late.
func TestGuaranteesThatSharingChangesNothingUntilTransfersOverlap(t *testing.T) {
	for seed := range *grids {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g, overrides := newRandomAnything(seed)
			overrides = append(overrides, randomMoves(g, "1B", "1B", "100kB")...)
			if g.IntN(2) == 0 {
				outages, _ := randomOutages(g)
				overrides = append(overrides, outages...)
			}
			apart, shared := simulate(t, g.String(), overrides...), simulate(t, g.String(), append(overrides, maxMin)...)
			firstLate := clock.Never
			for _, m := range shared.table("migrations") {
				if m.time("congestion") > 0 {
					firstLate = min(firstLate, m.time("arrival")-m.time("congestion"))
				}
			}
			if !slices.Equal(startsBefore(apart, firstLate), startsBefore(shared, firstLate)) {
				t.Errorf("%s: some start before %v differs, with %q and\n%v", g.kind, firstLate, overrides, g)
			}
			if firstLate == clock.Never && (apart.Digest != shared.Digest || apart.Regrets != shared.Regrets ||
				!bytes.Equal(apart.file("message-timeline.csv"), shared.file("message-timeline.csv"))) {
				t.Errorf("%s: no move was late, but the results differ, with %q and\n%v", g.kind, overrides, g)
			}
		})
	}
}

// startsBefore lists the executions that began before a time, be it ones that were cut short.
func startsBefore(r result, end clock.Time) (starts []string) {
	for table, column := range map[string]string{"jobs": "starting_time", "attempts": "start"} {
		for _, j := range r.table(table) {
			if j.text(column) != "" && j.time(column) < end {
				starts = append(starts, j.text("job_id")+" "+j.text("node")+" "+j.text(column))
			}
		}
	}
	slices.Sort(starts)
	return starts
}
