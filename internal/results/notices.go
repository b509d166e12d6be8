package results

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file turns the actors' records into notices.

func (w *Writer) notifyOnce(text string) {
	if !slices.Contains(w.notices, text) {
		w.notices = append(w.notices, text)
		w.Notify(text)
	}
}

func (w *Writer) addEffort(e nodes.Effort) {
	w.efforts[e.Notice] += e.Percent
	if w.efforts[e.Notice] >= 100 {
		w.notifyOnce(e.Notice)
	}
}

func (w *Writer) noteLongQueue(e *clock.Entry, q nodes.LongQueue) {
	if !w.toldOfLongQueue {
		w.toldOfLongQueue = true
		w.Notify(fmt.Sprintf("node %s holds %s reservations at %v; every completion sweeps them all, "+
			"so the run will be slow; a lower load avoids this, and so does \"depth: 100\" on the node, "+
			"under a scheme that needs no reservations such as local",
			w.Scenario.Names[e.Actor], humanize.Comma(int64(q.Jobs)), e.At))
	}
}
