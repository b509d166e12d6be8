package wire

import (
	"math"
	"testing"
)

func TestPackedFieldsComeBackOrAreReportedAsCut(t *testing.T) {
	numbers := []int64{0, -1, 63, 64, -65, 1 << 40, math.MaxInt64, math.MinInt64}
	floats := []float64{0, math.Copysign(0, -1), 0.1, math.NaN(), math.Inf(-1)}
	var p Packer
	for _, n := range numbers {
		p.Int(n)
	}
	for _, x := range floats {
		p.Float(x)
	}
	p.Text("né")
	p.Bool(true)
	same := func(u *Unpacker) bool {
		all := true
		for _, n := range numbers {
			all = u.Int() == n && all
		}
		for _, x := range floats {
			all = math.Float64bits(u.Float()) == math.Float64bits(x) && all
		}
		all = u.Text() == "né" && all
		return u.Bool() && all
	}
	if whole := Unpack(p); !same(&whole) || whole.More() || whole.Err() != nil {
		t.Errorf("the fields differ, or have the error %v", whole.Err())
	}
	for n := range p {
		if cut := Unpack(p[:n]); same(&cut) || cut.Err() == nil {
			t.Errorf("%d of %d bytes pass", n, len(p))
		}
	}
}
