package experiment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
)

const (
	schemesPath = "brokering" // what an axis of schemes is called, in place of a path
	kindPath    = "brokering.kind"
	policyKey   = "policy"
)

// A scheme is a kind of brokering with some of its settings.
type scheme struct {
	text     string // as in central-push:rule=best-of:d=3
	source   string // what to call it in errors
	kind     string
	settings []schemeSetting
}

type schemeSetting struct{ key, value string }

func (s schemeSetting) path() string {
	if s.key == policyKey {
		return "nodes.*.policy" // a scheme and a policy may have to change together
	}
	return "brokering." + s.key
}

// ParseSchemes reads a list such as "local,subgrid:radius=2,central-push:rule=best-of:d=3".
// Place is the flag or the line that gives it.
func ParseSchemes(place, list string) (Axis, error) {
	a := Axis{Path: schemesPath, source: place + " " + list}
	for text := range strings.SplitSeq(strings.ReplaceAll(list, " ", ""), ",") {
		if slices.Contains(a.Values, text) {
			return a, config.Invalidf(a.source, "%s is listed twice; remove one", text)
		}
		s, err := parseScheme(place+" "+text, text)
		if err != nil {
			return a, err
		}
		a.Values = append(a.Values, text)
		a.schemes = append(a.schemes, s)
	}
	return a, nil
}

func parseScheme(source, text string) (scheme, error) {
	parts := strings.Split(text, ":")
	s := scheme{text: text, source: source, kind: parts[0]}
	malformed := config.Invalidf(source, "write the schemes like local,subgrid:radius=2,central-push:rule=best-of:d=3")
	if s.kind == "" || strings.Contains(s.kind, "=") {
		return s, malformed
	}
	if strings.HasSuffix(s.kind, ".star") {
		return s, config.Invalidf(source, "this is a script's file, and no scheme; write script:file=%s", text)
	}
	for _, part := range parts[1:] {
		key, value, ok := strings.Cut(part, "=")
		if !ok {
			return s, malformed
		}
		if slices.ContainsFunc(s.settings, func(earlier schemeSetting) bool { return earlier.key == key }) {
			return s, config.Invalidf(source, "%s is given twice; to compare two values, list the scheme twice", key)
		}
		s.settings = append(s.settings, schemeSetting{key, value})
	}
	return s, nil
}

// apply returns the scenario under this scheme.
func (s *scheme) apply(scenario *config.Scenario) (*config.Scenario, error) {
	scenario, err := scenario.SetFrom(s.source, kindPath, strconv.Quote(s.kind))
	for _, setting := range s.settings {
		if err == nil {
			scenario, err = scenario.SetFrom(s.source, setting.path(), setting.value)
		}
	}
	return scenario, err
}

// verify refuses a setting that has no effect. A scenario file may hold such a key, but in a scheme's name it would mislead.
func (s *scheme) verify(r *config.Resolved) error {
	for _, setting := range s.settings {
		if setting.key != policyKey && !uses(&r.Brokering, setting.key) {
			return config.Invalidf(s.source,
				"%s has no effect under %s with these settings; remove it", setting.key, r.Brokering.Kind)
		}
	}
	return nil
}

// uses reports whether a key under brokering has an effect. The scenario knows that of each cost and of each of a
// script's parameters, but of any other block of settings only as a whole.
func uses(b *config.Brokering, key string) bool {
	block, name, _ := strings.Cut(key, ".")
	if block == "params" && name != "" && b.Scheme.Params != nil {
		return slices.Contains(b.Scheme.Params, name)
	}
	if block != "costs" {
		key = block
	}
	return b.Uses(key)
}
