package cmd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/shutdown"
)

// localWorkers are worker processes that this one has started for itself, on loopback and with a
// secret of their own.
type localWorkers struct {
	secret, scratch string
	addresses       []string
	processes       []*exec.Cmd
	stdouts         []io.Reader
	stdins          []io.Closer // a worker exits when its input closes, which happens however this process ends
	stop            func()      // ends the workers and removes their files
}

const mostLocalWorkers = 256

func startWorkers(ctx context.Context, a *app, count int) (*localWorkers, error) {
	if count > mostLocalWorkers {
		return nil, config.Invalidf(fmt.Sprint("--workers ", count),
			"at most %d are started on one machine; ask for fewer, or add --join", mostLocalWorkers)
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	l := &localWorkers{secret: cluster.NewSecret()}
	if l.scratch, err = os.MkdirTemp("", "gridweave-workers-"); err != nil {
		return nil, err
	}
	l.stop = shutdown.Defer(l.end)
	for range count {
		process := exec.CommandContext(context.WithoutCancel(ctx), program, "worker",
			"--listen", "127.0.0.1:0", "--"+untilStdinClosesFlag, "--scratch", l.scratch, "--settings", os.DevNull,
			"--log-level", a.log.Level().String(), "--slots", fmt.Sprint(max(runtime.GOMAXPROCS(0)/count, 1)))
		isSetting := func(entry string) bool { return strings.HasPrefix(entry, envPrefix+"_") }
		process.Env = append(slices.DeleteFunc(os.Environ(), isSetting), envPrefix+"_SECRET="+l.secret)
		process.Stderr = a.stderr
		if err := shutdown.Hold(func() error { return l.start(process) }); err != nil {
			return l, fmt.Errorf("starting a worker: %w", err)
		}
	}
	for _, output := range l.stdouts {
		line, err := bufio.NewReader(output).ReadString('\n')
		address, ok := strings.CutPrefix(line, servingAt)
		if err != nil || !ok {
			return l, fmt.Errorf("a worker did not start, and said %q", line)
		}
		l.addresses = append(l.addresses, strings.Fields(address)[0])
	}
	return l, nil
}

func (l *localWorkers) start(process *exec.Cmd) error {
	stdin, err := process.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	l.processes = append(l.processes, process)
	l.stdins = append(l.stdins, stdin)
	l.stdouts = append(l.stdouts, stdout)
	return nil
}

// end stops the workers, and kills those that take too long.
func (l *localWorkers) end() {
	for _, stdin := range l.stdins {
		_ = stdin.Close()
	}
	overdue := time.AfterFunc(killGrace, func() {
		for _, process := range l.processes {
			_ = process.Process.Kill()
		}
	})
	defer overdue.Stop()
	for _, process := range l.processes {
		_ = process.Wait() // a worker's failure has already been reported
	}
	_ = os.RemoveAll(l.scratch) // a worker that was killed has left its files there
}
