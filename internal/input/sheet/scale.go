package sheet

import (
	"math/big"
	"regexp"
)

var scaling = regexp.MustCompile(`^(.*\S)\s*([*/])\s*(\d+(?:\.\d+)?)\s*$`)

// CutScale divides a column's new name from the factor for its numbers, which is nil if there is none or it is not valid.
func CutScale(newName string) (name string, scale *big.Rat) {
	parts := scaling.FindStringSubmatch(newName)
	if parts == nil {
		return newName, nil
	}
	scale, ok := new(big.Rat).SetString(parts[3])
	if !ok || scale.Sign() == 0 {
		return newName, nil
	}
	if parts[2] == "/" {
		scale.Inv(scale)
	}
	return parts[1], scale
}
