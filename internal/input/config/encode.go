package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// YAML returns the scenario with its defaults filled in and its paths as written.
func (r *Resolved) YAML() ([]byte, error) { return marshal(encode(reflect.ValueOf(r))) }

// YAML returns the scenario as it was given, with its overrides, and with any platform or network's file written out.
func (s *Scenario) YAML() ([]byte, error) {
	s, err := s.inline()
	if err != nil {
		return nil, err
	}
	return marshal(s.root)
}

func marshal(root *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

// encode returns nil for a value that is absent.
func encode(v reflect.Value) *yaml.Node {
	if renames, ok := reflect.TypeAssert[Renames](v); ok {
		return encodeTexts(renames, textNode)
	}
	if params, ok := reflect.TypeAssert[Params](v); ok {
		return encodeTexts(params, paramNode)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return encode(v.Elem())
	case reflect.Struct:
		return encodeObject(v)
	case reflect.Slice:
		return encodeList(v)
	case reflect.String:
		if v.String() == "" {
			return nil
		}
		return textNode(v.String())
	case reflect.Float64:
		return numberNode(v.Float())
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v.Interface())}
	}
}

func encodeTexts(texts map[string]string, valueNode func(string) *yaml.Node) *yaml.Node {
	if len(texts) == 0 {
		return nil
	}
	block := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		block.Content = append(block.Content, textNode(key), valueNode(texts[key]))
	}
	return block
}

func encodeList(v reflect.Value) *yaml.Node {
	if v.Len() == 0 {
		return nil
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range v.Len() {
		list.Content = append(list.Content, encode(v.Index(i)))
	}
	if list.Content[0].Kind != yaml.ScalarNode {
		return list
	}
	if v.Len() == 1 && v.Type().Elem().Kind() != reflect.Struct { // see decoder.list
		return list.Content[0]
	}
	list.Style = yaml.FlowStyle
	return list
}

func encodeObject(v reflect.Value) *yaml.Node {
	fields := fieldsOf(v)
	if e, ok := v.Addr().Interface().(extensible); ok {
		_, _, chosen := e.extension(&Catalog{})
		fields = append(withOwn(fields, settingsFields(chosen.Settings)), chosen.dormant...)
	}
	object := &yaml.Node{Kind: yaml.MappingNode}
	bare := false
	for _, f := range fields {
		if value := encode(f.value); value != nil && f.applies() {
			object.Content = append(object.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: f.key}, value)
			bare = f.isBare()
		}
	}
	switch {
	case len(object.Content) == 0:
		return nil
	case len(object.Content) == 2 && bare:
		return object.Content[1]
	}
	return object
}
