package topology

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Unlinked has no links of its own.
func Unlinked(size int) Shape { return Shape{size: size, neighbours: func(int) []int { return nil }} }

// Ring links each node to the next, and the last to the first.
func Ring(size int) Shape { return Torus(size, size) }

// Torus is a mesh whose rows and columns wrap around.
func Torus(size, width int) Shape {
	height := size / width
	return Shape{
		size: size, mostHops: width/2 + height/2,
		walk: walkRectangle(axis{width, true}, axis{height, true}),
		neighbours: func(n int) []int {
			x, row := n%width, n-n%width
			return []int{row + (x+1)%width, row + (x+width-1)%width, (n + width) % size, (n + size - width) % size}
		},
		hops: func(a, b int) int {
			dx, dy := offsets(a, b, width)
			return min(dx, width-dx) + min(dy, height-dy)
		},
	}
}

// Mesh is a rectangle, numbered row by row. The width must divide the size.
func Mesh(size, width int) Shape {
	hops := func(a, b int) int {
		dx, dy := offsets(a, b, width)
		return dx + dy
	}
	walk := walkRectangle(axis{length: width}, axis{length: size / width})
	mostHops := hops(0, size-1)
	return Shape{size: size, hops: hops, mostHops: mostHops, walk: walk, neighbours: func(n int) []int {
		return slices.DeleteFunc([]int{n - width, n - 1, n + 1, n + width}, func(m int) bool {
			return m < 0 || m >= size || hops(n, m) != 1
		})
	}}
}

func offsets(a, b, width int) (dx, dy int) {
	// Every message asks for this, and 32-bit division is the faster.
	dy = int(uint32(a)/uint32(width)) - int(uint32(b)/uint32(width))
	dx = a - b - dy*width
	return max(dx, -dx), max(dy, -dy)
}

// Star links node 0 to every other.
func Star(size int) Shape { return Tree(size, size) }

// Tree has node 0 as its root and is numbered level by level.
func Tree(size, fanout int) Shape {
	parent := func(n int) int { return max(n-1, 0) / fanout }
	depth := 0
	for n := size - 1; n > 0; n = parent(n) {
		depth++
	}
	return Shape{
		size: size, tree: true, mostHops: 2 * depth, walk: walkTree(size, min(fanout, size)),
		neighbours: func(n int) []int {
			around := []int{parent(n)}
			for child := n*fanout + 1; child <= (n+1)*fanout && child < size; child++ {
				around = append(around, child)
			}
			return around
		},
		hops: func(a, b int) (hops int) {
			for ; a != b; hops++ {
				// The node with the higher number is at least as deep, so it climbs.
				deeper := max(a, b)
				a = min(a, b)
				b = parent(deeper)
			}
			return hops
		},
	}
}

// Full links every pair.
func Full(size int) Shape {
	all := make([]int, size)
	for n := range all {
		all[n] = n
	}
	return Shape{
		size: size, full: true, mostHops: 1, walk: walkFull(size),
		neighbours: func(int) []int { return all },
		hops:       func(int, int) int { return 1 },
	}
}

// Random is a random tree, so that it is connected, with random links added until the nodes have
// the given mean degree or every pair is linked.
func Random(size, degree int, random *clock.Stream) Shape {
	if degree >= size-1 {
		return Full(size)
	}
	order := make([]int, size) // shuffled, so that low numbers are not the better connected
	for i := range order {
		k := random.IntN(i + 1)
		order[i] = order[k]
		order[k] = i
	}
	a := make(adjacency, size)
	for i := 1; i < size; i++ {
		a.link(order[i], order[random.IntN(i)])
	}
	for missing := size*degree/2 - (size - 1); missing > 0; {
		if a.link(random.IntN(size), random.IntN(size)) {
			missing--
		}
	}
	return a.shape()
}

// SmallWorld is the model of Watts and Strogatz: a ring on which each node is linked to the nearest
// degree nodes, with each link's far end moved to a random node with the given probability.
func SmallWorld(size, degree int, rewire float64, random *clock.Stream) Shape {
	if degree >= size-1 {
		return Full(size)
	}
	a := make(adjacency, size)
	for n := range size {
		for step := 1; step <= degree/2; step++ {
			a.link(n, (n+step)%size)
		}
	}
	for step := 1; step <= degree/2; step++ {
		for n := range size {
			if random.Float64() >= rewire || len(a[n]) == size-1 {
				continue
			}
			for moved := false; !moved; {
				moved = a.link(n, random.IntN(size))
			}
			a.unlink(n, (n+step)%size)
		}
	}
	return a.shape()
}

// adjacency lists each node's neighbours.
type adjacency [][]int

// link reports whether the link is a new one.
func (a adjacency) link(m, n int) bool {
	if m == n || slices.Contains(a[m], n) {
		return false
	}
	a[m] = append(a[m], n)
	a[n] = append(a[n], m)
	return true
}

func (a adjacency) unlink(m, n int) {
	a[m] = slices.DeleteFunc(a[m], func(k int) bool { return k == n })
	a[n] = slices.DeleteFunc(a[n], func(k int) bool { return k == m })
}

func (a adjacency) shape() Shape {
	return Shape{size: len(a), neighbours: func(n int) []int { return a[n] }}
}
