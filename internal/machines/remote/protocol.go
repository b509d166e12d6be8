// Package remote has other processes do a run's work: all of it, or some of its shards.
//
// A client opens a session for each run and sends the scenario. The worker asks for the input files that
// it lacks, by their hashes. It then simulates the whole run and streams the results back. Or it is dealt its share of
// the traces' jobs, simulates its shards together with the other workers, as package [gvt] describes, and sends batches of
// records that the client merges. Runs are deterministic, so one that is lost is simply run again.
package remote

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/gvt"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// A task opens a session.
type task struct {
	Scenario []byte
	Notices  []string // about the files that are written out in the scenario
	Inputs   []input
	Shards   int // of a whole run

	Part *part // nil for a whole run

	IgnoreMemory bool // whether to try a run that seems too large for the worker

	// What to send back of a whole run, besides its summary:
	Jobs, Files bool
}

// A part is a worker's place in a partitioned run.
type part struct {
	Run     string // a random name, by which the workers of this attempt know each other
	Workers []cluster.Peer
	Number  int // this worker's index in Workers
	Shards  int // of the whole run

	Memory     nodes.Bytes // what the part is expected to need
	LastSubmit clock.Time
}

func (p *part) division() gvt.Division {
	return gvt.Division{Workers: len(p.Workers), Shards: p.Shards}
}

type input struct {
	File   string // as the scenario has it; a worker only looks it up
	SHA256 string
	Size   int64
}

type (
	// wanted answers a task with the inputs to send, by their indexes. Each then comes in chunks.
	wanted struct{ Inputs []int }
	chunk  struct{ Data []byte } // empty after the last

	// The worker's messages in a whole run, of which the summary is the last:
	notice struct{ Text string }
	jobs   struct{ Jobs []results.Job }
	file   struct{ Name string } // its chunks follow

	// In a partitioned run the client sends an outline of the workloads, chunks of jobs and then ready. When it sends
	// ready in place of a task, it asks whether the worker is there.
	ready struct{}
	// The worker answers with batches, or with a cut if its session with another worker has failed.
	batches struct {
		ByShard [][]byte
		Last    *clock.Stats // nil unless these are its last
	}
	cut struct {
		Worker int
		Cause  string
	}
	// A greeting opens a session between two workers, in place of a task. The messages of package gvt follow.
	greeting struct {
		Run  string
		From int
	}

	// A refusal is an error of the task, which any worker would meet.
	refusal struct {
		Text    string
		Invalid bool
		Failure *clock.Failure
	}
)

func (c *cut) Error() string { return c.Cause }

func (r *refusal) Error() string { return r.Text }
func (r *refusal) Is(target error) bool {
	return r.Invalid && target == config.ErrInvalid || target == ErrChanged && r.Text == target.Error()
}

func (r *refusal) Unwrap() error {
	if r.Failure == nil {
		return nil
	}
	return r.Failure
}

func refuse(err error) *refusal {
	failure, _ := errors.AsType[*clock.Failure](err)
	return &refusal{err.Error(), errors.Is(err, config.ErrInvalid), failure}
}

var protocol = []any{
	&task{}, &wanted{}, &chunk{}, &notice{}, &jobs{}, &file{}, &results.Summary{},
	&workload.Outline{}, &workload.JobChunk{}, &ready{}, &batches{}, &cut{}, &refusal{},
	&greeting{}, &gvt.Grant{}, &gvt.Report{}, &gvt.Mail{},
}

var plainCodec = func() *wire.Codec {
	codec, err := wire.New(protocol...)
	if err != nil {
		panic(err)
	}
	return codec
}()

// codecFor returns a codec for the protocol and for a model's messages and records.
func codecFor(model *simulation.Model) (*wire.Codec, error) {
	return wire.New(slices.Concat(protocol, model.Types)...)
}

// A link is a session that carries the protocol's messages.
type link struct {
	*cluster.Session
	codec *wire.Codec
	size  int // of the last message sent
}

func (l *link) send(message any) error {
	bytes, err := l.codec.Append(make([]byte, 0, min(l.size+l.size/4, chunkSize)), message)
	if err != nil {
		return err
	}
	l.size = len(bytes)
	return l.Send(bytes)
}

// receive returns the next message. If that is a refusal or a cut, it is returned as the error.
func (l *link) receive() (any, error) {
	bytes, err := l.Receive()
	if err != nil {
		return nil, err
	}
	message, err := l.codec.Decode(bytes)
	if reported, isError := message.(error); isError {
		return nil, reported
	}
	return message, err
}

func expect[T any](l *link) (*T, error) {
	message, err := l.receive()
	if m, ok := message.(*T); err != nil || ok {
		return m, err
	}
	return nil, fmt.Errorf("another process sent a %T where a %T was due", message, new(T))
}

// ThisBuild identifies this program to a cluster.
func ThisBuild() (cluster.Build, error) {
	fingerprint, err := results.Fingerprint()
	return cluster.Build{Version: results.ThisBuild().Version, Fingerprint: fingerprint}, err
}
