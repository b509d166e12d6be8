package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/simulation/external"
	"github.com/gridweave/gridweave/nodes"
)

// WorkerOptions say how to serve.
type WorkerOptions struct {
	Scratch   string // an empty folder of the worker's own
	CacheSize nodes.Bytes
	Catalog   *simulation.Catalog
	Log       *zap.Logger

	MemoryLimit *simulation.MemoryLimit // shared by the runs in all its slots
}

type worker struct {
	WorkerOptions
	cache *cache
	slots chan struct{}
	parts sync.Map // maps each link that serves a part of a run to a channel, which is closed when that part has gone
}

// A workerFault marks a fault of this worker, such as a full disk. Another worker may not have it.
type workerFault struct{ error }

// Serve takes tasks until the context is done, and then drops those under way.
func Serve(ctx context.Context, member *cluster.Member, options WorkerOptions) {
	w := &worker{
		WorkerOptions: options,
		cache:         newCache(options.Scratch, options.CacheSize),
		slots:         make(chan struct{}, member.Self.Slots),
	}
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case session := <-member.Opened():
			tasks.Go(func() {
				defer context.AfterFunc(ctx, func() { session.Close(cluster.ErrLeft.Error()) })()
				w.serve(&link{Session: session, codec: plainCodec})
			})
		}
	}
}

func (w *worker) serve(l *link) {
	err := w.runTask(l)
	_, isWorkerFault := errors.AsType[workerFault](err)
	// The client has checked the scenario, so trouble with a file is this worker's.
	switch _, ofFile := errors.AsType[*fs.PathError](err); {
	case err == nil:
		w.Log.Info("finished a task")
	case l.Context().Err() != nil:
		w.Log.Info("dropped a task", zap.Error(context.Cause(l.Context())))
	case isWorkerFault || ofFile:
		w.Log.Warn("gave up a task", zap.Error(err))
		l.Close(err.Error())
	default:
		w.Log.Info("refused a task", zap.Error(err))
		if l.send(refuse(err)) != nil {
			l.Close(err.Error())
		}
	}
	// The client ends the session once it has all. It may still be sending an input.
	for _, err := l.Receive(); err == nil; {
		_, err = l.Receive()
	}
}

func (l *link) want(inputs []int) error { return l.send(&wanted{inputs}) }

func (w *worker) runTask(l *link) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a worker panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	first, err := l.receive()
	t, isTask := first.(*task)
	if err != nil || !isTask {
		return cmp.Or(err, l.send(&ready{}))
	}
	release, err := w.cache.acquire(l.Context(), t.Inputs, l)
	defer release()
	if err != nil {
		return err
	}
	scenario, err := config.Parse("the scenario", t.Scenario)
	if err != nil {
		return err
	}
	// Whatever path a scenario gives, only the cache is opened.
	scenario = scenario.WithFiles(func(name string) string {
		if i := slices.IndexFunc(t.Inputs, func(in input) bool { return in.File == name }); i >= 0 {
			return w.cache.path(t.Inputs[i].SHA256)
		}
		return w.cache.path("not-sent")
	})
	options := simulation.Options{Shards: t.Shards, Catalog: w.Catalog, Log: w.Log}
	if !t.IgnoreMemory {
		options.MemoryLimit = w.MemoryLimit
	}
	if t.Part == nil {
		return w.runWhole(l, t, scenario, options)
	}
	leave := w.enterPart(l)
	defer leave()
	options.Engine = func(ctx context.Context, model simulation.Model) (simulation.Stats, error) {
		return simulation.Stats{}, w.servePart(ctx, l, t, model)
	}
	if _, err = simulation.Run(l.Context(), scenario, options); errors.Is(err, errServed) {
		return nil
	}
	return err
}

// enterPart registers a link as serving a part of a run. It first waits for the parts that have been dropped
// to go, since a run that begins again may need their memory.
func (w *worker) enterPart(l *link) (leave func()) {
	for other, gone := range w.parts.Range {
		if other.(*link).Context().Err() != nil {
			<-gone.(chan struct{})
		}
	}
	gone := make(chan struct{})
	w.parts.Store(l, gone)
	return func() {
		debug.FreeOSMemory()
		w.parts.Delete(l)
		close(gone)
	}
}

// verify checks the hash of a file as the run has read it.
func (t *task) verify(file, hash string) error {
	if !slices.ContainsFunc(t.Inputs, func(in input) bool { return in.File == file && in.SHA256 == hash }) {
		return workerFault{fmt.Errorf("its copy of %s changed as it was read", file)}
	}
	return nil
}

// errServed ends a worker's part of a run, whose results the client already has.
var errServed = errors.New("the part has been served")

func (w *worker) servePart(ctx context.Context, l *link, t *task, model simulation.Model) (err error) {
	if l.codec, err = codecFor(&model); err != nil {
		return err
	}
	for _, in := range model.Inputs {
		if err := t.verify(in.File, in.SHA256); err != nil {
			return err
		}
	}
	model.Layout, _ = model.Divide(t.Shards)
	return actors.Host(ctx, model.Model, t.Part.First, t.Part.Count, w.Log, func(host clock.Host) error {
		all := make([]clock.Window, t.Part.Count)
		var granted []*clock.Window
		for err := l.send(&ready{}); ; {
			var g *grants
			if err == nil {
				g, err = expect[grants](l)
			}
			if err != nil {
				return err
			}
			if len(g.Grants) == 0 {
				return errServed
			}
			granted = granted[:0]
			for i, shard := range g.Shards {
				window := &all[shard-t.Part.First]
				window.Shard = shard
				window.Grant = g.Grants[i]
				granted = append(granted, window)
			}
			host.Run(granted)
			r := &reports{make([]clock.Report, len(granted))}
			for i, window := range granted {
				r.Reports[i] = window.Report
			}
			err = l.send(r)
		}
	})
}

func (w *worker) runWhole(l *link, t *task, scenario *config.Scenario, options simulation.Options) (err error) {
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-l.Context().Done():
		return context.Cause(l.Context())
	}
	if t.Files {
		if options.Dir, err = os.MkdirTemp(w.Scratch, "run-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(options.Dir) }()
	}
	// A send fails only if the session has ended, and that cancels the run.
	batch := new(jobs)
	options.Notice = func(text string) { _ = l.send(&notice{text}) }
	if t.Jobs {
		options.Observe = func(j results.Job) {
			batch.Jobs = append(batch.Jobs, j)
			if len(batch.Jobs) == 4096 {
				_ = l.send(batch)
				batch.Jobs = batch.Jobs[:0]
			}
		}
	}
	summary, err := simulation.Run(external.Forbid(l.Context(), "workers"), scenario, options)
	for i := 0; err == nil && i < len(summary.Inputs); i++ {
		err = t.verify(summary.Inputs[i].File, summary.Inputs[i].SHA256)
	}
	if err == nil && len(batch.Jobs) > 0 {
		err = l.send(batch)
	}
	if err == nil && t.Files {
		err = l.sendFolder(options.Dir)
	}
	if err != nil {
		return err
	}
	return l.send(summary)
}

func (l *link) sendFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		if err = l.send(&file{entries[i].Name()}); err == nil {
			err = l.sendFile(filepath.Join(dir, entries[i].Name()))
		}
	}
	return err
}
