package endtoend

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/nodes"
)

type policyFunc func(*nodes.Cluster, nodes.News)

func (f policyFunc) Schedule(c *nodes.Cluster, news nodes.News) { f(c, news) }

// forEachWaiting is a policy that does one thing to every waiting job.
func forEachWaiting(name string, act func(*nodes.Cluster, *nodes.Waiting)) gridweave.Extension {
	return gridweave.Policy[gridweave.NoSettings]{Name: name, New: func(gridweave.NoSettings) nodes.Policy {
		return policyFunc(func(c *nodes.Cluster, _ nodes.News) {
			for w := range c.Queue() {
				act(c, w)
			}
		})
	}}
}

var faulty = []gridweave.Extension{
	forEachWaiting("greedy", (*nodes.Cluster).Start),
	forEachWaiting("twice", func(c *nodes.Cluster, w *nodes.Waiting) { c.Start(w); c.Start(w) }),
	forEachWaiting("panicky", func(*nodes.Cluster, *nodes.Waiting) { panic("boo") }),
	forEachWaiting("lazy", func(*nodes.Cluster, *nodes.Waiting) {}),
	mine(agentFunc(func(*nodes.Node, nodes.Instant) {})),
}

func TestAFaultyExtensionStopsTheRunAndLeavesNoResults(t *testing.T) {
	for override, want := range map[string]string{
		"nodes.0.policy=greedy": "node a, at virtual time 7s: policy greedy tried to start job w0!2, " +
			"but it needs 2 cores and 1 are free",
		"nodes.0.policy=twice": "node a, at virtual time 5s: policy twice tried to start job w0!1, " +
			"but it is no longer waiting",
		"nodes.0.policy=panicky": "node a, at virtual time 5s: panic: boo",
		"brokering.kind=mine":    "2 jobs were read but 0 are accounted for",
	} {
		dir := filepath.Join(t.TempDir(), "out")
		scenario := parse(oneNode("name: a, cores: 2", "5 1 10", "7 2 10"), override)
		_, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Dir: dir, Extensions: faulty})
		if err == nil || !strings.HasPrefix(err.Error(), want) || errors.Is(err, configs.ErrInvalid) {
			t.Errorf("error %v, want %s", err, want)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s left a folder", override)
		}
	}
}

func TestARunEndsAndSaysSoWhenJobsAreLeft(t *testing.T) {
	got := simulateWith(t, gridweave.Options{Extensions: faulty}, parse(oneNode("policy: lazy", "0 1 10")))
	got.table("jobs")[0].expect(t, "final_state", "UNFINISHED", "reason", "policy lazy never started it")
	if got.Jobs.Unfinished != 1 || !got.noticed("unfinished") {
		t.Errorf("jobs %+v, notices %q", got.Jobs, got.Notices)
	}
}

func TestAPolicyHasSettingsAndATimer(t *testing.T) {
	type settings struct {
		Opens clock.Duration `key:"opens" default:"1h"`
	}
	options := with(gridweave.Policy[settings]{Name: "office", New: func(s settings) nodes.Policy {
		return policyFunc(func(c *nodes.Cluster, _ nodes.News) {
			if opens := clock.Time(s.Opens); c.Now() < opens {
				c.WakeAt(opens)
				return
			}
			for w := range c.Queue() {
				c.Reserve(w)
			}
		})
	}})
	got := simulateWith(t, options, parse(oneNode("policy: office, opens: 90s", "0 1 10", "1 1 10")))
	expectColumn(t, got, "starting_time", "90|100")
	if !strings.Contains(string(got.file("scenario.yaml")), "opens: 90s") {
		t.Errorf("the setting is not in\n%s", got.file("scenario.yaml"))
	}
	expectColumn(t, simulateWith(t, options, parse(oneNode("policy: office", "0 1 10"))), "starting_time", "3600")
}
