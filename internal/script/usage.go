package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// usage is what the text of a script shows without being run.
type usage struct {
	builtins map[string]bool   // those of the vocabulary that it uses
	mentions map[string]int    // how often each of its global names appears, counting its definition
	texts    map[string]int    // how often each string appears
	dots     []*syntax.DotExpr // each use of a field or a method
	given    map[string]bool   // the names that it assigns to a field, or gives as a keyword and so perhaps to a message
	spreads  bool              // whether some call takes its keywords from a dict, which could give any name

	sentKinds   map[string]bool   // those that stand in a call of send
	testedKinds []*syntax.Literal // the strings with which it compares a message's kind
	mistakes    []error
}

func newUsage() usage {
	return usage{
		builtins: map[string]bool{}, mentions: map[string]int{}, texts: map[string]int{}, given: map[string]bool{},
		sentKinds: map[string]bool{},
	}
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
				u.texts[text]++
			}
		case *syntax.DotExpr:
			u.dots = append(u.dots, n)
		case *syntax.BinaryExpr:
			u.addKindTest(n.X, n.Y)
			u.addKindTest(n.Y, n.X)
		case *syntax.AssignStmt:
			if n.Op == syntax.EQ {
				u.addTargets(n.LHS)
			}
		case *syntax.CallExpr:
			u.addKeywords(n)
			u.addNamingCall(n)
		}
		return true
	})
}

func (u *usage) addName(name *syntax.Ident) {
	binding, _ := name.Binding.(*resolve.Binding)
	switch {
	case binding == nil:
	case binding.Scope == resolve.Predeclared:
		u.builtins[name.Name] = true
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

// addKindTest notes the strings on one side of an operator if the other side is a message's kind.
func (u *usage) addKindTest(side, other syntax.Expr) {
	if dot, ok := side.(*syntax.DotExpr); !ok || dot.Name.Name != "kind" {
		return
	}
	syntax.Walk(other, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Literal:
			if _, isText := n.Value.(string); isText {
				u.testedKinds = append(u.testedKinds, n)
			}
		case *syntax.ParenExpr, *syntax.TupleExpr, *syntax.ListExpr:
			return true
		}
		return false
	})
}

// addNamingCall checks the name of a counter or the kind of a message, if it is written in the call.
func (u *usage) addNamingCall(call *syntax.CallExpr) {
	var err error
	switch builtinName(call.Fn) {
	case "count":
		if name, ok := textArgument(call, 0); ok {
			err = results.CheckCount(name, 0)
		}
	case "send", "send_once":
		if kind, ok := textArgument(call, 1); ok {
			u.sentKinds[kind] = true
			err = checkKind(kind)
		}
	}
	if err != nil {
		u.mistakes = append(u.mistakes, config.Invalidf(place(call.Lparen), "%v", err))
	}
}

func textArgument(call *syntax.CallExpr, index int) (text string, ok bool) {
	if index < len(call.Args) {
		if literal, isLiteral := call.Args[index].(*syntax.Literal); isLiteral {
			text, ok = literal.Value.(string)
		}
	}
	return text, ok
}

// builtinName returns "" unless an expression is a name of the vocabulary.
func builtinName(e syntax.Expr) string {
	if name, ok := e.(*syntax.Ident); ok {
		if binding, _ := name.Binding.(*resolve.Binding); binding != nil && binding.Scope == resolve.Predeclared {
			return name.Name
		}
	}
	return ""
}

func (u *usage) reads(field string) bool {
	return slices.ContainsFunc(u.dots, func(dot *syntax.DotExpr) bool { return dot.Name.Name == field })
}
