package diagram

import (
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// exactTimes gives instants in seconds, all with the decimals that any of them needs, so that their digits line up.
func exactTimes(instants []clock.Time) []string {
	wholes, fractions := make([]string, len(instants)), make([]string, len(instants))
	decimals := 0
	for i, t := range instants {
		if t != clock.Never {
			wholes[i], fractions[i], _ = strings.Cut(strings.TrimSuffix(t.String(), "s"), ".")
			decimals = max(decimals, len(fractions[i]))
		}
	}
	for i, t := range instants {
		if t == clock.Never {
			wholes[i] = "end"
		} else if decimals > 0 {
			wholes[i] += "." + fractions[i] + strings.Repeat("0", decimals-len(fractions[i]))
		}
	}
	return wholes
}

// elapsed gives the time between two instants to three digits, in the unit that suits it.
func elapsed(from, to clock.Time) string {
	switch span := to.Sub(from); {
	case to == clock.Never:
		return ""
	case span < clock.Millisecond:
		return "+" + human.Figure(float64(span)) + " µs"
	case span < clock.Second-clock.Millisecond/2: // Any longer span rounds to a second.
		return "+" + human.Figure(float64(span)/float64(clock.Millisecond)) + " ms"
	default:
		return "+" + human.Span(span.Seconds())
	}
}
