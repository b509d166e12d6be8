package workload

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// This file has the columns that are scaled as they are renamed, as by "cores / 1000".

// scalable has the roles whose numbers measure something.
var scalable = []role{
	submitRole, runTimeRole, requestedRole, allocatedRole, estimateRole, memoryRole, hostsRole, startRole, endRole,
}

// strayOperator matches what is left of a scaling that could not be read. Names ignore punctuation, and would hide it.
var strayOperator = regexp.MustCompile(`\*|/\s*([^\pL\s]|$)|^\s*/`)

// checkScale refuses a scaling that cannot be read, or that is of a column which measures nothing.
func (p *tableParser) checkScale(c *column) error {
	isMeasure := slices.ContainsFunc(scalable, func(r role) bool { return slices.Contains(headers[r], c.name) })
	switch {
	case strayOperator.MatchString(c.label):
		return fmt.Errorf("%q is renamed to %q; to scale it, end the name with * or / and one number above 0, as in %s",
			c.header, p.header.Names[c.index], p.layout.Renaming(c.header, "cores / 1000"))
	case c.scale != nil && !isMeasure && c.name != dataHeader && !p.namesResource(c):
		return fmt.Errorf("%q is renamed to %q, but only counts, times and sizes can be scaled; remove the factor",
			c.header, p.header.Names[c.index])
	}
	return nil
}

// exactly reads a number and scales it. With floats, 100 * 0.07 would be above 7, and be rounded up to 8.
func (c *column) exactly(text string) (*big.Rat, error) {
	x, err := sheet.Number(text)
	if err != nil {
		return nil, err
	}
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64)) // it is finite
	return exact.Mul(exact, c.scale), nil
}

// count reads how many of something a job has, and rounds a fraction up.
func (c *column) count(text string) (count int32, rounded bool, err error) {
	x, err := sheet.Number(text)
	rounded = x != math.Trunc(x)
	if err == nil && c.scale != nil {
		exact, _ := c.exactly(text)
		rounded = !exact.IsInt()
		x, _ = new(big.Float).SetInt(new(big.Int).Div(exact.Num(), exact.Denom())).Float64()
	}
	x = math.Floor(x)
	if rounded {
		x++
	}
	if err == nil && (strings.HasPrefix(text, "-") || x > math.MaxInt32) {
		err = fmt.Errorf("%.40q does not give a count from 0 to %d", text, math.MaxInt32)
	}
	if err != nil {
		return 0, false, err
	}
	return int32(x), rounded, nil
}

// measure returns the current row's text for a time or an amount of memory or data, after any scaling.
func (p *tableParser) measure(r role) string {
	text := p.cell(r)
	if p.columns[r].scale == nil || text == "" {
		return text
	}
	exact, err := p.columns[r].exactly(text)
	if err != nil {
		p.fail(r, err, "a column that is scaled must hold plain numbers, so write one or remove the factor")
		return ""
	}
	x, _ := exact.Float64()
	return strconv.FormatFloat(x, 'f', -1, 64)
}
