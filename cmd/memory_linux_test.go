package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// BenchmarkMemoryEstimate compares what "check" estimates with the peak resident memory of "run". Each case adds one
// thing to an earlier one, so that a coefficient in internal/simulation/memory.go can be read from their difference.
func BenchmarkMemoryEstimate(b *testing.B) {
	const (
		oneJob  = "jobs: [{node: node-0, run_time: 1h}]"
		poisson = "model: poisson, load: 0.7, cores: [1, 4], run_time: {mean: 30m}, jobs: "
		lublin  = "model: lublin, load: 0.7, jobs: "
	)
	for _, c := range []struct {
		name, nodes, topology, workload string
		asTrace                         bool
	}{
		{"program", "count: 4", "torus", oneJob, false},
		{"nodes", "count: 100000", "torus", oneJob, false},
		{"links", "count: 10000", "random, degree: 50", oneJob, false},
		{"hosts", "count: 10000, hosts: 4000, cores: 4", "torus", oneJob, false},
		{"cores", "count: 10000, hosts: 100, cores: 1024", "torus", oneJob, false},
		{"used-nodes", "count: 40000, hosts: 16, cores: 4", "torus", lublin + "5", false},
		{"long-run", "count: 10000, hosts: 16, cores: 4", "torus", lublin + "50", false},
		{"running-jobs", "count: 400, hosts: 256, cores: 8", "torus", poisson + "1000", false},
		{"waiting-jobs", "count: 10000", "torus", "model: bag, run_time: {mean: 30m}, jobs: 20", false},
		{"traced-jobs", "count: 100, hosts: 16, cores: 4", "torus", lublin + "10000", true},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.Chdir(b.TempDir())
			write := func(workload string) {
				text := fmt.Sprintf("{nodes: [{%s, power: {idle: 90, full: 240}}], topology: {kind: %s}, workloads: [{%s}]}",
					c.nodes, c.topology, workload)
				must(0, os.WriteFile("s.yaml", []byte(text), 0o600))
			}
			write(c.workload)
			if c.asTrace {
				must(exec.CommandContext(b.Context(), "gridweave", "trace", "generate", "s.yaml", "-o", "s.swf").Output())
				write("file: s.swf, node_from: partition")
			}
			printed := must(exec.CommandContext(b.Context(), "gridweave", "check", "s.yaml", "--json").Output())
			var estimate checked
			must(0, json.Unmarshal(printed, &estimate))
			var peak float64
			for b.Loop() {
				run := exec.CommandContext(b.Context(), "gridweave", "run", "s.yaml", "-o", "out", "--force", "--report", "never")
				must(run.Output())
				peak = float64(run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10)
			}
			b.ReportMetric(peak/1e6, "peak-MB")
			b.ReportMetric(float64(estimate.Memory)/1e6, "estimate-MB")
			b.ReportMetric(float64(estimate.Memory)/peak, "estimate/peak")
		})
	}
}
