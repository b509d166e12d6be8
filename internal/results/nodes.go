package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// The digest covers these columns. One that is added must stay outside it.
const nodesHeader = "node,hosts,cores,first_core,speed,jobs_submitted,jobs_run,utilisation,mean_wait," +
	"mean_bounded_slowdown,messages_sent,energy,attributed_energy,unattributed_energy"

type nodeTotals struct {
	*nodes.Totals // nil until the node has closed

	ranHere int64
	busy    float64 // core-seconds

	// Of the jobs that were submitted here and ran anywhere:
	origin         originUsage
	offered        float64 // core-seconds at this node's speed
	trend          trend
	lastSubmit     clock.Time
	measured       int64
	wait, slowdown float64 // sums over the measured jobs
}

func (w *Writer) writeNodes(final clock.Time) (*table, error) {
	t, err := newTable(w.files, NodesFile, nodesHeader)
	if err != nil {
		return nil, err
	}
	t.extend(moreNodesHeader + "," + lendingHeader + ",present_time")
	for i, spec := range w.Grid.Specs {
		n, present := &w.nodes[i], w.presentTime(clock.ActorID(i), final)
		t.word(w.labels[i].name)
		t.integer(int64(spec.Hosts))
		t.integer(int64(spec.Capacity()))
		t.integer(w.labels[i].firstCore)
		t.decimal(spec.Speed)
		t.integer(n.Submitted)
		t.integer(n.ranHere)
		t.ratio(n.busy, float64(spec.Capacity())*present.Seconds())
		t.ratio(n.wait, float64(n.measured))
		t.ratio(n.slowdown, float64(n.measured))
		t.integer(int64(n.Sent))
		t.energy(spec.Power != nil, n.Energy.Total, n.Energy.Attributed, n.Energy.Unattributed)
		t.endDigest()
		writeNodeEnergy(t, spec, n)
		w.writeLoans(t, clock.ActorID(i))
		t.duration(present)
		if err := t.endRow(); err != nil {
			return nil, err
		}
	}
	return t, t.close()
}
