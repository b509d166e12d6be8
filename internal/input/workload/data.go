package workload

import "github.com/gridweave/gridweave/nodes"

// HasData reports whether some job may have data of its own.
func (s *Set) HasData() bool { return false }

// DataOf returns what a move of a job sends: its own data, or else migration.data.
func (s *Set) DataOf(*nodes.Request) nodes.Bytes { return s.scenario.Migration.Data }
