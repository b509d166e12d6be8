package wire

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

type everything struct {
	Small       int8
	Least       int64
	Most        uint64
	Fraction    float64
	Text        string
	None, Empty []int
	Bytes       []byte
	Pair        [2]bool
	Counts      map[string][]int
	Next        *embedding
	Sealed      nodes.Sealed
	Inside      []clock.Record
	Message     clock.Message
	Nothing     []struct{}
	scratch     int `wire:"-"`
}

type embedding struct {
	nodes.Sealed
	Hops int
}

type endless struct{ Next *endless }

func sample() *everything {
	return &everything{
		Small: -3, Least: math.MinInt64, Most: math.MaxUint64, Fraction: math.SmallestNonzeroFloat64, Text: "not UTF-8: \xff",
		Empty: []int{}, Bytes: []byte{0, 1}, Pair: [2]bool{false, true}, Counts: map[string][]int{"a": {1}, "": nil},
		Next: &embedding{nodes.Seal(3), 2}, Sealed: nodes.Seal(7), Inside: []clock.Record{nodes.Key{Position: 4}, nil},
		Message: &nodes.Transfer{Job: &nodes.Job{RunTime: nodes.Seal(9)}}, Nothing: make([]struct{}, 3),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var codec = must(New(&everything{}, nodes.Key{}, &nodes.Transfer{}))

func TestAValueComesBackAsItWas(t *testing.T) {
	sent := sample()
	sent.scratch = 1
	if got := must(codec.Decode(must(codec.Append(nil, sent)))); !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatWouldNotArriveWholeIsRefused(t *testing.T) {
	for want, value := range map[string]any{
		"the field hidden": &struct{ Inner []struct{ hidden int } }{},
		"contains itself":  endless{},
		"func()":           struct{ Do func() }{},
		"chan int":         map[string]chan int{},
	} {
		if _, err := New(value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
	_, err := codec.Append(nil, &everything{Inside: []clock.Record{1}})
	if err == nil || !strings.Contains(err.Error(), "not declared") {
		t.Errorf("error %v", err)
	}
}

func TestBytesCutShortAreAnError(t *testing.T) {
	bytes := must(codec.Append(nil, sample()))
	for n := range bytes {
		if _, err := codec.Decode(bytes[:n]); err == nil {
			t.Errorf("%d of %d bytes pass", n, len(bytes))
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(must(codec.Append(nil, sample())))
	f.Fuzz(func(t *testing.T, bytes []byte) {
		if value, err := codec.Decode(bytes); err == nil {
			if _, err := codec.Decode(must(codec.Append(nil, value))); err != nil {
				t.Error(err)
			}
		}
	})
}
