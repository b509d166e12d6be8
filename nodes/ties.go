package nodes

import "github.com/gridweave/gridweave/clock"

// TieRank orders the nodes that are equally good for a job: the lowest rank wins. No two nodes have the same.
//
// The rank is the node's number, unless the grid has RandomTies. Then it is a hash of the seed, the job and the node.
// Each job thus has its own order of the nodes, whoever asks, and however often.
func (g *Grid) TieRank(job Key, node clock.ActorID) uint64 {
	if !g.RandomTies {
		return uint64(node)
	}
	return hashRank(g.Seed, job, node)
}

func hashRank(seed uint64, job Key, node clock.ActorID) uint64 {
	const golden = 0x9e3779b97f4a7c15
	h := mix(seed*golden + uint64(job.Submit))
	h = mix(h + uint64(job.Position)*golden + uint64(job.Workload)<<40)
	return mix(h + uint64(node)*golden)
}

// mix is the finaliser of SplitMix64 (Steele, Lea and Flood, 2014). It gives different results for different inputs.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
