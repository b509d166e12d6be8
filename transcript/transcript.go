// Package transcript tests a brokering scheme's protocol against text files.
//
// A file holds a tiny scenario, a line of four dashes, and then all that is to happen in its run:
//
//	# A job that is too wide for its own node goes to the neighbour.
//	nodes: [{name: a}, {name: b, cores: 2}]
//	topology: {latency: 1s}
//	brokering: {kind: sender-initiated}
//	workloads: [{node: a, jobs: [{cores: 2, run_time: 10}]}]
//	----
//	0s   a gets w0!1
//	0s   a -> b  poll Job=w0!1 (arrives 1s)
//	1s   b -> a  answer Job=w0!1 Node=b Forecast={Free=[2@1s]} (arrives 2s)
//	2s   a -> b  transfer Job=w0!1 Arrival=3s Promised=13s (arrives 3s)
//	3s   b starts w0!1
//	13s  b completes w0!1
//
// A message stands at the time when it was sent, with its exported fields but for the empty and zero
// ones, or with what its String method returns. A schedule's free cores read as "2@10s", for two
// from 10 s on, and a booking as "w0!1@10s", for its reserved start. Acknowledgements and repeated
// copies are not listed, nor are background messages still on their way when the run ends.
//
// A message that could not cross to a worker fails the test: one whose type the scheme does not list in its
// Messages, or that has an unexported field.
//
// To write or renew the expected lines, run the tests with UPDATE_TRANSCRIPTS=1 in the environment.
// Then read the difference, since it is the change in the protocol.
package transcript

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
)

const (
	separator      = "\n----\n"
	updateVariable = "UPDATE_TRANSCRIPTS"
)

// Run checks each file that matches a pattern, such as "testdata/*.txt", in a subtest of its own.
// The scenarios may name the built-in policies and schemes, and the given ones.
func Run(t *testing.T, pattern string, extensions ...gridweave.Extension) {
	t.Helper()
	catalog, err := gridweave.NewCatalog(extensions...)
	if err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %q; give a pattern such as \"testdata/*.txt\"", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if err := check(t.Context(), path, catalog, os.Getenv(updateVariable) == "1"); err != nil {
				t.Error(err)
			}
		})
	}
}

// check runs a file's scenario, and compares what happened with the file or, to update it, writes that there.
func check(ctx context.Context, path string, catalog *gridweave.Catalog, update bool) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := strings.TrimRight(strings.ReplaceAll(string(file), "\r\n", "\n"), " \n") + "\n"
	source, expected, _ := strings.Cut(text, separator)
	scenario, err := config.Parse(path, []byte(source))
	if err != nil {
		return err
	}
	actual, err := simulation.Transcribe(ctx, scenario, simulation.Options{Catalog: (*simulation.Catalog)(catalog)})
	switch {
	case err != nil || actual == expected:
		return err
	case update:
		return os.WriteFile(path, []byte(strings.TrimSuffix(source, "\n")+separator+actual), 0o666)
	}
	return fmt.Errorf("the run differs from its transcript; if the run is right, test again with %s=1\n%s",
		updateVariable, diff.Diff(path, []byte(expected), "the run", []byte(actual)))
}
