package cmd

import (
	"testing"
	"time"
)

func TestTheGracesFitInTheTimeThatTheManualPromises(t *testing.T) {
	const promised, forCleanups = 2 * time.Second, 500 * time.Millisecond
	for who, waits := range map[string]time.Duration{
		"a command with workers of its own": stopGrace + printGrace + killGrace,
		"a worker":                          stopGrace + leaveGrace,
	} {
		if waits+forCleanups > promised {
			t.Errorf("%s waits for %v after a signal, which leaves too little of the %v", who, waits, promised)
		}
	}
}
