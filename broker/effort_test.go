package broker_test

import (
	"fmt"
	"strings"
	"testing"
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
			got, _ := run(t, fmt.Sprintf(bag, c.kind, c.jobs))
			if strings.Count(fmt.Sprint(got.Notices), "the square of its backlog") != c.notices {
				t.Errorf("the notices are %q", got.Notices)
			}
		})
	}
}
