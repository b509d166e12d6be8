//go:build unix

package cmd

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// A process is a gridweave that a test has started, and ends.
type process struct {
	*testing.T
	*exec.Cmd
	address string // of a worker

	mutex  sync.Mutex
	output bytes.Buffer
	ended  chan struct{}
}

func (p *process) Write(text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.Write(text)
}

func (p *process) String() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.String()
}

func startProgram(t *testing.T, program, dir, args string) *process {
	p := &process{T: t, Cmd: exec.CommandContext(t.Context(), program, strings.Fields(args)...), ended: make(chan struct{})}
	p.Dir = dir
	p.Stdout, p.Stderr = p, p
	p.Env = []string{"TMPDIR=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
	must(0, p.Start())
	go func() {
		_ = p.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		<-p.ended
		if t.Failed() || strings.Contains(p.String(), "DATA RACE") {
			t.Errorf("gridweave %s said:\n%v", args, p)
		}
	})
	return p
}

// says waits for a pattern, and returns its last group.
func (p *process) says(pattern string) string {
	p.Helper()
	for deadline := time.After(2 * time.Minute); ; {
		var over bool
		select {
		case <-p.ended:
			over = true
		case <-deadline:
			over = true
		case <-time.After(5 * time.Millisecond):
		}
		if found := regexp.MustCompile(pattern).FindStringSubmatch(p.String()); found != nil {
			return found[len(found)-1]
		} else if over {
			p.Fatalf("it never said %s", pattern)
		}
	}
}

func (p *process) exits(status int, patterns ...string) {
	p.Helper()
	select {
	case <-p.ended:
	case <-time.After(2 * time.Minute):
		p.Fatal("it hangs")
	}
	if p.ProcessState.ExitCode() != status {
		p.Fatalf("the status is %d, want %d", p.ProcessState.ExitCode(), status)
	}
	for _, pattern := range patterns {
		p.says(pattern)
	}
}

func (p *process) signal(s os.Signal) { must(0, p.Process.Signal(s)) }

// A testBed is a folder with a scenario, and workers that share no folder with it.
type testBed struct {
	*testing.T
	dir     string
	workers []*process
}

func newTestBed(t *testing.T, files map[string]string) *testBed {
	t.Parallel()
	s := &testBed{T: t, dir: t.TempDir()}
	for name, text := range files {
		must(0, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666))
	}
	return s
}

func (s *testBed) start(args string) *process { return startProgram(s.T, "gridweave", s.dir, args) }

func (s *testBed) join() string { return " --join " + s.workers[0].address }

func (s *testBed) addWorker(flags string) *process { return s.addProgram("gridweave", flags) }

func (s *testBed) addProgram(program, flags string) *process {
	if len(s.workers) > 0 {
		flags += s.join()
	}
	w := startProgram(s.T, program, s.TempDir(), "worker --listen 127.0.0.1:0 --slots 1 --log-level info "+flags)
	w.address = w.says(`Serving at (\S+)`)
	s.workers = append(s.workers, w)
	return w
}

// expectSame compares all the files of two folders but run.json, which may differ.
func (s *testBed) expectSame(a, b string) {
	s.Helper()
	contents := func(dir string) map[string]string {
		all, folder := map[string]string{}, os.DirFS(filepath.Join(s.dir, dir))
		return must(all, fs.WalkDir(folder, ".", func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && e.Name() != "run.json" {
				all[path] = string(must(fs.ReadFile(folder, path)))
			}
			return err
		}))
	}
	if first := contents(a); len(first) < 4 || !maps.Equal(first, contents(b)) {
		s.Errorf("%s and %s differ", a, b)
	}
}

// awaitRows returns once a run that is under way has written some rows of jobs.csv.
func (s *testBed) awaitRows(dir string) {
	s.Helper()
	for range 12_000 {
		for _, path := range must(filepath.Glob(filepath.Join(s.dir, dir, "*", "jobs.csv"))) {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				return
			}
		}
		time.Sleep(5 * time.Millisecond)
	}
	s.Fatal("no rows came")
}

// A relay forwards connections to a port on loopback, and can cut them.
type relay struct {
	net.Listener
	mutex       sync.Mutex
	target      string
	connections []net.Conn
	refusing    bool
}

func newRelay(t *testing.T) *relay {
	r := &relay{Listener: must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))}
	vacant := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	r.target = vacant.Addr().String()
	must(0, vacant.Close())
	t.Cleanup(func() { _ = r.Close() })
	go func() {
		for in, err := r.Accept(); err == nil; in, err = r.Accept() {
			if out, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.target); err == nil {
				r.mutex.Lock()
				r.connections = append(r.connections, in, out)
				if r.refusing {
					_, _ = in.Close(), out.Close()
				}
				r.mutex.Unlock()
				go func() { _, _ = io.Copy(in, out) }()
				go func() { _, _ = io.Copy(out, in) }()
			}
		}
	}()
	return r
}

func (r *relay) flags() string {
	_, port, _ := net.SplitHostPort(r.target)
	return "--transport-port " + port + " --transport-address " + r.Addr().String()
}

func (r *relay) cut() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, c := range r.connections {
		_ = c.Close()
	}
}

// cutAllButTheFirst also refuses new connections. In a partitioned run the first is the client's.
func (r *relay) cutAllButTheFirst() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.refusing = true
	for _, c := range r.connections[2:] {
		_ = c.Close()
	}
}
