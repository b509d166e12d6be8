package simulation

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// MachineMemory returns the machine's memory without its swap, or the limit of this process's cgroup if that is lower.
func MachineMemory() nodes.Bytes {
	least := uint64(nodes.MaxBytes)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := source(); err == nil { // an error means that it knows of no limit
			least = min(least, limit)
		}
	}
	return nodes.Bytes(least)
}

// FormatMemory writes an amount for people, as in "12.3 GB".
func FormatMemory(amount nodes.Bytes) string { return humanize.BytesN(uint64(amount), 3) }

// A MemoryLimit is the memory that the runs of one process share. A nil limit allows everything.
type MemoryLimit struct {
	owner string
	bytes nodes.Bytes
	free  *semaphore.Weighted // what is left beside the program and the runs under way
}

// NewMemoryLimit returns a limit of so many bytes. Owner is what errors call the process.
func NewMemoryLimit(owner string, bytes nodes.Bytes) *MemoryLimit {
	return &MemoryLimit{owner, bytes, semaphore.NewWeighted(int64(max(bytes-programBytes, 0)))}
}

// ErrTooLarge matches the refusal of a run that would not fit in memory. That also matches [config.ErrInvalid].
var ErrTooLarge = errors.New("the run is too large")

type tooLarge string

func (e tooLarge) Error() string      { return string(e) }
func (tooLarge) Is(target error) bool { return target == ErrTooLarge || target == config.ErrInvalid }

// Admit refuses a need that is above the limit.
func (l *MemoryLimit) Admit(need nodes.Bytes) error {
	if l == nil || need <= l.bytes {
		return nil
	}
	return tooLarge(fmt.Sprintf("simulating this needs about %s of memory, but %s may use only %s; "+
		"use workers on more or larger machines (\"gridweave run --join\" divides one run among them), "+
		"or add --ignore-memory to try anyway", FormatMemory(need), l.owner, FormatMemory(l.bytes)))
}

// RunsThatFit returns how many such runs fit at once beside what is held already, but at least one.
func (l *MemoryLimit) RunsThatFit(run Memory, held nodes.Bytes) int {
	if l == nil {
		return math.MaxInt
	}
	fitting := (l.bytes - programBytes - held) / max(run.Total()-programBytes, 1)
	return int(min(max(fitting, 1), math.MaxInt32))
}

// reserveMemory refuses a run that is too large. Otherwise it waits until the other runs leave room for this one.
func (s *simulation) reserveMemory(ctx context.Context) (release func(), _ error) {
	l := s.options.MemoryLimit
	if l == nil || s.options.Engine != nil {
		return func() {}, nil
	}
	need := s.estimateMemory().Total()
	if err := l.Admit(need); err != nil {
		return nil, err
	}
	own := int64(need - programBytes)
	if err := l.free.Acquire(ctx, own); err != nil {
		return nil, err
	}
	if own > int64(l.bytes/4) {
		runtime.GC() // or a large run would be built on top of the remains of the one before
	}
	return func() { l.free.Release(own) }, nil
}
