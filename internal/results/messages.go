package results

import (
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/traffic"
)

const messageTimelineHeader = "time,duration,type,messages"

// writeMessageTimeline writes a row for each step and type that has any messages, in order of time and then of type.
func writeMessageTimeline(files Files, sent *traffic.Timeline) error {
	t, err := newTable(files, MessageTimelineFile, messageTimelineHeader)
	if err != nil {
		return err
	}
	kinds, length := slices.Sorted(maps.Keys(sent.Counts)), clock.Duration(sent.StepMicros())
	for step := sent.First; step <= sent.Last; step++ {
		for _, kind := range kinds {
			messages := sent.Counts[kind][step-sent.First]
			if messages == 0 {
				continue
			}
			t.time(clock.Time(step * sent.StepMicros()))
			t.duration(length)
			t.word(escape(kind))
			t.integer(messages)
			if err := t.endRow(); err != nil {
				return err
			}
		}
	}
	return t.close()
}
