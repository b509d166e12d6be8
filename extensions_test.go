package gridweave

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/policy"
	"github.com/gridweave/gridweave/subgrid"
)

func schemeWith[S any](name string, aliases ...string) Scheme[S] {
	agent := func(S, clock.ActorID, *nodes.Grid) nodes.Agent { return subgrid.Local() }
	return Scheme[S]{Name: name, Aliases: aliases, Agent: agent}
}

func policyWith[S any](name string) Policy[S] {
	return Policy[S]{Name: name, New: func(S) nodes.Policy { return policy.FCFS() }}
}

func expectRefused(t *testing.T, want string, extensions ...Extension) {
	t.Helper()
	if _, err := NewCatalog(extensions...); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want %s", err, want)
	}
}

func TestNoNameOrAliasCanBeTakenTwice(t *testing.T) {
	scheme := schemeWith[NoSettings]
	expectRefused(t, `scheme "mine": "subgrid" already stands for subgrid`, scheme("mine", "subgrid"))
	expectRefused(t, `scheme "mine": "neighbor" already stands for neighbour`, scheme("mine", "neighbor"))
	expectRefused(t, `scheme "neighbor": "neighbor" already stands for neighbour`, scheme("neighbor"))
	expectRefused(t, `scheme "yours": "ours" already stands for mine`, scheme("mine", "ours"), scheme("yours", "ours"))
	expectRefused(t, `scheme "local": "local" already stands for local`, scheme("local"))
	expectRefused(t, `policy "easy": "easy" already stands for easy`, policyWith[NoSettings]("easy"))
	expectRefused(t, "it needs a name of its own", scheme(""))
	if _, err := NewCatalog(scheme("easy", "simple"), policyWith[NoSettings]("local")); err != nil {
		t.Errorf("a scheme and a policy may share a name: %v", err)
	}
}

type (
	intNeeds     struct{}
	specCheck    struct{}
	gridCheck    struct{}
	secondsTick  struct{}
	bareIgnores  struct{}
	boolLacks    struct{}
	valueCarrier struct{ nodes.Probe }
)

func (intNeeds) Needs() int                { return 0 }
func (specCheck) Check(*nodes.Spec) error  { return nil }
func (*gridCheck) Check(*nodes.Grid) error { return nil }
func (*secondsTick) Tick() float64         { return 0 }
func (bareIgnores) Ignores() bool          { return false }
func (boolLacks) Lacks() bool              { return false }
func (valueCarrier) Carries() nodes.Job    { return nodes.Job{} }

func TestAMethodWithAKnownNameAndAnotherSignatureIsRefused(t *testing.T) {
	expectRefused(t, `scheme "mine": *gridweave.intNeeds has the method Needs() int, which would never be called; `+
		"make it Needs() nodes.Abilities, or rename it", schemeWith[intNeeds]("mine"))
	expectRefused(t, "make it Check(*nodes.Grid) error", schemeWith[specCheck]("mine"))
	expectRefused(t, "make it Tick() clock.Duration", schemeWith[secondsTick]("mine"))
	expectRefused(t, "make it Ignores(string) bool", schemeWith[bareIgnores]("mine"))
	expectRefused(t, "make it Check(*nodes.Spec) error", policyWith[gridCheck]("mine"))
	expectRefused(t, "make it Lacks() nodes.Abilities", policyWith[boolLacks]("mine"))

	carrying := schemeWith[NoSettings]("mine")
	carrying.Messages = []clock.Message{valueCarrier{}}
	expectRefused(t, "make it Carries() *nodes.Job", carrying)

	if _, err := NewCatalog(schemeWith[gridCheck]("mine"), policyWith[specCheck]("mine")); err != nil {
		t.Errorf("the right signatures are refused: %v", err)
	}
}

func TestAnExtensionThatIsIncompleteOrContradictsItselfIsRefused(t *testing.T) {
	type scheme = Scheme[NoSettings]
	brokers := func(NoSettings, *nodes.Grid) []nodes.BrokerSpec { return nil }
	for want, change := range map[string]func(*scheme){
		"it needs an Agent function":        func(s *scheme) { s.Agent = nil },
		"only one of Brokers and NewBroker": func(s *scheme) { s.Brokers = brokers },
		"one of its Messages is nil":        func(s *scheme) { s.Messages = []clock.Message{nil} },
		"Silent but lists Messages": func(s *scheme) {
			s.Silent = true
			s.Messages = []clock.Message{nodes.Probe{}}
		},
		"Brokers as well as Broker or OwnBroker": func(s *scheme) {
			s.Brokers = brokers
			s.NewBroker = func(NoSettings, clock.ActorID, *nodes.Grid) nodes.Broker { return nil }
			s.OwnBroker = s.NewBroker
		},
	} {
		s := schemeWith[NoSettings]("mine")
		change(&s)
		expectRefused(t, want, s)
	}
	expectRefused(t, "it needs a New function", Policy[NoSettings]{Name: "mine"})
	expectRefused(t, "its settings have the type int; make them a struct", policyWith[int]("mine"))
}
