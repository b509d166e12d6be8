package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// setScalar reads a value from its text, not from what YAML makes of it, so that 010 is ten and
// the name 007 keeps its zeros. It changes nothing if the value is wrong.
func setScalar(into reflect.Value, text string, tag reflect.StructTag) error {
	// Names seed random streams, and editors differ in how they store an accent.
	if tag.Get("verbatim") == "" {
		text = norm.NFC.String(text)
	}
	value, err := parseScalar(into.Type(), text)
	if errors.Is(err, errOverflow) {
		return fmt.Errorf("%s is too large; write at most %s", text, cmp.Or(tag.Get("max"), largest(value)))
	} else if err != nil {
		return err
	}
	if allowed := strings.Fields(tag.Get("oneof")); len(allowed) > 0 && !slices.Contains(allowed, text) {
		return fmt.Errorf("%q is not known; %s", text, Suggest(text, allowed))
	}
	if least := tag.Get("min"); least != "" && compareTo(value, least) < 0 {
		return fmt.Errorf("%s is too small; write at least %s", text, least)
	}
	if most := tag.Get("max"); most != "" && compareTo(value, most) > 0 {
		return fmt.Errorf("%s is too large; write at most %s", text, most)
	}
	into.Set(value)
	return nil
}

var errOverflow = errors.New("the number is too large for its type")

// largest returns the largest value of an integer's type.
func largest(value reflect.Value) string {
	bits := value.Type().Bits()
	if value.CanInt() {
		bits--
	}
	return strconv.FormatUint(math.MaxUint64>>(64-bits), 10)
}

func compareTo(value reflect.Value, text string) int {
	bound, err := parseScalar(value.Type(), text)
	switch {
	case err != nil:
		panic(fmt.Sprintf("a bound in a settings tag is wrong: %v", err))
	case value.CanInt():
		return cmp.Compare(value.Int(), bound.Int())
	case value.CanUint():
		return cmp.Compare(value.Uint(), bound.Uint())
	}
	return cmp.Compare(value.Float(), bound.Float())
}

// inParts matches such durations as 1:30:00, 1h30m and PT90S.
var inParts = regexp.MustCompile(`^P|:|\d *[dhms][a-z]* *\d`)

func parseScalar(t reflect.Type, text string) (reflect.Value, error) {
	value := reflect.New(t).Elem()
	if (t == reflect.TypeFor[clock.Duration]() || t == reflect.TypeFor[Work]()) && inParts.MatchString(text) {
		d, err := sheet.Duration(text, 1)
		if err != nil {
			return value, fmt.Errorf("%w; write it like 90s, 1h30m or 1:30:00", err)
		}
		text = d.String()
	}
	if u, ok := value.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return value, u.UnmarshalText([]byte(text))
	}
	switch value.Kind() {
	case reflect.String:
		if strings.TrimSpace(text) == "" || strings.ContainsFunc(text, unicode.IsControl) {
			return value, fmt.Errorf("%q is blank or holds a control character; write plain text on one line", text)
		}
		value.SetString(text)
	case reflect.Bool:
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return value, fmt.Errorf("%q is neither true nor false; write one of the two", text)
		}
		value.SetBool(strings.EqualFold(text, "true"))
	default:
		return value, setNumber(value, text)
	}
	return value, nil
}

var decimal = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`)

func setNumber(value reflect.Value, text string) error {
	if !decimal.MatchString(text) {
		return fmt.Errorf("%q is not a number; write digits alone, with a point for any decimals", text)
	}
	number, _ := new(big.Rat).SetString(strings.ReplaceAll(text, "_", ""))
	whole := number.Num()
	switch {
	case value.CanFloat():
		f, _ := number.Float64()
		value.SetFloat(f)
	case !number.IsInt():
		return fmt.Errorf("%s is not a whole number; round it", text)
	case value.CanInt() && whole.IsInt64() && !value.OverflowInt(whole.Int64()):
		value.SetInt(whole.Int64())
	case value.CanUint() && whole.IsUint64() && !value.OverflowUint(whole.Uint64()):
		value.SetUint(whole.Uint64())
	case whole.Sign() < 0:
		return errors.New(text + " is negative; write 0 or more")
	default:
		return errOverflow
	}
	return nil
}
