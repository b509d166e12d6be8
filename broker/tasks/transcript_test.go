package tasks_test

import (
	"testing"

	"github.com/gridweave/gridweave/transcript"
)

func TestTranscripts(t *testing.T) { transcript.Run(t, "testdata/*.txt") }
