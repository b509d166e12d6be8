package script

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/gridweave/gridweave/internal/numbers/portable"
)

// mathFunctions stand in for Starlark's own math module, whose results differ between processors.
var mathFunctions = map[string]builtin{
	"sqrt": ofNumber(math.Sqrt), "exp": ofNumber(portable.Exp), "log": ofNumber(logarithm), "pow": pow,
	"floor": toWhole(math.Floor), "ceil": toWhole(math.Ceil),
}

func ofNumber(f func(float64) float64) builtin {
	return func(_ *interpreter, c call) (starlark.Value, error) {
		var x number
		if err := c.unpack("x", &x); err != nil {
			return nil, err
		}
		if math.IsNaN(float64(x)) {
			return nil, errors.New("it is not defined for nan")
		}
		y := f(float64(x))
		if math.IsNaN(y) {
			return nil, fmt.Errorf("it is not defined for %v", x)
		}
		return starlark.Float(y), nil
	}
}

func logarithm(x float64) float64 {
	switch {
	case x <= 0:
		return math.NaN()
	case math.IsInf(x, 1):
		return x
	}
	return portable.Log(x)
}

func pow(_ *interpreter, c call) (starlark.Value, error) {
	var base, exponent number
	if err := c.unpack("x", &base, "y", &exponent); err != nil {
		return nil, err
	}
	x, y := float64(base), float64(exponent)
	if y == math.Trunc(y) && math.Abs(y) <= math.MaxInt32 {
		return starlark.Float(wholePower(x, int(y))), nil
	}
	if x == 0 && y > 0 {
		return starlark.Float(0), nil
	}
	scaled := float64(y * logarithm(x))
	if math.IsNaN(scaled) {
		return nil, fmt.Errorf("it is not defined for %v and %v", x, y)
	}
	return starlark.Float(portable.Exp(scaled)), nil
}

// wholePower multiplies, so that 2 to the power of 3 is exactly 8.
func wholePower(x float64, n int) float64 {
	if n < 0 {
		return 1 / wholePower(x, -n)
	}
	result := 1.0
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = float64(result * x)
		}
		x = float64(x * x)
	}
	return result
}

func toWhole(f func(float64) float64) builtin {
	return func(_ *interpreter, c call) (starlark.Value, error) {
		var x number
		if err := c.unpack("x", &x); err != nil {
			return nil, err
		}
		return starlark.NumberToInt(starlark.Float(f(float64(x))))
	}
}

func round(_ *interpreter, c call) (starlark.Value, error) {
	var x number
	var given starlark.Value
	if err := c.unpack("x", &x, "digits?", &given); err != nil {
		return nil, err
	}
	if given == nil {
		return starlark.NumberToInt(starlark.Float(math.RoundToEven(float64(x))))
	}
	var decimals uint8
	if err := starlark.AsInt(given, &decimals); err != nil {
		return nil, fmt.Errorf("the number of digits: %w", err)
	}
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'f', int(decimals), 64), 64)
	return starlark.Float(rounded), err
}

func sum(in *interpreter, c call) (total starlark.Value, err error) {
	var terms starlark.Iterable
	total = starlark.MakeInt(0)
	if err := c.unpack("terms", &terms, "start?", &total); err != nil {
		return nil, err
	}
	for term := range starlark.Elements(terms) {
		in.charge(1)
		if total, err = starlark.Binary(syntax.PLUS, total, term); err != nil {
			return nil, err
		}
	}
	return total, nil
}
