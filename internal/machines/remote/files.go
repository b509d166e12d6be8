package remote

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

const chunkSize = 1 << 20

func (l *link) sendFile(path string) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	for buffer := make([]byte, chunkSize); ; {
		n, err := source.Read(buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := l.send(&chunk{buffer[:n]}); err != nil || n == 0 {
			return err
		}
	}
}

// receiveFile copies a file's chunks to a writer. It fails if they exceed limit bytes.
func (l *link) receiveFile(into io.Writer, limit int64) error {
	for {
		c, err := expect[chunk](l)
		if err != nil || len(c.Data) == 0 {
			return err
		}
		limit -= int64(len(c.Data))
		if limit < 0 {
			return ErrChanged
		}
		if _, err := into.Write(c.Data); err != nil {
			return err
		}
	}
}

// ErrChanged is the error of a run whose input is no longer the one that was checked.
var ErrChanged = errors.New("an input file was changed after it was checked; give the same command again")

// An assignment is a task, together with the paths of its inputs on the client.
type assignment struct {
	task
	paths []string
}

func newAssignment(scenario *config.Scenario, inputs []results.Input) (a assignment, err error) {
	for _, in := range inputs {
		info, err := os.Stat(in.Path)
		if err != nil {
			return a, err
		}
		if !info.Mode().IsRegular() {
			return a, config.Invalidf(in.Path, "workers need a plain file, and this can be read only once; save it first")
		}
		a.Inputs = append(a.Inputs, input{in.File, in.SHA256, info.Size()})
		a.paths = append(a.paths, in.Path)
	}
	inlined, err := scenario.Inlined()
	if err != nil {
		return a, err
	}
	a.Notices = inlined.Notices()
	a.Scenario, err = inlined.YAML()
	return a, err
}

// assign sends a task, and the inputs that the worker lacks. It reports whether the worker answered.
func (l *link) assign(a *assignment) (answered bool, _ error) {
	if err := l.send(&a.task); err != nil {
		return false, err
	}
	w, err := expect[wanted](l)
	if err != nil {
		return false, err
	}
	for _, i := range w.Inputs {
		if i < 0 || i >= len(a.paths) {
			return true, fmt.Errorf("the worker asked for input %d of %d", i, len(a.paths))
		}
		if err := l.sendFile(a.paths[i]); err != nil {
			return true, err
		}
	}
	return true, nil
}
