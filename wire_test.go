package gridweave

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"slices"
	"testing"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/results"
)

// distant gives an actor its messages as another process would get them: decoded from bytes, and
// only if its scheme has declared their type.
type distant struct {
	clock.Actor
	declared []clock.Message
	encoder  *gob.Encoder
	decoder  *gob.Decoder
}

func (d distant) Step(c *clock.Context, inbox []clock.Event) {
	for i, e := range inbox {
		kind := reflect.TypeOf(e.Message)
		if !slices.ContainsFunc(d.declared, func(m clock.Message) bool { return reflect.TypeOf(m) == kind }) {
			clock.Failf("the message type %v is not declared", kind)
		}
		if kind.Size() == 0 {
			continue // its type says it all
		}
		received := reflect.New(kind)
		if err := d.encoder.Encode(e.Message); err != nil {
			panic(err)
		}
		if err := d.decoder.DecodeValue(received); err != nil {
			panic(err)
		}
		inbox[i].Message = received.Elem().Interface().(clock.Message)
	}
	d.Actor.Step(c, inbox)
}

func digestOverTheWire(t *testing.T, scenario *configs.Scenario) string {
	t.Helper()
	s := must(prepare(t.Context(), scenario, Options{}))
	writer := must(results.NewWriter(results.Discard{}, s.subject()))
	stats, err := actors.Run(t.Context(), actors.Model{Layout: s.layout(), Sink: writer.Take, Build: func(ids []clock.ActorID) []clock.Actor {
		wire := new(bytes.Buffer)
		built, encoder, decoder := s.build(ids), gob.NewEncoder(wire), gob.NewDecoder(wire)
		for i := range built {
			built[i] = distant{built[i], s.scheme.messages, encoder, decoder}
		}
		return built
	}}, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	return must(writer.Finish(&stats.Stats)).Digest
}
