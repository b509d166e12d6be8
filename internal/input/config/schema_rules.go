package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file has the parts of the schema in which one key decides about others.

// noteUsers tells in a key's description which variants or choices have it.
func noteUsers(s schema, users []string) {
	if len(users) > 0 {
		description, _ := s["description"].(string)
		s["description"] = strings.TrimSpace(description + " For " + strings.Join(users, ", ") + ".")
	}
}

func given(key string, value schema) schema {
	return schema{"required": []string{key}, "properties": schema{key: value}}
}

// variantRules says which keys each variant of a struct needs and forbids. The variant is decided by a method,
// not by tags, so the rules are found by trying each key in turn. If two keys decide, the first wins.
func (w *schemaWriter) variantRules(t reflect.Type) []schema {
	usual := w.variantWith(t, "", nil)
	chain := variantKeys(t, usual)
	for _, f := range slices.Backward(fieldsOf(reflect.New(t).Elem())) {
		for _, p := range slices.Backward(probesFor(f)) {
			name := w.variantWith(t, f.key, p.value)
			if keys := variantKeys(t, name); name != usual && len(keys)+len(chain) > 0 {
				chain = schema{"if": given(f.key, p.like), "then": keys, "else": chain}
			}
		}
	}
	if len(chain) == 0 {
		return nil
	}
	return []schema{chain}
}

// A probe is a value to try for a key, with the schema of all the values that would have the same effect.
type probe struct {
	value *yaml.Node
	like  schema
}

func probesFor(f field) (probes []probe) {
	for word := range strings.FieldsSeq(f.tag.Get("oneof")) {
		probes = append(probes, probe{&yaml.Node{Kind: yaml.ScalarNode, Value: word}, schema{"const": literal(word)}})
	}
	if len(probes) > 0 {
		return probes
	}
	return []probe{
		{&yaml.Node{Kind: yaml.ScalarNode, Value: "1"}, schema{"type": anyScalar}},
		{&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}, schema{"type": "array"}},
	}
}

// variantWith returns the variant of a block that has only the given key, or none.
func (w *schemaWriter) variantWith(t reflect.Type, key string, value *yaml.Node) string {
	block := &yaml.Node{Kind: yaml.MappingNode}
	into := reflect.New(t)
	if key != "" {
		block.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, value}
	}
	d := decoder{scenario: &Scenario{}, catalog: w.catalog, failed: map[string]bool{}}
	d.object(block, "", into.Elem())
	return into.Interface().(variant).variant()
}

func variantKeys(t reflect.Type, name string) schema {
	s, forbidden := schema{}, schema{}
	var own []field
	for _, f := range fieldsOf(reflect.New(t).Elem()) {
		if slices.Contains(f.onlyFor(), name) {
			own = append(own, f)
		} else if len(f.onlyFor()) > 0 && name != "" && t != reflect.TypeFor[Topology]() { // see decoder.misplaced
			forbidden[f.key] = false
		}
	}
	require(s, own)
	if len(forbidden) > 0 {
		s["properties"] = forbidden
	}
	return s
}

// addChoices adds the names and the keys of all policies or schemes to a block's properties, since the
// settings of one that is not chosen may stay. It returns what holds only for the chosen one.
func (w *schemaWriter) addChoices(e extensible, properties schema) (rules []schema) {
	key, choices, _ := e.extension(w.catalog)
	var names []string
	forms, users := map[string][]schema{}, map[string][]string{}
	for _, c := range choices {
		names = append(names, c.Name)
		names = append(names, c.Aliases...)
		for _, f := range settingsFields(c.NewSettings()) {
			form := w.field(f)
			if !slices.ContainsFunc(forms[f.key], func(s schema) bool { return reflect.DeepEqual(s, form) }) {
				forms[f.key] = append(forms[f.key], form)
			}
			users[f.key] = append(users[f.key], c.Name)
		}
	}
	usual := properties[key].(schema)["default"]
	properties[key] = schema{"enum": names, "default": usual}
	for _, setting := range slices.Sorted(maps.Keys(forms)) {
		if properties[setting] == nil {
			s := anyOf(forms[setting]...)
			noteUsers(s, users[setting])
			properties[setting] = s
		}
	}
	for _, c := range choices {
		then := w.chosenKeys(c, forms)
		chosen := given(key, schema{"enum": append([]string{c.Name}, c.Aliases...)})
		if usual == c.Name {
			delete(chosen, "required")
		}
		if len(then) > 0 {
			rules = append(rules, schema{"if": chosen, "then": then})
		}
	}
	return rules
}

// chosenKeys gives the keys that a choice needs, and its own form of those on which the choices differ.
func (w *schemaWriter) chosenKeys(c Choice, forms map[string][]schema) schema {
	s, own := schema{}, schema{}
	fields := settingsFields(c.NewSettings())
	for _, f := range fields {
		if len(forms[f.key]) > 1 {
			own[f.key] = w.field(f)
		}
	}
	require(s, fields)
	if len(own) > 0 {
		s["properties"] = own
	}
	return s
}
