package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/nodes"
)

// A cache keeps input files under their hashes, within a bound. The least recently used go first,
// but none while a task has it.
type cache struct {
	dir   string
	bound nodes.Bytes

	fetching chan struct{} // one task fetches at a time, so that a file comes once
	released chan struct{}

	mutex sync.Mutex
	files []*cached // the least recently used first
}

type cached struct {
	hash  string
	size  int64
	users int
}

func newCache(dir string, bound nodes.Bytes) *cache {
	return &cache{dir: dir, bound: bound, fetching: make(chan struct{}, 1), released: make(chan struct{}, 1)}
}

func (c *cache) path(hash string) string { return filepath.Join(c.dir, hash) }

// A supplier hands over a task's inputs: first it is told which, and then it is asked for each.
type supplier interface {
	want(inputs []int) error
	receiveFile(into io.Writer, most int64) error
}

// acquire has all of a task's inputs at hand until release is called, which it must be in any case.
func (c *cache) acquire(ctx context.Context, inputs []input, from supplier) (release func(), _ error) {
	var held []*cached
	release = func() { c.release(held) }
	if err := c.check(inputs); err != nil {
		return release, err
	}
	select {
	case c.fetching <- struct{}{}:
		defer func() { <-c.fetching }()
	case <-ctx.Done():
		return release, context.Cause(ctx)
	}
	held, missing := c.hold(inputs)
	for !c.makeRoom(inputs, missing) {
		select {
		case <-c.released:
		case <-ctx.Done():
			return release, context.Cause(ctx)
		}
	}
	if err := from.want(missing); err != nil {
		return release, err
	}
	for _, i := range missing {
		if err := c.fetch(inputs[i], from); err != nil {
			return release, err
		}
		fetched, _ := c.hold(inputs[i : i+1])
		held = append(held, fetched...)
	}
	return release, nil
}

func (c *cache) check(inputs []input) error {
	room, seen := int64(c.bound), map[string]bool{}
	for _, in := range inputs {
		if hash, err := hex.DecodeString(in.SHA256); err != nil || len(hash) != sha256.Size || in.Size < 0 {
			return fmt.Errorf("%q is not a hash", in.SHA256)
		}
		if !seen[in.SHA256] {
			room, seen[in.SHA256] = room-in.Size, true
		}
		if room < 0 {
			return configs.Invalidf(in.File, "the inputs are larger than a worker's cache of %v; start the workers with a larger --cache-size", c.bound)
		}
	}
	return nil
}

// hold takes the inputs that are there, and returns the places of the others, each once.
func (c *cache) hold(inputs []input) (held []*cached, missing []int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, in := range inputs {
		if k := slices.IndexFunc(c.files, func(f *cached) bool { return f.hash == in.SHA256 }); k >= 0 {
			f := c.files[k]
			f.users++
			held, c.files = append(held, f), append(slices.Delete(c.files, k, k+1), f)
		} else if !slices.ContainsFunc(missing, func(k int) bool { return inputs[k].SHA256 == in.SHA256 }) {
			missing = append(missing, i)
		}
	}
	return held, missing
}

func (c *cache) release(held []*cached) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, f := range held {
		f.users--
	}
	select {
	case c.released <- struct{}{}:
	default:
	}
}

func (c *cache) makeRoom(inputs []input, missing []int) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	excess := -int64(c.bound)
	for _, i := range missing {
		excess += inputs[i].Size
	}
	for _, f := range c.files {
		excess += f.size
	}
	c.files = slices.DeleteFunc(c.files, func(f *cached) bool {
		if excess <= 0 || f.users > 0 {
			return false
		}
		excess -= f.size
		_ = os.Remove(c.path(f.hash)) // the whole folder goes when the worker stops
		return true
	})
	return excess <= 0
}

func (c *cache) fetch(in input, from supplier) error {
	out, err := os.Create(c.path(in.SHA256))
	if err != nil {
		return unfit{err}
	}
	sum := sha256.New()
	err = from.receiveFile(io.MultiWriter(out, sum), in.Size)
	if err = errors.Join(err, out.Close()); err == nil && hex.EncodeToString(sum.Sum(nil)) != in.SHA256 {
		err = errChanged
	}
	if err != nil {
		_ = os.Remove(out.Name())
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.files = append(c.files, &cached{hash: in.SHA256, size: in.Size})
	return nil
}
