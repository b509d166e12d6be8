package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// growth measures, at two sizes, work that could easily be quadratic. The smaller is far more than starting up.
func (b *bench) growth() []finding {
	const bag = "workloads: [{model: bag, node: s-0, jobs: %d, run_time: {mean: 1h}}]"
	const market = "nodes: [{name: s, count: 10, cores: 4, policy: fcfs, price: 1}], " + bag
	sized := func(scenario string) func(int) string {
		return func(size int) string { return fmt.Sprintf(scenario, size) }
	}
	return []finding{
		b.tenfold("`full`, 50,000 nodes", 50_000, sized(
			"{nodes: [{name: s, count: %d}], topology: {kind: full}, workloads: [{jobs: [{node: s-0, run_time: 1h}]}]}")),
		b.tenfold("`time-shared`, 15,000 jobs", 15_000, sized(
			"{nodes: [{name: s-0, cores: 16, policy: time-shared}], brokering: {kind: local}, "+bag+"}")),
		b.tenfold("`economy`, 1,000 jobs", 1000, sized("{"+market+", brokering: {kind: economy}}")),
		b.tenfold("`economy` with `short_plans`, 20,000 jobs", 20_000, sized(
			"{"+market+", brokering: {kind: economy, short_plans: true}}")),
		b.tenfold("a carbon series of 100,000 rows on 100 nodes", 100_000, b.underSeries),
	}
}

// tenfold writes no reports. Only the smaller run would get one, and that would hide the growth.
func (b *bench) tenfold(variant string, size int, scenario func(size int) string) finding {
	const most = 15
	runOf := func(size int) command { return b.command("run", scenario(size), "--shards", "1", "--report", "never") }
	c := b.medians(b.repeats, runOf(size), runOf(10*size))
	small, large := c[0], c[1]
	measured := fmt.Sprintf("%.2f s and %.2f s of CPU: %.1f x; %.0f MB and %.0f MB: %.1f x",
		small.cpu, large.cpu, large.cpu/small.cpu, small.memory, large.memory, large.memory/small.memory)
	met := large.cpu <= most*small.cpu && large.memory <= most*small.memory
	return judge(": "+variant, measured, fmt.Sprintf("at most %d x each", most), met)
}

// underSeries returns a scenario in which one job lasts as long as a series with a row every five minutes.
func (b *bench) underSeries(rows int) string {
	const secondsApart = 300
	path := filepath.Join(b.dir, fmt.Sprintf("carbon-%d.csv", rows))
	var text strings.Builder
	text.WriteString("time,gCO2/kWh\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,%d\n", i*secondsApart, 50+i*37%450)
	}
	b.fail(os.WriteFile(path, []byte(text.String()), 0o600))
	return fmt.Sprintf("{nodes: [{name: s, count: 100, %s, carbon: {file: %q}}], brokering: {kind: local}, "+
		"workloads: [{jobs: [{node: s-0, run_time: %d}]}]}", power, path, rows*secondsApart)
}
