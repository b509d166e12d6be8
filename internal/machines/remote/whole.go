package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// RunWhole is [simulation.Run] on the next worker that is free, for a scenario that has been checked
// and has these inputs. If that worker is lost, another begins afresh; nothing of the first but its
// notices reaches the caller.
func (p *Pool) RunWhole(
	ctx context.Context, scenario *config.Scenario, inputs []results.Input, options simulation.Options,
) (*results.Summary, error) {
	var vanished []string // the workers that vanished without closing their session while they had this run
	for {
		s, err := p.take(ctx)
		if err != nil {
			return nil, err
		}
		a, err := newAssignment(scenario, inputs) // made only once there is a slot, since thousands of runs may be waiting
		if err != nil {
			p.offer(s)
			return nil, err
		}
		a.Shards = options.Shards
		a.IgnoreMemory = options.MemoryLimit == nil
		a.Jobs = options.Observe != nil
		a.Files = options.Dir != ""
		try := &attempt{link: link{Session: p.member.Open(s.Peer), codec: plainCodec}, options: options, inputs: inputs}
		err = asLoss(s.Peer, try.run(ctx, &a))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if _, lost := errors.AsType[*loss](err); !lost {
			p.giveBack(s)
			return try.summary, err
		}
		p.lose(s, err)
		if try.answered && !errors.Is(err, cluster.ErrClosed) && !slices.Contains(vanished, s.ID) {
			vanished = append(vanished, s.ID)
		}
		if len(vanished) == maxLosses {
			return nil, fmt.Errorf("%s were lost with this run, which may need more memory than they have; the last time: %w",
				workersText(maxLosses), err)
		}
	}
}

// An attempt is a whole run on one worker.
type attempt struct {
	link
	options  simulation.Options
	inputs   []results.Input
	answered bool
	jobs     [][]results.Job
	summary  *results.Summary
}

func (a *attempt) run(ctx context.Context, task *assignment) (err error) {
	defer a.Close("the client is done")
	defer context.AfterFunc(ctx, func() { a.Close("the client was stopped") })()
	if a.answered, err = a.assign(task); err != nil {
		return err
	}
	if err := results.Fill(a.options.Dir, a.options.Replace, a.collect); err != nil {
		a.summary = nil
		return err
	}
	for _, batch := range a.jobs {
		for _, j := range batch {
			a.options.Observe(j)
		}
	}
	if ended := a.summary.Jobs.Read - a.summary.Jobs.Skipped; a.options.Progress != nil {
		a.options.Progress(simulation.Progress{Ended: ended, Expected: ended})
	}
	return nil
}

func (a *attempt) collect(files results.Files) error {
	for {
		message, err := a.receive()
		switch m := message.(type) {
		case nil:
		case *notice:
			if a.options.Notice != nil {
				a.options.Notice(m.Text)
			}
		case *jobs:
			a.jobs = append(a.jobs, m.Jobs)
		case *file:
			err = a.keep(files, m.Name)
		case *results.Summary:
			a.summary = m
			m.Inputs = a.inputs
			return nil
		default:
			err = fmt.Errorf("a worker sent a %T in a whole run", m)
		}
		if err != nil {
			return err
		}
	}
}

func (a *attempt) keep(files results.Files, name string) error {
	if name == results.RunFile {
		// The worker knows the inputs only as files in its cache.
		var text bytes.Buffer
		if err := a.receiveFile(&text, chunkSize); err != nil {
			return err
		}
		return results.AdoptRun(files, text.Bytes(), a.inputs)
	}
	out, err := files.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(a.receiveFile(out, math.MaxInt64), out.Close())
}
