package endtoend

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// validator also checks the schema itself, against that of its draft.
func validator(extensions ...gridweave.Extension) func(scenario []byte) error {
	compiler := jsonschema.NewCompiler()
	text := must(must(gridweave.NewCatalog(extensions...)).Schema())
	must(0, compiler.AddResource("scenario.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))))
	schema := compiler.MustCompile("scenario.json")
	return func(scenario []byte) error {
		var value any
		must(0, yaml.Unmarshal(scenario, &value))
		return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(value))))))
	}
}

// withoutFiles lets one file stand for all that a scenario names, since resolving only looks for them.
func withoutFiles(text string) *config.Scenario {
	return (*config.Scenario)(parse(text)).WithFiles(func(file string) string {
		if strings.HasSuffix(file, ".star") { // A script decides the scheme's traits, so it is read at once.
			return "../../configs/" + file
		}
		return "../../go.mod"
	})
}

func TestTheCommittedSchemaIsCurrent(t *testing.T) {
	const path = "../../docs/scenario.schema.json"
	committed := strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n")
	if committed != string(must(must(gridweave.NewCatalog()).Schema())) {
		t.Errorf("%s is stale; write it again with\n\tgo run ./cmd/gridweave schema > %[1]s", path)
	}
}

func TestEveryExampleFitsTheSchema(t *testing.T) {
	validate, catalog := validator(), catalogWith().Choices()
	for _, e := range configs.Examples() {
		if err := validate(e.Text); err != nil {
			t.Errorf("%s: %v", e.Name, err)
		}
		if err := validate(must(must(withoutFiles(string(e.Text)).Resolve(catalog)).YAML())); err != nil {
			t.Errorf("%s, with its defaults filled in: %v", e.Name, err)
		}
	}
}

func TestTheSchemaAgreesWithTheDecoder(t *testing.T) {
	type settings struct {
		Radius float64 `key:"radius" max:"0.5"` // the built-in schemes have it too, as a whole number from 1
		Rounds int     `key:"rounds" required:"yes" oneof:"2 4"`
	}
	own := gridweave.Scheme[settings]{
		Name:  "own",
		Agent: func(settings, clock.ActorID, *nodes.Grid) nodes.Agent { return keepAll },
	}
	validate, catalog := validator(own), catalogWith(own).Choices()

	// Each pair is a block that is valid, and a similar one that is not.
	const bag, powered = "workloads: [{model: bag, jobs: 1, ", "nodes: [{power: {idle: 1, full: 2}, "
	for _, pair := range [][2]string{
		{"seed: 0", "sed: 0"},
		{"seed: '7'", "seed: -7"},
		{"nodes: [{}]", "nodes: []"},
		{"nodes: [{cores: 4}]", "nodes: {cores: 4}"},
		{"nodes: [{hosts: 1}]", "nodes: [{hots: 1}]"},
		{"nodes: [{cores: 1}]", "nodes: [{cores: 0}]"},
		{"nodes: [{cores: 1e3}]", "nodes: [{cores: 2.5}]"},
		{"nodes: [{cores: '1_000'}]", "nodes: [{cores: many}]"},
		{"nodes: [{speed: 1000000}]", "nodes: [{speed: 1000000.5}]"},
		{"nodes: [{name: 7}]", "nodes: [{name: [7]}]"},
		{"nodes: [{name: true}]", "nodes: [{name: ' '}]"},
		{"nodes: [{memory: 64GiB}]", "nodes: [{memory: 64}]"},
		{"nodes: [{allocation: spread}]", "nodes: [{allocation: spray}]"},
		{"nodes: [{policy: conservative}]", "nodes: [{policy: liberal}]"},
		{"nodes: [{resources: null}]", "nodes: [{resources: [null]}]"},
		{"nodes: [{policy: capacity, resources: [{name: gpu}]}]", "nodes: [{policy: capacity, resources: [{count: 1}]}]"},
		{"nodes: [{queues: [{name: a, guarantee: 50%, users: 3}]}]", "nodes: [{queues: [{name: a, guarantee: 101}]}]"},
		{
			"nodes: [{queues: [{name: a, guarantee: 1, queues: [{name: b, guarantee: 1}]}]}]",
			"nodes: [{queues: [{name: a, guarantee: 1, queues: [{name: b}]}]}]",
		},
		{powered + "carbon: 300}]", powered + "carbon: high}]"},
		{powered + "carbon: [{at: 0, value: 1}]}]", powered + "carbon: [{at: 0}]}]"},
		{"migration: null", "migration: {delay: null}"},
		{"migration: {data: 0}", "migration: {data: 1}"},
		{"migration: {delay: 1.5}", "migration: {delay: -1}"},
		{"migration: {delay: 2 hours}", "migration: {delay: long}"},
		{"topology: {latency: 0.000001}", "topology: {latency: 0}"},
		{"topology: {latency: 86400}", "topology: {latency: 86401}"},
		{"topology: {kind: ring, fanout: 3}", "topology: {kind: tree, fanout: 0}"},
		{"sweep: {job_files: 'True'}", "sweep: {job_files: maybe}"},
		{"brokering: {kind: neighbor}", "brokering: {kind: neighbours}"},
		{"brokering: {kind: local, radius: 2}", "brokering: {kind: local, radius: 0.7}"},
		{"brokering: {radius: 2}", "brokering: {radius: 0.5}"},
		{"brokering: {kind: own, rounds: 2, radius: 0.5}", "brokering: {kind: own, rounds: 2, radius: 2}"},
		{"brokering: {kind: own, rounds: '4'}", "brokering: {kind: own}"},
		{"brokering: {rounds: 4}", "brokering: {rounds: 3}"},
		{"workloads: [{model: lublin, jobs: 1, load: 0.5}]", "workloads: [{model: lublin, jobs: 1, load: -0.5}]"},
		{"workloads: [{model: lublin, jobs: 1, load: [0.5]}]", "workloads: [{model: lublin, jobs: 1, load: [-0.5]}]"},
		{"workloads: [{file: a.swf, shake: 1}]", "workloads: [{file: a.swf, classes: 1}]"},
		{"workloads: [{jobs: [{run_time: 10MI}], shake: 1}]", "workloads: [{jobs: [{run_time: 10MI}], classes: 1}]"},
		{"workloads: [{file: a.swf, estimates: exact}]", "workloads: [{file: a.swf, estimates: exactly}]"},
		{
			"workloads: [{file: a.swf, estimates: {model: fixed, factor: 2}}]",
			"workloads: [{file: a.swf, estimates: {model: exact, factor: 2}}]",
		},
		{bag + "run_time: {mean: 1}}]", bag + "cores: 1}]"},
		{bag + "run_time: {distribution: uniform, max: 1}}]", bag + "run_time: {max: 1}}]"},
		{
			bag + "run_time: {distribution: lognormal, mean: 1, cv: 1}}]",
			bag + "run_time: {distribution: lognormal, mean: 1}}]",
		},
	} {
		for i, text := range pair {
			for _, needed := range []string{"nodes: [{}]", "workloads: [{model: lublin, jobs: 1}]"} {
				if key, _, _ := strings.Cut(needed, " "); !strings.HasPrefix(pair[i], key) {
					text += "\n" + needed
				}
			}
			_, decoded := withoutFiles(text).Resolve(catalog)
			if validated, sound := validate([]byte(text)), i == 0; (decoded == nil) != sound || (validated == nil) != sound {
				t.Errorf("%s\nthe decoder says: %v\nthe schema says: %v", pair[i], decoded, validated)
			}
		}
	}
}
