package tasks

import (
	"cmp"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// PigeonSettings are the scenario's keys for [Pigeon].
type PigeonSettings struct {
	Cutoff   *clock.Duration `key:"cutoff"`
	Groups   *int            `key:"groups" min:"1"`
	Reserved float64         `key:"reserved" default:"2" min:"0" max:"100"`
}

// Check refuses a grid that the scheme cannot work with.
func (s PigeonSettings) Check(grid *nodes.Grid) error {
	if s.Groups != nil && *s.Groups > len(grid.Specs) {
		return fmt.Errorf("there are %d groups for %d nodes; lower groups to at most that", *s.Groups, len(grid.Specs))
	}
	return cmp.Or(checkClasses(s.Cutoff, grid), checkReserved(s.Reserved, smallestGroup(grid)))
}

// Notice points out if some group has no reserved node although some were asked for.
func (s PigeonSettings) Notice(grid *nodes.Grid) string {
	return noticeOfReserved(s.Reserved, smallestGroup(grid))
}

func smallestGroup(grid *nodes.Grid) int { return len(grid.Specs) / len(grid.Brokers()) }

// PigeonMasters divides the nodes into groups of consecutive numbers, each with a broker, its master, at its first node.
func PigeonMasters(s PigeonSettings, grid *nodes.Grid) []nodes.BrokerSpec {
	const usualGroup = 100
	size := len(grid.Specs)
	groups := min(*cmp.Or(s.Groups, new((size+usualGroup-1)/usualGroup)), size)
	masters := make([]nodes.BrokerSpec, groups)
	for node := range grid.Broker() {
		master := &masters[int(node)*groups/size]
		master.Serves = append(master.Serves, node)
		master.At = master.Serves[0]
	}
	return masters
}

// PigeonMaster returns one of the brokers that [PigeonMasters] declares.
func PigeonMaster(s PigeonSettings, self clock.ActorID, grid *nodes.Grid) nodes.Broker {
	group := grid.Brokers()[self-grid.Broker()].Serves
	return newDispatcher(grid, group[0], len(group), percentOf(s.Reserved, len(group)))
}

// Pigeon returns an agent that deals each bag's tasks evenly to the masters of all groups. A master starts short tasks
// before long ones, and keeps some workers for them. After Wang, Li, Li, Sun, Rao, Che and Jiang (SoCC 2019).
func Pigeon(s PigeonSettings, _ clock.ActorID, grid *nodes.Grid) nodes.Agent {
	p := &pigeon{dispatched: dispatched{cutoff: cutoffOf(s.Cutoff, grid)}}
	return p.serving(p)
}

type pigeon struct {
	dispatched
	sampler
}

// work is only that of the bag as a whole. The masters decide, and pay for the tasks.
func (*pigeon) work(n *nodes.Node, b *bag) nodes.Decision {
	return nodes.Decision{Bags: n.NoteBag(b.tasks[0]), Continues: true}
}

// place deals full rounds of tasks to all masters in turn, and the rest to distinct random ones.
func (p *pigeon) place(n *nodes.Node, b *bag) {
	masters := len(n.Grid().Brokers())
	shares := make([][]*nodes.Job, masters)
	inRounds := len(b.tasks) / masters * masters
	for i, j := range b.tasks[:inRounds] {
		shares[i%masters] = append(shares[i%masters], j)
	}
	for i, master := range p.distinct(n, len(b.tasks)-inRounds, masters) {
		shares[master] = append(shares[master], b.tasks[inRounds+i])
	}
	for master, share := range shares {
		if len(share) > 0 {
			p.submit(n, n.Grid().Broker()+clock.ActorID(master), share, 0)
		}
	}
}
