package gridweave

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// layers ranks the packages. One may import only those of a lower rank.
var layers = map[string]int{
	"internal/benchmark": 0, "internal/outside": 0, "internal/portable": 0, "internal/human": 0, "internal/quantity": 0,
	"clock":  1,
	"energy": 2, "nodes/profile": 2, "internal/toy": 2, "internal/pace": 2, "internal/outage": 2, "internal/sheet": 2, "internal/simgrid": 3, "internal/wire": 2,
	"internal/cluster/frame": 0, "internal/cluster/frame/generate": 0,
	"actors":                        2, // so it knows no grids
	"nodes":                         3,
	"nodes/policy/internal/project": 4, "broker/economy": 4,
	"nodes/policy": 5, "nodes/policy/capacity": 5, "subgrid": 4, "broker": 4, "subgrid/topology": 4, "configs": 4, "internal/story": 4,
	"internal/workload": 5, "internal/series": 5, "internal/cluster": 5, "internal/external": 5,
	"internal/results": 6, "internal/traces": 7,
	".":                   7,
	"internal/remote":     8,
	"internal/experiment": 9,
	"internal/audit":      8,
	"internal/report":     10, "internal/repeat": 10,
	"cmd":           11,
	"cmd/gridweave": 12,

	"internal/release": 0,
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
		rank, ranked := layers[filepath.ToSlash(dir)]
		if len(p.GoFiles) > 0 && !ranked {
			t.Errorf("%s has no rank", dir)
		}
		for _, path := range p.Imports {
			if rest, ours := strings.CutPrefix(path, module); ours {
				imported := filepath.ToSlash(filepath.Join(".", rest))
				if layers[imported] >= rank || imported == "actors" && dir != "." && dir != "internal/remote" {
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
