package configs

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/internal/input/config"
)

const twoNodes = "{seed: 3, nodes: [{cores: 2}, {cores: 4}]}"

// expectValues compares what a scenario holds with a YAML text, whatever their layout.
func expectValues(t *testing.T, s *Scenario, wantText string) {
	t.Helper()
	text, err := (*config.Scenario)(s).YAML()
	var got, want any
	err = errors.Join(err, yaml.Unmarshal(text, &got), yaml.Unmarshal([]byte(wantText), &want))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the scenario is %v, %v; want %v", got, err, want)
	}
}

func expectInvalid(t *testing.T, err error, prefix string) {
	t.Helper()
	if !errors.Is(err, ErrInvalid) || !strings.HasPrefix(err.Error(), prefix) {
		t.Errorf("error %v, want an ErrInvalid that begins %q", err, prefix)
	}
}

func mustParse(t *testing.T, text string) *Scenario {
	t.Helper()
	s, err := Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestLoadReadsYAMLAndJSON(t *testing.T) {
	for name, text := range map[string]string{
		"s.yaml": "seed: 3\nnodes:\n  - cores: 2\n  - cores: 4\n",
		"s.json": `{"seed": 3, "nodes": [{"cores": 2}, {"cores": 4}]}`,
	} {
		path := filepath.Join(t.TempDir(), name)
		writeFile(t, path, text)
		s, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		expectValues(t, s, twoNodes)
	}
}

func TestPathsAreRelativeToTheScenario(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "edges.txt"), "x y\n")
	s, err := Parse(filepath.Join(dir, "unwritten.yaml"), []byte("topology: {file: edges.txt}"))
	if err != nil {
		t.Fatal(err)
	}
	expectValues(t, s, "topology: {kind: links, links: [{between: [x, y]}]}")
}

func TestBadInputIsInvalidAndNamesItsPlace(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.yaml")
	_, err := Load(missing)
	expectInvalid(t, err, missing+": cannot read the scenario")
	_, err = Parse("s.yaml", []byte("seed: 1\nnodes: a: b\n"))
	expectInvalid(t, err, "s.yaml:2: not valid YAML")
	_, err = mustParse(t, twoNodes).Set("nodes.2.cores", "8")
	expectInvalid(t, err, "--set nodes.2.cores=8: nodes is a list with no entry")
}

func TestSetChangesOneValueInACopy(t *testing.T) {
	original := mustParse(t, twoNodes)
	for _, c := range []struct{ path, value, want string }{
		{"nodes.1.cores", "8", "{seed: 3, nodes: [{cores: 2}, {cores: 8}]}"},
		{"nodes.*.policy", "easy", "{seed: 3, nodes: [{cores: 2, policy: easy}, {cores: 4, policy: easy}]}"},
		{"nodes", "[{hosts: 5}]", "{seed: 3, nodes: [{hosts: 5}]}"},
		{"brokering.kind", "local", "{seed: 3, nodes: [{cores: 2}, {cores: 4}], brokering: {kind: local}}"},
		{"seed", "null", "{nodes: [{cores: 2}, {cores: 4}]}"},
		{"nodes.0", "null", "{seed: 3, nodes: [{cores: 4}]}"},
	} {
		changed, err := original.Set(c.path, c.value)
		if err != nil {
			t.Fatal(err)
		}
		expectValues(t, changed, c.want)
		expectValues(t, original, twoNodes)
	}
}

func TestEveryShippedFileIsAnExampleThatParses(t *testing.T) {
	var files []string
	for _, e := range Examples() {
		file := e.Name + ".yaml"
		files = append(files, file)
		if _, err := Parse(file, e.Text); err != nil {
			t.Error(err)
		}
		if !strings.HasPrefix(string(e.Text), "# "+e.Summary) || !strings.HasSuffix(e.Summary, ".") {
			t.Errorf("the summary of %s is %q, want the sentence in its first line's comment", file, e.Summary)
		}
	}
	if want, _ := filepath.Glob("*.yaml"); len(want) == 0 || !slices.Equal(files, want) {
		t.Errorf("examples %q, want %q", files, want)
	}
}
