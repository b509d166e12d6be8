package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFileMayDeclareItsVersionOfYAML(t *testing.T) {
	want := written(t, base)
	for _, head := range []string{
		"%YAML 1.2\n---\n", "%YAML 1.1\n---\n", "\uFEFF%YAML 1.2\r\n---\r\n", "# a\n%YAML  1.2 # b\n---\n",
	} {
		if got := written(t, head+base); got != want {
			t.Errorf("%q gives\n%s", head, got)
		}
	}
	_, err := resolve("%YAML 1.2\n---\n" + base + "sed: 2")
	expectError(t, err, "s.yaml:12: sed: unknown key")
}

func TestAnErrorNamesTheLineThatIsIndentedWithATab(t *testing.T) {
	for text, line := range map[string]int{
		"\tseed: 1":                           1,
		"nodes:\n\t- cores: 2":                2,
		"nodes:\n  - cores: 2\n\thosts: 2":    3,
		"nodes:\n  - cores: 2\n\n \thosts: 2": 4,
		"nodes:\n-\tcores: 2":                 2,
		"seed: 1\n\t# a comment\nnodes: []":   2,
		"a: [1,\n\t2]\nnodes:\n\t- cores: 2":  4,
	} {
		_, err := resolve(text)
		expectError(t, err, fmt.Sprintf("s.yaml:%d: not valid YAML: this line is indented with a tab", line))
	}
	// Tabs are allowed between brackets, so they are not what is wrong here.
	_, err := resolve("{\n\t\"seed\": 1\n\t\"nodes\": []\n}")
	expectError(t, err, "check the brackets")
}

func TestAnUnknownKeyGetsTheWholeListOfKeys(t *testing.T) {
	for _, path := range []string{
		"", "nodes.0", "topology", "workloads.0", "brokering", "migration", "recovery", "measures", "sweep",
	} {
		_, err := resolve(base, join(path, "unheard_of")+"=1")
		expectError(t, err, "unknown key; use one of ")
		if strings.Contains(err.Error(), "...") {
			t.Errorf("the list is cut short: %v", err)
		}
	}
	_, err := resolve(base, "nodes.0.unheard_of=1")
	expectError(t, err, "use one of name, platform, sites, count, hosts, cores, memory, speed, mips, price, resources, "+
		"policy, allocation, ties, power, pue, carbon, electricity_price")
	_, err = resolve(base, "nodes.0.count=2000", "brokering.at=nowhere")
	expectError(t, err, "use one of site-0, site-1, site-2, ... site-1999")
}

func TestANumberThatOverflowsGetsItsLimit(t *testing.T) {
	for override, limit := range map[string]string{
		"seed=1e30": "18446744073709551615", "nodes.0.count=1e30": "4000000", "workloads.0.user=3e9": "2147483647",
	} {
		_, err := resolve(base, override)
		expectError(t, err, "is too large; write at most "+limit)
	}
}
