package simulation

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/nodes"
)

// The optional interfaces of messages, policies and brokers.
var (
	messageInterfaces = []reflect.Type{reflect.TypeFor[story.Carrier](), reflect.TypeFor[story.Cause]()}
	policyInterfaces  = []reflect.Type{reflect.TypeFor[nodes.Predictor](), reflect.TypeFor[nodes.MultiQueuePolicy]()}
	brokerInterfaces  = []reflect.Type{
		reflect.TypeFor[nodes.Closer](), reflect.TypeFor[story.Planner](), reflect.TypeFor[story.Keeper](),
	}
)

// CheckMethods refuses a type that has a method with the name of one in the optional interfaces but another
// signature. Go would take it for not implementing the interface, and the method would never be called.
func CheckMethods(t reflect.Type, interfaces ...reflect.Type) error {
	for _, optional := range interfaces {
		for wanted := range optional.Methods() {
			own, ok := t.MethodByName(wanted.Name)
			if !ok {
				continue
			}
			if signature := reflect.Zero(t).Method(own.Index).Type(); signature != wanted.Type {
				return fmt.Errorf("%v has the method %s, which would never be called; make it %s, or rename it",
					t, spell(wanted.Name, signature), spell(wanted.Name, wanted.Type))
			}
		}
	}
	return nil
}

// checkReceivers refuses a value whose optional methods only a pointer to it has.
func checkReceivers(t reflect.Type, interfaces ...reflect.Type) error {
	for _, optional := range interfaces {
		if reflect.PointerTo(t).Implements(optional) && !t.Implements(optional) {
			return fmt.Errorf("%v is returned as a value, so its method %s would never be called; return a pointer",
				t, optional.Method(0).Name)
		}
	}
	return nil
}

func spell(name string, signature reflect.Type) string {
	return name + strings.TrimPrefix(signature.String(), "func")
}

// noteMistypedMethods has an actor give a notice if its policy or broker has such a method. The types of
// those are not known until the actors are built, perhaps in another process, so the notice travels as a record.
func noteMistypedMethods[Part any](actor clock.Actor, part Part, interfaces []reflect.Type) clock.Actor {
	t := reflect.TypeOf(part)
	if err := cmp.Or(CheckMethods(t, interfaces...), checkReceivers(t, interfaces...)); err != nil {
		return noticeGiver{actor, results.Notice{Text: err.Error()}}
	}
	return actor
}

type noticeGiver struct {
	clock.Actor
	notice results.Notice
}

func (n noticeGiver) Close(c *clock.Context, final clock.Time) {
	n.Actor.Close(c, final)
	c.Emit(n.notice)
}
