// Package outside gives tests the data that the project may not ship: real traces, other
// simulators' schedules, and the yardstick. They are in the folder that GRIDWEAVE_DATA names.
package outside

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Path returns a path among the data, or skips the test if there is none.
func Path(t *testing.T, parts ...string) string {
	t.Helper()
	root := os.Getenv("GRIDWEAVE_DATA")
	if root == "" {
		t.Skip("GRIDWEAVE_DATA is not set, so the real traces are not at hand")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

// A Yardstick is the reference program. It makes workloads, and computes what distributed
// backfilling should give with no messages.
type Yardstick string

// BuildYardstick compiles the program.
func BuildYardstick(t *testing.T) Yardstick {
	t.Helper()
	program := filepath.Join(t.TempDir(), "yardstick.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-C", Path(t, "yardstick"), "-o", program, ".")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return Yardstick(program)
}

// Output runs a command and returns the path of what it printed.
func (y Yardstick) Output(t *testing.T, command string, paths ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "output")
	out, err := exec.CommandContext(t.Context(), string(y), append(strings.Fields(command), paths...)...).Output()
	if err == nil {
		err = os.WriteFile(path, out, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
