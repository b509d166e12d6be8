package config

import (
	"reflect"
	"slices"
	"strings"
)

// A field is one key of a scenario. It is described by the tags of a struct field:
//
//	key       its name
//	default   its value when absent, written as in a scenario
//	required  "yes" if it must be given
//	min, max  its bounds, written as in a scenario; for a list, those of each entry
//	oneof     its allowed values, between spaces
//	only      the variants of its struct that it applies to
//	verbatim  "yes" for a path, whose text is not put into Unicode's composed form
//	bare      "yes" if a value or list written in place of the whole struct is this field
//	yields    "yes" if a scheme's own key of this name takes its place, since such schemes may be older than the key
//
// A pointer is nil when its key is absent.
type field struct {
	key   string
	tag   reflect.StructTag
	value reflect.Value
	owner reflect.Value
}

// A variant is a struct whose keys depend on what it describes. The fields that decide this must be declared first.
type variant interface {
	variant() string
}

// extensible is a struct that also has the keys of a policy's or a scheme's own settings.
type extensible interface {
	// extension returns the key that names the choice, and where the choice and its settings go.
	extension(c *Catalog) (key string, choices []Choice, chosen *Chosen)
}

func fieldsOf(object reflect.Value) (fields []field) {
	for i := range object.NumField() {
		tag := object.Type().Field(i).Tag
		if key := tag.Get("key"); key != "" {
			fields = append(fields, field{key, tag, object.Field(i), object})
		}
	}
	return fields
}

func settingsFields(settings any) []field { return fieldsOf(reflect.ValueOf(settings).Elem()) }

// withOwn adds the keys of a choice's own settings to those of its block.
func withOwn(fields, own []field) []field {
	yields := func(f field) bool {
		return f.tag.Get("yields") != "" && slices.ContainsFunc(own, func(g field) bool { return g.key == f.key })
	}
	return append(slices.DeleteFunc(fields, yields), own...)
}

func (f field) variant() string { return f.owner.Addr().Interface().(variant).variant() }

// onlyFor returns the variants to which the field applies, or none if it applies to all.
func (f field) onlyFor() []string { return strings.Fields(f.tag.Get("only")) }

func (f field) applies() bool {
	only := f.onlyFor()
	return len(only) == 0 || slices.Contains(only, f.variant())
}

func (f field) isBare() bool { return f.tag.Get("bare") != "" }
