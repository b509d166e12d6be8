package script

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark counts one step for a built-in, however long the list that it goes through. An endless loop that makes a list
// grow would therefore take hours to reach the step limit. Only a while loop can be endless, so its passes cost more.
const stepsPerPass = 1000

// meterName is a keyword, so no script can use or replace the built-in of this name.
const meterName = "while"

// meterLoops has the condition of each while loop pass through meterPass.
func meterLoops(file *syntax.File) {
	syntax.Walk(file, func(n syntax.Node) bool {
		if loop, ok := n.(*syntax.WhileStmt); ok {
			meter := &syntax.Ident{NamePos: loop.While, Name: meterName}
			loop.Cond = &syntax.CallExpr{Fn: meter, Lparen: loop.While, Args: []syntax.Expr{loop.Cond}, Rparen: loop.While}
		}
		return true
	})
}

func meterPass(in *interpreter, c call) (starlark.Value, error) {
	in.charge(stepsPerPass)
	if in.thread.Steps >= in.program.maxSteps {
		return nil, in.tooManySteps()
	}
	return c.args[0], nil
}

func (in *interpreter) tooManySteps() error {
	return fmt.Errorf("this takes more than %d steps, so it may loop for ever; if it does not, raise brokering.max_steps",
		in.program.maxSteps)
}

// boundedRange is Starlark's range, within the step limit. A built-in such as list or max takes no steps to go through one.
func boundedRange(in *interpreter, c call) (starlark.Value, error) {
	numbers, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(in.thread, c.args, c.keywords)
	if err != nil {
		return nil, argumentError{err}
	}
	if uint64(starlark.Len(numbers)) > in.program.maxSteps {
		return nil, in.tooManySteps()
	}
	return numbers, nil
}
