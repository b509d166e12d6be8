package gridweave

import (
	"reflect"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// The settings of a [Policy] may implement these interfaces, to say what depends on the settings.
type (
	// An AbilityLimiter is settings that take away some of what the policy offers.
	AbilityLimiter interface {
		Lacks() nodes.Abilities
	}
	// A SpecChecker is settings that may refuse a node, before anything is simulated.
	SpecChecker interface {
		Check(*nodes.Spec) error
	}
	// A Checkpointer is settings under which a preempted job may keep some of its work.
	Checkpointer interface {
		Checkpoints() bool
	}
	// An Admitter is settings under which the policy rejects some jobs that fit a node, by rules that
	// schemes can ask about through [nodes.Grid.Admits]. Admission returns nil if there are none. Such a
	// policy cannot offer Reserves, HoldsBack or RunsOnce, each of which is a promise about every job.
	Admitter interface {
		Admission(*nodes.Spec) nodes.Admission
	}
)

// The settings of a [Scheme] may implement these interfaces, to say what depends on the settings.
type (
	// An AbilityNeeder is settings that need more of the policies than the scheme's Needs says.
	AbilityNeeder interface {
		Needs() nodes.Abilities
	}
	// A GridChecker is settings that may refuse a grid, before anything is simulated.
	GridChecker interface {
		Check(*nodes.Grid) error
	}
	// A KeyIgnorer is settings under which some of the scheme's keys have no effect. A comparison or a
	// sweep that varies such a key is refused.
	KeyIgnorer interface {
		Ignores(key string) bool
	}
	// A Ticker is settings under which the scheme sends unprompted only at multiples of a period, unless
	// that is 0. The multiples count from time 0, so set timers with [clock.Time.RoundUp]. Shards can then
	// run longer between exchanges: see [clock.Layout.Promise].
	Ticker interface {
		Tick() clock.Duration
	}
	// A Duplicator is settings under which the scheme meets outages by running a job again from its start,
	// with [nodes.Node.Duplicate]. That is refused together with checkpoints.
	Duplicator interface {
		DuplicatesJobs() bool
	}
)

var (
	policyInterfaces = []reflect.Type{
		reflect.TypeFor[AbilityLimiter](), reflect.TypeFor[SpecChecker](), reflect.TypeFor[Checkpointer](),
		reflect.TypeFor[Admitter](),
	}
	schemeInterfaces = []reflect.Type{
		reflect.TypeFor[AbilityNeeder](), reflect.TypeFor[GridChecker](), reflect.TypeFor[KeyIgnorer](),
		reflect.TypeFor[Ticker](), reflect.TypeFor[Duplicator](),
	}
)

// refinePolicy adds what a policy's settings say to the traits that it declares.
func refinePolicy(t *config.Traits, settings any) {
	if s, ok := settings.(AbilityLimiter); ok {
		t.Abilities &^= s.Lacks()
	}
	if s, ok := settings.(SpecChecker); ok {
		t.CheckSpec = s.Check
	}
	if s, ok := settings.(Checkpointer); ok {
		t.Checkpoints = s.Checkpoints()
	}
	if s, ok := settings.(Admitter); ok {
		t.Admission = s.Admission
		t.Abilities &^= nodes.Reserves | nodes.HoldsBack | nodes.RunsOnce
	}
}

// refineScheme adds what a scheme's settings say to the traits that it declares.
func refineScheme(t *config.Traits, settings any) {
	if s, ok := settings.(AbilityNeeder); ok {
		t.Abilities |= s.Needs()
	}
	if s, ok := settings.(GridChecker); ok {
		t.CheckGrid = s.Check
	}
	if s, ok := settings.(KeyIgnorer); ok {
		t.Ignores = s.Ignores
	}
	if s, ok := settings.(Ticker); ok {
		t.Tick = s.Tick()
	}
	if s, ok := settings.(Duplicator); ok {
		t.Duplicates = s.DuplicatesJobs()
	}
}
