package quantity

import "testing"

func TestAppendRounded(t *testing.T) {
	for _, c := range []struct {
		x    float64
		want string
	}{
		{0, "0"},
		{100, "100"},
		{-2.5, "-2.5"},
		{1.0 / 3, "0.333333"},
		{-2.0 / 3, "-0.666667"},
		{0.9999996, "1"},
		{6e-7, "0.000001"},
		{4e-7, "0"},
		{-4e-7, "0"},
		{1e9 + 0.25, "1000000000.25"},
		// From 1e12 on there are no decimals, and never an exponent.
		{1e12 + 0.25, "1000000000000"},
		{-1e12 - 0.5, "-1000000000001"},
		{1e20, "100000000000000000000"},
	} {
		if got := string(AppendRounded([]byte("x="), c.x)); got != "x="+c.want {
			t.Errorf("%v gives %s, want x=%s", c.x, got, c.want)
		}
	}
}
