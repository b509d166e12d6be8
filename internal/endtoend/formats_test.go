package endtoend

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

// jobsInEveryFormat writes the same random jobs in every format, each by its own rules.
func jobsInEveryFormat() map[string]string {
	texts := map[string]*strings.Builder{"swf": {}, "gwf": {}, "sacct": {}, "csv": {}, "batsim": {}}
	texts["sacct"].WriteString("JobID|User|Submit|Start|Elapsed|State|NCPUS|Timelimit|Cluster\n")
	texts["csv"].WriteString("Site;Cores;Run time (min);Estimate;Submit;ID\n")
	s, submit := clock.NewStream(1, "test", "formats"), int64(1_700_000_000)
	var jobs, profiles []string
	for id := 1; id <= 200; id++ {
		submit += int64(s.IntN(3) * s.IntN(600))
		run := 30 * (1 + s.IntN(99))
		cores := 1 + s.IntN(8)
		site := 1 + s.IntN(2)
		limit, date := 60*(1+s.IntN(3000)), time.Unix(submit, 0).UTC()
		elapsed := func(x int) string { return fmt.Sprintf("%d-%02d:%02d:%02d", x/86400, x/3600%24, x/60%60, x%60) }
		fmt.Fprintln(texts["swf"], id, submit, -1, run, cores, -1, -1, cores, limit, -1, 1, -1, -1, -1, -1, site, -1, -1)
		fmt.Fprintf(texts["gwf"], "%d\t%d\t-1\t%d\t%d\t-1\t-1\t-1\t%d\t-1\t1\tU1\tG1\tX\tQ\t7\ts%d\telsewhere%s\n",
			id, submit, run, cores, limit, site, strings.Repeat("\t-1", 11))
		fmt.Fprintf(texts["sacct"], "%d|ann|%s|%[2]s|%s|COMPLETED|%d|%s|s%d\n%[1]d.batch||%[2]s|%[2]s|01:00|COMPLETED|1||s1\n",
			id, date.Format("2006-01-02T15:04:05"), elapsed(run), cores, elapsed(limit), site)
		minutes := strings.Replace(fmt.Sprint(float64(run)/60), ".", ",", 1)
		fmt.Fprintf(texts["csv"], "s%d;%d;%s;%d min;%s;%d\n",
			site, cores, minutes, limit/60, date.Format("02.01.2006 15:04:05"), id)
		jobs = append(jobs, fmt.Sprintf(`{"id": %d, "subtime": %d, "res": %d, "walltime": %d, "profile": "p%[1]d"}`,
			id, submit, cores, limit))
		profiles = append(profiles, fmt.Sprintf(`"p%d": {"type": "delay", "delay": %d}`, id, run))
	}
	fmt.Fprintf(texts["batsim"], `{"nb_res": 8, "jobs": [%s], "profiles": {%s}}`,
		strings.Join(jobs, ","), strings.Join(profiles, ","))
	files := map[string]string{}
	for format, text := range texts {
		files[format] = text.String()
	}
	return files
}

func TestTheSameJobsInEveryFormatGiveOneSchedule(t *testing.T) {
	t.Parallel()
	files := jobsInEveryFormat()
	schedule := func(format, placing string) []byte {
		scenario := fmt.Sprintf("{nodes: [{name: s1, hosts: 8}, {name: s2, hosts: 8}], workloads: [{file: %q, %s}]}",
			writeFile(t, "jobs", files[format]), placing)
		return simulate(t, scenario).file("jobs.csv")
	}
	together, apart := schedule("swf", "node: s1"), schedule("swf", "node_from: partition")
	for format := range files {
		if !bytes.Equal(schedule(format, "node: s1"), together) {
			t.Errorf("%s differs", format)
		}
		const bySite = "node_from: site, sites: [{name: 1, node: s1}, {name: 2, node: s2}]"
		if format != "batsim" && !bytes.Equal(schedule(format, bySite), apart) {
			t.Errorf("%s differs by site", format)
		}
	}
	if bytes.Equal(together, apart) {
		t.Error("the sites make no difference")
	}
}

func TestJobsHasWhatEvalysReads(t *testing.T) {
	got := simulate(t, host, "nodes.0.hosts=4", batches("1 0 5 10 3", "1 0 6 20 2"))
	const batsim = "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time," +
		"success,final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch," +
		"allocated_resources,consumed_energy,metadata,"
	if !bytes.HasPrefix(got.file("jobs.csv"), []byte(batsim)) {
		t.Errorf("jobs.csv is %s", got.file("jobs.csv"))
	}
	got.table("jobs")[1].expect(t, "job_id", "2", "submission_time", "6", "requested_number_of_resources", "2",
		"requested_time", "20", "success", "1", "starting_time", "15",
		"execution_time", "20", "finish_time", "35", "waiting_time", "9", "turnaround_time", "29",
		"stretch", "1.45", "allocated_resources", "0-1")
	slow := simulate(t, host, "nodes.0.speed=0.5",
		"workloads=[{jobs: [{run_time: 100, estimate: 150}, {run_time: 9, estimate: 2, cores: 99}]}]")
	slow.jobsByID()["1"].expect(t, "requested_time", "300", "execution_time", "200")
	slow.jobsByID()["2"].expect(t, "requested_time", "4", "final_state", "REJECTED")
}

const platform = `<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE platform SYSTEM "simgrid.dtd">
<platform version="4"><AS id="site" routing="Full">
  <host id="master_host" speed="1f"/> <host id="disk" speed="1f"><prop id="role" value="storage"/></host>
  <cluster id="new" prefix="n" suffix="" radical="0-2, 8" core="4" speed="2Gf, 1000megaflops, 1e-9Mf, 0.25f, 0.1" ` +
	`bw="1Bps" lat="1s">
    <prop id="wattage_per_state" value="90:120:240, 80:160, 5:5, 50:50, 100:100"/>
    <prop id="sleep_pstates" value="2:3:4"/> <prop id="wattage_off" value="3"/>
  </cluster>
  <host id="a" speed="500Mf" core="3"><prop id="watt_per_state" value="100:140:200"/></host>
  <link id="l" bandwidth="1Bps"/>
  <host id="b" speed="0.5Gf" core="3"><prop id="watt_per_state" value="100:140:200"/></host>
</AS></platform>`

func TestAPlatformAndABatsimWorkloadRunAsInBatsim(t *testing.T) {
	workload := `{"jobs": [{"id": "wait", "subtime": 0, "res": 1, "walltime": 11, "profile": "ten"},
		{"id": 2, "subtime": 100, "res": 2, "profile": "both"}],
		"profiles": {"ten": {"type": "DelayProfile", "delay": 10},
		"both": {"type": "composed", "nb": 2, "seq": ["ten", "flop"]},
		"flop": {"type": "msg_par_hg_tot", "cpu": 8e9, "com": 0}}}`
	scenario := fmt.Sprintf("{nodes: [{platform: %q, policy: fcfs}], brokering: {kind: local}, "+
		"workloads: [{file: %q, node: new}]}",
		writeFile(t, "p.xml", platform), writeFile(t, "w.json", workload))
	got := simulate(t, scenario)
	nodes, jobs := got.table("nodes"), got.jobsByID()
	nodes[0].expect(t, "node", "new", "hosts", "4", "cores", "16", "speed", "2")
	nodes[1].expect(t, "node", "site", "hosts", "2", "cores", "6", "speed", "0.5")
	jobs["wait"].expect(t, "requested_time", "11", "execution_time", "10",
		"allocated_resources", "0-3", "consumed_energy", "2400")
	jobs["2"].expect(t, "execution_time", "24", "requested_number_of_resources", "8")
	changed := simulate(t, scenario, "nodes.0.power.states=[{name: half, speed: 0.5, idle: 1, full: 2}]",
		"nodes.0.power.changes=[{at: 1000s, state: half}]")
	changed.jobsByID()["wait"].expect(t, "execution_time", "10")
	stored := strings.Join(strings.Fields(string(got.file("scenario.yaml"))), " ")
	for _, want := range []string{
		"name: p1 speed: 0.5 idle: 80 epsilon: 80 full: 160 asleep: 5 shutdown: time: 4s watts: 50 boot: time: 10s watts: 100",
		"down: 3",
		"idle: 100 epsilon: 110 full: 200",
	} {
		if !strings.Contains(stored, want) || strings.Contains(stored, "platform") || len(nodes) != 2 {
			t.Errorf("the scenario as run lacks %s: %s", want, stored)
		}
	}
}

func TestHostsThatComputeAlikeAreOneNode(t *testing.T) {
	const hosts = `<platform><zone id="z">
		<host id="a" core="4" speed="1Gf,1f,1f,1f"><prop id="watt_per_state" value="100:110:200,5:5,9:9,9:9"/>
		<prop id="sleep_pstates" value="1:2:3"/></host>
		<host id="b" core="4" power="1e9" availability="1.0"><prop id="power_per_state" value="100:110:200"/></host>
		</zone></platform>`
	scenario := fmt.Sprintf("{nodes: [{platform: %q, mips: 2000}], workloads: [{jobs: [{run_time: 20, cores: 5}]}]}",
		writeFile(t, "p.xml", hosts))
	simulate(t, scenario).table("jobs")[0].expect(t, "execution_time", "10", "consumed_energy", "3100")
	expectRefusals(t, scenario, map[string]string{"nodes.0.power.sleep_after=1m": "sleep needs asleep"})
}

func TestAnEdgeListGivesTheLinks(t *testing.T) {
	const grid = "{nodes: [{name: x}, {name: y}, {name: z}], " +
		"workloads: [{node: x, jobs: [{run_time: 9}, {run_time: 9}, {run_time: 9}]}]}"
	want := simulate(t, grid,
		"topology={kind: links, links: [{between: [x, y], latency: 1500ms}, {between: [x, z], latency: 2s}]}")
	for _, text := range []string{
		"x y 1500ms\nx z 2s\n",
		"# a note\n0 1 1.5s\n0 2 2s\n2 0 2s\n",
		"\uFEFFMy grid\r\n\r\nSource;Target;Latency (s);Note\r\nx;y;1,5;slow\r\n;;\r\nx;z;2;\r\n",
		"latency_ms,from,to\n1500,x,y\n2000,\"x\",z",
		"x\ty\t1.5 s\nx\tz\t0:00:02\n",
		"x y 1,5s\nx z 2s\n",
		"from,to,Delay_ms,bandwidth_mbps\nx,y,1500,1000\nx,z,2000,1000\n",
		"id;src;dst;Latency ms;bw\n1;x;y;1500;1,0 Gbit/s\n2;x;z;2000;\n",
		"from to lat (s)\nx y 1.5\nx z 2\n",
	} {
		got := simulate(t, grid, fmt.Sprintf("topology={file: %q}", writeFile(t, "edges", text)))
		links := bytes.Count(got.file("scenario.yaml"), []byte("bandwidth: 1Gbit/s"))
		if got.Digest != want.Digest || got.Migrations == 0 || links != 3 {
			t.Errorf("%q gives %s", text, got.file("scenario.yaml"))
		}
	}
	refusals := map[string]string{}
	for text, want := range map[string]string{
		"x y\nx w\n":                      `edges:2: topology.links.1.between.1: there is no node "w"`,
		"x y 5\n":                         "edges:1: 5 has no unit",
		"x\n":                             "lacks a node",
		"":                                "is empty",
		"from,to,bandwidth_mbps\nx,y,0\n": "bandwidth",
		"from,to,weight\nx,y,5\n":         `edges:2: the amounts under "weight" would be lost`,
		"a b {'latency': 5}":              "NetworkX",
	} {
		refusals[fmt.Sprintf("topology={file: %q}", writeFile(t, "edges", text))] = want
	}
	expectRefusals(t, grid, refusals)
}

func TestALinkIsNotTakenForAHeader(t *testing.T) {
	for _, names := range [][]string{{"node-0", "node-1", "node-2"}, {"relay", "source", "target"}, {"c", "a", "b"}} {
		for _, latency := range []string{"", " 5ms"} {
			edges := writeFile(t, "edges", fmt.Sprintf("%[1]s %[2]s%[4]s\n%[2]s %[3]s%[4]s\n%[3]s %[1]s%[4]s\n",
				names[0], names[1], names[2], latency))
			text := fmt.Sprintf("{nodes: [{name: %s}, {name: %s}, {name: %s}], topology: {file: %q}, "+
				"workloads: [{node: 0, jobs: [{run_time: 1}]}]}", names[0], names[1], names[2], edges)
			if links := overviewOf(t, parse(text)).Scenario.Topology.Links; len(links) != 3 {
				t.Errorf("%v%s gives %d links", names, latency, len(links))
			}
		}
	}
}

func TestAPlatformThatMakesNoSenseIsRefused(t *testing.T) {
	refusals := map[string]string{"nodes=[{platform: nowhere.xml}]": "cannot read nowhere.xml"}
	for change, want := range map[[2]string]string{
		{"2Gf", "2GHz"}:                     `p.xml:4: cluster "new": "2GHz" is not a speed`,
		{"0-2,", "2-0,"}:                    "runs backwards",
		{", 100:100", ""}:                   "5 speeds and 4 powers",
		{"</AS>", ""}:                       "not valid XML",
		{"90:120:240", "90:120:60"}:         "p.xml: new: nodes.0.power.full: 60 W is below",
		{"<link", "<include"}:               "paste its hosts in",
		{`id="a"`, `id="a" speed_file="x"`}: "speed_file is not read",
		{`id="a"`, `id="a" state="OFF"`}:    "state is not read",
		{"100:140:200", "100:90:200"}:       "one busy core would draw 90 W",
	} {
		path := writeFile(t, "p.xml", strings.Replace(platform, change[0], change[1], 1))
		refusals[fmt.Sprintf("nodes=[{platform: %q}]", path)] = want
	}
	expectRefusals(t, host, refusals)
}

func TestEveryFileOfBatsimRunsOrIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	root := outside.Path(t, "batsim")
	ran := 0
	refused := 0
	accepted := regexp.MustCompile("needs a model that Gridweave lacks|more records like these|a node at least a million")
	unexpected := func(line string) bool { return !accepted.MatchString(line) }
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		scenario := map[string]string{
			".json": "{nodes: [{hosts: 512}], workloads: [{file: %q}]}",
			".xml":  "{nodes: [{platform: %q}], workloads: [{model: poisson, jobs: 5, load: 0.5, run_time: {mean: 1m}}]}",
		}[filepath.Ext(path)]
		if scenario == "" {
			return err
		}
		summary, err := gridweave.Run(t.Context(), parse(fmt.Sprintf(scenario, path)), gridweave.Options{})
		switch {
		case err == nil && summary.Jobs.Completed > 0:
			ran++
		case errors.Is(err, configs.ErrInvalid) && !slices.ContainsFunc(strings.Split(err.Error(), "\n"), unexpected):
			refused++
		default:
			t.Errorf("%s: %v", path, err)
		}
		return nil
	})
	t.Logf("%d ran and %d were refused", ran, refused)
	if err != nil || ran < refused {
		t.Error(err)
	}
}

func TestTheSlurmSampleRunsOnceItsColumnsAreNamed(t *testing.T) {
	path := outside.Path(t, "traces/sacct-phillips.log.gz")
	scenario := fmt.Sprintf("{nodes: [{hosts: 100, cores: 12, memory: 48GiB, policy: easy}], workloads: [{file: %q}]}", path)
	expectRefusals(t, scenario, map[string]string{"seed=1": "sacct's output with no header"})
	got := summarise(t, scenario, "workloads.0.columns=[jobid, jobidraw, cluster, partition, qos, account, group, gid, "+
		"user, uid, submit, eligible, start, end, elapsed, exitcode, state, "+
		"nnodes, ncpus, reqcpus, reqmem, reqtres, alloctres, timelimit, nodelist, jobname]")
	// Of its 4,285 rows, 239 have the state CANCELLED and the node list "None assigned".
	if got.Jobs.Skipped != 239 || got.Jobs.Completed != 4045 || got.Jobs.Killed != 1 {
		t.Errorf("jobs %+v", got.Jobs)
	}
}
