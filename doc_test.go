package gridweave

import (
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The types behind these aliases are internal, so neither "go doc" nor the check of the API sees their fields.
// The aliases' comments list them instead, and this test fails if a field is added, removed or retyped.
func TestTheCommentsOfTheAliasesListTheirFields(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "gridweave.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for opening, alias := range map[string]reflect.Type{
		"Summary is": reflect.TypeFor[Summary](), "A Job is": reflect.TypeFor[Job](), "A Story is": reflect.TypeFor[Story](),
	} {
		var listed []string
		for _, comment := range file.Comments {
			if text := comment.Text(); strings.HasPrefix(text, opening) {
				listed = listedFields(text)
			}
		}
		if want := sorted(fieldsOf(alias)); !slices.Equal(sorted(listed), want) {
			t.Errorf("the comment lists\n%v\nbut %v has\n%v", sorted(listed), alias, want)
		}
	}
}

var declaration = regexp.MustCompile(`((?:[A-Z]\w*,\s+)*[A-Z]\w*) +([^\s;{}]+)`)

// listedFields returns each field in a comment's code blocks as "Name type", with "struct" for any struct.
func listedFields(comment string) (fields []string) {
	var code strings.Builder
	for line := range strings.Lines(comment) {
		if strings.HasPrefix(line, "\t") {
			line, _, _ = strings.Cut(line, "//")
			code.WriteString(line + "\n")
		}
	}
	for _, match := range declaration.FindAllStringSubmatch(code.String(), -1) {
		for name := range strings.SplitSeq(match[1], ",") {
			fields = append(fields, strings.TrimSpace(name)+" "+match[2])
		}
	}
	return fields
}

var internalPackage = regexp.MustCompile(`(results|story|workload)\.`)

// fieldsOf gives a struct's fields as listedFields does, with those of each internal struct within it.
func fieldsOf(t reflect.Type) (fields []string) {
	for field := range t.Fields() {
		if !field.IsExported() {
			continue
		}
		inner, prefix := field.Type, ""
		switch inner.Kind() {
		case reflect.Pointer:
			inner, prefix = inner.Elem(), "*"
		case reflect.Slice:
			inner, prefix = inner.Elem(), "[]"
		}
		spelt := internalPackage.ReplaceAllString(field.Type.String(), "")
		if inner.Kind() == reflect.Struct && strings.Contains(inner.PkgPath(), "/internal/") {
			spelt = prefix + "struct"
			fields = append(fields, fieldsOf(inner)...)
		} else if field.Type.Kind() == reflect.Array { // the comment spells out a named array
			spelt = reflect.ArrayOf(field.Type.Len(), field.Type.Elem()).String()
		}
		fields = append(fields, field.Name+" "+spelt)
	}
	return fields
}

func sorted(fields []string) []string { return slices.Compact(slices.Sorted(slices.Values(fields))) }
