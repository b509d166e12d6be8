package config

import (
	"fmt"
	"slices"
)

// A Loader is settings that name a file of code. What that code uses decides their traits.
type Loader interface {
	Load(from Block, t *Traits) error
}

// A Block is the part of a scenario that gives a [Loader] its settings.
type Block struct {
	scenario *Scenario
	path     string
}

// Locate returns where to read a file that is named relative to the scenario.
func (b Block) Locate(file string) string { return b.scenario.locate(file) }

// Errorf returns an error that matches [ErrInvalid] and names the line of one of the block's keys.
func (b Block) Errorf(key, format string, args ...any) error {
	path := join(b.path, key)
	return Invalidf(b.scenario.Place(path)+": "+path, format, args...)
}

// noteIdleScript tells of a script that the user evidently meant to run: one that is named where no kind is, or by an
// override. The keys of other schemes than the chosen one are otherwise passed over in silence.
func (r *resolver) noteIdleScript() {
	root, scheme := r.decoder.scenario.root, &r.Brokering.Scheme
	file, isNamed := nearest(root, "brokering.file")
	kind, isChosen := nearest(root, "brokering.kind")
	isIdle := slices.ContainsFunc(scheme.dormant, func(f field) bool { return f.key == "file" })
	if isNamed && isIdle && (!isChosen || file.Line < 0 && kind.Line >= 0) {
		r.notices = append(r.notices, fmt.Sprintf("the scheme is %s, so %s is not run; to run it, set brokering.kind to script",
			scheme.Name, file.Value))
	}
}

func (r *resolver) load(path string, c *Chosen) {
	loader, ok := c.Settings.(Loader)
	if !ok {
		return
	}
	if err := loader.Load(Block{r.decoder.scenario, path}, &c.Traits); err != nil {
		n, _ := nearest(r.decoder.scenario.root, path)
		r.problems = append(r.problems, problem{n.Line, err})
	}
}
