package main

import (
	"testing"

	"github.com/gridweave/gridweave/transcript"
)

func TestProtocol(t *testing.T) { transcript.Run(t, "testdata/*.txt", balancer) }
