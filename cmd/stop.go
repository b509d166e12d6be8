package cmd

import "time"

// After a signal the program waits for these in turn. Together they must leave time for its cleanups within the 2 s
// that the manual promises.
const (
	// stopGrace is how long a command has to end by itself. Then the program exits around it.
	stopGrace = 500 * time.Millisecond
	// leaveGrace is how much longer a worker has, to leave its cluster.
	leaveGrace = time.Second
	// printGrace is how long the last message may take. A pipe that nobody reads never takes it.
	printGrace = 200 * time.Millisecond
	// killGrace is how long the workers that this process has started have to end, before they are killed.
	killGrace = 500 * time.Millisecond
)

// giveUp returns the exit status of a command that has outlasted stopGrace, once there is nothing more to wait for.
func (a *app) giveUp() int {
	if a.serving.Load() {
		time.Sleep(leaveGrace)
		return exitDone // a signal is a worker's ordinary end
	}
	printed := make(chan struct{})
	go func() {
		a.printToStderr("interrupted")
		close(printed)
	}()
	select {
	case <-printed:
	case <-time.After(printGrace):
	}
	return exitInterrupted
}
