package script_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
)

// A mistake is a script, the overrides that it runs with between semicolons, and its error, with "..." for any text.
type mistake struct{ script, overrides, want string }

func (m mistake) expect(t *testing.T, err error) {
	t.Helper()
	pattern := "(?s)" + strings.ReplaceAll(regexp.QuoteMeta(m.want), `\.\.\.`, ".*")
	if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("%s\ngives the error %v\nwant %s", m.script, err, m.want)
	}
}

func (m mistake) scenario(t *testing.T, more ...string) (_ *configs.Scenario, dir string) {
	t.Helper()
	return scenarioWith(t, m.script, append(more, strings.FieldsFunc(m.overrides, func(r rune) bool { return r == ';' })...)...)
}

const (
	onStart  = "def on_start(node):\n    "
	onSubmit = "def on_submit(node, job):\n    "
	idle     = onStart + "pass\n"
	listens  = "\ndef on_message(node, message):\n    pass\n"
)

func TestCheckFindsMistakesWithoutARun(t *testing.T) {
	for _, m := range []mistake{
		{"def on_start(node)\n    pass", "", "mine.star:1: syntax error: got newline, want ':'"},
		{idle + "\x00" + onSubmit + "reject(job)", "", "line 3 has a NUL character"},
		{"import math", "", "mine.star:1:...without import"},
		{onStart + "load = 1", "", "mine.star:2:...load is a keyword"},
		{onStart + "print(node.load)", "", "mine.star:2:...load is a keyword"},
		{onStart + "print(node is None)", "", "mine.star:2:...in place of is"},
		{onStart + `print(f"{node}")`, "", "mine.star:2:...no f-strings"},
		{onStart + "print(2 ** 3)", "", "mine.star:2:...math.pow"},
		{onStart + "print(sum(x for x in []))", "", "mine.star:2:...square brackets"},
		{onSubmit + "qeueu(job)\n    xyzzy()", "", "mine.star:2:5: undefined: qeueu (did you mean queue?)\nmine.star:3:5: undefined: xyzzy"},
		{onStart + "print(node.neighbors)", "", `mine.star:2:16: nothing has a field "neighbors"; did you mean "neighbours"?`},
		{onStart + "node.state.heard = 1\n    node.state.herd += 1", "", `mine.star:3:16: ...did you mean "heard"?`},
		{onStart + "send(node.neighbours, 'm', load=1)", "", "mine.star:2:...load is a keyword"},
		{"def on_start(node) -> None:\n    pass", "", "no type annotations"},
		{onStart + "x = [*node.neighbours, node]", "", "join lists with +"},
		{onStart + "node.neighbours.sort()", "", "use x = sorted(x)"},
		{onStart + "time.time()", "", "undefined: time; now() gives"},
		{onStart + "random.gauss(0, 1)", "", `random has no "gauss"; use one of choice`},
		{onStart + `count("Polls")`, "", `mine.star:2: "Polls" is no name for a counter`},
		{onStart + `send(node.neighbours, "transfer")` + listens, "", "mine.star:2: the simulator has a message of its own"},
		{onStart + `send(node.neighbours, "=A1")` + listens, "", "is no kind for a message"},
		{onStart + "send(node.neighbours, 'grant')\ndef on_message(node, m):\n    m.kind in ('grant', 'granted')", "",
			`mine.star:4:...nothing sends a message of the kind "granted"; did you mean "grant"?`},
		{"def make():\n    def f():\n        f()\n    return f\ng = [{1: make()}]\n" + idle, "",
			"mine.star:2: the inner function f refers to itself"},
		{"def on_sumbit(node, job):\n    queue(job)", "", `mine.star:1: on_sumbit is no handler, and nothing calls it; did you mean "on_submit"?`},
		{"def submit(node, job):\n    queue(job)", "", `did you mean "on_submit"?`},
		{"def on_job_ended(node, job):\n    pass", "", "use one of on_start, on_submit"},
		{"def on_timer(node):\n    pass", "", "as in after(60, on_timer)"},
		{"def on_submit(job):\n    pass", "", `mine.star:1: on_submit has the wrong number of parameters; write "def on_submit(node, job):"`},
		{idle + idle, "", "mine.star:3: on_start is also defined at mine.star:1"},
		{"on_end = 3", "", "on_end is not a function"},
		{"# Nothing yet.", "", "mine.star: the script defines no handler"},
		{"x = 1\ny = x // 0\n" + idle, "", "mine.star:2: floored division by zero"},
		{"while True:\n    pass\n" + idle, "brokering.max_steps=1000", "mine.star:...more than 1000 steps"},
		{"x = all_nodes()\n" + idle, "", "mine.star:1: all_nodes: no node or broker is acting yet"},

		{idle, "brokering.file=other.star", "brokering.file: cannot read ...other.star: ...relative to the scenario"},
		{idle, "brokering.file=null", `"file" is missing`},
		{`load("../secret.star", "x")`, "", `mine.star:1: cannot load "../secret.star"; a script loads only files in or below its own folder`},
		{`load("/secret.star", "x")`, "", `mine.star:1: cannot load "/secret.star"; a script loads only`},
		{`load("absent.star", "x")`, "", `mine.star:1: cannot load "absent.star": `},
		{`load("./mine.star", "x")`, "", "mine.star:1: mine.star loads itself"},

		{`n = param("n", 1)` + "\n" + idle, "brokering.params.n=1.5", "brokering.params.n: 1.5 is not a whole number"},
		{`n = param("n", seconds=1)` + "\n" + idle, "brokering.params.n=soon", "brokering.params.n: ...duration"},
		{`m = param("margin", 0.5)` + "\n" + idle, "brokering.params.margn=1", `brokering.params.margn: ...did you mean "margin"?`},
		{`m = param("cap", 1)` + "\n" + idle, "brokering.params.CAP=1", `did you mean "cap"?`},
		{idle, "brokering.cap=1", "a script's own parameter is written params.cap"},
		{`m = param("margin")`, "", "mine.star:1: param: give one default"},
		{idle, "brokering.params=[1]", "brokering.params: this must be a block"},
		{idle, "brokering.params={a: [1]}", "brokering.params.a: a list or a block of keys is not allowed"},

		{idle, "brokering.costs.job=1ms", "mine.star never calls decide"},
		{onStart + "forecast()", "nodes.0.policy=time-shared", "script brokering cannot work with time-shared"},
		{onStart + "all_nodes()", "topology.links=[{between: [a, b]}]", "uses all_nodes, but the topology is in several parts"},
		{"def place_brokers(nodes):\n    return [nodes[0]]", "", "mine.star:1: the result of place_brokers: got a list that holds node"},
		{"def place_brokers(nodes):\n    return [broker_at(nodes[5])]", "", "mine.star:2: in place_brokers: list index 5 out of range"},
		{"def place_brokers(nodes):\n    return [broker_at(nodes[0])] * 2", "", "two brokers at node a"},
	} {
		scenario, _ := m.scenario(t)
		err := gridweave.Check(t.Context(), scenario, gridweave.Options{})
		m.expect(t, err)
		if !errors.Is(err, configs.ErrInvalid) {
			t.Errorf("%v is not taken for bad input", err)
		}
	}
}

func TestAFailingRunNamesTheActorTheTimeAndTheLine(t *testing.T) {
	const atStart = "node a, at virtual time 0s: "
	for i, m := range []mistake{
		{onSubmit + "print(job)\n    queue(job)\n    divide(10 - now())\ndef divide(x):\n    return 1 / x", "",
			"node a, at virtual time 10s: mine.star:6: in divide: floating-point division by zero\n" +
				"  called from mine.star:4, in on_submit\n  at 0s it printed: w0!1\n  at 10s it printed: w0!2"},
		{"def on_broker_start(broker):\n    forecast()", "", "the broker at b, at virtual time 0s: mine.star:2: ...a broker has no jobs"},
		{"seen = []\n" + onStart + "seen.append(1)", "", atStart + "mine.star:3: ...frozen list; the script's globals"},
		{onStart + "node.neighbours[0].demand", "", atStart + "mine.star:2: in on_start: only b itself knows its .demand"},
		{onStart + "node.neighbours[0].state", "", "only b itself knows its .state"},
		{onStart + `"{:.1f}".format(1.0)`, "", "use round(x, digits)"},
		{onStart + "node.heard = 1", "", "as in node.state.heard"},
		{onStart + `param("late", 1)`, "", "declare parameters at the top"},
		{onStart + "math.log(0)", "", "log: it is not defined for 0"},
		{onStart + "after(-1, on_start)", "", "after: -1 is no span of time"},
		{onStart + "every(0, on_start)", "", "every: the period is 0"},
		{onStart + "after(1, on_start, 2)", "", "mine.star:2: ...on_start has the wrong number of parameters"},
		{onSubmit + "move(job, 1)", "", "move: for parameter to: got int, want a node"},
		{onSubmit + "move(job, all_nodes()[2])", "workloads.0.jobs.0.cores=2", "move: c does not admit job w0!1"},

		// These are messages that cannot be sent.
		{onStart + `send(node.neighbours, "m", f=on_start)` + listens, "",
			atStart + "mine.star:2: in on_start: send: the field f cannot be sent: it holds a value of the type function"},
		{onStart + `send(node.neighbours, "m", s=[node.state])` + listens, "", "it holds a value of the type state"},
		{onStart + "x = []\n    x.append(x)\n    " + `send(node.neighbours, "m", x=x)` + listens, "", "mine.star:4: ...contains itself"},
		{onStart + `send(node, "m")` + listens, "", "a cannot send to itself"},
		{onStart + `send(node.broker, "m")` + listens, "", "for the receiver: got NoneType"},
		{onStart + `send(node.neighbours, "m")`, "", `nothing would handle this message to b; write "def on_message(node, message):"`},
		{onStart + `send(node.neighbours, "m", 3)` + listens, "", "any fields by name"},
		{onStart + `send(node.neighbours, "m", kind=3)` + listens, "", "already has a field kind"},
		{onStart + `send(node.neighbours, "m" + node.name)` + listens, "", "the kind ma is made up"},

		// These lose a job.
		{"\n" + onSubmit + "if now() == 0:\n        queue(job)", "", "node a, at virtual time 10s: mine.star:2: on_submit has lost job w0!2"},
		{onSubmit + "decide(place, job, candidates=1)\ndef place(node, job):\n    pass", "brokering.decision_time=1s",
			"node a, at virtual time 1s: mine.star:3: place has lost job w0!1"},
		{onSubmit + "hold(job)", "", atStart + "mine.star:2: job w0!1 is held here and never placed"},
		{onSubmit + "hold(job)", "outages=[{node: c, mtbf: 1m, mttr: 1m}]", atStart + "mine.star:2: job w0!1 is held here"},

		// These would never end.
		{onStart + "x = []\n    while True:\n        x = x + [1]", "", atStart + "mine.star:3: in on_start: while: this takes more than 100000 steps"},
		{onStart + "on_start(node)", "", atStart + "mine.star:2: in on_start: this takes more than 100000 steps"},
		{onStart + "max(range(1 << 50))", "", "mine.star:2: in on_start: range: this takes more than"},
		{onStart + "after(0, on_start)", "", "mine.star:2: the script has caused more than 5000 ...raise brokering.max_events"},
		{onSubmit + "hold(job)\n    every(60, retry)\ndef retry(node):\n    pass", "",
			atStart + "mine.star:2: job w0!1 is held here and never placed, ...mine.star:4 goes on"},
		{onSubmit + "hold(job)\n    every(1, lambda node: None)", "workloads=[{model: lublin, duration: 1000d, load: 0.5}]",
			"is held here and never placed"},
		{onSubmit + "send(node.neighbours, 'm')\n    decide(on_submit, job, candidates=0)" + listens, "brokering.decision_time=1h",
			"is held here and never placed"},
		{onSubmit + "move(job, node.neighbours[0])\non_arrival = on_submit", "migration.delay=1h", "the script has caused more than"},
		{onSubmit + "decide(on_submit, job, candidates=0)", "", atStart + "mine.star:2: ...in one instant"},
		{onStart + `send(node.neighbours * 2, "m")` + "\ndef on_message(node, message):\n    on_start(node)", "",
			"mine.star:2: ...the script has caused more than 5000"},
		{onSubmit + "move(job, node.neighbours[0])\non_arrival = on_submit", "", "mine.star:2: the script has caused more than 5000"},
	} {
		scenario, _ := m.scenario(t, "brokering.max_steps=100000", "brokering.max_events=5000")
		_, err := gridweave.Run(t.Context(), scenario, gridweave.Options{Shards: 1 + i%3})
		m.expect(t, err)
		if failure, ok := errors.AsType[*clock.Failure](err); !ok || failure.Stack != "" {
			t.Errorf("%v is no plain failure of an actor", err)
		}
	}
}

func TestALinkCannotLeadALoadOutOfTheFolder(t *testing.T) {
	m := mistake{script: `load("link.star", "x")` + "\n" + idle, want: `mine.star:1: cannot load "link.star": path escapes`}
	scenario, dir := m.scenario(t)
	outside := filepath.Join(t.TempDir(), "outside.star")
	must(0, os.WriteFile(outside, []byte("x = 1"), 0o666))
	if err := os.Symlink(outside, filepath.Join(dir, "link.star")); err != nil {
		t.Skip("this system makes no links: ", err)
	}
	m.expect(t, gridweave.Check(t.Context(), scenario, gridweave.Options{}))
}

func TestWhatMayBeAMistakeGetsANotice(t *testing.T) {
	for _, m := range []mistake{
		{"print(1 + 1)\n" + idle, "", "mine.star:1 prints: 2"},
		{"def place_brokers(nodes):\n    print(nodes)\n    return broker_at(nodes[0])", "", "mine.star:2 prints: [a, b, c]"},
		{"def helper():\n    pass\n" + idle, "", "mine.star:1: helper is no handler, and nothing calls it"},
		{onSubmit + "on_arrive(node, job)\ndef on_arrive(node, job):\n    queue(job)", "", "mine.star:3: ...if you meant on_arrival"},
		{"load('lib.star', 'on_start')", "", "lib.star:3: on_end is not used as a handler"},
		{`n = param("n", 1)` + "\n" + idle, "brokering.params.margin=1", "mine.star has no parameter margin, ...; it has n"},
		{idle, "brokering.kind=null", "the scheme is subgrid, so mine.star is not run"},
	} {
		scenario, dir := m.scenario(t)
		must(0, os.WriteFile(filepath.Join(dir, "lib.star"), []byte(idle+"def on_end(node, job):\n    pass"), 0o666))
		notices := must(gridweave.Run(t.Context(), scenario, gridweave.Options{})).Notices
		if len(notices) != 1 {
			t.Fatalf("%s\ngives the notices %q", m.script, notices)
		}
		m.expect(t, errors.New(notices[0]))
	}
}
