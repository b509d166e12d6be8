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

	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// A cache keeps input files under their hashes. When it exceeds its bound, it removes the least recently used
// files that no task holds. It never waits for room, since two partitioned runs could then lock each other out
// of their workers.
type cache struct {
	dir   string
	bound nodes.Bytes

	fetching chan struct{} // one task fetches at a time, so that a file comes once

	mutex sync.Mutex
	files []*cached // the least recently used first
}

type cached struct {
	hash  string
	size  int64
	users int
}

func newCache(dir string, bound nodes.Bytes) *cache {
	return &cache{dir: dir, bound: bound, fetching: make(chan struct{}, 1)}
}

func (c *cache) path(hash string) string { return filepath.Join(c.dir, hash) }

// A supplier hands over a task's inputs: first it is told which, and then it is asked for each.
type supplier interface {
	want(inputs []int) error
	receiveFile(into io.Writer, limit int64) error
}

// acquire fetches the inputs of a task that are missing, and holds them all until release is called.
// The caller must call release even after an error.
func (c *cache) acquire(ctx context.Context, inputs []input, from supplier) (release func(), _ error) {
	var held []*cached
	release = func() { c.release(held) }
	if err := c.check(inputs); err != nil {
		return release, err
	}
	held, missing := c.hold(inputs)
	if missing != nil || !c.verify(held) {
		select {
		case c.fetching <- struct{}{}:
			defer func() { <-c.fetching }()
		case <-ctx.Done():
			return release, context.Cause(ctx)
		}
		var more []*cached
		c.verify(held)
		more, missing = c.hold(inputs)
		held = append(held, more...)
	}
	if err := from.want(missing); err != nil {
		return release, err
	}
	for _, i := range missing {
		c.trim(inputs[i].Size)
		fetched, err := c.fetch(inputs[i], from)
		if err != nil {
			return release, err
		}
		held = append(held, fetched)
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
			room -= in.Size
			seen[in.SHA256] = true
		}
		if room < 0 {
			return workerFault{fmt.Errorf("the inputs are larger than its cache of %v, which --cache-size sets", c.bound)}
		}
	}
	return nil
}

// hold marks the cached inputs as in use. It returns them, and the indexes of the missing ones without duplicates.
func (c *cache) hold(inputs []input) (held []*cached, missing []int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, in := range inputs {
		if k := slices.IndexFunc(c.files, func(f *cached) bool { return f.hash == in.SHA256 }); k >= 0 {
			f := c.files[k]
			f.users++
			held = append(held, f)
			c.files = append(slices.Delete(c.files, k, k+1), f)
		} else if !slices.ContainsFunc(missing, func(k int) bool { return inputs[k].SHA256 == in.SHA256 }) {
			missing = append(missing, i)
		}
	}
	return held, missing
}

// verify forgets the files whose contents have changed, as after a clean-up of the temporary folder.
// It reports whether all were intact.
func (c *cache) verify(files []*cached) (allIntact bool) {
	allIntact = true
	for _, f := range files {
		if hash, _ := results.HashFile(c.path(f.hash)); hash != f.hash {
			c.mutex.Lock()
			allIntact = false
			c.files = slices.DeleteFunc(c.files, func(other *cached) bool { return other == f })
			c.mutex.Unlock()
		}
	}
	return allIntact
}

func (c *cache) release(held []*cached) {
	c.mutex.Lock()
	for _, f := range held {
		f.users--
	}
	c.mutex.Unlock()
	c.trim(0)
}

// trim makes room for so many more bytes, as far as it can.
func (c *cache) trim(more int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	excess := more - int64(c.bound)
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
}

// fetch receives a file into the cache, and returns it already marked as in use.
func (c *cache) fetch(in input, from supplier) (*cached, error) {
	out, err := os.Create(c.path(in.SHA256))
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	err = from.receiveFile(io.MultiWriter(out, sum), in.Size)
	if err = errors.Join(err, out.Close()); err == nil && hex.EncodeToString(sum.Sum(nil)) != in.SHA256 {
		err = ErrChanged
	}
	if err != nil {
		_ = os.Remove(out.Name())
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.files = append(c.files, &cached{hash: in.SHA256, size: in.Size, users: 1})
	return c.files[len(c.files)-1], nil
}
