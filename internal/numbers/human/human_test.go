package human

import (
	"math"
	"testing"
)

func expect(t *testing.T, write func(float64) string, cases map[float64]string) {
	t.Helper()
	for x, want := range cases {
		if got := write(x); got != want {
			t.Errorf("%v is written %q, want %q", x, got, want)
		}
	}
}

func TestOnlyOneIsSingular(t *testing.T) {
	for n, want := range map[int]string{0: "0 jobs", 1: "1 job", 1200: "1,200 jobs"} {
		if got := Count(n, "job"); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestAFigureKeepsThreeDigitsOrAllWholeOnes(t *testing.T) {
	expect(t, Figure, map[float64]string{
		0.000012345: "0.0000123", 2: "2", 3.14159: "3.14", 99.94: "99.9", 99.96: "100",
		1234567.8: "1,234,568", -1234.4: "-1,234", math.Copysign(0, -1): "0",
	})
}

func TestDigitsAreWrittenWithNoExponent(t *testing.T) {
	expect(t, func(x float64) string { return Digits(x, 2) }, map[float64]string{1260000: "1300000", -0.000456: "-0.00046"})
}

func TestASpanChangesItsUnitAtTenMinutesTwoHoursAndTwoDays(t *testing.T) {
	expect(t, Span, map[float64]string{
		0.05: "0.05 s", 599: "599 s", 600: "10 min", 119 * 60: "119 min", 2 * 3600: "2 h", 47.5 * 3600: "47.5 h",
		2 * 86400: "2 d", 1000 * 86400: "1,000 d",
	})
}

func TestEnergyIsInKilowattHoursFromOneOn(t *testing.T) {
	expect(t, Joules, map[float64]string{0: "0 J", 3_599_999: "3,599,999 J", 1000 * 3600: "1 kWh", 2500 * 3600: "2.5 kWh"})
}

func TestAPercentageHasOneDecimal(t *testing.T) {
	expect(t, Percent, map[float64]string{0: "0.0%", 2.0 / 3: "66.7%", 1.5: "150.0%"})
}

func TestAListEndsWithAnd(t *testing.T) {
	for i, want := range []string{"a", "a and b", "a, b and c"} {
		if got := List([]string{"a", "b", "c"}[:i+1]); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
