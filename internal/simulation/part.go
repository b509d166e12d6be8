package simulation

import (
	"context"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
)

// PreparePart returns the model from which a worker builds its shards of a partitioned run. The client has checked the
// scenario and gone through all the jobs, and gives the worker its share of them and the time of the last. The model has
// no sink, since the client writes the results.
func PreparePart(
	ctx context.Context, scenario *config.Scenario, options Options, share *workload.Share, lastSubmit clock.Time,
) (Model, error) {
	s, err := assemble(ctx, scenario, options, share.Open)
	if err != nil {
		return Model{}, err
	}
	s.grid.LastSubmit = lastSubmit
	s.options.Log.Info("simulating a part", zap.Int("nodes", len(s.grid.Specs)))
	return s.model(), nil
}
