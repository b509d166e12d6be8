package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// formats gives each format's first line, and a job's line from its number, submit time, run time and date.
var formats = []struct{ name, header, line string }{
	{"swf", "", "%d %d -1 %d 4 -1 -1 4 7200 -1 1 3 1 -1 1 1 -1 -1%.0[4]s\n"},
	{"gwf", "", "%d\t%d\t-1\t%d\t4\t-1\t-1\t4\t7200\t-1\t1\tU3\tG1\tX\tQ\t1\ts\ts%.0[4]s\n"},
	{"sacct", "JobID|Submit|ElapsedRaw|NCPUS|Timelimit|User\n", "%d_1|%[4]s|%[3]d|4|02:00:00|ann\n"},
	{"csv", "id,submit,run_time,cores,estimate\n", "%d,%d,%d,4,2h%.0[4]s\n"},
	{
		"batsim",
		`{"profiles": {"p": {"type": "delay", "delay": 9}}, "jobs": [{"id": 0, "subtime": 0, "res": 1, "profile": "p"}`,
		`,{"id": %d, "subtime": %d, "walltime": %d, "res": 4, "profile": "p"%.0[4]s}` + "\n",
	},
}

func (b *bench) reading() (findings []finding) {
	for _, f := range formats {
		var commands []command
		for _, jobs := range []int{100_000, 1_000_000} {
			text, path := bytes.NewBufferString(f.header), filepath.Join(b.dir, fmt.Sprint(f.name, jobs))
			for i := 1; i <= jobs; i++ {
				fmt.Fprintf(text, f.line, i, 7*i, 1+i*i%7000, time.Unix(int64(7*i), 0).UTC().Format("2006-01-02T15:04:05"))
			}
			if f.name == "batsim" {
				text.WriteString("]}")
			}
			b.fail(os.WriteFile(path, text.Bytes(), 0o666))
			commands = append(commands, command{args: []string{b.product, "trace", "inspect", path}})
		}
		c := b.medians(b.repeats, commands...)
		measured := fmt.Sprintf("%.2f s and %.2f s: %.1f x", c[0].wall, c[1].wall, c[1].wall/c[0].wall)
		findings = append(findings, judge(", `"+f.name+"`", measured, "at most 12 x", c[1].wall <= 12*c[0].wall))
	}
	return findings
}
