package results

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file turns the actors' records into notices.

// noticeDue is the percent at which a notice is given. A [Notice] brings all of it at once.
const noticeDue = 100

// advanceNotice adds to a notice's percent, and gives the notice when that first reaches noticeDue.
func (w *Writer) advanceNotice(text string, percent int) {
	before := w.noticePercents[text]
	w.noticePercents[text] += percent
	if before < noticeDue && before+percent >= noticeDue {
		w.Notify(text)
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
