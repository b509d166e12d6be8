// Package shutdown lets the program exit while a command is still at work, and leave nothing half done.
//
// Many phases of a command, such as building a large grid or an extension's own code, never look at their context.
// The program does not wait for those. Whatever must not outlive the process is therefore registered here. In a
// program that never calls [Exit], such as one that uses the library, this package has no effect.
package shutdown

import (
	"os"
	"slices"
	"sync"
)

var (
	steps sync.RWMutex // each step under way holds it for reading, and Exit for writing

	mutex    sync.Mutex // guards cleanups
	cleanups []*func()
)

// Defer returns a function that calls clean once. If the program exits before that, [Exit] calls it.
// Clean must not call [Hold].
func Defer(clean func()) func() {
	once := sync.OnceFunc(clean)
	mutex.Lock()
	defer mutex.Unlock()
	cleanups = append(cleanups, &once)
	return func() {
		once()
		mutex.Lock()
		defer mutex.Unlock()
		cleanups = slices.DeleteFunc(cleanups, func(other *func()) bool { return other == &once })
	}
}

// Hold runs a short step that an exit must not cut in two, or that makes something for a cleanup to remove.
// Once the program is exiting, no further step begins. A step must not call Hold.
func Hold(step func() error) error {
	steps.RLock()
	defer steps.RUnlock()
	return step()
}

// Exit waits for the steps under way, runs the cleanups from the newest to the oldest, and ends the process.
func Exit(status int) {
	steps.Lock()
	mutex.Lock()
	for _, clean := range slices.Backward(cleanups) {
		(*clean)()
	}
	os.Exit(status)
}
