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
