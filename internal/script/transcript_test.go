package script_test

import (
	"testing"

	"github.com/gridweave/gridweave/transcript"
)

func TestProtocols(t *testing.T) { transcript.Run(t, "testdata/*.txt") }
