package script

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// dialect allows all that Starlark can do to read like Python. The step limit makes loops and recursion safe.
var dialect = &syntax.FileOptions{
	Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true, LoadBindsGlobally: true,
}

// A Program is a checked script, with the files that it loads. It serves one run.
type Program struct {
	// OnPrint, if set, is given what a handler prints.
	OnPrint func(actor clock.ActorID, text string)

	main      string // the file, as the scenario names it
	modules   map[string]*starlark.Program
	inputs    []results.Input
	usage     usage
	params    parameters
	notices   []string
	maxSteps  uint64
	maxEvents *int64

	hasBrokers    bool
	placesBrokers bool  // whether it says where they sit
	brokersErr    error // what went wrong when it did

	mutex        sync.Mutex
	interpreters map[*nodes.Grid]*interpreter // Each shard has its own copy of the grid.
}

// Inputs lists the script's files. A nil Program has none.
func (p *Program) Inputs() []results.Input {
	if p == nil {
		return nil
	}
	return p.inputs
}

// load reads and checks a script, and runs its top level once to learn its parameters and handlers.
func load(s *Settings, from config.Block) (*Program, error) {
	p := &Program{
		main: s.File, modules: map[string]*starlark.Program{}, usage: newUsage(), params: newParameters(s.Params, from),
		maxSteps: s.MaxSteps, maxEvents: s.MaxEvents, interpreters: map[*nodes.Grid]*interpreter{},
	}
	files := sources{from, s.File}
	main, err := files.readMain()
	if err != nil {
		return nil, err
	}
	if err := p.compile(files, main, nil); err != nil {
		return nil, err
	}
	if err := p.usage.checkSpelling(); err != nil {
		return nil, err
	}
	in := newInterpreter(p, nil)
	globals, err := in.runModule(p.main)
	if err != nil {
		return nil, invalid(err)
	}
	p.noteUnloadedHandlers(in.modules)
	if err := errors.Join(p.checkHandlers(globals), p.params.checkSpelling()); err != nil {
		return nil, err
	}
	return p, nil
}

// compile compiles a file and all that it loads. Loading lists the files whose loads have led to it.
func (p *Program) compile(files sources, file *source, loading []string) error {
	name := file.input.File
	tree, err := dialect.Parse(name, file.text, 0)
	if err != nil {
		return compileError(file, err)
	}
	meterLoops(tree)
	builtins := builtinNames()
	module, err := starlark.FileProgram(tree, func(name string) bool { return slices.Contains(builtins, name) })
	if err != nil {
		return compileError(file, err)
	}
	p.modules[name] = module
	p.inputs = append(p.inputs, file.input)
	p.usage.add(tree)
	loading = append(loading, name)
	for i := range module.NumLoads() {
		written, at := module.Load(i)
		other := p.moduleName(written)
		switch {
		case !filepath.IsLocal(written) || strings.ContainsAny(written, `\:`):
			return config.Invalidf(place(at), "cannot load %q; a script loads only files in or below its own folder, "+
				"so put the file there, and name it like \"lib/common.star\"", written)
		case slices.Contains(loading, other):
			return config.Invalidf(place(at), "%s loads itself by way of this line; move what both need to a third file", other)
		case p.modules[other] != nil:
			continue
		}
		loaded, err := files.readLoaded(other, written)
		if err != nil {
			return config.Invalidf(place(at), "cannot load %q: %v; name a file in or below the folder of %s", written, err, p.main)
		}
		if err := p.compile(files, loaded, loading); err != nil {
			return err
		}
	}
	return nil
}

// moduleName returns the name, relative to the scenario, of a file that is loaded relative to the main script's folder.
func (p *Program) moduleName(written string) string {
	folder := p.main[:strings.LastIndexAny(p.main, `/\`)+1] // The scenario may have been written on Windows.
	return folder + path.Clean(written)
}

// interpreterOf returns the interpreter of the shard that has this copy of the grid.
func (p *Program) interpreterOf(grid *nodes.Grid) *interpreter {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.interpreters[grid] == nil {
		p.interpreters[grid] = p.start(grid)
	}
	return p.interpreters[grid]
}

// start returns a new interpreter that has run the script's top level.
func (p *Program) start(grid *nodes.Grid) *interpreter {
	in := newInterpreter(p, grid)
	globals, err := in.runModule(p.main)
	if err != nil {
		panic(fmt.Sprint("a script's top level has failed, although it ran when it was checked: ", err))
	}
	in.handlers = handlersOf(globals)
	return in
}
