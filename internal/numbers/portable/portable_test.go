package portable

import (
	"math"
	"testing"
)

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	for x := -700.0; x < 700; x += 0.0137 {
		y := math.Exp(x)
		if got := Exp(x); math.Abs(got-y) > 1e-15*y {
			t.Fatalf("Exp(%v) = %v, want %v", x, got, y)
		}
		if got, want := Log(y), math.Log(y); math.Abs(got-want) > 1e-15*math.Abs(want) {
			t.Fatalf("Log(%v) = %v, want %v", y, got, want)
		}
	}
}

func TestEdges(t *testing.T) {
	if Exp(0) != 1 || Log(1) != 0 || Exp(math.Inf(-1)) != 0 || !math.IsInf(Exp(1e9), 1) || !math.IsInf(Log(0), -1) {
		t.Error(Exp(0), Log(1), Exp(math.Inf(-1)), Exp(1e9), Log(0))
	}
}

func TestTrigonometryAgreesWithTheStandardLibrary(t *testing.T) {
	for x := -13.0; x < 13; x += 0.00137 {
		if math.Abs(Sin(x)-math.Sin(x)) > 1e-15 || math.Abs(Cos(x)-math.Cos(x)) > 2e-15 {
			t.Fatalf("Sin and Cos of %v are %v and %v, want %v and %v", x, Sin(x), Cos(x), math.Sin(x), math.Cos(x))
		}
	}
	for i := -10_000; i <= 10_000; i++ {
		x := float64(i) / 10_000
		// Near 1, math.Asin itself loses digits.
		if want := math.Atan2(x, math.Sqrt((1-x)*(1+x))); math.Abs(Asin(x)-want) > 1e-15 {
			t.Fatalf("Asin(%v) = %v, want %v", x, Asin(x), want)
		}
	}
}
