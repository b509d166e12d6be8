package results

import (
	"reflect"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/nodes"
)

// randomise gives every exported field a value of its own that is not zero.
func randomise(t *testing.T, v reflect.Value, random *clock.Stream) {
	t.Helper()
	switch n := 1 + random.IntN(1<<30); {
	case !v.CanSet():
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(uint64(n | 1))
	case v.CanFloat():
		v.SetFloat(1 / float64(n))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(clock.Time(n).String())
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		randomise(t, v.Elem(), random)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		randomise(t, v.Index(0), random)
		randomise(t, v.Index(1), random)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			randomise(t, field, random)
		}
	default:
		t.Fatalf("a %v cannot be filled", v.Type())
	}
}

func expectWhole[T any](t *testing.T, pack func(*wire.Packer, *T), unpack func(*wire.Unpacker, *T)) {
	t.Helper()
	random := clock.NewStream(1, "test", "fields")
	sent, got := new(T), new(T)
	randomise(t, reflect.ValueOf(sent).Elem(), random)
	randomise(t, reflect.ValueOf(got).Elem(), random) // as if it had been used for another record
	var p wire.Packer
	pack(&p, sent)
	u := wire.Unpack(p)
	unpack(&u, got)
	if u.Err() != nil || u.More() || !reflect.DeepEqual(got, sent) {
		t.Errorf("sent %+v, got %+v, error %v", sent, got, u.Err())
	}
}

func TestHandWrittenCodecsCarryEveryField(t *testing.T) {
	expectWhole[nodes.Change](t, packChange, unpackChange)
	expectWhole[nodes.Migration](t, packMigration, unpackMigration)
	expectWhole[nodes.Job](t, packJob, unpackJob)
	expectWhole[nodes.Outcome](t, packOutcome, unpackOutcome)
}
