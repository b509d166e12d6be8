package cmd

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/shutdown"
)

func writeNew(path string, text []byte, permissions fs.FileMode, force bool, remedy string) error {
	mode := os.O_EXCL
	if force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, permissions)
	if errors.Is(err, fs.ErrExist) {
		return config.Invalidf(path, "this exists already; %s, or name another file with -o", remedy)
	} else if err != nil {
		return cannotWrite(path, err)
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func cannotWrite(path string, err error) error {
	return config.Invalidf(path, "cannot write here: %v; name another file with -o", errors.Unwrap(err))
}

// writeWhole is writeNew for a text that takes time to write. The file appears whole or not at all, because a trace
// that is cut would still be read.
func writeWhole(path string, text []byte, force bool) error {
	old, err := os.Lstat(path)
	exists := err == nil
	if exists && (!force || !old.Mode().IsRegular()) {
		return writeNew(path, text, 0o666, force, "add --force to replace it") // it refuses, or writes through a link or pipe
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
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return shutdown.Hold(func() error { return os.Rename(draft, path) })
}
