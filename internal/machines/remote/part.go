package remote

import (
	"fmt"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/machines/gvt"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// runPart simulates a worker's shards of a partitioned run.
func (w *worker) runPart(client *link, t *task, m *mesh, scenario *config.Scenario, options simulation.Options) error {
	share, err := client.receiveShare()
	if err != nil {
		return err
	}
	model, err := simulation.PreparePart(m.ctx, scenario, options, share, t.Part.LastSubmit)
	if err != nil {
		return err
	}
	for _, in := range model.Inputs {
		if err := t.verify(in.File, in.SHA256); err != nil {
			return err
		}
	}
	if m.codec, err = codecFor(&model); err != nil {
		return err
	}
	model.Layout, _ = model.Divide(t.Part.Shards)
	shards := t.Part.division().ShardsOf(t.Part.Number)
	output := &batchOutput{client, results.NewBatchers(model.Subject, m.codec, shards.Len())}
	return actors.Host(m.ctx, model.Model, shards.First, shards.Len(), w.Log, func(host clock.Host) error {
		own := gvt.Worker{
			Number: t.Part.Number, Division: t.Part.division(), Layout: model.Layout, Host: host, Links: m, Output: output,
		}
		return own.Run(m.ctx)
	})
}

func (l *link) receiveShare() (*workload.Share, error) {
	outline, err := expect[workload.Outline](l)
	if err != nil {
		return nil, err
	}
	share := workload.NewShare(outline)
	for err == nil {
		var message any
		message, err = l.receive()
		switch m := message.(type) {
		case nil:
		case *ready:
			return share, nil
		case *workload.JobChunk:
			err = share.Add(m)
		default:
			err = fmt.Errorf("the client sent a %T among the jobs", m)
		}
	}
	return nil, err
}
