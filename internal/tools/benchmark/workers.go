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
// core of its own where taskset can give it one.
func (b *bench) onWorkers(workers int, c command) command {
	c = c.onCores(1)
	c.workers = workers
	return c
}

// startWorkers returns the flags by which to use them. Stop returns what each has cost.
func (b *bench) startWorkers(count int) (flags []string, stop func() []cost) {
	var addresses []string
	var stops []func() cost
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
		stops = append(stops, func() cost {
			b.fail(errors.Join(stdin.Close(), worker.Wait()))
			return costOf(worker.ProcessState)
		})
		line, err := bufio.NewReader(output).ReadString('\n')
		b.fail(err)
		if err == nil {
			addresses = append(addresses, strings.Fields(line)[2])
		}
	}
	return []string{"--join", strings.Join(addresses, ","), "--workers", fmt.Sprint(count)}, func() (costs []cost) {
		for _, stop := range stops {
			costs = append(costs, stop())
		}
		return costs
	}
}

func (b *bench) sweepOnWorkers() []finding {
	c := b.medians(b.repeats, b.onWorkers(1, b.study()), b.onWorkers(2, b.study()))
	return []finding{faster(": 2 workers against 1", c[0], c[1], 1.8)}
}

func (b *bench) periodOnWorkers() []finding {
	c := b.partitioned(10_000, 100, 2)
	return []finding{
		faster(": 2 workers against one process", c[0], c[1], 1.4),
		share(": the client's CPU", c[1].cpu, c[0].cpu, "s", 0.1),
		b.breakdown(": CPU", c[1]),
	}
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

// wideOnWorkers has more workers than a small machine has cores, so the busiest process's CPU time stands for the wall time.
func (b *bench) wideOnWorkers() []finding {
	c := b.partitioned(100_000, 30, 2, 8)
	alone, two, eight := c[0], c[1], c[2]
	return []finding{
		faster(": 2 workers against one process", alone, two, 1),
		b.breakdown(": 2 workers' CPU", two),
		share(": 8 workers, the busiest process's CPU", max(eight.cpu, eight.busiestWorker), alone.cpu, "s", 0.2),
		share(": 8 workers, the largest process's memory", eight.memory, alone.memory, "MB", 0.25),
		b.breakdown(": 8 workers' CPU", eight),
	}
}

// partitioned returns the costs of a periodic grid in one process, and then on each number of workers.
func (b *bench) partitioned(nodes, jobsEach int, workers ...int) []cost {
	workload, _ := b.synthetic(nodes, jobsEach, 0.85)
	run := b.gridweave(torus(nodes, "50ms", "period: 30s", workload), 0)
	commands := []command{run.onCores(1)}
	for _, count := range workers {
		commands = append(commands, b.onWorkers(count, run))
	}
	return b.medians(b.repeats, commands...)
}

func share(variant string, part, whole float64, unit string, most float64) finding {
	measured := fmt.Sprintf("%.4g %s against %.4g %s: %.1f%%", part, unit, whole, unit, 100*part/whole)
	return judge(variant, measured, fmt.Sprintf("at most %.0f%%", 100*most), part <= most*whole)
}

// breakdown gives the figures from which the manual works out what more machines would do.
func (b *bench) breakdown(variant string, c cost) finding {
	return finding{variant: variant, measured: fmt.Sprintf("client %.2f s, busiest worker %.2f s, all workers %.2f s; %d windows",
		c.cpu, c.busiestWorker, c.allWorkers, b.windowsOfLastRun())}
}
