// Package script runs a brokering scheme that is written in Starlark. docs/scripts.md is its reference.
//
// A script is compiled once, and each shard runs it in an interpreter of its own, so shards share no Starlark value.
// Messages are copied into plain data when they are sent. All of a script's messages and timers are background events:
// a node that holds a job keeps the run alive instead, so a script's author need not tell the two sorts apart.
package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// Settings are the scenario's keys for a script.
type Settings struct {
	File      string        `key:"file" required:"yes" verbatim:"yes"`
	Params    config.Params `key:"params"`
	MaxSteps  uint64        `key:"max_steps" default:"20000000" min:"1000"`
	MaxEvents *int64        `key:"max_events" min:"1000" max:"1000000000000"`

	program *Program
}

// Of returns the script of a scenario, or nil if its scheme is none.
func Of(scenario *config.Resolved) *Program {
	if s, ok := scenario.Brokering.Scheme.Settings.(*Settings); ok {
		return s.program
	}
	return nil
}

// Load implements [config.Loader].
func (s *Settings) Load(from config.Block, t *config.Traits) (err error) {
	if s.program, err = load(s, from); err != nil {
		return err
	}
	p := s.program
	t.HasBrokers = p.hasBrokers
	t.Central = p.hasBrokers && !p.placesBrokers
	t.Params = p.params.declared
	t.CheckGrid = p.checkGrid
	if p.usage.builtins["forecast"] || p.usage.reads("waiting") {
		t.Abilities |= nodes.Predicts
	}
	return nil
}

func (p *Program) checkGrid(grid *nodes.Grid) error {
	costs := &grid.Costs
	if max(costs.Job, costs.Candidate, costs.Bag, grid.DecisionTime) > 0 && !p.usage.builtins["decide"] {
		return errors.New(p.main + " never calls decide, so it would pay nothing of costs.job, costs.candidate, costs.bag " +
			"or decision_time; have it place jobs through decide, or remove those keys")
	}
	if size := len(grid.Specs); p.usage.builtins["all_nodes"] && len(grid.Within(0, size)) < size-1 {
		return errors.New(p.main + " uses all_nodes, but the topology is in several parts; link them")
	}
	return p.brokersErr
}

// Notices returns what the user should know of the script before the run.
func (p *Program) Notices() []string {
	if p == nil {
		return nil
	}
	notices := slices.Clone(p.notices)
	if unused := p.params.unused(); len(unused) > 0 {
		notices = append(notices, fmt.Sprintf("%s has no parameter %s, so that part of brokering.params has no effect; it has %s",
			p.main, strings.Join(unused, " or "), cmp.Or(strings.Join(p.params.declared, ", "), "none")))
	}
	return notices
}

// Messages lists one of each type of message that a script sends.
func Messages() []clock.Message { return []clock.Message{&message{}, &nodes.Transfer{}} }
