package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
)

// A row is one piece of work.
type row struct {
	name, work string
	needsData  bool // whether it needs a real trace
	measure    func(*bench) []finding
}

// A finding is one line of the table.
type finding struct {
	variant, measured, target, met string
}

func judge(variant, measured, target string, met bool) finding {
	return finding{variant, measured, target, map[bool]string{true: "yes", false: "**no**"}[met]}
}

func faster(variant string, slow, fast cost, least float64) finding {
	speedup := slow.wall / fast.wall
	measured := fmt.Sprintf("%.1f s against %.1f s: %.2f x as fast", fast.wall, slow.wall, speedup)
	return judge(variant, measured, fmt.Sprintf("at least %.3g x", least), speedup >= least)
}

var rows = []row{
	{"easy", "1 node, 1,000,000 jobs, `easy`", false, func(b *bench) []finding {
		workload, path := b.synthetic(1, 1_000_000, 0.85)
		return b.againstYardstick(cluster("hosts: 16, cores: 4, policy: easy", workload), "-policy easy", path, 2)
	}},
	{"ctc", "CTC-SP2, `conservative`", true, func(b *bench) []finding {
		path := filepath.Join(b.data, "traces", "CTC-SP2-sc15.swf.gz")
		scenario := cluster("hosts: 169, cores: 2", fileWorkload(path))
		return b.againstYardstick(scenario, "-policy conservative -cores 338", path, 1.5)
	}},
	{"grid-100", "100 nodes x 10,000 jobs, `subgrid`", false, func(b *bench) []finding { return b.grid(10, 10_000, 1.7) }},
	{"gpus", "the same with 8 GPUs on each node, and one for each job", false, (*bench).gpus},
	{"grid-10k", "10,000 nodes x 100 jobs, `subgrid`", false, func(b *bench) []finding { return b.grid(100, 100, 2.7) }},
	{"central", "100 nodes x 2,000 jobs at load 0.7", false, func(b *bench) []finding {
		workload, _ := b.synthetic(100, 2000, 0.7)
		central := b.gridweave(torus(100, "50ms", "kind: central", workload), 1)
		subgrid := b.gridweave(torus(100, "50ms", "", workload), 1)
		c := b.medians(b.repeats, central, subgrid)
		measured := fmt.Sprintf("`central` %.2f s, `subgrid` %.2f s of CPU: %.2f x", c[0].cpu, c[1].cpu, c[0].cpu/c[1].cpu)
		return []finding{judge("", measured, "at most 5 x", c[0].cpu <= 5*c[1].cpu)}
	}},
	{"ricc-easy", "RICC, `easy`", true, func(b *bench) []finding {
		path := b.ricc(math.MaxInt)
		scenario := cluster(riccNode+", policy: easy", fileWorkload(path))
		return b.againstYardstick(scenario, fmt.Sprint("-policy easy -cores ", riccCores), path, 2)
	}},
	{"ricc-25k", "RICC's first 25,000 jobs, `conservative`", true, func(b *bench) []finding {
		path := b.ricc(25_000)
		scenario := cluster(riccNode, fileWorkload(path))
		return b.againstYardstick(scenario, fmt.Sprint("-policy conservative -cores ", riccCores), path, 1)
	}},
	{"ricc-depth", "RICC, `conservative`, `depth: 100`", true, func(b *bench) []finding {
		c := b.medians(b.repeats, b.gridweave(cluster(riccNode+", depth: 100", fileWorkload(b.ricc(math.MaxInt))), 1))[0]
		return []finding{judge("", fmt.Sprintf("%.1f s", c.wall), "under 60 s", c.wall < 60)}
	}},
	{"shards-slow", "10,000 nodes, 1 s links", false, func(b *bench) []finding { return b.shards("1s", "", 1.4) }},
	{"shards-period", "10,000 nodes, `period: 30s`", false, func(b *bench) []finding {
		return b.shards("50ms", "period: 30s", 1.7)
	}},
	{"shards-local", "10,000 nodes, `local`", false, func(b *bench) []finding {
		return b.shards("50ms", "kind: local", 1.6)
	}},
	{"shards-thin", "10,000 nodes, 50 ms links", false, func(b *bench) []finding { return b.shards("50ms", "", 0) }},
	{"length", "100 nodes, Lublin at load 0.7, 1 and 10 million jobs", false, (*bench).length},
	{"reading", "reading 100,000 and 1,000,000 jobs", false, (*bench).reading},
	{"sparrow", "10,000 nodes of 4 cores, 1,000,000 tasks under `sparrow`", false, (*bench).sparrow},
	{"script", "`gossip.star`", false, (*bench).scripts},
	{"sharing", "1,000 nodes, 1,000,000 jobs, shared links", false, (*bench).sharing},
	{"sharing-far", "the same with every job sent to a random node", false, (*bench).sharingLongRoutes},
	{"economy", "100 users x 1,000 jobs on the World-Wide Grid", false, (*bench).economy},
	{"capacity", "200,000 jobs in two queues, with preemption", false, (*bench).capacity},
	{"growth", "a size and ten times that", false, (*bench).growth},
	{"sweep", "the break-even study, 250 runs", false, (*bench).sweep},
	{"sweep-size", "a sweep of 1,000 and of 10,000 tiny runs", false, (*bench).sweepSize},
	{"workers-sweep", "the break-even study", false, (*bench).sweepOnWorkers},
	{"workers-period", "10,000 nodes, `period: 30s`", false, (*bench).periodOnWorkers},
	{"workers-thin", "16 nodes x 300 jobs, 50 ms links", false, (*bench).thinOnWorkers},
	{"workers-wide", "100,000 nodes x 30 jobs, `period: 30s`", false, (*bench).wideOnWorkers},
	{"footprint-100k", "100,000 nodes x 20 jobs", false, func(b *bench) []finding {
		return b.footprint(100_000, 20, 1500)
	}},
	{"footprint-1m", "1,000,000 nodes x 5 jobs", false, func(b *bench) []finding {
		return b.footprint(1_000_000, 5, 4000)
	}},
}

const riccNode = "hosts: 1024, cores: 8"

func (b *bench) grid(side, jobsEach int, most float64) []finding {
	workload, path := b.synthetic(side*side, jobsEach, 0.85)
	scenario := torus(side*side, "50ms", "", workload)
	return b.againstYardstick(scenario, fmt.Sprint("-policy subgrid -delay 30 -side ", side), path, most)
}

// sparrow has the size of its authors' own study. The yardstick has no tasks, so it replays as many jobs on one node.
func (b *bench) sparrow() []finding {
	product := b.example("sparrow",
		"nodes.0.count=10000 workloads.0.duration=null workloads.0.jobs=10000 workloads.0.load=0.8 measures.warm_up=0")
	product.args = append(product.args, "--shards", "1")
	_, trace := b.synthetic(1, 1_000_000, 0.85)
	c := b.besideYardstick(product, "-policy easy", trace)
	memory := judge("; memory", fmt.Sprintf("%.0f MB", c[0].memory), "under 400 MB", c[0].memory < 400)
	return []finding{judgeCPU(c, 3), memory}
}

// gpus compares the grid of 100 nodes with its twin that has GPUs. They draw power, and now and then run out.
func (b *bench) gpus() []finding {
	workload, _ := b.synthetic(100, 10_000, 0.85)
	scenario := torus(100, "50ms", "", workload)
	withGPUs := b.command("run", scenario, "--shards", "1", "--set", "workloads.0.resources=[{name: gpu}]",
		"--set", "nodes.0.resources=[{name: gpu, count: 8, power: {idle: 50, busy: 400}}]")
	c := b.medians(b.repeats, withGPUs, b.gridweave(scenario, 1))
	measured := fmt.Sprintf("%.2f s of CPU against %.2f s without: %.2f x", c[0].cpu, c[1].cpu, c[0].cpu/c[1].cpu)
	return []finding{judge("", measured, "at most 1.5 x", c[0].cpu <= 1.5*c[1].cpu)}
}

func (b *bench) againstYardstick(scenario, flags, trace string, most float64) []finding {
	return []finding{judgeCPU(b.besideYardstick(b.gridweave(scenario, 1), flags, trace), most)}
}

// besideYardstick returns the cost of a command and, if the yardstick is at hand, that of the yardstick on a trace.
func (b *bench) besideYardstick(product command, flags, trace string) []cost {
	if b.yardstick == "" {
		return b.medians(b.repeats, product)
	}
	yardstick := command{args: append(append([]string{b.yardstick, "run"}, strings.Fields(flags)...), trace)}
	return b.medians(b.repeats, product, yardstick)
}

func judgeCPU(c []cost, most float64) finding {
	target := fmt.Sprintf("at most %v x", most)
	if len(c) == 1 {
		return finding{measured: fmt.Sprintf("%.2f s of CPU", c[0].cpu), target: target}
	}
	measured := fmt.Sprintf("%.2f s of CPU against %.2f s: %.2f x", c[0].cpu, c[1].cpu, c[0].cpu/c[1].cpu)
	return judge("", measured, target, c[0].cpu <= most*c[1].cpu)
}

// shards compares one shard on one core with the automatic number of shards on two cores. It measures on a quiet
// machine, where the speedup must reach least, and again with the other cores busy.
func (b *bench) shards(latency, brokering string, least float64) []finding {
	workload, _ := b.synthetic(10_000, 100, 0.85)
	scenario := torus(10_000, latency, brokering, workload)
	compare := func(variant string, least float64) finding {
		c := b.medians(b.repeats, b.gridweave(scenario, 1).onCores(1), b.gridweave(scenario, 0).onCores(2))
		return faster(variant, c[0], c[1], least)
	}
	const tenPercentSlower = 1 / 1.1
	quiet := compare("", max(least, tenPercentSlower))
	defer keepOthersBusy()()
	return []finding{quiet, compare("; the other core busy", tenPercentSlower)}
}

func (b *bench) length() []finding {
	lublin := func(jobsEach int) command {
		return b.gridweave(torus(100, "50ms", "", fmt.Sprint("model: lublin, load: 0.7, jobs: ", jobsEach)), 1)
	}
	c := b.medians(b.repeats, lublin(10_000), lublin(100_000))
	short, long := c[0], c[1]
	return []finding{
		judge(": time", fmt.Sprintf("%.1f s and %.1f s: %.2f x", short.wall, long.wall, long.wall/short.wall),
			"at most 11 x", long.wall <= 11*short.wall),
		judge(": memory", fmt.Sprintf("%.0f MB and %.0f MB: %.2f x", short.memory, long.memory, long.memory/short.memory),
			"at most 1.5 x, under 200 MB", long.memory <= 1.5*short.memory && long.memory < 200),
	}
}

// footprint runs once, since memory hardly varies. So short a run never loads the grid, and its time
// says nothing.
func (b *bench) footprint(nodes, jobsEach int, megabytes float64) []finding {
	workload, _ := b.synthetic(nodes, jobsEach, 0.85)
	c := b.once(b.gridweave(torus(nodes, "50ms", "", workload), 0))
	measured := fmt.Sprintf("%.2f GB", c.memory/1000)
	return []finding{judge("", measured, fmt.Sprintf("under %v GB", megabytes/1000), c.memory < megabytes)}
}
