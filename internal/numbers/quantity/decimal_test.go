package quantity

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestNumbersArePrintedAsFmtPrintsThem(t *testing.T) {
	for n := int64(0); n < 1e17; n += 1 + n/20_000 {
		for _, n := range []int64{n, -n, n / 1000 * 1000} {
			want := strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%06d", max(n, -n)/1e6, max(n, -n)%1e6), "0"), ".")
			if n < 0 {
				want = "-" + want
			}
			if got := string(AppendMillionths([]byte("x"), n)); got != "x"+want {
				t.Fatalf("%d millionths: %s, want %s", n, got, want)
			}
			if got := string(AppendInt(nil, n)); got != strconv.FormatInt(n, 10) {
				t.Fatalf("%d: %s", n, got)
			}
		}
	}
}
