// Package remote has other processes do a run's work: all of it, or some of its shards.
//
// A client opens a session for each run and sends the scenario. The worker asks for the input files that
// it lacks, by their hashes. It then either simulates and streams the results back, or serves windows
// to the client's coordinator. Runs are deterministic, so one that is lost is simply run again.
package remote

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// A task opens a session.
type task struct {
	Scenario []byte
	Inputs   []input
	Shards   int

	Part *shardRange // the shards to serve; nil for a whole run

	IgnoreMemory bool // whether to try a run that seems too large for the worker

	// What to send back of a whole run, besides its summary:
	Jobs, Files bool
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

	// ready says that a worker has built its shards. Grants and reports then alternate. When a client sends
	// it in place of a task, it asks whether the worker is there.
	ready  struct{}
	grants struct {
		Shards []int
		Grants []clock.Grant
	}
	reports struct{ Reports []clock.Report }

	// A refusal is an error of the task, which any worker would meet.
	refusal struct {
		Text    string
		Invalid bool
		Failure *clock.Failure
	}
)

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
	&ready{}, &grants{}, &reports{}, &refusal{},
}

var plainCodec = func() *wire.Codec {
	codec, err := wire.New(protocol...)
	if err != nil {
		panic(err)
	}
	return codec
}()

// A shardRange is a run of consecutive shards.
type shardRange struct {
	First, Count int
}

// codecFor returns a codec for the protocol and for a model's messages and records.
func codecFor(model *simulation.Model) (*wire.Codec, error) {
	return wire.New(slices.Concat(protocol, model.Types)...)
}

// A link is a session that carries the protocol's messages.
type link struct {
	*cluster.Session
	codec *wire.Codec
	outer bool // whether to leave the model's messages and records as parcels
	size  int  // of the last message sent
}

func (l *link) send(message any) error {
	bytes, err := l.codec.Append(make([]byte, 0, min(l.size+l.size/4, chunkSize)), message)
	if err != nil {
		return err
	}
	l.size = len(bytes)
	return l.Send(bytes)
}

// receive returns the next message. If that is a refusal, it is returned as the error.
func (l *link) receive() (message any, _ error) {
	bytes, err := l.Receive()
	switch {
	case err != nil:
	case l.outer:
		message, err = l.codec.DecodeOuter(bytes)
	default:
		message, err = l.codec.Decode(bytes)
	}
	if r, ok := message.(*refusal); ok && r != nil {
		return nil, r
	}
	return message, err
}

func expect[T any](l *link) (*T, error) {
	message, err := l.receive()
	if m, ok := message.(*T); err != nil || ok && m != nil {
		return m, err
	}
	return nil, fmt.Errorf("another process sent a %T where a %T was due", message, new(T))
}

// ThisBuild identifies this program to a cluster.
func ThisBuild() (cluster.Build, error) {
	fingerprint, err := results.Fingerprint()
	return cluster.Build{Version: results.ThisBuild().Version, Fingerprint: fingerprint}, err
}
