package broker_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

func TestALongBacklogGetsOneNotice(t *testing.T) {
	const bag = `{nodes: [{name: s, count: 2, cores: 1}], brokering: {kind: %s},
		workloads: [{model: bag, node: s-0, jobs: %d, run_time: {mean: 1h}, estimates: uniform}]}`
	for _, c := range []struct {
		kind          string
		jobs, notices int
	}{
		{"central", 5200, 1},
		{"central", 1500, 0},
		{"central-capacity", 5200, 1},
	} {
		t.Run(fmt.Sprint(c.kind, "/", c.jobs), func(t *testing.T) {
			t.Parallel()
			scenario, err := configs.Parse("test.yaml", fmt.Appendf(nil, bag, c.kind, c.jobs))
			if err != nil {
				t.Fatal(err)
			}
			got, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Dir: filepath.Join(t.TempDir(), "results")})
			if err != nil {
				t.Fatal(err)
			}
			if strings.Count(fmt.Sprint(got.Notices), "the square of its backlog") != c.notices {
				t.Errorf("the notices are %q", got.Notices)
			}
		})
	}
}
