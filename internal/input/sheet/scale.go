package sheet

import (
	"fmt"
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

// RefuseScaling is for the tables whose columns cannot be scaled, where a factor would be taken for a unit.
func (h *Header) RefuseScaling() error {
	for i, renamed := range h.Renamed {
		if _, scale := CutScale(h.Names[i]); renamed && scale != nil {
			return fmt.Errorf("%q is renamed to %q, but this table cannot be scaled; give the unit of its numbers instead",
				h.Written[i], h.Names[i])
		}
	}
	return nil
}
