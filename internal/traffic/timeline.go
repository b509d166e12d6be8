// Package traffic counts a run's messages by kind and by step of time, in memory that does not grow with the run.
//
// Steps are counted from time 0, and their length is the least of 1/64 s, 1/32 s and so on at which [MaxSteps] of them
// reach from the first message to the last. So a step of a part of the run lies within one step of the whole, and the
// parts' timelines add up to the same counts however the run was divided.
//
// The package is below the clock, so its times are plain microseconds.
package traffic

const (
	// MaxSteps is the most steps that a timeline has.
	MaxSteps = 256
	// leastStepMicros doubles to a whole second, so that the steps of most runs begin at round times.
	leastStepMicros = 1_000_000 / 64
)

// A Timeline is plain data, so it can cross a process boundary. The zero value has no messages.
type Timeline struct {
	Doublings   int                // how often the length of a step has doubled
	First, Last int64              // the numbers of the first and the last step that have messages
	Counts      map[string][]int64 // by kind, the messages in each of MaxSteps steps from First on
}

// StepMicros returns the length of a step.
func (t *Timeline) StepMicros() int64 { return leastStepMicros << t.Doublings }

// StepEndMicros returns the end of the step that holds a time. No later doubling can separate the times of one step.
func (t *Timeline) StepEndMicros(atMicros int64) int64 {
	return (atMicros/t.StepMicros() + 1) * t.StepMicros()
}

// Add counts messages that were sent at a time, which must not be negative.
func (t *Timeline) Add(kind string, atMicros, messages int64) {
	if messages == 0 {
		return
	}
	t.cover(atMicros / t.StepMicros())
	if t.Counts[kind] == nil {
		t.Counts[kind] = make([]int64, MaxSteps)
	}
	t.Counts[kind][atMicros/t.StepMicros()-t.First] += messages
}

// Merge adds the messages of another part of the run.
func (t *Timeline) Merge(part *Timeline) {
	if part.Doublings > t.Doublings {
		t.regroup(part.Doublings-t.Doublings, t.First)
	}
	// The outcome depends only on which messages are added, and not on their order.
	for kind, counts := range part.Counts {
		for i, messages := range counts {
			t.Add(kind, (part.First+int64(i))*part.StepMicros(), messages)
		}
	}
}

// cover makes room for a step of the present length.
func (t *Timeline) cover(step int64) {
	if t.Counts == nil {
		t.Counts = map[string][]int64{}
		t.First = step
		t.Last = step
	}
	t.Last = max(t.Last, step)
	first, doublings := min(t.First, step), 0
	for (t.Last>>doublings)-(first>>doublings) >= MaxSteps {
		doublings++
	}
	if doublings > 0 || first < t.First {
		t.regroup(doublings, first)
	}
}

// regroup doubles the steps so many times, and has the counts begin with the new step that holds the old step first.
func (t *Timeline) regroup(doublings int, first int64) {
	first >>= doublings
	for _, counts := range t.Counts {
		old := [MaxSteps]int64(counts)
		clear(counts)
		for i, messages := range old {
			if messages != 0 {
				step := (t.First + int64(i)) >> doublings
				counts[step-first] += messages
			}
		}
	}
	t.Doublings += doublings
	t.First = first
	t.Last >>= doublings
}
