// Package clock keeps virtual time for a set of actors that talk only by delayed messages.
//
// # Writing an actor
//
// An [Actor] takes a step when its one alarm rings or when messages reach it. During the step it uses its
// [Context] to read the time, send a [Message], set the alarm again and emit a [Record] of output. It draws
// random numbers from a [Stream] of its own. The run ends when only background events are left.
//
// # Running actors
//
// A [Layout] divides the actors among shards, and each [Shard] runs its actors one at a time. [Coordinate]
// computes global virtual time (GVT), the time of the earliest pending event. It then grants each shard a
// [Window]: a span of time in which nothing from another shard can reach it. The least delay of a message between
// shards, the lookahead, sets how long a window can be. There is no rollback, which would cost a saved state
// for every event.
//
// What each actor sees, and the order of the records that come out, do not depend on the layout.
//
// The package knows nothing of grids, and starts no goroutines: a [Host] decides where shards run.
package clock

import (
	"math"

	"github.com/gridweave/gridweave/internal/numbers/quantity"
)

// Time is an instant of virtual time, in microseconds.
type Time int64

// Duration is a span of virtual time, in microseconds.
type Duration int64

// The units of virtual time.
const (
	Microsecond Duration = 1
	Millisecond          = 1000 * Microsecond
	Second               = 1000 * Millisecond
	Minute               = 60 * Second
	Hour                 = 60 * Minute
	Day                  = 24 * Hour
)

const (
	// Never is later than every event. Adding up to Forever to it does not overflow.
	Never Time = math.MaxInt64 / 2
	// Forever is longer than every run.
	Forever = Duration(Never)
	// MaxInput bounds the times and durations that users give: about 270 years.
	MaxInput = 100_000 * Day
)

// Add returns the instant d after t.
func (t Time) Add(d Duration) Time { return t + Time(d) }

// Sub returns the span from u to t.
func (t Time) Sub(u Time) Duration { return Duration(t - u) }

// RoundUp returns the first multiple of a period from t on. A period of 0 leaves t as it is.
func (t Time) RoundUp(period Duration) Time {
	if period == 0 || t == Never {
		return t
	}
	return (t.Add(period) - 1) / Time(period) * Time(period)
}

// Seconds returns the seconds since time 0.
func (t Time) Seconds() float64 { return Duration(t).Seconds() }

// String gives the exact time in seconds, as in "12.5s".
func (t Time) String() string { return string(quantity.AppendMillionths(nil, int64(t))) + "s" }

// Seconds returns the span in seconds.
func (d Duration) Seconds() float64 { return float64(d) / float64(Second) }

// String gives the span as a scenario would write it, as in "50ms".
func (d Duration) String() string { return durations.Format(int64(d)) }

// UnmarshalText reads a number with a unit, or a bare number of seconds.
func (d *Duration) UnmarshalText(text []byte) error {
	n, err := durations.Parse(string(text))
	*d = Duration(n)
	return err
}

var durations = quantity.Scale{
	What:     "a duration",
	Examples: "1us, 50ms, 90s, 5m, 2h or 7d",
	Bare:     int64(Second),
	Max:      int64(MaxInput),
	Units: []quantity.Unit{
		{Size: int64(Day), Names: []string{"d", "day", "days"}},
		{Size: int64(Hour), Names: []string{"h", "hour", "hours"}},
		{Size: int64(Minute), Names: []string{"m", "min", "minute", "minutes"}},
		{Size: int64(Second), Names: []string{"s", "sec", "second", "seconds"}},
		{Size: int64(Millisecond), Names: []string{"ms"}},
		{Size: int64(Microsecond), Names: []string{"us", "µs", "μs"}},
	},
}
