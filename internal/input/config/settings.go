package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// LoadSettings reads a file that gives flags their values, and returns a string or a []string for each name. A value keeps its
// text, so that the seed 010 is ten, as on the command line. A setting whose value is null or empty is left out.
func LoadSettings(path string, names []string) (map[string]any, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, Invalidf(path, "cannot read the settings: %v; correct or remove the file", err)
	}
	root, err := parseDocument(path, text)
	settings := map[string]any{}
	if err != nil || root == nil || isNull(root) {
		return settings, err
	}
	if root.Kind != yaml.MappingNode {
		return nil, Invalidf(at(path, root.Line), "this is not a block of settings; write each like \"shards: 2\"")
	}
	lines := map[string]int{}
	for entry := range slices.Chunk(root.Content, 2) {
		key, value := entry[0], entry[1]
		name := strings.ToLower(key.Value)
		switch {
		case !slices.Contains(names, name):
			return nil, Invalidf(path, "%q is not a setting; use one of %s", key.Value, strings.Join(names, ", "))
		case lines[name] > 0:
			return nil, Invalidf(at(path, key.Line), "%s is also on line %d; keep one of the two", name, lines[name])
		case isNull(value), value.Kind == yaml.ScalarNode && value.Value == "":
		case value.Kind == yaml.ScalarNode:
			settings[name] = value.Value
		case value.Kind == yaml.MappingNode || slices.ContainsFunc(value.Content, isNoText):
			return nil, Invalidf(at(path, key.Line),
				"%s is neither a value nor a list of values; write it as you would its flag", name)
		default:
			settings[name] = texts(value.Content)
		}
		lines[name] = key.Line
	}
	return settings, nil
}

func isNoText(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode || isNull(n) }

func texts(values []*yaml.Node) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = value.Value
	}
	return all
}
