package config

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// The decoder reads every value from its text, so a name may be a number and a number may be quoted.
var anyScalar = []string{"string", "number", "boolean"}

// amountHints describes the types that are written as a number with a unit.
var amountHints = map[reflect.Type]string{
	reflect.TypeFor[clock.Duration]():  "A duration, such as 50ms, 2h or a number of seconds.",
	reflect.TypeFor[Work]():            "A duration at speed 1, or a length such as 10000MI.",
	reflect.TypeFor[nodes.Bytes]():     "A size, such as 500MB or 64GiB.",
	reflect.TypeFor[Share]():           "A percentage with its sign, such as 30%.",
	reflect.TypeFor[nodes.Bandwidth](): "A bandwidth, such as 1Gbit/s or 125MB/s.",
}

// textHints describes the types that are written as text of a certain form.
var textHints = map[reflect.Type]string{
	reflect.TypeFor[sheet.Delimiter]():  "The characters between the file's cells, or tab or space.",
	reflect.TypeFor[sheet.DateFormat](): "How the file writes dates, such as DD/MM/YYYY.",
	reflect.TypeFor[sheet.Zone]():       "The zone of the file's local times, such as Europe/Berlin, UTC or UTC-5.",
}

func scalarSchema(t reflect.Type, tag reflect.StructTag) schema {
	if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
		return wordsSchema(words)
	}
	blank := reflect.New(t)
	_, readsItself := blank.Interface().(encoding.TextUnmarshaler)
	switch {
	case t == reflect.TypeFor[Renames]():
		const hint = "The name by which to read a column, by its header in the file."
		return schema{"type": "object", "additionalProperties": schema{"type": anyScalar}, "description": hint}
	case t == reflect.TypeFor[Params]():
		const hint = "The values of the parameters that the script declares."
		return schema{"type": []string{"object", "null"}, "additionalProperties": schema{"type": anyScalar}, "description": hint}
	case textHints[t] != "":
		return schema{"type": "string", "minLength": 1, "description": textHints[t]}
	case amountHints[t] != "":
		return bounded(schema{"type": []string{"string", "number"}, "pattern": `\d`, "description": amountHints[t]}, t, tag)
	case readsItself && tag.Get("min")+tag.Get("max") != "":
		return bounded(schema{"type": anyScalar}, t, tag)
	case readsItself:
		return schema{"type": anyScalar}
	case t.Kind() == reflect.String:
		return schema{"type": anyScalar, "pattern": `\S`}
	case t.Kind() == reflect.Bool:
		return schema{"type": []string{"boolean", "string"}, "pattern": "^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])$"}
	case blank.Elem().CanFloat():
		return bounded(schema{"type": []string{"number", "string"}, "pattern": decimal.String()}, t, tag)
	}
	return bounded(schema{"type": []string{"integer", "string"}, "pattern": decimal.String()}, t, tag)
}

func wordsSchema(words []string) schema {
	var values []any
	for _, word := range words {
		values = append(values, word)
		if literal(word) != word {
			values = append(values, literal(word))
		}
	}
	return schema{"enum": values}
}

// bounded adds the bounds of a value that is written as a bare number.
func bounded(s schema, t reflect.Type, tag reflect.StructTag) schema {
	unit, _ := magnitude(t, "1")
	if unit == 0 { // the type takes no bare number, except perhaps 0
		if setScalar(reflect.New(t).Elem(), "0", tag) == nil {
			s["minimum"], s["maximum"] = 0, 0
		} else {
			s["type"] = "string"
		}
		return s
	}
	if _, signed := magnitude(t, "-1"); !signed {
		s["minimum"] = 0
	}
	for _, bound := range []string{"min", "max"} {
		if x, ok := magnitude(t, tag.Get(bound)); ok {
			s[bound+"imum"] = x / unit
		}
	}
	return s
}

func magnitude(t reflect.Type, text string) (float64, bool) {
	value, err := parseScalar(t, text)
	if err != nil || text == "" {
		return 0, false
	}
	return value.Convert(reflect.TypeFor[float64]()).Float(), true
}

// literal returns the value that an editor sees in a tag's text.
func literal(text string) any {
	var value any
	_ = json.Unmarshal([]byte(text), &value) // what is not JSON is text
	switch value.(type) {
	case float64, bool:
		return value
	}
	return text
}
