package results

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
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

func (w *Writer) noteCrowdedNetwork(e *clock.Entry, c flows.Crowded) {
	w.Notify(fmt.Sprintf("transfers are under way between %s pairs of nodes at %v, and each changes the rates of hundreds of "+
		"others, so the run will be slow; the network may be overloaded, which less data, more bandwidth or a scheme "+
		"that moves jobs less far would avoid", humanize.Comma(int64(c.Routes)), e.At))
}
