package gridweave_test

import (
	"errors"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

func TestMemoryIsCheckedOnlyOnRequest(t *testing.T) {
	scenario, err := configs.Parse("huge.yaml",
		[]byte("{nodes: [{count: 10}], workloads: [{model: bag, jobs: 1000000000000, run_time: {mean: 1m}}]}"))
	if err != nil {
		t.Fatal(err)
	}
	if err := gridweave.Check(t.Context(), scenario, gridweave.Options{}); err != nil {
		t.Errorf("without the option: %v", err)
	}
	if err := gridweave.Check(t.Context(), scenario, gridweave.Options{CheckMemory: true}); !errors.Is(err, configs.ErrInvalid) {
		t.Errorf("with the option: %v", err)
	}
}
