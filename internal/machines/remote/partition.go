package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

const (
	// wideWindow is roughly the number of events in a window that makes a round trip to the workers worthwhile.
	wideWindow = 500
	// A worker gets more shards, up to one for each core, only if a window has this many events for each shard.
	eventsPerShard = 1000
)

// RunPartitioned is [simulation.Run] with the actors divided among the workers. The coordinator and
// the files stay here. If a worker is lost, the run begins afresh on the others.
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
	usable, _ := p.workers()
	for peers := p.choose(usable); len(peers) > 0; {
		options.Engine = func(ctx context.Context, model simulation.Model) (simulation.Stats, error) {
			r := &partitioned{pool: p, model: model, quiet: lost != nil}
			return r.run(ctx, scenario, peers, options.Shards)
		}
		summary, err := simulation.Run(ctx, scenario, options)
		l, ok := errors.AsType[*loss](err)
		if !ok {
			return summary, err
		}
		lost = append(lost, l.peer.ID)
		p.notice(l.Error())
		peers = p.choose(p.survivors(ctx, peers, lost))
		if len(peers) > 0 {
			p.notice("the run begins again on " + workersText(len(peers)))
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w; start some, and give the same command again", ErrNoWorkers))
}

// partitioned is one attempt at a run, and the host of its shards.
type partitioned struct {
	pool   *Pool
	model  simulation.Model
	quiet  bool // whether this is a repeat, which does not warn of thin windows again
	parts  []*part
	owner  []*part // by shard
	output *output
	fail   context.CancelCauseFunc
}

// A part is one worker's shards.
type part struct {
	link
	peer    cluster.Peer
	granted []*clock.Window
	unwatch func() bool
}

// divide gives each worker the same number of shards, unless another number is asked for.
func (r *partitioned) divide(peers []cluster.Peer, shards int) {
	layout, width := r.model.Divide(cmp.Or(shards, len(peers)))
	cores := slices.MinFunc(peers, func(a, b cluster.Peer) int { return cmp.Compare(a.Slots, b.Slots) }).Slots
	if each := int(min(float64(cores), width/eventsPerShard/float64(len(peers)))); shards == 0 && each > 1 {
		layout, width = r.model.Divide(each * len(peers))
	}
	r.model.Layout = layout
	if width < wideWindow && layout.Shards() > 1 && !r.quiet {
		events := human.Count(int(max(width, 1)), "event")
		r.pool.notice(fmt.Sprintf("the windows of this run are thin (about %s where %d would pay), "+
			"and each costs a round trip, so one process would be faster; workers pay for a sweep, "+
			"for a grid too large for one machine, or with a brokering period", events, wideWindow))
	}
}

func (r *partitioned) run(
	outer context.Context, scenario *config.Scenario, peers []cluster.Peer, shards int,
) (stats simulation.Stats, _ error) {
	codec, err := codecFor(&r.model)
	if err != nil {
		return stats, err
	}
	inputs := make([]results.Input, len(r.model.Inputs))
	for i, in := range r.model.Inputs {
		inputs[i] = results.Input{File: in.File, Path: in.Path, SHA256: in.SHA256}
	}
	a, err := newAssignment(scenario, inputs)
	if err != nil {
		return stats, err
	}
	r.divide(peers, shards)
	a.Shards = r.model.Layout.Shards()
	peers = peers[:min(len(peers), a.Shards)]

	// The first failure anywhere ends all sessions, so that none is waited for.
	ctx, fail := context.WithCancelCause(outer)
	defer fail(errors.New("the client is done"))
	var building errgroup.Group
	r.fail = fail
	for i, peer := range peers {
		own := a
		p := &part{link: link{Session: r.pool.member.Open(peer), codec: codec, outer: true}, peer: peer}
		own.Part = &shardRange{First: len(r.owner), Count: (i+1)*a.Shards/len(peers) - len(r.owner)}
		r.parts = append(r.parts, p)
		r.owner = append(r.owner, slices.Repeat([]*part{p}, own.Part.Count)...)
		context.AfterFunc(ctx, func() { p.Close("the client has dropped the run") })
		p.unwatch = context.AfterFunc(p.Context(), func() { fail(asLoss(peer, context.Cause(p.Context()))) })
		building.Go(func() error { return r.check(p, p.build(&own)) })
	}
	if building.Wait() == nil {
		stats.Stats.Stats, err = r.coordinate(ctx)
	}
	stats.Workers = len(peers)
	stats.Shards = a.Shards
	return stats, cmp.Or(context.Cause(ctx), err)
}

// check fails the whole attempt if a part has an error, and returns that error.
func (r *partitioned) check(p *part, err error) error {
	if err != nil {
		r.fail(asLoss(p.peer, err))
	}
	return err
}

func (p *part) build(a *assignment) error {
	if _, err := p.assign(a); err != nil {
		return err
	}
	_, err := expect[ready](&p.link)
	return err
}

func (r *partitioned) coordinate(ctx context.Context) (clock.Stats, error) {
	r.output = newOutput(r.parts[0].codec, r.model.Sink, r.fail)
	defer r.output.close()
	stats, err := clock.Coordinate(ctx, r.model.Layout, r, r.output.put)
	for i := 0; err == nil && i < len(r.parts); i++ {
		r.parts[i].unwatch()
		_ = r.parts[i].send(&grants{}) // every result has arrived, so a failure here does not matter
	}
	return stats, err
}

// Run implements [clock.Host], with one message to each worker and one back.
func (r *partitioned) Run(windows []*clock.Window) {
	for _, w := range windows {
		p := r.owner[w.Shard]
		p.granted = append(p.granted, w)
	}
	for _, p := range r.parts {
		if len(p.granted) > 0 {
			_ = r.check(p, p.grant())
		}
	}
	r.output.offer()
	for _, p := range r.parts {
		if len(p.granted) > 0 && r.check(p, p.collect()) != nil {
			// The coordinator stops at this, and the run's error is the first failure.
			for _, w := range p.granted {
				w.Report = clock.Report{Failure: &clock.Failure{}}
			}
		}
		p.granted = p.granted[:0]
	}
}

func (p *part) grant() error {
	g := new(grants)
	for _, w := range p.granted {
		g.Shards = append(g.Shards, w.Shard)
		g.Grants = append(g.Grants, w.Grant)
	}
	return p.send(g)
}

func (p *part) collect() error {
	r, err := expect[reports](&p.link)
	if err != nil {
		return err
	}
	if len(r.Reports) != len(p.granted) {
		return fmt.Errorf("the worker %s reported on %d windows of %d", p.peer.Address, len(r.Reports), len(p.granted))
	}
	for i, w := range p.granted {
		w.Report = r.Reports[i]
	}
	return nil
}
