package simulation

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/policy"
	"github.com/gridweave/gridweave/subgrid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// backfilling prepares a scenario that names only the default policy and scheme.
func backfilling(tb testing.TB, text string) *simulation {
	tb.Helper()
	c := NewCatalog()
	must(0, c.AddPolicy(config.Choice{Name: "conservative", NewSettings: func() any { return new(policy.ConservativeSettings) }},
		func(s any) nodes.Policy { return policy.Conservative(*s.(*policy.ConservativeSettings)) }))
	must(0, c.AddScheme(config.Choice{Name: "subgrid", NewSettings: func() any { return new(subgrid.Settings) }},
		Scheme{Messages: subgrid.BackfillMessages(), Agent: func(s any, node clock.ActorID, grid *nodes.Grid) nodes.Agent {
			return subgrid.Backfill(*s.(*subgrid.Settings), node, grid)
		}}))
	return must(prepare(tb.Context(), must(config.Parse("test.yaml", []byte(text))), Options{Catalog: c}))
}
