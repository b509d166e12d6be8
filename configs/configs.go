// Package configs reads scenarios, and holds those that ship with the program. docs/scenario.md
// lists their keys.
package configs

import "github.com/gridweave/gridweave/internal/input/config"

// ErrInvalid matches, through [errors.Is], every error that the user's input caused.
var ErrInvalid = config.ErrInvalid

// A Scenario is a parsed scenario file that has not been checked yet. It never changes.
type Scenario config.Scenario

// Load reads a scenario in YAML or JSON.
func Load(path string) (*Scenario, error) { return public(config.Load(path)) }

// Parse reads a scenario from text. Errors name the given path, and the scenario's own paths are
// relative to it.
func Parse(path string, text []byte) (*Scenario, error) { return public(config.Parse(path, text)) }

// Set returns the scenario with one value changed, as in Set("nodes.0.policy", "easy"). A number in
// the path is a list entry and * is every entry. The value is YAML, and null removes the key.
func (s *Scenario) Set(path, value string) (*Scenario, error) {
	return public((*config.Scenario)(s).Set(path, value))
}

func public(s *config.Scenario, err error) (*Scenario, error) { return (*Scenario)(s), err }
