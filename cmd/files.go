package cmd

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/shutdown"
)

func writeNew(path string, text []byte, permissions fs.FileMode, force bool, remedy string) error {
	return streamNew(path, permissions, force, remedy, writing(text))
}

func writing(text []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}

func streamNew(path string, permissions fs.FileMode, force bool, remedy string, write func(io.Writer) error) error {
	mode := os.O_EXCL
	if force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, permissions)
	if errors.Is(err, fs.ErrExist) {
		return existsAlready(path, remedy)
	} else if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(write(file), file.Close())
}

const addForce = "add --force to replace it"

func existsAlready(path, remedy string) error {
	return config.Invalidf(path, "this exists already; %s, or name another file with -o", remedy)
}

// checkWritable gives the likely refusals of writeWhole, for a command that would otherwise meet them after long work.
func checkWritable(path string, force bool) error {
	if _, err := os.Lstat(path); err == nil && !force {
		return existsAlready(path, addForce)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

func cannotWrite(path string, err error) error {
	return config.Invalidf(path, "cannot write here: %v; name another file with -o", errors.Unwrap(err))
}

// writeWhole is writeNew for a text that takes time to write. The file appears whole or not at all, because a trace
// that is cut would still be read.
func writeWhole(path string, text []byte, force bool) error {
	return streamWhole(path, force, writing(text))
}

// streamWhole is writeWhole for a text that is too large to hold.
func streamWhole(path string, force bool, write func(io.Writer) error) error {
	old, err := os.Lstat(path)
	exists := err == nil
	if exists && (!force || !old.Mode().IsRegular()) {
		return streamNew(path, 0o666, force, addForce, write) // it refuses, or writes through a link or pipe
	}
	draft := path + ".unfinished-" + strconv.Itoa(os.Getpid())
	defer shutdown.Defer(func() { _ = os.Remove(draft) })()
	var file *os.File
	err = shutdown.Hold(func() (err error) {
		file, err = os.Create(draft)
		return err
	})
	if err != nil {
		return cannotWrite(path, err)
	}
	if exists {
		// A private trace must stay private. A file system that refuses this has no modes to keep.
		_ = file.Chmod(old.Mode().Perm())
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return shutdown.Hold(func() error { return os.Rename(draft, path) })
}
