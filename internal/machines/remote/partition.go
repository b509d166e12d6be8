package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/garbage"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/gvt"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

const (
	// wideWindow is roughly the number of events in a window that makes a round trip between workers worthwhile.
	wideWindow = 500
	// A worker gets more shards, up to one for each core, only if a window has this many events for each shard.
	eventsPerShard = 1000
	// clientGarbage is how many bytes of garbage a client lets pile up. All that passes through it becomes garbage, and as
	// much again as is live suits neither of its phases. While it holds the traces that would double its peak memory, and
	// once it has dropped them it would collect all the time.
	clientGarbage = 48 << 20
)

// RunPartitioned is [simulation.Run] with the actors divided among the workers, who coordinate among themselves. The
// files are written here. If a worker is lost, the run begins afresh on the others.
func (p *Pool) RunPartitioned(
	ctx context.Context, scenario *config.Scenario, options simulation.Options,
) (*results.Summary, error) {
	var lost, told []string
	if tell := options.Notice; tell != nil {
		options.Notice = func(text string) {
			if !slices.Contains(told, text) {
				told = append(told, text)
				tell(text)
			}
		}
	}
	cuts := cutCounts{}
	usable, _ := p.workers()
	for peers := p.choose(usable); len(peers) > 0; {
		options.Engine = func(ctx context.Context, model simulation.Model) (simulation.Stats, error) {
			r := &partitioned{pool: p, scenario: scenario, model: model, limit: options.MemoryLimit, quiet: lost != nil}
			return r.run(ctx, peers, options.Shards)
		}
		summary, err := simulation.Run(ctx, scenario, options)
		l, ok := errors.AsType[*loss](err)
		if !ok {
			return summary, err
		}
		// Asking may take seconds, so an ordinary loss is told before it.
		answering := sync.OnceValue(func() []cluster.Peer { return p.answering(ctx, peers) })
		if l.reporter != nil {
			cuts.blame(l, answering())
		}
		lost = append(lost, l.peer.ID)
		p.notice(l.Error())
		peers = p.choose(withoutLostTwice(answering(), lost))
		if len(peers) > 0 {
			p.notice("the run begins again on " + workersText(len(peers)))
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w; start some, and give the same command again", ErrNoWorkers))
}

// partitioned is the client's side of one attempt at a run.
type partitioned struct {
	pool     *Pool
	scenario *config.Scenario
	model    simulation.Model
	limit    *simulation.MemoryLimit
	quiet    bool // whether this is a repeat, which does not warn of thin windows again

	codec    *wire.Codec
	division gvt.Division
	owners   []int               // the worker of each node
	memory   []simulation.Memory // by worker
	workers  []*participant
	fail     context.CancelCauseFunc
}

// A participant is a worker that has a part in the run.
type participant struct {
	link
	peer    cluster.Peer
	batches chan *batches
}

func (r *partitioned) run(outer context.Context, peers []cluster.Peer, shards int) (stats simulation.Stats, err error) {
	if r.codec, err = codecFor(&r.model); err != nil {
		return stats, err
	}
	r.divide(peers, shards)
	peers = peers[:r.division.Workers]
	r.memory = r.model.Memory(len(peers), r.owners)
	if err := r.limit.Admit(r.memoryHere()); err != nil {
		return stats, err
	}
	// The first failure anywhere ends all sessions, so that none is waited for.
	ctx, fail := context.WithCancelCause(outer)
	defer fail(errors.New("the client is done"))
	r.fail = fail
	for _, peer := range peers {
		// A worker can be one batch ahead of another that the client waits for. Its news must still get through.
		w := &participant{link{Session: r.pool.member.Open(peer), codec: r.codec}, peer, make(chan *batches, 2)}
		context.AfterFunc(ctx, func() { w.Close("the client has dropped the run") })
		r.workers = append(r.workers, w)
	}
	if err = r.assign(); err == nil {
		err = r.deal()
	}
	if err == nil {
		stats.Stats.Stats, err = r.merge(ctx)
	}
	stats.Workers = r.division.Workers
	stats.Shards = r.division.Shards
	if err != nil {
		return stats, cmp.Or(context.Cause(ctx), err)
	}
	return stats, nil
}

// divide gives each worker the same number of shards, unless another number is asked for.
func (r *partitioned) divide(peers []cluster.Peer, shards int) {
	layout, width := r.model.Divide(cmp.Or(shards, len(peers)))
	cores := slices.MinFunc(peers, func(a, b cluster.Peer) int { return cmp.Compare(a.Slots, b.Slots) }).Slots
	if each := int(min(float64(cores), width/eventsPerShard/float64(len(peers)))); shards == 0 && each > 1 {
		layout, width = r.model.Divide(each * len(peers))
	}
	r.model.Layout = layout
	r.division = gvt.Division{Workers: min(len(peers), layout.Shards()), Shards: layout.Shards()}
	r.owners = make([]int, len(r.model.Subject.Grid.Specs))
	for node := range r.owners {
		r.owners[node] = r.division.WorkerOf(layout.ShardOf(clock.ActorID(node)))
	}
	if width < wideWindow && r.division.Workers > 1 && !r.quiet {
		events := human.Count(int(max(width, 1)), "event")
		r.pool.notice(fmt.Sprintf("the windows of this run are thin (about %s where %d would pay), "+
			"and each costs a round trip, so one process would be faster; workers pay for a sweep, "+
			"for a grid too large for one machine, or with a brokering period", events, wideWindow))
	}
}

// memoryHere returns what the run needs of the client's machine.
func (r *partitioned) memoryHere() nodes.Bytes {
	need := r.memory[0].OfClient()
	if r.pool.OnThisMachine {
		for _, m := range r.memory {
			need += m.Total()
		}
	}
	return need
}

// assign tells each worker its part. All have answered before any has the jobs to begin, so each is ready for the others.
func (r *partitioned) assign() error {
	isTrace := func(in results.Input) bool { return in.Workload != "" }
	a, err := newAssignment(r.scenario, slices.DeleteFunc(slices.Clone(r.model.Inputs), isTrace))
	if err != nil {
		return err
	}
	a.IgnoreMemory = r.limit == nil
	common := part{Run: rand.Text(), Shards: r.division.Shards, LastSubmit: r.model.Subject.Grid.LastSubmit}
	for _, w := range r.workers {
		common.Workers = append(common.Workers, w.peer)
	}
	var assigning errgroup.Group
	for i, w := range r.workers {
		own := a
		own.Part = new(common)
		own.Part.Number = i
		own.Part.Memory = r.memory[i].Total()
		assigning.Go(func() error {
			_, err := w.assign(&own)
			return r.check(w, err)
		})
	}
	return assigning.Wait()
}

// check fails the whole attempt if a worker has an error, and returns that error.
func (r *partitioned) check(w *participant, err error) error {
	if err != nil {
		r.fail(asLoss(w.peer, err))
	}
	return err
}

// deal sends each worker the traces' jobs at its nodes, and then drops them here.
func (r *partitioned) deal() error {
	defer garbage.Allow(clientGarbage)()
	send := func(worker int, message any) error {
		return r.check(r.workers[worker], r.workers[worker].send(message))
	}
	sendAll := func(message any) (err error) {
		for i := 0; i < len(r.workers) && err == nil; i++ {
			err = send(i, message)
		}
		return err
	}
	jobs := r.model.Subject.Workloads
	if err := sendAll(jobs.Outline()); err != nil {
		return err
	}
	sendJobs := func(worker int, jobs *workload.JobChunk) error { return send(worker, jobs) }
	if err := jobs.Deal(len(r.workers), r.owners, sendJobs); err != nil {
		return err
	}
	jobs.DropTraces()
	return sendAll(&ready{})
}

// listen passes on a worker's batches, up to its last.
func (r *partitioned) listen(ctx context.Context, w *participant) error {
	for {
		b, err := expect[batches](&w.link)
		if c, isCut := errors.AsType[*cut](err); isCut && c.Worker >= 0 && c.Worker < len(r.workers) {
			return &loss{r.workers[c.Worker].peer, c, &w.peer}
		} else if err != nil {
			return err
		}
		select {
		case w.batches <- b:
		case <-ctx.Done():
		}
		if b.Last != nil {
			return nil
		}
	}
}

// merge writes the results from the workers' batches, and adds up their statistics.
func (r *partitioned) merge(ctx context.Context) (stats clock.Stats, err error) {
	defer catchWriting(&err)
	defer garbage.Allow(clientGarbage)()
	for _, w := range r.workers {
		go func() { _ = r.check(w, r.listen(ctx, w)) }()
	}
	for last := false; !last && err == nil; {
		var byShard [][]byte
		for _, w := range r.workers {
			select {
			case <-ctx.Done():
				return stats, context.Cause(ctx)
			case b := <-w.batches:
				byShard = append(byShard, b.ByShard...)
				last = b.Last != nil
				if last {
					gvt.AddStats(&stats, b.Last)
				}
			}
		}
		err = results.MergeBatches(byShard, r.codec, r.model.Sink)
	}
	return stats, err
}
