package endtoend

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the lowest up. One may import only those of the layers below its own.
var layers = []string{
	"internal/prefetch internal/garbage internal/traffic internal/minheap",
	"internal/numbers/human internal/numbers/portable internal/numbers/quantity internal/machines/cluster/frame",
	"clock internal/numbers/column internal/shutdown",
	"actors energy nodes/profile internal/outage internal/flows internal/input/sheet internal/machines/wire internal/machines/gvt",
	"nodes internal/input/simgrid",
	"internal/simulation/pace internal/simulation/gain internal/simulation/forwarding internal/input/network",
	"subgrid broker broker/economy broker/tasks nodes/policy nodes/policy/capacity",
	"internal/input/config internal/simulation/topology internal/story",
	"configs internal/input/workload internal/input/series internal/machines/cluster internal/simulation/external",
	"internal/results internal/story/diagram",
	"internal/script",
	"internal/simulation internal/input/traces internal/results/audit",
	". internal/machines/remote",
	"transcript internal/experiment",
	"internal/results/report internal/experiment/repeat",
	"cmd",
	"cmd/gridweave internal/endtoend internal/machines/cluster/frame/generate",
	"internal/tools/benchmark internal/tools/outside internal/tools/release internal/tools/toy",
}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.Contains(strings.Fields(layer), filepath.ToSlash(dir))
	})
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/gridweave/gridweave"
	t.Chdir("../..")
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if dir == "examples" || dir != "." && strings.ContainsAny(entry.Name()[:1], "._") { // the examples are another module
			return fs.SkipDir
		}
		p, _ := build.ImportDir(dir, 0) // a folder without Go files has no imports
		if len(p.GoFiles) > 0 && layerOf(dir) < 0 {
			t.Errorf("%s is in no layer", dir)
		}
		for _, path := range p.Imports {
			if rest, ours := strings.CutPrefix(path, module); ours {
				imported := filepath.ToSlash(filepath.Join(".", rest))
				// Only what runs a model may know how it is hosted.
				runsModels := dir == "internal/simulation" || dir == "internal/machines/remote"
				if layerOf(imported) >= layerOf(dir) || imported == "actors" && !runsModels {
					t.Errorf("%s imports %s", dir, imported)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
