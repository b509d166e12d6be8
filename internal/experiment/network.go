package experiment

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/results"
)

// The measures of moves and links.
const (
	Transit            Measure = "mean_transit"
	Congestion         Measure = "mean_congestion"
	MaxLinkUtilisation Measure = "max_link_utilisation"
)

// An experiment has these measures only if some run has moved data. Their columns come after all others.
var networkMeasures = []measure{
	ofNetwork(Transit, func(n *results.Network) float64 { return results.OrNaN(n.MeanTransit) }),
	ofNetwork(Congestion, func(n *results.Network) float64 { return results.OrNaN(n.MeanCongestion) }),
	ofNetwork(MaxLinkUtilisation, maxLinkUtilisation),
}

func movesData(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool {
		return r.summary != nil && r.summary.Network != nil && r.summary.Network.Bytes > 0
	})
}

func (o *Outcome) movesData() bool {
	_, has := o.Settings[0].Measures[Transit] // every setting has the same measures
	return has
}

func ofNetwork(name Measure, figure func(*results.Network) float64) measure {
	return measure{name: name, column: string(name), of: func(r *run) float64 {
		if r.summary.Network == nil {
			return math.NaN()
		}
		return figure(r.summary.Network)
	}}
}

// maxLinkUtilisation is 0 for a run that moved no data, so that such a seed counts in the mean.
func maxLinkUtilisation(n *results.Network) float64 {
	if n.BusiestLink == nil {
		return 0
	}
	return n.BusiestLink.Utilisation
}
