// Benchmark measures the whole program against the yardstick, and prints the table of
// docs/performance.md. Run it from the repository's root, on Linux or macOS, with nothing else running:
//
//	go run ./internal/tools/benchmark [-repeats 5] [-only REGEXP]
//
// It generates its inputs. The yardstick and the real traces come from the folder that GRIDWEAVE_DATA
// names; without them, it measures what it can.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

func main() {
	repeats := flag.Int("repeats", 5, "take the median of so many runs")
	only := flag.String("only", "", "measure only the rows whose names match this")
	flag.Parse()
	log.SetFlags(0)
	if err := run(max(*repeats, 1), *only); err != nil {
		log.Fatal(err)
	}
}

// A bench is the programs, and a folder for their inputs and outputs.
type bench struct {
	dir, data          string
	product, yardstick string // the second is "" if there is none
	repeats            int
	err                error // the first error; after it, no more programs are measured
}

func run(repeats int, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "gridweave-benchmark-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	b := &bench{dir: dir, data: os.Getenv("GRIDWEAVE_DATA"), repeats: repeats}
	b.product = b.build("gridweave", "./cmd/gridweave")
	if b.data != "" {
		b.yardstick = b.build("yardstick", filepath.Join(b.data, "yardstick"))
	}
	fmt.Println("| Row | Work | Measured | Target | Met |\n|---|---|---|---|---|")
	for _, r := range rows {
		if !wanted.MatchString(r.name) {
			continue
		}
		findings := []finding{{measured: "skipped: it needs GRIDWEAVE_DATA"}}
		if !r.needsData || b.data != "" {
			findings = r.measure(b)
		}
		if b.err != nil {
			return fmt.Errorf("%s: %w", r.name, b.err)
		}
		for _, f := range findings {
			fmt.Printf("| %s | %s | %s | %s | %s |\n", r.name, r.work+f.variant, f.measured, f.target, f.met)
		}
	}
	return nil
}

func (b *bench) build(name, source string) string {
	program := filepath.Join(b.dir, name)
	if out, err := exec.Command("go", "build", "-C", source, "-o", program, ".").CombinedOutput(); err != nil {
		b.fail(fmt.Errorf("building %s: %w: %s", source, err, out))
	}
	return program
}

func (b *bench) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}
