package audit

import (
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// A messageRow is what places a row of the messages' timeline.
type messageRow struct {
	at     clock.Time
	length clock.Duration
	kind   string
}

func (m messageRow) follows(last messageRow) bool {
	return m.length == last.length && (m.at > last.at || m.at == last.at && m.kind > last.kind)
}

// checkMessageTimeline checks that the steps are regular, and that each type's rows add up to its count in the summary.
// A folder of an earlier build has no such table. One that has lost it fails the check of its files.
func (a *auditor) checkMessageTimeline() error {
	if !a.stored.Has(results.MessageTimelineFile) {
		return nil
	}
	sums := map[string]int64{}
	var last messageRow
	err := a.stored.Each(results.MessageTimelineFile, func(r *results.Reader) {
		row := messageRow{r.Time("time"), r.Duration("duration"), r.Text("type")}
		if row.length == 0 || clock.Duration(row.at)%row.length != 0 {
			a.order.failf(r.Place(), "the step does not begin at a multiple of its duration")
		} else if len(sums) > 0 && !row.follows(last) {
			a.order.failf(r.Place(), "this row does not belong after the last, or has another duration")
		}
		last = row
		sums[row.kind] += r.Int("messages")
	})
	for kind := range a.summary.MessagesByType {
		sums[kind] += 0 // A type that has no rows is checked too.
	}
	for _, kind := range slices.Sorted(maps.Keys(sums)) {
		if stated := a.summary.MessagesByType[kind]; stated != sums[kind] {
			a.figures.failf(a.stored.Path(results.MessageTimelineFile),
				"it has %d messages of the type %q, but the summary says %d", sums[kind], kind, stated)
		}
	}
	return err
}
