package gridweave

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
	"internal/benchmark internal/release internal/outside internal/portable internal/human internal/quantity internal/cluster/frame internal/cluster/frame/generate",
	"clock",
	"energy nodes/profile internal/actors internal/toy internal/pace internal/outage internal/sheet internal/wire",
	"nodes internal/simgrid",
	"subgrid broker broker/economy nodes/policy/internal/project internal/topology internal/config internal/story",
	"configs nodes/policy nodes/policy/capacity internal/workload internal/series internal/cluster internal/external",
	"internal/results",
	"internal/simulation internal/traces internal/audit",
	". internal/remote",
	"internal/experiment",
	"internal/report internal/repeat",
	"cmd",
	"cmd/gridweave",
}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), filepath.ToSlash(dir)) })
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/gridweave/gridweave"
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
				if layerOf(imported) >= layerOf(dir) || imported == "internal/actors" && dir != "internal/simulation" && dir != "internal/remote" {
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
