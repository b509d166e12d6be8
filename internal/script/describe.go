package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Describe gives the message's fields as a transcript shows them.
func (m *message) Describe(job func(nodes.Key) string, actor func(clock.ActorID) string) string {
	var words []string
	for d := (describer{decoder{message: m}, job, actor}); d.next < len(m.Items); {
		name := d.take().Text
		words = append(words, name+"="+d.text())
	}
	return strings.Join(words, " ")
}

type describer struct {
	decoder
	jobName   func(nodes.Key) string
	actorName func(clock.ActorID) string
}

func (d *describer) text() string {
	switch it := d.Items[d.next]; it.Tag {
	case noneTag, boolTag, intTag, bigIntTag, stringTag:
		return d.value().String()
	case floatTag:
		return decimal(float64(d.value().(starlark.Float)))
	case peerTag:
		return d.actorName(clock.ActorID(d.take().Number))
	case jobTag:
		return d.jobName(d.Jobs[d.take().Number].Key)
	case forecastTag:
		var steps []string
		for _, step := range d.Forecasts[d.take().Number].Forecast.Free {
			steps = append(steps, fmt.Sprint(step.Free, "@", step.At))
		}
		return "{Free=[" + strings.Join(steps, " ") + "]}"
	}
	return d.elements(d.take())
}

// decimal spares a time in seconds the exponent that Starlark would give it.
func decimal(x float64) string {
	if size := math.Abs(x); size >= 1e-6 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func (d *describer) elements(head item) string {
	var words []string
	for i := range head.Number {
		if head.Tag == dictTag && i%2 == 1 {
			words[len(words)-1] += ":" + d.text()
		} else {
			words = append(words, d.text())
		}
	}
	return "[" + strings.Join(words, " ") + "]"
}
