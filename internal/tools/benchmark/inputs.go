package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const power = "power: {idle: 90, epsilon: 120, full: 240}"

// torus is a scenario of 64-core nodes.
func torus(nodes int, latency, brokering, workload string) string {
	return fmt.Sprintf("{nodes: [{count: %d, hosts: 16, cores: 4, %s}], topology: {kind: torus, latency: %s}, "+
		"migration: {delay: 30s}, brokering: {%s}, workloads: [{%s}]}",
		nodes, power, latency, brokering, workload)
}

// cluster is a scenario of one node.
func cluster(node, workload string) string {
	return fmt.Sprintf("{nodes: [{%s, %s}], brokering: {kind: local}, workloads: [{%s}]}", node, power, workload)
}

func fileWorkload(path string) string { return fmt.Sprintf("file: %q", path) }

// synthetic returns a workload from the yardstick's generator, and its path. Without the yardstick it
// returns a built-in model of about the same jobs.
func (b *bench) synthetic(nodes, jobsEach int, load float64) (workload, path string) {
	if b.yardstick == "" {
		return fmt.Sprintf("model: poisson, jobs: %d, load: %v, cores: [1, 2, 4, 8, 16, 32, 64], "+
			"run_time: {distribution: lognormal, mean: 2150, cv: 2.5}, estimates: uniform", jobsEach, load), ""
	}
	path = filepath.Join(b.dir, fmt.Sprintf("%dx%d-%v.swf", nodes, jobsEach, load))
	if _, err := os.Stat(path); err != nil {
		b.runInto(path, command{args: []string{
			b.yardstick, "gen", "-nodes", fmt.Sprint(nodes), "-jobs", fmt.Sprint(jobsEach), "-load", fmt.Sprint(load),
		}})
	}
	return fileWorkload(path) + ", node_from: partition", path
}

const riccCores = 8192

// ricc writes the first jobs of the RICC log, cleaned by the rules of Gaussier et al.
func (b *bench) ricc(jobs int) string {
	path := filepath.Join(b.dir, fmt.Sprintf("ricc-%d.swf", jobs))
	b.fail(clean(filepath.Join(b.data, "traces", "RICC.swf.gz"), path, jobs))
	return path
}

func clean(from, to string, jobs int) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	// A child's peak memory is never reported below this process's own, so the log is not held.
	cleaned, err := os.Create(to)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cleaned)
	lines := bufio.NewScanner(text)
	for jobs > 0 && lines.Scan() {
		if record, ok := cleanRecord(strings.Fields(lines.Text())); ok {
			_, _ = out.WriteString(record + "\n") // Flush reports it
			jobs--
		}
	}
	return errors.Join(lines.Err(), out.Flush(), cleaned.Close())
}

func cleanRecord(fields []string) (record string, ok bool) {
	if len(fields) < 18 || strings.HasPrefix(fields[0], ";") {
		return "", false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field-1]) // a field that is not a number counts as 0
		return n
	}
	submit := number(2)
	run := number(4)
	allocated := number(5)
	cores := number(8)
	estimate := number(9)
	if cores <= 0 {
		cores = allocated
	}
	fields[3] = strconv.Itoa(min(run, estimate))
	fields[7] = strconv.Itoa(cores)
	return strings.Join(fields, " "), submit >= 0 && min(cores, run, estimate) > 0 && max(cores, allocated) <= riccCores
}
