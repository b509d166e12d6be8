package results

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// pooledMemory counts the jobs that ran with more memory for each core than a host has. The model lets a job use
// the memory of all the hosts that it holds, which no real process can.
type pooledMemory struct {
	jobs  int64
	first string
}

func (w *Writer) notePooledMemory(node clock.ActorID, o *nodes.Outcome) {
	j, host := o.Job, w.Grid.Specs[node].Memory
	if host == 0 || j.Memory <= host || !o.State.Ran() {
		return
	}
	perCore := (j.Memory-1)/nodes.Bytes(j.Cores) + 1
	if perCore <= host {
		return
	}
	if w.pooled.jobs == 0 {
		w.pooled.first = fmt.Sprintf("%v for each core on node %s, whose hosts have %v", perCore, w.Scenario.Names[node], host)
	}
	w.pooled.jobs++
}

func (w *Writer) notifyOfPooledMemory() {
	if w.pooled.jobs > 0 {
		w.Notify(fmt.Sprintf("jobs that ran on the memory of several hosts, although one core can use only its own host's: "+
			"%s; the first needed %s; check the jobs' memory, and the node's, which is that of one host",
			humanize.Comma(w.pooled.jobs), w.pooled.first))
	}
}
