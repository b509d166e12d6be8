package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/internal/input/config"
)

func place(at syntax.Position) string { return fmt.Sprintf("%s:%d", at.Filename(), at.Line) }

// A hint is the remedy for a habit from Python that Starlark does not share.
type hint struct {
	habit  string // a regular expression, compiled only for an error, so that no other command waits for it
	remedy string
}

// syntaxHints go by the line that could not be parsed.
var syntaxHints = []hint{
	{`^\s*(import|from)\b`, "a script has math and random without import, and reads another file with load"},
	{`^\s*(global|nonlocal)\b`, "keep what changes in the actor's state"},
	{`[.\s(,]load\b\s*([^(\s]|$)|^load\s*=`,
		"load is a keyword of Starlark; choose another name, such as load_factor"},
	{`^\s*def\b.*(->|\w\s*:\s*\w.*\):)`, "Starlark has no type annotations; remove them"},
	{`\[\s*\*\w|,\s*\*\w+\s*\]`, "join lists with +, as in xs + [x]"},
	{`^\s*(class|try|except|raise|assert|with|del|yield)\b`,
		"Starlark lacks this statement; it has dicts and tuples for data, pop to remove an entry, and fail to stop the run"},
	{`\bf["']`, `Starlark has no f-strings; write "%s of %s" % (a, round(b, 2))`},
	{`\bis\s+(not\s+)?(None|True|False)\b`, "write == or != in place of is"},
	{`[\w)]\s*\*\*\s*[\w(]`, "write math.pow(x, y) in place of x ** y"},
	{`\([^\[{]*\bfor\b.*\bin\b`, "put a comprehension in square brackets, as in sum([x for x in xs])"},
	{`[“”‘’–\x{A0}]`,
		"the line has a curly quote, a dash or a no-break space; retype it in a plain text editor"},
}

// runtimeHints go by the interpreter's message.
var runtimeHints = []hint{
	{`frozen`,
		"the script's globals and the grid's lists cannot change, so copy it, or keep it in the actor's state"},
	{`index operation (message|state|job|node)\[`, "read a field after a dot, as in message.demand"},
	{`during iteration`, "loop over a copy, such as list(x)"},
	{`unknown conversion %|format spec features`, "Starlark's formats have no widths or precisions, so use round(x, digits)"},
}

func withHint(message, subject string, hints []hint) string {
	for _, h := range hints {
		if regexp.MustCompile(h.habit).MatchString(subject) {
			return message + "; " + h.remedy
		}
	}
	return message
}

// compileError words a syntax error, or each unknown name.
func compileError(file *source, err error) error {
	if mistake, ok := errors.AsType[syntax.Error](err); ok {
		at, lines := mistake.Pos, strings.Split(string(file.text), "\n")
		if strings.HasPrefix(mistake.Msg, "got newline") && at.Col == 1 && at.Line > 1 { // The parser has gone past it.
			at.Line--
			at.Col = 0
		}
		line := lines[min(max(int(at.Line), 1), len(lines))-1]
		return config.Invalidf(at.String(), "syntax error: %s", withHint(mistake.Msg, line, syntaxHints))
	}
	list, ok := errors.AsType[resolve.ErrorList](err)
	if !ok {
		return config.Invalidf(file.input.File, "%v", err)
	}
	var all []error
	for _, mistake := range list {
		all = append(all, config.Invalidf(mistake.Pos.String(), "%s", withSuggestion(mistake.Msg)))
	}
	return errors.Join(all...)
}

// nameRemedies are for the names that a writer of Python expects to find.
var nameRemedies = map[string]string{
	"time": "now() gives the simulated time", "next": "take the first of a list with [0]", "self": "a handler is given its node",
	"isinstance": `compare type(x) with a name, such as "list"`, "map": "use a comprehension", "filter": "use a comprehension",
	"open": "a script reads no files; give it values with param", "pow": "use math.pow", "inf": "use math.inf",
}

// withSuggestion adds a suggestion to the message about an unknown name. The resolver suggests only the script's own names.
func withSuggestion(message string) string {
	name, undefined := strings.CutPrefix(message, "undefined: ")
	name, _, hasSuggestion := strings.Cut(name, " ")
	if undefined && nameRemedies[name] != "" {
		return "undefined: " + name + "; " + nameRemedies[name]
	}
	if !undefined || hasSuggestion {
		return message
	}
	if meant := config.Closest(name, slices.Concat(builtinNames(), starlark.Universe.Keys())); meant != "" {
		return fmt.Sprintf("%s (did you mean %s?)", message, meant)
	}
	return message + "; define it, or correct the name"
}

// locate returns where the interpreter failed, and why, followed by the calls that led there.
func locate(err error) (where, why string) {
	const mostCallers = 8
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return "the script", err.Error()
	}
	if inner, ok := errors.AsType[*starlark.EvalError](failure.Unwrap()); ok {
		return locate(inner) // It comes from a file that was being loaded, or from a key function.
	}
	frames := slices.DeleteFunc(slices.Clone(failure.CallStack), func(f starlark.CallFrame) bool { return f.Pos.Line == 0 })
	if len(frames) == 0 {
		return "the script", failure.Msg
	}
	slices.Reverse(frames)
	frames = slices.Compact(frames) // Recursion repeats a line.
	why = strings.TrimPrefix(failure.Msg, "Starlark computation cancelled: ")
	why = withHint(why, why, runtimeHints)
	if name := frames[0].Name; name != "<toplevel>" {
		why = "in " + name + ": " + why
	}
	for _, f := range frames[1:min(len(frames), 1+mostCallers)] {
		why += fmt.Sprintf("\n  called from %s, in %s", place(f.Pos), f.Name)
	}
	return place(frames[0].Pos), why
}

// invalid turns a failure before the run into an error of the input.
func invalid(err error) error {
	if _, fromScript := errors.AsType[*starlark.EvalError](err); !fromScript {
		return err // It already names its place.
	}
	where, why := locate(err)
	return config.Invalidf(where, "%s", why)
}
