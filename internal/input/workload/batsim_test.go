package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
)

func TestABatsimSequenceEndsAtAPartThatFails(t *testing.T) {
	const workload = `{"jobs": [{"id": 1, "subtime": 0, "res": 1, "profile": "s"}], "profiles": {
		"bad": {"type": "delay", "delay": 10, "ret": 1}, "negative": {"type": "delay", "delay": 10, "ret": -2},
		"good": {"type": "delay", "delay": 100}, "inner": {"type": "composed", "seq": ["good", "bad", "good"], "repeat": 5},
		"failsAtTheEnd": {"type": "composed", "seq": ["good"], "repeat": 2, "ret": 3}, "s": {"type": "composed", %s}}}`
	for sequence, want := range map[string]struct {
		seconds          float64
		failed, cutShort int
	}{
		`"seq": ["bad", "good"]`:                        {10, 1, 1},
		`"seq": ["negative", "good"]`:                   {10, 1, 1},
		`"seq": ["good", "bad"]`:                        {110, 1, 0},
		`"seq": ["good", "bad"], "repeat": 3`:           {110, 1, 1},
		`"seq": ["good", "inner"]`:                      {210, 1, 1},
		`"seq": ["failsAtTheEnd", "good"], "repeat": 4`: {200, 1, 1},
		`"seq": ["good"], "repeat": 3, "ret": 1`:        {300, 1, 0},
		`"seq": ["good", "good"], "repeat": 3`:          {600, 0, 0},
	} {
		got, err := readText(t, fmt.Appendf(nil, workload, sequence), config.Workload{})
		if err != nil || got.jobs.records[0].runTime.Seconds() != want.seconds ||
			got.Counts[StatusIgnored] != int64(want.failed) || len(got.Remarks) != want.cutShort {
			t.Errorf("%s: jobs %q, counts %v and remarks %q; %v", sequence, describeJobs(got), got.Counts, got.Remarks, err)
		}
	}
}

func TestABatsimProfileThatIsAmbiguousOrIncompleteIsRefused(t *testing.T) {
	const workload = `{"jobs": [{"id": 1, "subtime": 0, "res": 1, "profile": "p"}], "profiles": {"p": %s}}`
	for profile, want := range map[string]string{
		`{"type": "delay", "delay": 1}, "p": {"type": "delay", "delay": 2}`: `several profiles are named "p"`,
		`{"type": "parallel_homogeneous", "flops": 1e9, "com": 0}`:          `"p" has no cpu`,
		`{"type": "parallel_homogeneous_total", "com": 0}`:                  `"p" has no cpu`,
		`{"type": "composed", "sequence": ["q"]}`:                           `"p" has no seq`,
	} {
		_, err := open(t, "{nodes: [{}], workloads: [{file: t.swf}]}", fmt.Appendf(nil, workload, profile))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", profile, err, want)
		}
	}
}

func TestSlurmsJSONIsToldWhichFlagToUse(t *testing.T) {
	for _, text := range []string{
		`{"meta": {"plugin": {"type": "openapi/dbv0.0.37"}, "Slurm": {"release": "21.08.5"}}, "errors": [], "jobs": []}`,
		`{"jobs": [{"job_id": 7, "profile": ["NOT_SET"], "time": {"elapsed": 60, "submission": 1704067200}}]}`,
	} {
		_, err := readText(t, []byte(text), config.Workload{})
		if err == nil || !strings.Contains(err.Error(), "--parsable2 in place of --json") || strings.Contains(err.Error(), "Batsim") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
