package cmd

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"gridweave": func() { Main() },
		"extended":  func() { Main(countingScheme) },
		"stuck":     func() { Main(stuckScheme) },
		"boasting":  func() { Main(boastingScheme) },
		"small":     func() { mainWithMemory(1e6) },
	})
}

var commands = map[string]func(*testscript.TestScript, bool, []string){
	"exits": exits, "replace": replace, "keep-lines": keepLines, "await": awaitFile,
	"interrupt":        stopWith(os.Interrupt, "130", (*testscript.TestScript).Stderr),
	"interrupt-unread": stopWith(os.Interrupt, "130", fullPipe),
	"terminate":        stopWith(syscall.SIGTERM, "130", (*testscript.TestScript).Stderr),
	"kill-at":          stopWith(os.Kill, "-1", (*testscript.TestScript).Stderr),
}

// TestScripts runs the transcripts in testdata against the real program.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: commands})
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

// stopWith returns a command that runs a program, signals it once a file matches the pattern, and
// checks its status: "interrupt PATTERN gridweave run x".
func stopWith(
	signal os.Signal, status string, stderr func(*testscript.TestScript) io.Writer,
) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute) // so that a program that hangs fails the test
		defer cancel()
		program := exec.CommandContext(ctx, args[1], args[2:]...)
		program.Dir = ts.MkAbs(".")
		program.Env = append(os.Environ(), "TMPDIR="+ts.Getenv("TMPDIR"))
		program.Stderr = stderr(ts)
		ts.Check(program.Start())
		appeared := await(ts.MkAbs(args[0]))
		ts.Check(program.Process.Signal(signal))
		expectStatus(ts, program.Wait(), status)
		if !appeared {
			ts.Fatalf("%s never appeared", args[0])
		}
	}
}

// fullPipe returns a pipe that nobody reads, and that takes no more.
func fullPipe(ts *testscript.TestScript) io.Writer {
	r, w, err := os.Pipe()
	ts.Check(err)
	ts.Defer(func() { ts.Check(errors.Join(r.Close(), w.Close())) })
	for written := 0; written == 0; {
		ts.Check(w.SetWriteDeadline(time.Now().Add(10 * time.Millisecond)))
		written, _ = w.Write(make([]byte, 4<<20)) // it fails once the pipe is full
	}
	return w
}

// replace changes a text that a file must have: "replace FILE OLD NEW".
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o666))
}

// keepLines cuts a file at the end of a line: "keep-lines 3 FILE".
func keepLines(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.SplitAfter(ts.ReadFile(args[1]), "\n")[:must(strconv.Atoi(args[0]))]
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.Join(lines, "")), 0o666))
}

// awaitFile waits until a file matches a pattern: "await PATTERN". With "!", it requires that none does.
func awaitFile(ts *testscript.TestScript, negated bool, args []string) {
	if !negated && !await(ts.MkAbs(args[0])) {
		ts.Fatalf("%s never appeared", args[0])
	}
	if found, _ := filepath.Glob(ts.MkAbs(args[0])); negated && len(found) > 0 {
		ts.Fatalf("there is %s", found[0])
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
