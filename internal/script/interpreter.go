package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// An interpreter runs a script for the actors of one shard, one at a time.
type interpreter struct {
	program  *Program
	grid     *nodes.Grid // nil while the script is only checked
	thread   *starlark.Thread
	builtins starlark.StringDict
	modules  map[string]starlark.StringDict
	handlers handlers
	// beforeRun is set if no actor will run here. What the script prints then becomes a notice.
	beforeRun bool

	peers      []peer // by actor
	allNodes   *starlark.List
	allBrokers *starlark.List
	kinds      messageKinds
	draft      []item // the message that is being encoded

	actor   *actor         // the one whose handler is running, or nil
	context *clock.Context // of the present step
	instant instantEvents
}

func newInterpreter(p *Program, grid *nodes.Grid) *interpreter {
	in := &interpreter{program: p, grid: grid, beforeRun: grid == nil, modules: map[string]starlark.StringDict{}}
	in.builtins = in.bindBuiltins()
	in.thread = &starlark.Thread{
		Print: func(_ *starlark.Thread, text string) { in.print(text) },
		Load: func(_ *starlark.Thread, written string) (starlark.StringDict, error) {
			return in.runModule(p.moduleName(written))
		},
		OnMaxSteps: func(t *starlark.Thread) { t.Cancel(in.tooManySteps().Error()) },
	}
	in.thread.SetMaxExecutionSteps(p.maxSteps)
	if grid != nil {
		in.peers = make([]peer, len(grid.Specs)+len(grid.Brokers()))
	}
	return in
}

// runModule runs a file's top level once, and returns its globals.
func (in *interpreter) runModule(name string) (starlark.StringDict, error) {
	if in.modules[name] == nil {
		globals, err := in.program.modules[name].Init(in.thread, in.builtins)
		if err != nil {
			return nil, err
		}
		if err := freeze(globals); err != nil {
			return nil, err
		}
		in.modules[name] = globals
	}
	return in.modules[name], nil
}

// run calls a function of the script for an actor, and stops the run if it fails.
func (in *interpreter) run(a *actor, function *starlark.Function, args ...starlark.Value) {
	in.actor = a
	in.thread.Steps = 0
	if _, err := starlark.Call(in.thread, function, args, nil); err != nil {
		a.fail(locate(err))
	}
	in.actor = nil
}

// caller returns the line that has called the running builtin of the vocabulary.
func (in *interpreter) caller() syntax.Position {
	for depth := range in.thread.CallStackDepth() {
		if at := in.thread.CallFrame(depth).Pos; at.Line > 0 {
			return at
		}
	}
	return syntax.MakePosition(&in.program.main, 1, 1)
}

// charge counts work that is done outside the interpreter as so many steps, so that a loop around it is stopped as soon.
func (in *interpreter) charge(steps int) { in.thread.Steps += uint64(steps) }

func (in *interpreter) print(text string) {
	const mostKept, mostNotices = 5, 20
	p, a := in.program, in.actor
	if in.beforeRun && len(p.notices) < mostNotices {
		p.notices = append(p.notices, place(in.caller())+" prints: "+text)
	}
	if a == nil {
		return
	}
	if p.OnPrint != nil {
		p.OnPrint(a.id, text)
	}
	if len(a.printed) == mostKept {
		a.printed = slices.Delete(a.printed, 0, 1)
	}
	a.printed = append(a.printed, printed{a.endpoint.Now(), text})
}
