package quantity

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
)

// Printing numbers takes a large part of a run, so these functions make eight digits at a time, in one 64-bit word.

const asciiZeros = 0x3030303030303030

// eightDigits returns the digits of n < 1e8, one to a byte, with the first digit in the lowest byte.
func eightDigits(n uint64) uint64 {
	x := n/1e4 | n%1e4<<32
	hundreds := x * 10486 >> 20 & 0x0000007f0000007f // divides each half of the word by 100
	x = hundreds | (x-100*hundreds)<<16
	tens := x * 103 >> 10 & 0x000f000f000f000f // divides each quarter of the word by 10
	return tens | (x-10*tens)<<8
}

// appendWord appends the first few bytes of a word.
func appendWord(b []byte, word uint64, count int) []byte {
	n := len(b)
	if cap(b)-n < 8 {
		b = slices.Grow(b, 8)
	}
	binary.LittleEndian.PutUint64(b[n:n+8], word)
	return b[:n+count]
}

// AppendInt is strconv.AppendInt in base 10.
func AppendInt(b []byte, n int64) []byte {
	if uint64(n) >= 1e8 {
		return strconv.AppendInt(b, n, 10)
	}
	digits := eightDigits(uint64(n))
	leading := bits.TrailingZeros64(digits|1<<56) / 8
	return appendWord(b, (digits|asciiZeros)>>(8*leading), 8-leading)
}

// AppendMillionths appends n / 1,000,000 as a decimal with no trailing zeros.
func AppendMillionths(b []byte, n int64) []byte {
	if n < 0 {
		b = append(b, '-')
		n = -n
	}
	b = AppendInt(b, n/1e6)
	if n%1e6 == 0 {
		return b
	}
	digits := eightDigits(uint64(n%1e6)) >> 16
	return appendWord(b, (digits|asciiZeros)<<8|'.', 9-bits.LeadingZeros64(digits)/8)
}
