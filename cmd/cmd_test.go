package cmd

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gridweave": func() { Main() }})
}

// TestScripts runs the transcripts in testdata against the real program.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"exits": exits, "interrupt": interrupt,
	}})
}

// exits runs a program and checks its status: "exits 2 gridweave run x".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	expectStatus(ts, ts.Exec(args[1], args[2:]...), args[0])
}

func expectStatus(ts *testscript.TestScript, err error, want string) {
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != want {
		ts.Fatalf("the program ended with %v, want status %s", err, want)
	}
}

// interrupt runs a program, presses Ctrl-C once a file matches the pattern, and checks that the
// status is 130: "interrupt PATTERN gridweave run x".
func interrupt(ts *testscript.TestScript, _ bool, args []string) {
	program := exec.CommandContext(context.Background(), args[1], args[2:]...)
	program.Dir, program.Stderr = ts.MkAbs("."), ts.Stderr()
	ts.Check(program.Start())
	appeared := await(ts.MkAbs(args[0]))
	ts.Check(program.Process.Signal(os.Interrupt))
	expectStatus(ts, program.Wait(), "130")
	if !appeared {
		ts.Fatalf("%s never appeared", args[0])
	}
}

func await(pattern string) bool {
	for range 6000 {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}
