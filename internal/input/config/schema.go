package config

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
)

// Schema returns a JSON Schema of the scenarios that may name the catalog's policies and schemes.
// It is for editors, and leaves to [Scenario.Resolve] the units and what concerns several keys.
func (c Catalog) Schema() ([]byte, error) {
	w := schemaWriter{catalog: &c, names: map[reflect.Type]string{}, definitions: schema{}}
	root := w.object(reflect.TypeFor[Resolved]())
	root["$schema"] = "http://json-schema.org/draft-07/schema#" // the latest that editors know in full
	root["title"] = "Gridweave scenario"
	root["definitions"] = w.definitions
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

type schema map[string]any

// schemaWriter describes what the decoder takes, case for case.
type schemaWriter struct {
	catalog     *Catalog
	names       map[reflect.Type]string // the name of each struct that is among the definitions
	definitions schema
}

// field describes what may follow a key.
func (w *schemaWriter) field(f field) schema {
	s := w.value(f, f.value.Type())
	text := f.tag.Get("default")
	if text == "[]" || f.value.Kind() == reflect.Struct {
		s = anyOf(s, schema{"type": "null"})
	}
	if text == "[]" {
		s["default"] = []any{}
	} else if text != "" {
		s["default"] = literal(text)
	}
	return s
}

func (w *schemaWriter) value(f field, t reflect.Type) schema {
	switch t.Kind() {
	case reflect.Pointer:
		return w.value(f, t.Elem())
	case reflect.Struct:
		forms := []schema{w.reference(f.key, t)}
		for _, inner := range fieldsOf(reflect.New(t).Elem()) {
			if inner.isBare() && inner.value.Kind() == reflect.Slice {
				forms = append(forms, w.list(inner, inner.value.Type()))
			} else if inner.isBare() {
				forms = append(forms, w.value(inner, inner.value.Type()))
			}
		}
		return anyOf(forms...)
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct {
			return w.list(f, t)
		}
		return anyOf(w.list(f, t), w.value(f, t.Elem()))
	}
	return scalarSchema(t, f.tag)
}

func (w *schemaWriter) list(f field, t reflect.Type) schema {
	s := schema{"type": "array", "items": w.value(f, t.Elem())}
	if f.tag.Get("default") != "[]" {
		s["minItems"] = 1
	}
	return s
}

var needsEscape = regexp.MustCompile(`\W`)

// reference defines each struct once, since one may hold others of its type. It is named after the
// first key that has it, so that renaming a Go type leaves the schema as it is.
func (w *schemaWriter) reference(key string, t reflect.Type) schema {
	if w.names[t] == "" {
		stem := needsEscape.ReplaceAllString(key, "_")
		name := stem
		for i := 2; w.definitions[name] != nil; i++ {
			name = stem + strconv.Itoa(i)
		}
		definition := schema{}
		w.names[t] = name
		w.definitions[name] = definition
		maps.Copy(definition, w.object(t))
	}
	// JSON Schema ignores whatever stands beside a $ref, such as a default, so the reference is wrapped.
	return schema{"allOf": []schema{{"$ref": "#/definitions/" + w.names[t]}}}
}

func (w *schemaWriter) object(t reflect.Type) schema {
	blank := reflect.New(t)
	properties := schema{}
	fields := fieldsOf(blank.Elem())
	for _, f := range fields {
		s := w.field(f)
		noteUsers(s, f.onlyFor())
		properties[f.key] = s
	}
	s := schema{"type": "object", "properties": properties, "additionalProperties": false}
	require(s, slices.DeleteFunc(fields, func(f field) bool { return len(f.onlyFor()) > 0 }))
	var rules []schema
	if _, ok := blank.Interface().(variant); ok {
		rules = w.variantRules(t)
	}
	if e, ok := blank.Interface().(extensible); ok {
		rules = append(rules, w.addChoices(e, properties)...)
	}
	if len(rules) > 0 {
		s["allOf"] = rules
	}
	return s
}

// require notes which of the fields must be given.
func require(s schema, fields []field) {
	var keys []string
	for _, f := range fields {
		if f.tag.Get("required") != "" {
			keys = append(keys, f.key)
		}
	}
	if len(keys) > 0 {
		s["required"] = keys
	}
}

func anyOf(forms ...schema) schema {
	if len(forms) == 1 {
		return forms[0]
	}
	return schema{"anyOf": forms}
}
