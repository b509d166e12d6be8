package config

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridweave/gridweave/nodes"
)

type radius struct {
	Radius int `key:"radius" default:"1" min:"1"`
}

func settings[S any]() any { return new(S) }

var catalog = Catalog{
	Policies: []Choice{
		{Name: "easy", NewSettings: settings[struct{}]},
		{Name: "conservative", NewSettings: settings[struct{}], Traits: Traits{Abilities: nodes.Reserves}},
	},
	Schemes: []Choice{
		{Name: "local", NewSettings: settings[struct{}], Traits: Traits{Silent: true, ListsNoMessages: true}},
		{
			Name: "subgrid", Aliases: []string{"sub-grid"}, NewSettings: settings[radius],
			Traits: Traits{Abilities: nodes.Reserves},
		},
	},
}

const base = `nodes:
  - name: site
    count: 6
    cores: 4
topology:
  kind: torus
workloads:
  - model: lublin
    jobs: 10
`

func resolve(text string, overrides ...string) (*Resolved, error) {
	s, err := Parse("s.yaml", []byte(text))
	for _, o := range overrides {
		if path, value, _ := strings.Cut(o, "="); err == nil {
			s, err = s.Set(path, value)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Resolve(catalog)
}

func written(t *testing.T, text string, overrides ...string) string {
	t.Helper()
	r, err := resolve(text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	out, err := r.YAML()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) ||
		strings.Count(err.Error(), "\n") != strings.Count(want, "\n") {
		t.Errorf("error\n%v\nwant\n%s", err, want)
	}
}

func TestDefaultsAreFilledIn(t *testing.T) {
	const want = `version: 1
seed: 1
nodes:
  - name: site
    count: 6
    hosts: 1
    cores: 4
    speed: 1
    policy: conservative
    allocation: pack
    ties: instant
topology:
  kind: torus
  width: 3
  latency: 50ms
  bandwidth: 1Gbit/s
  sharing: none
  paths: spread
workloads:
  - name: w0
    model: lublin
    jobs: 10
    classes: 2
    estimates: exact
brokering:
  kind: subgrid
  decision_time: 0
  costs:
    message: 0
    job: 0
    candidate: 0
    bag: 0
    broker_speed: 1
  tie_break: lowest
  objective: completion
  radius: 1
migration:
  delay: 0
  data: 0
recovery:
  jobs: requeue
  max_requeues: 100
  timeout: 5s
measures:
  slowdown_bound: 10s
  timeline_step: 1s
  warm_up: 0
  cool_down: 0
`
	if got := written(t, base); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestEveryFormOfAFileGivesOneScenario(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(base)
	const json = "{\n\t\"nodes\": [{\"name\": \"site\", \"count\": 6.0, \"cores\": \"4\"}],\n" +
		"\t\"topology\": {\"kind\": \"torus\"},\n\t\"workloads\": [{\"model\": \"lublin\", \"jobs\": 1e1}]\n}"
	for name, text := range map[string]string{
		"CRLF":         strings.ReplaceAll(base, "\n", "\r\n"),
		"mark":         "\uFEFF" + base,
		"UTF-16":       wide,
		"JSON":         json,
		"marked JSON":  "\uFEFF" + json,
		"markers":      "---\n" + base + "---\n",
		"leading zero": strings.Replace(base, "10", "010", 1),
		"as run":       written(t, base),
		"empty block":  base + "migration:\n  # delay: 5s\n",
		"alias":        base + "brokering: {kind: sub-grid}",
		"merge":        strings.Replace(base, "cores: 4", "<<: [{cores: 4, count: 9}, {cores: 8}]", 1),
	} {
		if got := written(t, text); got != written(t, base) {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestValuesSurviveBeingWritten(t *testing.T) {
	text := written(t, base, "seed=18446744073709551615", "nodes.0.name=1.10", "nodes.0.memory=1.5GiB", "nodes.0.speed=0.1",
		"topology={kind: small-world, rewire: 0, bandwidth: 125MB/s, links: [{between: [0, 1.10-3]}]}",
		"workloads.0={jobs: [{id: 'null', run_time: 0.000001, node: 2}]}")
	for _, want := range []string{
		"seed: 18446744073709551615", `name: "1.10"`, "memory: 1536MiB", "speed: 0.1", "rewire: 0\n",
		"bandwidth: 1Gbit/s", `id: "null"`, "run_time: 1us",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	if again := written(t, text); again != text {
		t.Errorf("read again, it is\n%s", again)
	}
}

func TestAnAccentIsOneNameHoweverItIsStored(t *testing.T) {
	composed := written(t, base, "nodes.0.name=Li\u00e8ge")
	decomposed := written(t, base, "nodes.0.name=Lie\u0300ge")
	if composed != decomposed {
		t.Errorf("%+q against %+q", composed, decomposed)
	}
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	_, err := resolve(`nodes:
  - name: site
    count: 4
    host: 2
    cores: 2.5
  - cores: 0
topology:
  latency: 0
  links: [{between: [site-0, site-9]}]
workloads:
  - file: missing.swf
    node: site-1
`)
	expectError(t, err, `s.yaml:4: nodes.0.host: unknown key; did you mean "hosts"?
s.yaml:5: nodes.0.cores: 2.5 is not a whole number; round it
s.yaml:6: nodes.1.cores: 0 is too small; write at least 1
s.yaml:8: topology.latency: 0 is too small; write at least 1us
s.yaml:9: topology.links.0.between.1: there is no node "site-9"; did you mean "site-0"?
s.yaml:11: workloads.0.file: cannot read missing.swf: `)
}

func TestEachMistakeGivesOneError(t *testing.T) {
	const unfit = "--set nodes.0.policy=easy: nodes.0.policy: subgrid brokering cannot work with easy; " +
		"use the policy conservative, or a brokering kind that can: local"
	for override, want := range map[string]string{
		"nodes.0={name: site, speed: 1,5}": "nodes.0.speed: the comma in 1,5",
		"migration.delay='1:30'":           "could be hours and minutes",
		"nodes.0={name: site, power: {idle: 1, full: 2}, carbon: {value: 1, unit: t/MWh}}": "are for a file",
		"version=2":                                    "use a newer gridweave",
		"migraton=null":                                "would change nothing",
		"nodes.*.powr=null":                            "would change nothing",
		"nodes=[{cores: 2}, null]":                     "the entry is empty",
		"seed=-1":                                      "-1 is negative",
		"nodes=[]":                                     "the list is empty",
		"nodes={cores: 1}":                             "must be a list",
		"nodes=null":                                   `s.yaml:1: "nodes" is missing`,
		"nodes.0.count=many":                           `"many" is not a number`,
		"nodes.0.cores=true":                           `"true" is not a number`,
		"nodes.0.cores=[1]":                            "write a single value",
		"nodes.0.speed=.nan":                           "not a number",
		"nodes.0.memory=64":                            "not a size",
		"nodes.0.policy=Easy":                          `did you mean "easy"?`,
		"nodes.0.policy=easy":                          unfit,
		"brokering.at=sites-2":                         `did you mean "site-2"?`,
		"nodes.0.ties=per-event":                       "only for nodes that work alone",
		"nodes.0.allocation=random":                    "use one of pack, spread, exclusive",
		"nodes.0.hosts=16000000":                       "split it",
		"nodes.0.power=100":                            "must be a block of keys",
		"nodes.0.power={idle: 5}":                      `"full" is missing`,
		"nodes.0.power={idle: -1, full: 4}":            "too small",
		"nodes.0.power={idle: 5, full: 4}":             "below the idle power",
		"nodes.0.power={idle: 1, ful: 4}":              `did you mean "full"?`,
		"nodes.0.power={idle: 1, epsilon: 5, full: 4}": "above the full power",
		"nodes=[{name: a}, {name: a}]":                 "used twice",
		"nodes.1.cores=1":                              "use an index from 0 to 0",
		"nodes[0].cores=1":                             "write it like nodes.0.policy",
		"nodes.0.cores.x=1":                            "single value",
		"nodes.0.cores=":                               "the value is missing",
		"topology.width=4":                             "use a divisor, such as 3",
		"topology={kind: small-world, degree: 3}":      "even number",
		"topology.links=[{between: [0, 0]}]":           "to itself",
		"topology.links=[{between: [site, 0]}]":        "a group of 6 nodes",
		"topology.links=[{between: 0}]":                "joins two nodes",
		"topology.links=[{between: [0, 1]}, {between: [1, 0]}]":      "already links",
		"brokering.kind=subgird":                                     `did you mean "subgrid"?`,
		"brokering={kind: local, radius: 0}":                         "too small",
		"brokering={radius: }":                                       "no value",
		"brokering={radius: 1, radius: 2}":                           "keep one of the two",
		"migration.data=1100PB":                                      "centuries",
		"workloads.0.duration=1d":                                    "exactly one of the two",
		"workloads.0.file=x.swf":                                     "exactly one of them",
		"workloads.0.model=lubin":                                    `did you mean "lublin"?`,
		"workloads.0.cores=2":                                        "for poisson or bag or file, not for lublin",
		"workloads.0.load=[0.5, high]":                               "workloads.0.load.1: ",
		"workloads.0.estimates={model: exact, factor: 2}":            "not for exact",
		"workloads.0={jobs: [{run_time: 1}, {run_time: 1}]}":         "any of 6 nodes",
		"workloads.0={jobs: 5}":                                      "exactly one of them",
		"workloads.0={file: scenario.go}":                            "node_from: partition",
		"workloads.0={file: ., node: 0}":                             "is a folder",
		"workloads.0={model: poisson, jobs: 1, run_time: {mean: 1}}": "needs a load",
	} {
		_, err := resolve(base, override)
		expectError(t, err, want)
	}
}

func TestFilesThatAreNoScenario(t *testing.T) {
	levels := []string{"a: &a [x, x, x, x, x, x, x, x, x, x]"}
	for _, pair := range []string{"ba", "cb", "dc", "ed", "fe", "gf", "hg"} {
		levels = append(levels, pair[:1]+": &"+pair[:1]+" ["+strings.Repeat("*"+pair[1:]+", ", 10)+"]")
	}
	bomb := strings.Join(levels, "\n")
	for text, want := range map[string]string{
		"":                    "is empty",
		"# nothing\n":         "is empty",
		"just words":          "must be a block of keys",
		"nodes:\n\t- a":       "s.yaml:2: not valid YAML",
		base + "---\nseed: 2": "s.yaml:10: a second document",
		"a: &a [*a]":          "includes itself",
		bomb:                  "aliases repeat more than 2000000",
	} {
		_, err := resolve(text)
		expectError(t, err, want)
	}
}

func TestOverridesChangeOnlyWhatTheyName(t *testing.T) {
	const text = "{nodes: [&a {cores: 2, power: {idle: 1, full: 2}}, *a], workloads: [{model: lublin, jobs: 1}]}"
	original, _ := Parse("s.yaml", []byte(text))
	changed := original
	for _, o := range [][2]string{
		{"nodes.*.hosts", "3"}, {"nodes.1.cores", "5"}, {"nodes.0.power", "null"}, {"brokering.radius", "2"},
	} {
		changed, _ = changed.Set(o[0], o[1])
	}
	before, _ := original.Resolve(catalog)
	after, err := changed.Resolve(catalog)
	if err != nil {
		t.Fatal(err)
	}
	a, b := after.Nodes[0], after.Nodes[1]
	if a.Hosts != 3 || b.Hosts != 3 || a.Cores != 2 || b.Cores != 5 || a.Power != nil || b.Power == nil ||
		after.Brokering.Scheme.Settings.(*radius).Radius != 2 || before.Nodes[1].Cores != 2 || before.Nodes[0].Power == nil {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestALoneNodeNeedsNoBrokeringKey(t *testing.T) {
	if text := written(t, base, "nodes.0={policy: easy}"); !strings.Contains(text, "kind: local") {
		t.Errorf("got\n%s", text)
	}
	_, err := resolve(base, "nodes.0={policy: easy}", "brokering.kind=subgrid")
	expectError(t, err, "cannot work with easy")
}

func TestJSONEscapes(t *testing.T) {
	r, err := resolve(`{"nodes": [{"name": "a\/b \"\ud83d\ude00\""}], "workloads": [{"model": "lublin", "jobs": 1}]}`)
	if err != nil || r.Names[0] != "a/b \"\U0001F600\"" {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestASurprisingTopologyGetsANotice(t *testing.T) {
	for _, override := range []string{"topology={kind: ring, width: 2}", "nodes.0.count=17"} {
		if r, err := resolve(base, override); err != nil || len(r.Notices) != 1 {
			t.Errorf("%+v, %v", r, err)
		}
	}
}

func TestADurationMayBeInParts(t *testing.T) {
	for _, text := range []string{"1:30:00", "1h30m", "1h 30min", "PT1H30M", "0-01:30:00"} {
		if got, err := parseScalar(reflect.TypeFor[Work](), text); err != nil || got.Int() != 5400e6 {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
}

func TestAnotherEncodingIsNamedWithItsLine(t *testing.T) {
	_, err := Parse("s.yaml", []byte("seed: 1\n# Z\xfcrich\n"))
	if err == nil || !strings.Contains(err.Error(), "s.yaml:2: a character here is not UTF-8") {
		t.Error(err)
	}
}
