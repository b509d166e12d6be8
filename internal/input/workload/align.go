package workload

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gridweave/gridweave/clock"
)

// An alignment lays a trace on the clock that all aligned traces share, whose time 0 is a Monday at 00:00 UTC.
//
// A job keeps the weekday and the time that the clocks of its zone showed. That time is then taken as the zone's standard
// time, whatever the season, since the traces that are overlaid begin in different seasons.
type alignment struct {
	zero   clock.Time // the Unix time of the trace's time 0
	zone   *time.Location
	period clock.Duration
}

// alignment returns what the key align asks for, given that the trace has jobs. Its error ends with a remedy.
func (t *Trace) alignment() (*alignment, error) {
	c := t.Calendar
	a := &alignment{zone: c.Zone.Location(), period: clock.Day}
	if t.settings.Align == "week" {
		a.period = 7 * clock.Day
	}
	const (
		giveZone = `give its site's zone, as in "time_zone: America/New_York"`
		giveZero = `give the local date or the Unix time of its time 0, as in "time_zero: 1996-06-26 16:06", ` +
			`or "time_zero: 0" if its times are Unix times`
	)
	switch path := t.settings.Path; {
	case c.Zone == "" && c.Zero == nil && !t.times[submitRole].Dated:
		return nil, fmt.Errorf("%s settles neither its start (UnixStartTime) nor its zone (TimeZoneString); %s, and %s",
			path, giveZone, giveZero)
	case c.Zone == "":
		return nil, fmt.Errorf("%s does not settle its time zone (TimeZoneString); %s", path, giveZone)
	case a.zone == nil:
		return nil, fmt.Errorf("%s names the time zone %.60q, which is not known; %s", path, c.Zone, giveZone)
	case c.Zero == nil:
		return nil, fmt.Errorf("%s does not settle its start (UnixStartTime); %s", path, giveZero)
	}
	a.zero = *c.Zero
	// A header may be a mere 0, or may repeat the first of times that are Unix times already.
	first := slices.MinFunc(t.jobs.records, func(a, b record) int { return cmp.Compare(a.submit, b.submit) }).submit
	if (a.zero < earliestDate) == (first < earliestDate) {
		return nil, fmt.Errorf("with its time 0 at the Unix time %.0f, %s would begin in %d; %s",
			a.zero.Seconds(), t.settings.Path, a.dateOf(first).Year(), giveZero)
	}
	return a, nil
}

func (a *alignment) dateOf(submit clock.Time) time.Time {
	return time.UnixMicro(int64(a.zero + submit)).In(a.zone)
}

func offsetOf(date time.Time) clock.Duration {
	_, seconds := date.Zone()
	return clock.Duration(seconds) * clock.Second
}

// standardOffset returns the zone's offset without summer time, in either hemisphere.
func (a *alignment) standardOffset(year int) clock.Duration {
	in := func(month time.Month) clock.Duration { return offsetOf(time.Date(year, month, 1, 12, 0, 0, 0, a.zone)) }
	return min(in(time.January), in(time.July))
}

// apply moves jobs that are in submit order by whole periods, so that the first falls in the first period.
func (a *alignment) apply(p *replay, reading *Reading) {
	const firstMonday = clock.Time(4 * clock.Day) // of 1970
	standard := a.standardOffset(a.dateOf(p.records[0].submit).Year())
	sinceMonday := func(submit clock.Time) clock.Duration {
		return (a.zero + submit).Sub(firstMonday) + offsetOf(a.dateOf(submit)) - standard
	}
	shift := sinceMonday(p.records[0].submit) / a.period * a.period
	var latest clock.Time
	for i := range p.records {
		r := &p.records[i]
		submit := clock.Time(sinceMonday(r.submit) - shift)
		// When the clocks go back, a job waits for the one before it. That keeps both their order and their hour.
		reading.countIf(submit < latest, InRepeatedHour)
		latest = max(latest, submit)
		r.submit = latest
	}
	if reading.Counts[InRepeatedHour] > 0 {
		p.sort() // ties go by position
	}
}
