package experiment

import (
	"errors"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
)

func FuzzAxis(f *testing.F) {
	for _, text := range []string{"a.b=1,2,[3, 4]", "a=1s..1m:5s", "a=1..1024:x2", "a={k: v},null"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAxis("--vary", text)
		if err != nil && !errors.Is(err, config.ErrInvalid) || err == nil && len(a.Values) == 0 {
			t.Errorf("%v, %v", a, err)
		}
	})
}
