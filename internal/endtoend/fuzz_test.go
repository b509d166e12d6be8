package endtoend

import (
	"errors"
	"fmt"
	"testing"

	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
)

// expectResolves requires that a scenario is refused as bad input, or else reads back as it is stored.
func expectResolves(t *testing.T, text []byte, path, value string) {
	catalog := catalogWith().Choices()
	var resolved *config.Resolved
	scenario, err := config.Parse("test.yaml", text)
	if err == nil && path != "" {
		scenario, err = scenario.Set(path, value)
	}
	if err == nil {
		resolved, err = scenario.Resolve(catalog)
	}
	if err != nil {
		if !errors.Is(err, config.ErrInvalid) {
			t.Error(err)
		}
		return
	}
	stored := must(resolved.YAML())
	again, err := must(config.Parse("test.yaml", stored)).Resolve(catalog)
	if err != nil || string(must(again.YAML())) != string(stored) {
		t.Errorf("%s reads back otherwise: %v", stored, err)
	}
}

func FuzzScenario(f *testing.F) {
	for _, e := range configs.Examples() {
		f.Add(e.Text, "nodes.*.cores", "2")
	}
	f.Add([]byte(shared), "nodes.0.queues.0", "null")
	f.Add([]byte(host), "nodes.0.power", "{curve: [{load: 0, watts: 1}, {load: 1, watts: 2}]}")
	f.Fuzz(expectResolves)
}

func FuzzPlatform(f *testing.F) {
	f.Add(platform)
	f.Fuzz(func(t *testing.T, text string) {
		expectResolves(t, []byte(host), "nodes", fmt.Sprintf("[{platform: %q}]", writeFile(t, "p.xml", text)))
	})
}

func FuzzEdgeList(f *testing.F) {
	f.Add("a b 5ms 1Gbit/s\nb a {}\n")
	f.Add("from;to;latency (ms)\na;b;1,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		expectResolves(t, []byte(handover), "topology.file", fmt.Sprintf("%q", writeFile(t, "edges", text)))
	})
}
