package config

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Params is a block whose keys a script declares. It holds each value's text, since only the script knows its type.
type Params map[string]string

// ParseValue reads one value as a scenario's key of that type is read.
func ParseValue[T any](text string) (value T, err error) {
	err = setScalar(reflect.ValueOf(&value).Elem(), text, "")
	return value, err
}

func (d *decoder) params(n *yaml.Node, path string) Params {
	params := Params{}
	if n.Kind != yaml.MappingNode && !isNull(n) {
		d.fail(n, path, "this must be a block of names and values, such as {margin: 0.25}")
		return params
	}
	var fields []field
	for i := 0; i < len(n.Content); i += 2 {
		fields = append(fields, field{key: n.Content[i].Value})
	}
	d.checkKeys(n, path, fields)
	for pair := range slices.Chunk(n.Content, 2) {
		var text string
		d.decode(pair[1], join(path, pair[0].Value), "", reflect.ValueOf(&text).Elem())
		params[pair[0].Value] = text
	}
	return params
}

// paramNode writes a number or a truth value without quotes, which it does not need, since it is read from its text.
func paramNode(text string) *yaml.Node {
	if decimal.MatchString(text) || text == "true" || text == "false" {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	return textNode(text)
}

// paramsHint returns the end of the error for an unknown key that may be meant for a script, or "".
func paramsHint(block *yaml.Node, path, key string) string {
	if kind, ok := nearest(block, "kind"); !ok || path != "brokering" || kind.Value != "script" {
		return ""
	}
	return " (a script's own parameter is written params." + key + ")"
}
