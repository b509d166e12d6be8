package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decoder fills structs from the tree by their tags, and goes on after a mistake to find the rest.
type decoder struct {
	scenario *Scenario
	catalog  *Catalog
	problems []problem
	failed   map[string]bool // paths that hold a mistake, and have been left at their defaults
	notices  []string
}

type problem struct {
	line int
	err  error
}

func (d *decoder) fail(n *yaml.Node, path, format string, args ...any) {
	place := d.scenario.place(n)
	if path != "" {
		place += ": " + path
	}
	d.failed[path] = true
	d.problems = append(d.problems, problem{n.Line, Invalidf(place, format, args...)})
}

// err returns all the mistakes, in the order of their lines.
func (d *decoder) err() error {
	const most = 50
	slices.SortStableFunc(d.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var all []error
	for _, p := range d.problems[:min(most, len(d.problems))] {
		all = append(all, p.err)
	}
	if more := len(d.problems) - most; more > 0 {
		all = append(all, fmt.Errorf("and %d more", more))
	}
	return errors.Join(all...)
}

func (d *decoder) decode(n *yaml.Node, path string, tag reflect.StructTag, into reflect.Value) {
	switch {
	case into.Type() == reflect.TypeFor[Params]():
		into.Set(reflect.ValueOf(d.params(n, path)))
	case isNull(n) && tag.Get("default") == "[]":
	case isNull(n) && into.Kind() == reflect.Struct && path != "":
		// All the keys of a block may have been commented out.
		d.object(emptyBlock(n), path, into)
	case isNull(n):
		d.fail(n, path, "there is no value; give one, or remove the line")
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(n, path, tag, into.Elem())
	case into.Kind() == reflect.Struct:
		d.object(n, path, into)
	case into.Kind() == reflect.Slice:
		d.list(n, path, tag, into)
	case n.Kind != yaml.ScalarNode:
		d.fail(n, path, "a list or a block of keys is not allowed here; write a single value")
	default:
		if err := setScalar(into, n.Value, tag); err != nil {
			d.fail(n, path, "%v", err)
		}
	}
}

// list also takes a single value for a list of one.
func (d *decoder) list(n *yaml.Node, path string, tag reflect.StructTag, into reflect.Value) {
	single := n.Kind == yaml.ScalarNode && into.Type().Elem().Kind() != reflect.Struct
	switch {
	case single:
		into.Set(reflect.MakeSlice(into.Type(), 1, 1))
		d.decode(n, path, tag, into.Index(0))
	case n.Kind != yaml.SequenceNode:
		d.fail(n, path, "this must be a list; begin each entry with \"- \"")
	case len(n.Content) == 0 && tag.Get("default") != "[]":
		d.fail(n, path, "the list is empty; give it at least one entry")
	default:
		into.Set(reflect.MakeSlice(into.Type(), len(n.Content), len(n.Content)))
		for i, item := range n.Content {
			if isNull(item) {
				d.fail(item, entry(path, i), "the entry is empty; fill it in, or remove its \"-\"")
			} else {
				d.decode(item, entry(path, i), tag, into.Index(i))
			}
		}
	}
}

func (d *decoder) object(n *yaml.Node, path string, into reflect.Value) {
	fields := fieldsOf(into)
	if n.Kind != yaml.MappingNode {
		d.shorthand(n, path, fields)
		return
	}
	var dormant []field
	if e, ok := into.Addr().Interface().(extensible); ok {
		var own []field
		own, dormant = d.choose(n, path, e, fields)
		fields = withOwn(fields, own)
		_, _, chosen := e.extension(d.catalog)
		chosen.dormant = slices.DeleteFunc(slices.Clone(dormant), func(f field) bool { return indexOf(n, f.key) < 0 })
	}
	d.checkKeys(n, path, slices.Concat(fields, dormant))
	for _, f := range fields {
		d.field(n, path, f)
	}
	// The settings of policies or schemes that were not chosen are dormant. They may stay in the file, but must be valid.
	for _, f := range dormant {
		if i := indexOf(n, f.key); i >= 0 {
			d.decode(n.Content[i], join(path, f.key), f.tag, f.value)
		}
	}
}

// shorthand decodes a value or a list that is written in place of a whole struct, into the field that is tagged bare.
func (d *decoder) shorthand(n *yaml.Node, path string, fields []field) {
	i := slices.IndexFunc(fields, func(f field) bool {
		return f.isBare() && (f.value.Kind() == reflect.Slice) == (n.Kind == yaml.SequenceNode)
	})
	if i < 0 {
		d.fail(n, path, "this must be a block of keys, such as \"%s: ...\"", fields[0].key)
		return
	}
	d.decode(n, path, fields[i].tag, fields[i].value)
	for _, f := range slices.Delete(fields, i, i+1) {
		d.field(emptyBlock(n), path, f)
	}
}

func (d *decoder) checkKeys(n *yaml.Node, path string, fields []field) {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if i > 0 && isSplitNumber(n.Content[i-1], key) {
			d.fail(key, join(path, n.Content[i-2].Value),
				"the comma in %s,%s ends the value; write a point for decimals, and no mark for thousands",
				n.Content[i-1].Value, key.Value)
		} else if !slices.Contains(keys, key.Value) {
			d.fail(key, join(path, key.Value), "unknown key; %s%s", Suggest(key.Value, keys), paramsHint(n, path, key.Value))
			if meant := Closest(key.Value, keys); meant != "" && indexOf(n, meant) < 0 {
				d.failed[join(path, meant)] = true
			}
		} else if first := indexOf(n, key.Value) - 1; first < i {
			d.fail(key, join(path, key.Value), "this key is also on line %d; keep one of the two", n.Content[first].Line)
		}
	}
}

// isSplitNumber reports whether a value and the next key are one number with a comma in it, as in {speed: 1,5}.
func isSplitNumber(value, nextKey *yaml.Node) bool {
	return nextKey.Line == value.Line && decimal.MatchString(value.Value) && strings.IndexAny(nextKey.Value, "0123456789") == 0
}

func (d *decoder) field(object *yaml.Node, objectPath string, f field) {
	path := join(objectPath, f.key)
	i := indexOf(object, f.key)
	if !f.applies() {
		if i >= 0 && f.variant() != "" {
			d.misplaced(object.Content[i-1], path, f)
		}
		return
	}
	if text := f.tag.Get("default"); text != "" && text != "[]" {
		d.decode(&yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: object.Line}, path, f.tag, f.value)
	}
	switch {
	case i >= 0:
		d.decode(object.Content[i], path, f.tag, f.value)
	case f.tag.Get("required") != "" && !d.failed[path]:
		d.fail(object, objectPath, "%q is missing; add it", f.key)
		delete(d.failed, objectPath)
		d.failed[path] = true
	case f.value.Kind() == reflect.Struct && f.tag.Get("default") == "":
		d.object(emptyBlock(object), path, f.value)
	}
}

// misplaced handles a key that belongs to another variant of its struct.
func (d *decoder) misplaced(key *yaml.Node, path string, f field) {
	message := fmt.Sprintf("this key is for %s, not for %s", strings.Join(f.onlyFor(), " or "), f.variant())
	// A study may vary topology.kind over one file, so a key of another kind is only a notice.
	if f.owner.Type() == reflect.TypeFor[Topology]() {
		d.notices = append(d.notices, fmt.Sprintf("%s: %s; it has no effect", path, message))
	} else {
		d.fail(key, path, "%s; remove it", message)
	}
}

// choose looks up the policy or scheme that an object names. It returns the fields of its settings,
// and the dormant ones, which only other choices have.
func (d *decoder) choose(n *yaml.Node, path string, e extensible, fields []field) (own, dormant []field) {
	key, choices, chosen := e.extension(d.catalog)
	name := fields[slices.IndexFunc(fields, func(f field) bool { return f.key == key })].tag.Get("default")
	written := n
	if i := indexOf(n, key); i >= 0 {
		written = n.Content[i]
		name = written.Value
	}
	var names []string
	for _, c := range choices {
		names = append(names, c.Name)
		if c.IsCalled(name) {
			*chosen = Chosen{Choice: c, Settings: c.NewSettings()}
			own = settingsFields(chosen.Settings)
		}
	}
	if chosen.Name == "" && name != "" {
		d.fail(written, join(path, key), "%q is not known; %s", name, Suggest(name, names))
	}
	for _, c := range choices {
		for _, f := range settingsFields(c.NewSettings()) {
			sameKey := func(g field) bool { return g.key == f.key }
			switch earlier := slices.IndexFunc(dormant, sameKey); {
			case slices.ContainsFunc(slices.Concat(fields, own), sameKey):
			case earlier < 0:
				dormant = append(dormant, f)
			case !d.accepts(n, dormant[earlier]) && d.accepts(n, f): // Choices may give one key different meanings.
				dormant[earlier] = f
			}
		}
	}
	return own, dormant
}

// accepts reports whether the value that an object has for a field, if any, is valid.
func (d *decoder) accepts(object *yaml.Node, f field) bool {
	trial := decoder{scenario: d.scenario, catalog: d.catalog, failed: map[string]bool{}}
	if i := indexOf(object, f.key); i >= 0 {
		trial.decode(object.Content[i], f.key, f.tag, reflect.New(f.value.Type()).Elem())
	}
	return len(trial.problems) == 0
}
