package node

import (
	"math/bits"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// maxSearched is the size of graph past which building it again is cheaper than
// searching it for collisions.
const maxSearched = 1000

// mayHaveMerged reports whether gorgonia may have returned one of g's nodes in
// place of another. It errs only towards true.
func mayHaveMerged(g *G.ExprGraph) bool {
	nodes := g.AllNodes()
	return slices.ContainsFunc(nodes, func(n *G.Node) bool {
		return reused(g, n) && (len(nodes) > maxSearched || ambiguous(n, nodes))
	})
}

// reused reports whether gorgonia has returned n more than once since the last
// Grad began. Each time it does, it records n's edges again. The table's ops do not
// count, since gorgonia does tell those apart by their operands.
func reused(g *G.ExprGraph, n *G.Node) bool {
	if _, own := op.Of(n); own || isLeaf(n) {
		return false
	}
	first := Children(n)[0]
	return occurrences((*usersOf(g))[first], n) > occurrences(Children(n), first)
}

func occurrences(nodes G.Nodes, n *G.Node) (count int) {
	for _, other := range nodes {
		if other == n {
			count++
		}
	}
	return count
}

// ambiguous reports whether n's op on any other of the nodes would have n's hash.
// That hash is FNV-1a, over the op and then the operands' hashes, and FNV can be
// run backwards: so a pair is found by meeting in the middle.
func ambiguous(n *G.Node, nodes G.Nodes) bool {
	operands := Children(n)
	start := n.Hashcode()
	for _, operand := range slices.Backward(operands) {
		start = unfeed(start, operand.Hashcode())
	}
	ways := map[uint32]int{} // to reach each state, with only the last operand to come
	switch len(operands) {
	case 1:
		ways[start] = 1
	case 2:
		for _, left := range nodes {
			ways[feed(start, left.Hashcode())]++
		}
	default:
		return true
	}
	total := 0
	for _, last := range nodes {
		total += ways[unfeed(n.Hashcode(), last.Hashcode())]
	}
	return total != 1
}

const (
	fnvPrime   = 16777619
	fnvInverse = 899433627 // of the prime, modulo 2³²
)

// feed gives x to FNV-1a, lowest byte first.
func feed(state, x uint32) uint32 {
	for range 4 {
		state, x = (state^x&0xff)*fnvPrime, x>>8
	}
	return state
}

// unfeed undoes [feed].
func unfeed(state, x uint32) uint32 {
	for range 4 {
		x = bits.RotateLeft32(x, 8)
		state = state*fnvInverse ^ x&0xff
	}
	return state
}
