package remote

import (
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
	member *cluster.Member
	cache  *cache
	slots  chan struct{}
	meshes meshTable
}

// A workerFault marks a fault of this worker, such as a full disk. Another worker may not have it.
type workerFault struct{ error }

// Serve takes tasks until the context is done, and then drops those under way.
func Serve(ctx context.Context, member *cluster.Member, options WorkerOptions) {
	w := &worker{
		WorkerOptions: options,
		member:        member,
		cache:         newCache(options.Scratch, options.CacheSize),
		slots:         make(chan struct{}, member.Self.Slots),
		meshes:        meshTable{byRun: map[string]*mesh{}},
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
	first, err := l.receive()
	switch m := first.(type) {
	case *greeting:
		w.meshes.serve(l, m)
		return
	case *task:
		err = w.runTask(l, m)
	case *ready:
		err = l.send(m)
	}
	c, isCut := errors.AsType[*cut](err)
	_, isWorkerFault := errors.AsType[workerFault](err)
	// The client has checked the scenario, so trouble with a file is this worker's.
	switch _, ofFile := errors.AsType[*fs.PathError](err); {
	case err == nil:
		w.Log.Info("finished a task")
	case l.Context().Err() != nil:
		w.Log.Info("dropped a task", zap.Error(context.Cause(l.Context())))
	case isCut:
		w.Log.Info("dropped a task", zap.Error(c))
		_ = l.send(c) // this fails only if the client has gone too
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

func (w *worker) runTask(l *link, t *task) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a worker panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	options := simulation.Options{Shards: t.Shards, Catalog: w.Catalog, Log: w.Log}
	if !t.IgnoreMemory {
		options.MemoryLimit = w.MemoryLimit
	}
	var m *mesh
	if t.Part != nil {
		if err := options.MemoryLimit.Admit(t.Part.Memory); err != nil {
			return err
		}
		m = newMesh(w.member, l, t.Part)
		stop := w.meshes.add(m)
		defer stop()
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
	scenario = scenario.WithNotices(t.Notices).WithFiles(func(name string) string {
		if i := slices.IndexFunc(t.Inputs, func(in input) bool { return in.File == name }); i >= 0 {
			return w.cache.path(t.Inputs[i].SHA256)
		}
		return os.DevNull // for the traces of a partitioned run, whose jobs are dealt
	})
	if m != nil {
		return w.runPart(l, t, m, scenario, options)
	}
	return w.runWhole(l, t, scenario, options)
}

// verify checks the hash of a file as the run has read it.
func (t *task) verify(file, hash string) error {
	if !slices.ContainsFunc(t.Inputs, func(in input) bool { return in.File == file && in.SHA256 == hash }) {
		return workerFault{fmt.Errorf("its copy of %s changed as it was read", file)}
	}
	return nil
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
