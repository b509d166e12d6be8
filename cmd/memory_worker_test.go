//go:build unix

package cmd

import "testing"

func TestAWorkerJudgesAWholeRunByItsOwnMemory(t *testing.T) {
	s := newTestBed(t, map[string]string{"s.yaml": tenNodes})
	s.addProgram("small", "")
	sweep := "sweep s.yaml -o out --seeds 1 --vary nodes.0.count=2,10" + quietly + s.join()
	s.start(sweep).exits(1, "but the worker 127.0.0.1:[0-9]+ may use only 1.00 MB", "2 runs failed")
	s.start(sweep+" --ignore-memory").exits(0, "2 simulated")
}

func TestEachProcessOfAPartitionedRunJudgesItsOwnPart(t *testing.T) {
	s := newTestBed(t, map[string]string{"s.yaml": tenNodes})
	s.addWorker("")
	s.addProgram("small", "")
	run := "run s.yaml -o out --workers 2" + quietly
	s.start(run+s.join()).exits(2, "but the worker 127.0.0.1:[0-9]+ may use only 1.00 MB")
	startProgram(t, "small", s.dir, run).exits(2, "may use only 1.00 MB")
	s.start(run + s.join() + " --ignore-memory").exits(0)
}
