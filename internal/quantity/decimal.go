package quantity

import "strconv"

// AppendMillionths appends n / 1,000,000 as a decimal with no trailing zeros.
func AppendMillionths(b []byte, n int64) []byte {
	if n < 0 {
		b, n = append(b, '-'), -n
	}
	b = strconv.AppendInt(b, n/1e6, 10)
	fraction := n % 1e6
	if fraction == 0 {
		return b
	}
	// The extra million keeps the leading zeros, and its digit becomes the point.
	point := len(b)
	b = strconv.AppendInt(b, 1e6+fraction, 10)
	b[point] = '.'
	for b[len(b)-1] == '0' {
		b = b[:len(b)-1]
	}
	return b
}
