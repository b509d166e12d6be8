package results

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// A Grid is a run's nodes and links, read back from its folder.
type Grid struct {
	*Setup
	Nodes  []Node
	Relays []string // their names; in the graph they are numbered after the nodes
	Graph  *topology.Graph
	Traits *Traits

	ResourceNames []string // in the order in which the scenario first has them

	byName   map[string]clock.ActorID
	vertices map[string]clock.ActorID // the relays, and each group's first node, since a group of one stands for its node
}

// A Node is a row of nodes.csv. A figure is NaN where it does not exist.
type Node struct {
	Name                         string
	Place                        string // the file and line of its row
	Hosts, Cores, FirstCore      int64
	Speed                        float64
	Shared                       bool // whether its jobs share its cores
	Price                        float64
	Submitted, Ran, MessagesSent int64
	Utilisation, Wait, Slowdown  float64

	Scripted bool // whether its speed changes over time, in which case Speed is the slowest
	PUE      float64
	Group    *NodeGroup // its entry in the scenario

	// These are NaN in the older folders of format 1.
	Loan, WeightedLoan Loan
	PresentTime        float64 // seconds

	Energy, Attributed, Unattributed                    float64
	Computing, Idle, Asleep, Switching, Down, Migration float64
	Facility, Carbon, EnergyCost                        float64
	Origin                                              struct{ Energy, Elsewhere, Carbon, Cost float64 }
}

// Grid reads a run's nodes and its scenario.
func (s *Stored) Grid() (_ *Grid, err error) {
	g := &Grid{byName: map[string]clock.ActorID{}}
	if g.Setup, err = s.Setup(); err != nil {
		return nil, err
	}
	if err := s.Each(NodesFile, g.addNode); err != nil {
		return nil, err
	}
	if s.Summary != nil && s.Summary.Traits != nil {
		g.Traits = s.Summary.Traits
	} else {
		g.Traits = s.traitsByName(g.Setup, len(g.Nodes))
	}
	if listed, groups := len(g.Traits.Policies), len(g.Setup.Nodes); listed != groups {
		return nil, damaged(s.Path(SummaryFile),
			fmt.Errorf("its traits list %d policies for the %d entries of nodes in %s", listed, groups, ScenarioFile))
	}
	if err := g.applySetup(); err != nil {
		return nil, damaged(s.Path(ScenarioFile), err)
	}
	return g, nil
}

func (g *Grid) addNode(r *Reader) {
	n := Node{
		Name: r.Text("node"), Place: r.Place(),
		Hosts: r.Int("hosts"), Cores: r.Int("cores"), FirstCore: r.Int("first_core"), Speed: r.Number("speed"),
		Submitted: r.Int("jobs_submitted"), Ran: r.Int("jobs_run"), MessagesSent: r.Int("messages_sent"),
		Utilisation: r.Number("utilisation"), Wait: r.Number("mean_wait"), Slowdown: r.Number("mean_bounded_slowdown"),
		Energy:       r.Number("energy"),
		Attributed:   r.Number("attributed_energy"),
		Unattributed: r.Number("unattributed_energy"),
		Computing:    r.Number("computing_energy"),
		Idle:         r.Number("idle_energy"),
		Asleep:       r.Number("asleep_energy"),
		Switching:    r.Number("switching_energy"),
		Down:         r.Number("down_energy"),
		Migration:    r.Number("migration_energy"),
		Facility:     r.Number("facility_energy"),
		Carbon:       r.Number("carbon"),
		EnergyCost:   r.Number("energy_cost"),
	}
	n.Origin.Energy = r.Number("origin_energy")
	n.Origin.Elsewhere = r.Number("origin_energy_elsewhere")
	n.Origin.Carbon = r.Number("origin_carbon")
	n.Origin.Cost = r.Number("origin_energy_cost")
	added := func(column string) float64 {
		if !r.Has(column) {
			return math.NaN()
		}
		return r.Number(column)
	}
	n.Loan = Loan{added("lent_core_hours"), added("borrowed_core_hours")}
	n.WeightedLoan = Loan{added("lent_weighted_core_hours"), added("borrowed_weighted_core_hours")}
	n.PresentTime = added("present_time")
	if _, twice := g.byName[n.Name]; twice || n.Cores < 1 || n.Cores > nodes.MaxCores || !(n.Speed > 0) {
		r.Failf("node %q is listed twice, or has impossible cores or speed", n.Name)
	}
	g.byName[n.Name] = clock.ActorID(len(g.Nodes))
	g.Nodes = append(g.Nodes, n)
}

// applySetup completes the nodes with what only the scenario says of them, and builds the topology.
func (g *Grid) applySetup() error {
	first := 0
	g.vertices = map[string]clock.ActorID{}
	for _, group := range g.Setup.Nodes {
		g.vertices[group.Name] = clock.ActorID(first)
		first += max(group.Count, 1)
	}
	g.ResourceNames = g.resourceNames()
	if len(g.ResourceNames) > nodes.MaxResources {
		return fmt.Errorf("it has more than %d named resources", nodes.MaxResources)
	}
	if first != len(g.Nodes) || first == 0 {
		return fmt.Errorf("it has %d nodes, and %s has %d", first, NodesFile, len(g.Nodes))
	}
	rest := g.Nodes
	for i, group := range g.Setup.Nodes {
		for range max(group.Count, 1) {
			n := &rest[0]
			n.Group = &g.Setup.Nodes[i]
			n.Scripted = group.Power != nil && group.Power.Changes != nil
			n.PUE = max(group.PUE, 1)
			n.Shared = g.Traits.Policies[i].sharesCores()
			n.Price = OrNaN(group.Price)
			rest = rest[1:]
		}
	}
	return g.buildGraph()
}

// Find returns the number of the node with a name.
func (g *Grid) Find(name string) (clock.ActorID, bool) {
	id, ok := g.byName[name]
	return id, ok
}

// Covers reports whether a name in the scenario stands for a node. It may be that of a node or a group, a node's number,
// or "all", in that order of precedence.
func (g *Grid) Covers(name string, node clock.ActorID) bool {
	if id, ok := g.byName[name]; ok {
		return id == node
	}
	if name != "" && slices.ContainsFunc(g.Setup.Nodes, func(group NodeGroup) bool { return group.Name == name }) {
		return g.Nodes[node].Group.Name == name
	}
	number, err := strconv.Atoi(name)
	return name == "all" || err == nil && number == int(node)
}

// In returns the number of the node that a cell must name.
func (g *Grid) In(r *Reader, column string) clock.ActorID {
	id, ok := g.byName[r.Text(column)]
	if !ok {
		r.Failf("%s is %q, which is no node", column, r.Text(column))
	}
	return id
}
