package results

import (
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// Setup is the part of a run's scenario that is needed to understand its files. It can be read without the
// traces and the policies that the run had.
type Setup struct {
	Seed     uint64
	Topology struct {
		topology.Pattern `yaml:",inline"`
		Latency          clock.Duration
		Bandwidth        nodes.Bandwidth
		Sharing, Paths   string
		Vertices         vertexList
		Links            []struct {
			Between   [2]string
			Latency   clock.Duration
			Bandwidth nodes.Bandwidth
			Delay     *clock.Duration
		}
	}
	Brokering struct {
		Kind, At     string
		DecisionTime clock.Duration `yaml:"decision_time"`
		Costs        struct{ Message, Job, Candidate, Bag clock.Duration }
	}
	Migration struct {
		Delay clock.Duration
		Data  nodes.Bytes
	}
	Measures struct {
		SlowdownBound clock.Duration  `yaml:"slowdown_bound"`
		WarmUp        clock.Duration  `yaml:"warm_up"`
		CoolDown      clock.Duration  `yaml:"cool_down"`
		LongBag       *clock.Duration `yaml:"long_bag"`
	}
	Nodes []NodeGroup
}

// SharesLinks reports whether the transfers on a link shared its bandwidth.
func (s *Setup) SharesLinks() bool { return s.Topology.Sharing == "max-min" }

// resourceNames lists the named resources in the order in which the nodes first have them.
func (s *Setup) resourceNames() (names []string) {
	for _, group := range s.Nodes {
		for _, own := range group.Resources {
			if !slices.Contains(names, own.Name) {
				names = append(names, own.Name)
			}
		}
	}
	return names
}

// A NodeGroup is part of a [Setup].
type NodeGroup struct {
	Name         string
	Count        int
	Hosts, Cores int64
	Speed, MIPS  float64
	Policy       string
	Price        *float64
	PUE          float64
	Power        *HostPower
	Resources    []Resource
	Guests       *GuestRules
	JoinsAt      clock.Duration  `yaml:"joins_at"`
	LeavesAt     *clock.Duration `yaml:"leaves_at"`
}

// Presence returns when the group's nodes join the grid and leave it. The latter is Never if they stay.
func (g *NodeGroup) Presence() (joins, leaves clock.Time) {
	if g.LeavesAt == nil {
		return clock.Time(g.JoinsAt), clock.Never
	}
	return clock.Time(g.JoinsAt), clock.Time(*g.LeavesAt)
}

// GuestRules is part of a [Setup]. A rule that is nil does not apply.
type GuestRules struct {
	From       nameList
	MaxCores   *int64          `yaml:"max_cores"`
	MaxRunTime *clock.Duration `yaml:"max_run_time"`
	MaxShare   *config.Share   `yaml:"max_share"`
}

// A nameList is stored without brackets if it has only one name.
type nameList []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *nameList) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*l = nameList{n.Value}
		return nil
	}
	return n.Decode((*[]string)(l))
}

// A Vertex is part of a [Setup]. It has both coordinates, in degrees, or neither.
type Vertex struct {
	Name                string
	Latitude, Longitude *float64
}

// UnmarshalYAML implements [yaml.Unmarshaler]. A vertex without coordinates is stored as its name.
func (v *Vertex) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		v.Name = n.Value
		return nil
	}
	type plain Vertex
	return n.Decode((*plain)(v))
}

// A vertexList is stored without brackets if it is only one name.
type vertexList []Vertex

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *vertexList) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*l = vertexList{{Name: n.Value}}
		return nil
	}
	return n.Decode((*[]Vertex)(l))
}

// A Resource is part of a [Setup].
type Resource struct {
	Name  string
	Count int64
	Power struct{ Idle, Busy float64 } // watts for each one
}

// Resource returns one with a count of 0 if the group lacks it.
func (g *NodeGroup) Resource(name string) Resource {
	if i := slices.IndexFunc(g.Resources, func(own Resource) bool { return own.Name == name }); i >= 0 {
		return g.Resources[i]
	}
	return Resource{Name: name}
}

// HostPower is part of a [Setup].
type HostPower struct {
	Idle, Epsilon, Full *float64
	Down                float64
	Shutdown, Boot      struct{ Time clock.Duration }
	SleepAfter          *clock.Duration `yaml:"sleep_after"`
	State               string
	States              []struct {
		Name  string
		Speed float64
	}
	Changes []struct {
		At    clock.Duration
		State string
	}
}

// Slowest returns the least speed factor of the states that a node uses.
func (p *HostPower) Slowest() float64 {
	if p == nil {
		return 1
	}
	speeds := map[string]float64{"": 1, config.NominalState: 1}
	for _, s := range p.States {
		speeds[s.Name] = s.Speed
	}
	slowest := speeds[p.State]
	for _, c := range p.Changes {
		slowest = min(slowest, speeds[c.State])
		if c.At == 0 { // the state before this change is never used
			slowest = speeds[c.State]
		}
	}
	return slowest
}

// Resting returns the power to which a host settles. It is NaN for a host that can sleep or has several states.
func (p *HostPower) Resting() float64 {
	if p.SleepAfter != nil || p.States != nil {
		return math.NaN()
	}
	return OrNaN(p.Idle)
}

// Setup reads a run's scenario.
func (s *Stored) Setup() (*Setup, error) {
	setup := new(Setup)
	return setup, s.decode(ScenarioFile, yaml.Unmarshal, setup)
}
