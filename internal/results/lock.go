package results

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/gridweave/gridweave/internal/input/config"
)

// lockFile is in a folder while a command writes there. The lock is the operating system's, so it ends with its
// process, and a file that a killed process has left blocks nobody.
const lockFile = "gridweave.lock"

// lock makes the caller a folder's only writer, until it calls unlock.
func lock(dir string) (unlock func(), _ error) {
	path := filepath.Join(dir, lockFile)
	// NFS locks only a file that is open for writing.
	l := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	unlock = func() {
		// The file goes while it is locked, or the next writer's could go in its place. Windows removes no open file.
		err := os.Remove(path)
		_ = l.Unlock()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(path)
		}
	}
	switch locked, err := l.TryLock(); {
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		return unlock, nil // some clusters mount their file systems without locks, and results must still go there
	case err != nil:
		return nil, err
	case locked && isInPlace(l):
		return unlock, nil
	}
	_ = l.Unlock()
	return nil, BusyError{config.Invalidf(dir,
		"another gridweave is writing to this folder; wait until it has ended, or use another folder")}
}

// A BusyError is the refusal of a folder that has another writer.
type BusyError struct{ error }

func (e BusyError) Unwrap() error { return e.error }

// isInPlace reports whether the locked file is still in the folder. The last writer may have removed it just after
// it was opened, and then its lock keeps nobody out.
func isInPlace(l *flock.Flock) bool {
	held, heldErr := l.Stat()
	named, namedErr := os.Stat(l.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}
