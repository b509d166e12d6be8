package endtoend

import (
	"path/filepath"
	"testing"

	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

func TestEveryRealTraceRunsAsItIs(t *testing.T) {
	// The counts are those of the raw files, taken without this program.
	known := map[string]struct {
		cores                    int
		records, skipped, killed int64
	}{
		"CEA-curie-sc15":    {80640, 295540, 0, 0},
		"CTC-SP2-sc15":      {338, 77199, 0, 0},
		"DAS2-fs1-clean":    {64, 38294, 0, 0},
		"DAS2-fs1":          {64, 40315, 959, 1316},
		"HPC2N-excerpt":     {240, 3170, 25, 320},
		"KTH-SP2-sc15":      {100, 28481, 0, 0},
		"KTH-SP2":           {100, 28489, 0, 475},
		"LCG":               {24515, 188041, 0, 0},
		"LLNL-Atlas":        {9216, 43778, 4588, 3351},
		"MetaCentrum-wagap": {2176, 17900, 2, 702},
		"NASA-iPSC":         {128, 18239, 0, 0},
		"RICC":              {8192, 447794, 0, 7092},
		"SDSC-BLUE-sc15":    {1152, 232542, 0, 0},
		"SDSC-SP2-sc15":     {128, 54006, 0, 0},
	}
	for name, want := range known {
		t.Run(name, func(t *testing.T) {
			if want.records > 100_000 && !*full {
				t.Skip("the trace is long; give -full to run it")
			}
			t.Parallel()
			got := summarise(t, replay(outside.Path(t, "traces", name+".swf.gz"), want.cores, "easy", "instant"))
			j := got.Jobs
			if j.Read != want.records || j.Skipped != want.skipped || j.Killed != want.killed ||
				j.Completed != j.Read-j.Skipped-j.Killed {
				t.Errorf("jobs %+v, want %+v", j, want)
			}
			if counted := got.Workloads[0].Records[workload.OverEstimate]; counted != want.killed {
				t.Errorf("%d records are counted as over their estimate, want %d", counted, want.killed)
			}
		})
	}
}

func TestTheLCGExampleAccountsForEveryJobAtItsSite(t *testing.T) {
	t.Parallel()
	trace := outside.Path(t, "traces", "LCG.swf.gz")
	got := simulate(t, example("lcg"), "workloads.0.file="+trace)
	if got.Jobs.Read != 188041 || got.Jobs.Completed != 188041 || got.Migrations == 0 {
		t.Errorf("jobs %+v, with %d migrations", got.Jobs, got.Migrations)
	}
	sites, nodes := readTable(filepath.Join(filepath.Dir(trace), "LCG.sites.csv")), got.table("nodes")
	if len(nodes) != 170 {
		t.Fatalf("%d nodes", len(nodes))
	}
	for i, site := range sites {
		nodes[i].expect(t, "jobs_submitted", site.text("jobs"))
	}
}
