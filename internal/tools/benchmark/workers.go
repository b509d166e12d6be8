package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// onWorkers runs a command on so many new workers. Every process has one thread, and each worker a
// core of its own where taskset can give it one. The memory is the largest worker's.
func (b *bench) onWorkers(workers int, c command) command {
	c = c.onCores(1)
	c.workers = workers
	return c
}

// startWorkers returns the flags by which to use them. Stop returns the peak memory of the largest.
func (b *bench) startWorkers(count int) (flags []string, stop func() (megabytes float64)) {
	var addresses []string
	var stops []func() float64
	for i := range count {
		args := []string{b.product, "worker", "--listen", "127.0.0.1:0", "--until-stdin-closes"}
		if _, err := exec.LookPath("taskset"); err == nil {
			args = append([]string{"taskset", "-c", fmt.Sprint(i % runtime.NumCPU())}, args...)
		}
		worker := exec.Command(args[0], args[1:]...)
		worker.Env = append(os.Environ(), "GOMAXPROCS=1")
		stdin, inErr := worker.StdinPipe()
		output, outErr := worker.StdoutPipe()
		b.fail(errors.Join(inErr, outErr, worker.Start()))
		if b.err != nil {
			break
		}
		stops = append(stops, func() float64 {
			b.fail(errors.Join(stdin.Close(), worker.Wait()))
			return peakMegabytes(worker.ProcessState)
		})
		line, err := bufio.NewReader(output).ReadString('\n')
		b.fail(err)
		if err == nil {
			addresses = append(addresses, strings.Fields(line)[2])
		}
	}
	return []string{"--join", strings.Join(addresses, ","), "--workers", fmt.Sprint(count)}, func() (megabytes float64) {
		for _, stop := range stops {
			megabytes = max(megabytes, stop())
		}
		return megabytes
	}
}

func (b *bench) sweepOnWorkers() []finding {
	c := b.medians(b.repeats, b.onWorkers(1, b.study()), b.onWorkers(2, b.study()))
	return []finding{faster(": 2 workers against 1", c[0], c[1], 1.8)}
}

func (b *bench) periodOnWorkers() []finding {
	workload, _ := b.synthetic(10_000, 100, 0.85)
	run := b.gridweave(torus(10_000, "50ms", "period: 30s", workload), 0)
	c := b.medians(b.repeats, run.onCores(1), b.onWorkers(2, run))
	return []finding{faster(": 2 workers against one process", c[0], c[1], 1.3)}
}

// thinOnWorkers has windows with next to nothing in them, and so shows what one costs.
func (b *bench) thinOnWorkers() []finding {
	workload, _ := b.synthetic(16, 300, 0.85)
	run := b.command("run", torus(16, "50ms", "", workload), "--report", "never")
	c := b.medians(b.repeats, run.onCores(1), b.onWorkers(2, run))
	windows := b.windowsOfLastRun()
	return []finding{{measured: fmt.Sprintf("%.2f s on 2 workers against %.2f s: %.0f µs for each of %d windows",
		c[1].wall, c[0].wall, 1e6*(c[1].wall-c[0].wall)/float64(windows), windows)}}
}

func (b *bench) memoryOnWorkers() []finding {
	workload, _ := b.synthetic(100_000, 20, 0.85)
	run := b.gridweave(torus(100_000, "50ms", "period: 30s", workload), 0)
	c := b.medians(1, run.onCores(1), b.onWorkers(2, run))
	share := c[1].memory / c[0].memory
	measured := fmt.Sprintf("%.0f MB against %.0f MB: %.0f%%", c[1].memory, c[0].memory, 100*share)
	return []finding{judge(": each of 2 workers", measured, "at most 65%", share <= 0.65)}
}
