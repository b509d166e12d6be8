package workload

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// open opens a scenario's workloads. The trace, if there is one, is the file t.swf.
func open(t *testing.T, text string, trace []byte) (*Set, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "t.swf"), trace, 0o666); err != nil {
		t.Fatal(err)
	}
	scenario, err := config.Parse(filepath.Join(dir, "test.yaml"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	none := func() any { return new(struct{}) }
	counting := config.Traits{Abilities: nodes.Reserves | nodes.CountsResources}
	resolved, err := scenario.Resolve(config.Catalog{
		Policies: []config.Choice{{Name: "conservative", NewSettings: none, Traits: counting}},
		Schemes:  []config.Choice{{Name: "subgrid", NewSettings: none}},
	})
	if err != nil {
		return nil, err
	}
	var specs []*nodes.Spec
	for _, g := range resolved.Nodes {
		for range g.Members.Count {
			specs = append(specs, &nodes.Spec{Hosts: g.Hosts, Cores: g.Cores, Speed: g.Pace(), Nominal: g.Pace()})
		}
	}
	return Open(t.Context(), resolved, specs)
}

func mustOpen(t *testing.T, text string, trace []byte) *Set {
	t.Helper()
	set, err := open(t, text, trace)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// recordsAt returns the first workload's jobs at a node.
func recordsAt(set *Set, node clock.ActorID) (all []record) {
	if next := set.workloads[0].stream(node); next != nil {
		for r, _ := next(); r != nil; r, _ = next() {
			all = append(all, *r)
		}
	}
	return all
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}
