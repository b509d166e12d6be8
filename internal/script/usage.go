package script

import (
	"errors"
	"maps"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/internal/input/config"
)

// usage is what the text of a script shows without being run.
type usage struct {
	words    map[string]bool // those of the vocabulary that it uses
	mentions map[string]int  // how often each of its global names appears, counting its definition
	dots     []*syntax.Ident // each name that follows a dot
	given    map[string]bool // the names that it assigns to a field, or gives as a keyword and so perhaps to a message
	texts    map[string]bool // its strings
	spreads  bool            // whether some call takes its keywords from a dict, which could give any name
	mistakes []error
}

func newUsage() usage {
	return usage{words: map[string]bool{}, mentions: map[string]int{}, given: map[string]bool{}, texts: map[string]bool{}}
}

func (u *usage) add(file *syntax.File) {
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			u.addName(n)
		case *syntax.DefStmt:
			u.addDefinition(n)
		case *syntax.Literal:
			if text, ok := n.Value.(string); ok {
				u.texts[text] = true
			}
		case *syntax.DotExpr:
			u.dots = append(u.dots, n.Name)
		case *syntax.AssignStmt:
			if n.Op == syntax.EQ {
				u.addTargets(n.LHS)
			}
		case *syntax.CallExpr:
			u.addKeywords(n)
		}
		return true
	})
}

func (u *usage) addName(name *syntax.Ident) {
	binding, _ := name.Binding.(*resolve.Binding)
	switch {
	case binding == nil:
	case binding.Scope == resolve.Predeclared:
		u.words[name.Name] = true
	case binding.Scope == resolve.Global:
		u.mentions[name.Name]++
	}
}

// addDefinition notes a second definition of a handler, which would silently replace the first.
func (u *usage) addDefinition(def *syntax.DefStmt) {
	binding, _ := def.Name.Binding.(*resolve.Binding)
	if name := def.Name.Name; binding != nil && binding.First != def.Name && slices.Contains(handlerNames[:], name) {
		u.mistakes = append(u.mistakes, config.Invalidf(place(def.Def),
			"%s is also defined at %s; keep one of the two", name, place(binding.First.NamePos)))
	}
}

func (u *usage) addTargets(target syntax.Expr) {
	switch target := target.(type) {
	case *syntax.DotExpr:
		u.given[target.Name.Name] = true
	case *syntax.ParenExpr:
		u.addTargets(target.X)
	case *syntax.TupleExpr:
		for _, part := range target.List {
			u.addTargets(part)
		}
	case *syntax.ListExpr:
		u.addTargets(&syntax.TupleExpr{List: target.List})
	}
}

func (u *usage) addKeywords(call *syntax.CallExpr) {
	for _, argument := range call.Args {
		switch argument := argument.(type) {
		case *syntax.BinaryExpr:
			if keyword, ok := argument.X.(*syntax.Ident); ok && argument.Op == syntax.EQ {
				u.given[keyword.Name] = true
			}
		case *syntax.UnaryExpr:
			u.spreads = u.spreads || argument.Op == syntax.STARSTAR
		}
	}
}

func (u *usage) reads(field string) bool {
	return slices.ContainsFunc(u.dots, func(name *syntax.Ident) bool { return name.Name == field })
}

// checkFields refuses a name after a dot that no value can have. It would otherwise fail only when its line is reached,
// which may be late in a long run.
func (u *usage) checkFields() error {
	if u.spreads {
		return nil
	}
	known := slices.Concat(
		slices.Sorted(maps.Keys(u.given)), nodeFields, brokerFields, jobFields, forecastFields, messageFields, timerFields,
		slices.Sorted(maps.Keys(mathWords)), slices.Sorted(maps.Keys(randomWords)), []string{"inf"},
		starlark.String("").AttrNames(), starlark.Bytes("").AttrNames(), new(starlark.List).AttrNames(),
		new(starlark.Dict).AttrNames(), new(starlark.Set).AttrNames(),
	)
	var mistakes []error
	for _, name := range u.dots {
		if slices.Contains(known, name.Name) {
			continue
		}
		remedy := "correct the name, or first set it in the actor's state or send it in a message"
		if config.Closest(name.Name, known) != "" {
			remedy = config.Suggest(name.Name, known)
		}
		mistakes = append(mistakes, config.Invalidf(name.NamePos.String(), "nothing has a field %q; %s", name.Name, remedy))
	}
	return errors.Join(mistakes...)
}
