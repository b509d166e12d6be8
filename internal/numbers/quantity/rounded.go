package quantity

import (
	"math"
	"strconv"
)

// AppendRounded appends a number with up to six decimals, or with none if it is 1e12 or more.
func AppendRounded(b []byte, x float64) []byte {
	if math.Abs(x) < 1e12 {
		return AppendMillionths(b, int64(math.Round(x*1e6)))
	}
	return strconv.AppendFloat(b, math.Round(x), 'f', 0, 64)
}
