package broker

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A tree is the shape of a hierarchy of brokers. They are numbered level by level, from the regions up to the root,
// and the brokers of each level are shared out evenly, in order, among those of the next.
type tree struct {
	first  clock.ActorID
	widths []int // how many brokers each level has
}

// A position is a broker's place in a tree. The regions are at level 0.
type position struct{ level, index int }

func newTree(s HierarchySettings, grid *nodes.Grid) tree {
	width := max((len(grid.Specs)+s.RegionSize/2)/s.RegionSize, 1)
	t := tree{grid.Broker(), []int{width}}
	for width > 1 {
		width = (width + s.Fanout - 1) / s.Fanout
		t.widths = append(t.widths, width)
	}
	return t
}

func (t tree) isRoot(p position) bool { return p.level == len(t.widths)-1 }

func (t tree) actor(p position) clock.ActorID {
	for _, width := range t.widths[:p.level] {
		p.index += width
	}
	return t.first + clock.ActorID(p.index)
}

func (t tree) position(broker clock.ActorID) position {
	p := position{index: int(broker - t.first)}
	for p.index >= t.widths[p.level] {
		p = position{p.level + 1, p.index - t.widths[p.level]}
	}
	return p
}

// ancestor returns the broker above another at some level.
func (t tree) ancestor(p position, level int) position {
	for p.level < level {
		p = position{p.level + 1, p.index * t.widths[p.level+1] / t.widths[p.level]}
	}
	return p
}

func (t tree) children(p position) (children []position) {
	if p.level == 0 {
		return nil
	}
	below, here := t.widths[p.level-1], t.widths[p.level]
	for i := (p.index*below + here - 1) / here; i*here/below == p.index; i++ {
		children = append(children, position{p.level - 1, i})
	}
	return children
}

func (t tree) name(p position) string {
	switch {
	case p.level == 0:
		return "regional"
	case t.isRoot(p):
		return "root"
	}
	return fmt.Sprint("level-", p.level)
}

// HierarchyBrokers declares the brokers of [Hierarchy]. Each sits at the centre of the nodes below it. It takes a
// node that has no broker yet if there is one, so that an outage can name it alone.
func HierarchyBrokers(s HierarchySettings, grid *nodes.Grid) (brokers []nodes.BrokerSpec) {
	t := newTree(s, grid)
	var below [][]clock.ActorID // for each broker, the nodes under it
	for _, r := range divide(grid, t.widths[0]) {
		below = append(below, r.members)
	}
	taken := make([]bool, len(grid.Specs))
	for level, width := range t.widths {
		for index := range width {
			p := position{level, index}
			spec := nodes.BrokerSpec{Name: t.name(p)}
			if level == 0 {
				spec.Serves = below[index]
			} else {
				below = append(below, nodesUnder(t, p, below))
			}
			members := below[len(brokers)]
			sites := slices.DeleteFunc(slices.Clone(members), func(id clock.ActorID) bool { return taken[id] })
			if len(sites) == 0 {
				sites = members
			}
			spec.At = centre(grid, members, sites)
			taken[spec.At] = true
			brokers = append(brokers, spec)
		}
	}
	return brokers
}

func nodesUnder(t tree, p position, below [][]clock.ActorID) (members []clock.ActorID) {
	for _, child := range t.children(p) {
		members = append(members, below[t.actor(child)-t.first]...)
	}
	return members
}
