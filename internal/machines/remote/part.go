package remote

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/machines/gvt"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// enterPart makes a worker's mesh for a run, and lets the other workers find it. It first waits for the parts that have
// been dropped to go, since a run that begins again may need their memory.
func (w *worker) enterPart(client *link, p *part) (_ *mesh, leave func()) {
	for other, gone := range w.parts.Range {
		if other.(*link).Context().Err() != nil {
			<-gone.(chan struct{})
		}
	}
	m, gone := newMesh(w.member, client, p), make(chan struct{})
	w.parts.Store(client, gone)
	w.meshes.Store(p.Run, m)
	context.AfterFunc(client.Context(), func() { w.meshes.Delete(p.Run) })
	return m, func() {
		debug.FreeOSMemory()
		w.parts.Delete(client)
		close(gone)
	}
}

// servePeer serves a session that another worker has opened.
func (w *worker) servePeer(l *link, g *greeting) {
	if m, known := w.meshes.Load(g.Run); known {
		m.(*mesh).listen(l, g.From)
	}
	l.Close("it has no part in that run")
}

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
		case *workload.Lot:
			err = share.Add(m)
		default:
			err = fmt.Errorf("the client sent a %T among the jobs", m)
		}
	}
	return nil, err
}

// batchOutput formats a worker's records, and sends them to the client. It is a [gvt.Output].
type batchOutput struct {
	client   *link
	batchers []*results.Batcher // by shard
}

// recordsPerThread is the number of a shard's records from which formatting them repays a goroutine.
const recordsPerThread = 128

func (o *batchOutput) Write(byShard [][]clock.Entry) error {
	var threads errgroup.Group
	for i, entries := range byShard {
		if len(entries) >= recordsPerThread && i < len(byShard)-1 && runtime.GOMAXPROCS(0) > 1 {
			threads.Go(func() error { return addAll(o.batchers[i], entries) })
		} else if err := addAll(o.batchers[i], entries); err != nil {
			_ = threads.Wait() // the first error is enough
			return err
		}
	}
	return threads.Wait()
}

func addAll(batcher *results.Batcher, entries []clock.Entry) (err error) {
	defer catchWriting(&err)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = batcher.Add(&entries[i])
	}
	return err
}

// catchWriting turns a panic into an error, as it would be in a run in one process.
func catchWriting(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("writing the results panicked: %v\n%s", cause, debug.Stack())
	}
}

func (o *batchOutput) Flush(last *clock.Stats) error {
	message := &batches{Last: last}
	for _, batcher := range o.batchers {
		message.ByShard = append(message.ByShard, batcher.End())
	}
	return o.client.send(message)
}
