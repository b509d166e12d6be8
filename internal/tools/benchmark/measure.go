package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// A command is one side of a comparison.
type command struct {
	args    []string
	env     []string
	workers int
}

// A cost is what one whole process took, and its workers if it had any.
type cost struct {
	wall, cpu float64 // seconds
	memory    float64 // megabytes at the peak, in the largest process

	busiestWorker, allWorkers float64 // seconds of CPU
}

// gridweave runs a scenario, with all files written. Shards is 0 for automatic.
func (b *bench) gridweave(scenario string, shards int) command {
	return b.command("run", scenario, "--shards", fmt.Sprint(shards))
}

func (b *bench) command(name, scenario string, flags ...string) command {
	file, err := os.CreateTemp(b.dir, "*.yaml")
	if err != nil {
		b.fail(err)
		return command{}
	}
	_, err = file.WriteString(scenario)
	b.fail(errors.Join(err, file.Close()))
	args := []string{b.product, name, file.Name(), "--quiet", "-o", filepath.Join(b.dir, "output")}
	return command{args: append(args, flags...)}
}

func (c command) onCores(n int) command {
	return command{args: c.args, env: []string{fmt.Sprint("GOMAXPROCS=", n)}}
}

// medians runs the commands in turn, so that a slow spell of the machine falls on all alike.
func (b *bench) medians(repeats int, commands ...command) []cost {
	samples := make([][]cost, len(commands))
	for range repeats {
		for i, c := range commands {
			samples[i] = append(samples[i], b.once(c))
		}
	}
	var medians []cost
	for _, s := range samples {
		median := func(of func(cost) float64) float64 {
			slices.SortFunc(s, func(x, y cost) int { return cmp.Compare(of(x), of(y)) })
			return of(s[len(s)/2])
		}
		medians = append(medians, cost{
			wall:   median(func(c cost) float64 { return c.wall }),
			cpu:    median(func(c cost) float64 { return c.cpu }),
			memory: median(func(c cost) float64 { return c.memory }),

			busiestWorker: median(func(c cost) float64 { return c.busiestWorker }),
			allWorkers:    median(func(c cost) float64 { return c.allWorkers }),
		})
	}
	return medians
}

func (b *bench) once(c command) cost {
	printed := filepath.Join(b.dir, "printed")
	b.fail(errors.Join(os.RemoveAll(filepath.Join(b.dir, "output")), os.RemoveAll(printed)))
	if c.workers == 0 {
		return b.runInto(printed, c)
	}
	flags, stop := b.startWorkers(c.workers)
	c.args = slices.Concat(c.args, flags)
	spent := b.runInto(printed, c)
	for _, worker := range stop() {
		spent.memory = max(spent.memory, worker.memory)
		spent.busiestWorker = max(spent.busiestWorker, worker.cpu)
		spent.allWorkers += worker.cpu
	}
	return spent
}

func (b *bench) windowsOfLastRun() int {
	var run struct{ Windows int }
	text, err := os.ReadFile(filepath.Join(b.dir, "output", "run.json"))
	b.fail(errors.Join(err, json.Unmarshal(text, &run)))
	return run.Windows
}

func (b *bench) runInto(path string, c command) cost {
	out, err := os.Create(path)
	b.fail(err)
	if b.err != nil {
		return cost{}
	}
	defer out.Close()
	var stderr bytes.Buffer
	process := exec.Command(c.args[0], c.args[1:]...)
	process.Env = append(os.Environ(), c.env...)
	process.Stdout = out
	process.Stderr = &stderr
	started := time.Now()
	if err := process.Run(); err != nil {
		b.fail(fmt.Errorf("%q: %w: %s", c.args, err, &stderr))
		return cost{}
	}
	spent := costOf(process.ProcessState)
	spent.wall = time.Since(started).Seconds()
	return spent
}

func costOf(state *os.ProcessState) cost {
	return cost{cpu: (state.UserTime() + state.SystemTime()).Seconds(), memory: peakMegabytes(state)}
}

// peakMegabytes finds the field by name, so that this also builds where there is none.
func peakMegabytes(state *os.ProcessState) float64 {
	peak := reflect.ValueOf(state.SysUsage()).Elem().FieldByName("Maxrss")
	switch {
	case !peak.IsValid():
		return 0
	case runtime.GOOS == "darwin":
		return float64(peak.Int()) / 1e6
	}
	return float64(peak.Int()) * 1024 / 1e6
}

// keepOthersBusy occupies every core but one until the returned function is called.
func keepOthersBusy() (stop func()) {
	stopped := new(atomic.Bool)
	for range runtime.NumCPU() - 1 {
		go func() {
			for !stopped.Load() { //nolint:revive // spinning is the point
			}
		}()
	}
	return func() { stopped.Store(true) }
}
