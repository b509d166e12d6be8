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
)

// localWorkers are worker processes that this one has started for itself, on loopback and with a
// secret of their own.
type localWorkers struct {
	secret, scratch string
	addresses       []string
	processes       []*exec.Cmd
	lifelines       []io.Closer // their standard inputs, which close however this process ends
}

const mostLocalWorkers = 256

func startWorkers(ctx context.Context, a *app, count int) (*localWorkers, error) {
	if count > mostLocalWorkers {
		return nil, config.Invalidf(fmt.Sprint("--workers ", count), "at most %d are started on one machine; ask for fewer, or add --join", mostLocalWorkers)
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	l := &localWorkers{secret: cluster.NewSecret()}
	if l.scratch, err = os.MkdirTemp("", "gridweave-workers-"); err != nil {
		return nil, err
	}
	var outputs []io.Reader
	for range count {
		process := exec.CommandContext(context.WithoutCancel(ctx), program, "worker", "--listen", "127.0.0.1:0", "--"+lifelineFlag,
			"--scratch", l.scratch, "--settings", os.DevNull, "--log-level", a.log.Level().String(), "--slots", fmt.Sprint(max(runtime.GOMAXPROCS(0)/count, 1)))
		process.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, envPrefix+"_") })
		process.Env, process.Stderr = append(process.Env, envPrefix+"_SECRET="+l.secret), a.stderr
		lifeline, err := process.StdinPipe()
		if err != nil {
			return l, err
		}
		output, err := process.StdoutPipe()
		if err == nil {
			err = process.Start()
		}
		if err != nil {
			return l, fmt.Errorf("starting a worker: %w", err)
		}
		l.processes, l.lifelines, outputs = append(l.processes, process), append(l.lifelines, lifeline), append(outputs, output)
	}
	for _, output := range outputs {
		line, err := bufio.NewReader(output).ReadString('\n')
		address, ok := strings.CutPrefix(line, servingAt)
		if err != nil || !ok {
			return l, fmt.Errorf("a worker did not start, and said %q", line)
		}
		l.addresses = append(l.addresses, strings.Fields(address)[0])
	}
	return l, nil
}

// stop does nothing if there are none.
func (l *localWorkers) stop() {
	if l == nil {
		return
	}
	for _, lifeline := range l.lifelines {
		_ = lifeline.Close()
	}
	overdue := time.AfterFunc(3*time.Second, func() {
		for _, process := range l.processes {
			_ = process.Process.Kill()
		}
	})
	defer overdue.Stop()
	for _, process := range l.processes {
		_ = process.Wait() // whatever became of it has been told
	}
	_ = os.RemoveAll(l.scratch) // one that was killed has left its own
}
