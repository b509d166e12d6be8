package config

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// Resolved is a checked scenario with every default filled in. It is for reading; to change a value,
// use [Scenario.Set]. docs/scenario.md explains the keys.
type Resolved struct {
	Version   int         `key:"version" default:"1" min:"1"`
	Seed      uint64      `key:"seed" default:"1"`
	Nodes     []NodeGroup `key:"nodes" required:"yes"`
	Topology  Topology    `key:"topology"`
	Workloads []Workload  `key:"workloads" required:"yes"`
	Brokering Brokering   `key:"brokering"`
	Migration Migration   `key:"migration"`
	Outages   []Outage    `key:"outages" default:"[]"`
	Recovery  Recovery    `key:"recovery"`
	Measures  Measures    `key:"measures"`
	Sweep     *Sweep      `key:"sweep"`

	Names         []string // of the nodes, by number
	Relays        []string // their names; as the ends of links they are numbered after the nodes
	ResourceNames []string
	Notices       []string

	scenario *Scenario
}

// A NodeGroup is one node, or several that are alike.
type NodeGroup struct {
	Name       string           `key:"name"`
	Platform   string           `key:"platform" verbatim:"yes"`        // empty once resolved: see inline
	Sites      string           `key:"sites" oneof:"all" yields:"yes"` // likewise
	Count      *int             `key:"count" min:"1" max:"4000000"`
	Hosts      int              `key:"hosts" default:"1" min:"1" max:"16777216"`
	Cores      int              `key:"cores" default:"1" min:"1" max:"16777216"`
	Memory     *nodes.Bytes     `key:"memory" min:"1B"`
	Speed      *float64         `key:"speed" min:"0.001" max:"1000000"` // once resolved, either this or MIPS is set
	MIPS       *float64         `key:"mips" min:"1" max:"1000000000"`
	Price      *nodes.Money     `key:"price" min:"0" max:"1e12"`
	Resources  []NodeResource   `key:"resources" default:"[]"`
	PolicyName string           `key:"policy" default:"conservative"`
	Allocation nodes.Allocation `key:"allocation" default:"pack" oneof:"pack spread exclusive"`
	Ties       nodes.Ties       `key:"ties" default:"instant" oneof:"instant per-event"`
	Power      *Power           `key:"power"`

	PUE              *float64 `key:"pue" min:"1" max:"10"`
	Carbon           *Series  `key:"carbon"`
	ElectricityPrice *Series  `key:"electricity_price"`

	Guests   *Guests         `key:"guests" yields:"yes"`
	JoinsAt  *clock.Duration `key:"joins_at" yields:"yes"`
	LeavesAt *clock.Duration `key:"leaves_at" yields:"yes"`

	Policy  Chosen
	Members NodeRange
}

// Pace returns the speed, however it was given.
func (g *NodeGroup) Pace() float64 {
	if g.MIPS != nil {
		return *g.MIPS / ReferenceMIPS
	}
	return *g.Speed
}

// A Resource is so many of something that has a name, such as GPUs.
type Resource struct {
	Name  string `key:"name" required:"yes"`
	Count int64  `key:"count" default:"1" min:"1" max:"1000000000"`
}

// A NodeResource is a [Resource] as a node has it.
type NodeResource struct {
	Name  string         `key:"name" required:"yes"`
	Count int64          `key:"count" default:"1" min:"1" max:"1000000000"`
	Power *ResourcePower `key:"power"`
}

// ResourcePower is what each one of a resource draws.
type ResourcePower struct {
	Idle energy.Watts `key:"idle" required:"yes" min:"0" max:"1e9"`
	Busy energy.Watts `key:"busy" required:"yes" min:"0" max:"1e9"`
}

func (g *NodeGroup) extension(c *Catalog) (string, []Choice, *Chosen) {
	return "policy", c.Policies, &g.Policy
}

// A NodeRange is consecutive nodes.
type NodeRange struct {
	First clock.ActorID
	Count int
}

// Contains reports whether the node is in the range.
func (r NodeRange) Contains(id clock.ActorID) bool { return id >= r.First && int(id-r.First) < r.Count }

// Topology is the links between the nodes.
type Topology struct {
	Kind      string          `key:"kind" default:"ring" oneof:"ring torus mesh star tree random small-world full links"`
	Width     *int            `key:"width" only:"torus mesh" min:"1"` // never nil once resolved, if it applies
	Fanout    int             `key:"fanout" only:"tree" default:"2" min:"1" max:"4000000"`
	Degree    int             `key:"degree" only:"random small-world" default:"4" min:"2" max:"1000"`
	Rewire    float64         `key:"rewire" only:"small-world" default:"0.1" min:"0" max:"1"`
	Latency   clock.Duration  `key:"latency" default:"50ms" min:"1us" max:"1d"`
	Bandwidth nodes.Bandwidth `key:"bandwidth" default:"1Gbit/s" min:"1bit/s"`
	Sharing   string          `key:"sharing" default:"none" oneof:"none max-min"`
	Paths     string          `key:"paths" oneof:"spread lowest"` // never empty once resolved
	File      string          `key:"file" verbatim:"yes"`         // empty once resolved: see inline
	Rename    Renames         `key:"rename"`                      // for the file, and so also empty
	Delimiter sheet.Delimiter `key:"delimiter"`                   // likewise
	RoundTrip *bool           `key:"round_trip"`                  // likewise
	Vertices  []Vertex        `key:"vertices" default:"[]"`
	Links     []Link          `key:"links" default:"[]"`
}

// SharesLinks reports whether the transfers on a link share its bandwidth.
func (t *Topology) SharesLinks() bool { return t.Sharing == "max-min" }

// A Vertex is a point of the network. One that has a node's name gives that node its coordinates. Any other is a relay,
// which only passes messages and data on.
type Vertex struct {
	Name      string   `key:"name" bare:"yes" required:"yes"`
	Latitude  *float64 `key:"latitude" min:"-90" max:"90"`
	Longitude *float64 `key:"longitude" min:"-180" max:"180"`
}

func (t *Topology) variant() string { return t.Kind }

// A Link is added to the topology's own, or replaces one. Only Delay may be nil once it is resolved.
type Link struct {
	Between   []string         `key:"between" required:"yes"`
	Latency   *clock.Duration  `key:"latency" min:"1us" max:"1d"`
	Bandwidth *nodes.Bandwidth `key:"bandwidth" min:"1bit/s"`
	Delay     *clock.Duration  `key:"delay"`

	Ends [2]clock.ActorID
}

// Brokering is the scheme that moves jobs between nodes.
type Brokering struct {
	Kind         string          `key:"kind" default:"subgrid"`
	At           string          `key:"at"`
	DecisionTime clock.Duration  `key:"decision_time" default:"0" max:"1d"`
	Costs        Costs           `key:"costs" yields:"yes"`
	TieBreak     string          `key:"tie_break" default:"lowest" oneof:"lowest random" yields:"yes"`
	Objective    string          `key:"objective" default:"completion" oneof:"completion energy carbon price"`
	Allowance    *clock.Duration `key:"allowance"`
	Defer        *bool           `key:"defer" yields:"yes"`

	Scheme Chosen
	AtNode clock.ActorID
}

// Costs is how long a node or a broker works on its messages and decisions.
type Costs struct {
	Message     clock.Duration `key:"message" default:"0" max:"1h"`
	Job         clock.Duration `key:"job" default:"0" max:"1h"`
	Candidate   clock.Duration `key:"candidate" default:"0" max:"1h"`
	Bag         clock.Duration `key:"bag" default:"0" max:"1h"`
	BrokerSpeed float64        `key:"broker_speed" default:"1" min:"0.001" max:"1000000"`
}

func (b *Brokering) extension(c *Catalog) (string, []Choice, *Chosen) {
	return "kind", c.Schemes, &b.Scheme
}

// Uses reports whether a key has any effect under the chosen scheme.
func (b *Brokering) Uses(key string) bool {
	switch {
	case b.Scheme.Ignores != nil && b.Scheme.Ignores(key):
		return false
	case slices.ContainsFunc(settingsFields(b.Scheme.Settings), func(f field) bool { return f.key == key }):
		return true
	}
	switch key {
	case "at":
		return b.Scheme.Central
	case "decision_time":
		return !b.Scheme.ListsNoMessages
	case "tie_break":
		return !b.Scheme.ListsNoMessages && !b.Scheme.RandomTies
	case "costs", "costs.message", "costs.job", "costs.candidate", "costs.bag":
		return !b.Scheme.Silent
	case "costs.broker_speed":
		return b.Scheme.HasBrokers && b.Costs.Message+b.Costs.Job+b.Costs.Candidate+b.Costs.Bag > 0
	case "objective":
		return b.Scheme.Objectives
	case "allowance":
		return b.Scheme.Objectives && b.Objective != "completion"
	case "defer":
		return b.Scheme.Objectives && (b.Objective == "carbon" || b.Objective == "price")
	}
	return false
}

// Defers reports whether a job may be started later than it could be, for the sake of the objective.
func (b *Brokering) Defers() bool { return b.Defer != nil && *b.Defer && b.Uses("defer") }

// Migration is what moving a job costs, beyond the latency.
type Migration struct {
	Delay clock.Duration `key:"delay" default:"0"`
	Data  nodes.Bytes    `key:"data" default:"0"`

	JoulesPerByte *energy.Joules `key:"joules_per_byte" min:"0" max:"1"`
}

// Measures sets how results are summarised. It never changes a schedule.
type Measures struct {
	SlowdownBound clock.Duration `key:"slowdown_bound" default:"10s" min:"1us"`
	TimelineStep  clock.Duration `key:"timeline_step" default:"1s" min:"1us"`
	WarmUp        clock.Duration `key:"warm_up" default:"0"`
	CoolDown      clock.Duration `key:"cool_down" default:"0"`

	LongBag *clock.Duration `key:"long_bag"` // a bag with a greater estimate is long; nil if all are short
}
