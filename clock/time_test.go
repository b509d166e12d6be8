package clock

import (
	"strings"
	"testing"
)

func TestDurationsAreReadExactly(t *testing.T) {
	for text, want := range map[string]Duration{
		"1us": 1, "50ms": 50_000, "90s": 90e6, "5m": 300e6, "2h": 7200e6, "7d": 604_800e6, "0": 0,
		"3600": 3600e6, "0.29": 290_000, "1.5 h": 5400e6, "1e3": 1000e6, "010": 10e6, "1356996147.000001": 1356996147_000001,
	} {
		var got, again Duration
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: %d, %v; want %d", text, got, err, want)
		}
		if err := again.UnmarshalText([]byte(want.String())); err != nil || again != want {
			t.Errorf("%s is written as %v, which reads as %d, %v", text, want, again, err)
		}
	}
}

func TestBadDurationsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "not a duration", "5 parsecs": "not a duration", "1,5s": "not a duration", "NaN": "not a duration",
		"-1s": "negative", "0.5us": "multiple of 1us", "1e30": "at most 100000d",
	} {
		if err := new(Duration).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
}

func TestTimesPrintAsExactSeconds(t *testing.T) {
	for at, want := range map[Time]string{0: "0s", 1: "0.000001s", 10e6: "10s", 10_050_000: "10.05s", -500_000: "-0.5s"} {
		if at.String() != want {
			t.Errorf("%d prints as %v, want %s", int64(at), at, want)
		}
	}
}
