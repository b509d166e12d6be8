package simulation

import (
	"errors"
	"io"
	"syscall"
	"testing"
	"time"
)

// smallDisk has room for so many bytes. If late is set it says so only when a file is closed, as
// network file systems do.
type smallDisk struct {
	room int
	late bool
}

func (d *smallDisk) Create(string) (io.WriteCloser, error) { return d, nil }

func (d *smallDisk) Write(p []byte) (int, error) {
	d.room -= len(p)
	if d.room < 0 && !d.late {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func (d *smallDisk) Close() error {
	if d.room < 0 && d.late {
		return syscall.ENOSPC
	}
	return nil
}

func TestAFullDiskIsAnErrorWhereverItFills(t *testing.T) {
	run := func(disk *smallDisk) error {
		s := backfilling(t, `{nodes: [{count: 16, cores: 16, power: {idle: 90, full: 240}}], topology: {kind: torus},
			workloads: [{model: poisson, jobs: 60, load: 0.9, cores: [1, 4, 16], run_time: {mean: 30m}}]}`)
		_, err := s.run(t.Context(), disk, time.Now())
		return err
	}
	const ample = 1 << 30
	disk := smallDisk{room: ample}
	if err := run(&disk); err != nil {
		t.Fatal(err)
	}
	needed := ample - disk.room
	for lack := 100; lack < needed; lack *= 2 {
		for _, late := range []bool{false, true} {
			if err := run(&smallDisk{needed - lack, late}); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%d bytes short: error %v", lack, err)
			}
		}
	}
}
