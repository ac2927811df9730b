package node

import (
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
)

var (
	graphOf   = field[G.Node, *G.ExprGraph]("g")
	hashOf    = field[G.Node, uint32]("hash")
	hashedOf  = field[G.Node, bool]("hashed")
	derivOf   = field[G.Node, *G.Node]("deriv")
	derivOfOf = field[G.Node, G.Nodes]("derivOf")

	nodesOf    = field[G.ExprGraph, G.Nodes]("all")
	byIDOf     = field[G.ExprGraph, map[int64]int]("byID")
	nextIDOf   = field[G.ExprGraph, uint]("counter")
	byHashOf   = field[G.ExprGraph, map[uint32]*G.Node]("byHash")
	collidedOf = field[G.ExprGraph, map[uint32]G.Nodes]("evac")
	leavesOf   = field[G.ExprGraph, G.Nodes]("leaves")
	usersOf    = field[G.ExprGraph, map[*G.Node]G.Nodes]("to")
)

// plantLeaves gives g the leaves of another graph, with salted hashes. gorgonia
// finds them by name when it is asked for their like. Constants need this as
// much as inputs do: if a·w and b·w collide, they do so whatever w's hash is.
func plantLeaves(g, from *G.ExprGraph, salt int) {
	hashes := newHashes(salt)
	for _, n := range from.AllNodes() {
		if !isLeaf(n) {
			continue
		}
		leaf, hash := *n, hashes.Uint32()
		*graphOf(&leaf) = g
		forgetDerivatives(&leaf)
		if kind := Decode(n).Kind; kind == Number || kind == Literal {
			*hashOf(&leaf) = hash // one that collided would not be found by name
		}
		file(g, g.AddNode(&leaf), hash)
	}
}

// rewind takes g back to its first nodes and its leaves, with salted hashes and
// no derivatives.
func rewind(g *G.ExprGraph, first, salt int) {
	all := g.AllNodes()
	laterLeaves := slices.DeleteFunc(all[first:], func(n *G.Node) bool { return !isLeaf(n) })
	*nodesOf(g) = all[:first+len(laterLeaves)]

	users := *usersOf(g)
	clear(users)
	clear(*byHashOf(g))
	clear(*collidedOf(g))
	hashes := newHashes(salt)
	for _, n := range g.AllNodes() {
		forgetDerivatives(n)
		users[n] = nil
		for _, operand := range Children(n) {
			users[operand] = append(users[operand], n)
		}
		if isLeaf(n) {
			file(g, n, hashes.Uint32())
		} else {
			*hashedOf(n) = false
			file(g, n, n.Hashcode())
		}
	}
}

// index tells g where its nodes are, and where the next so many will be. gorgonia would
// search all the nodes for each new one, so that building took quadratic time.
func index(g *G.ExprGraph, coming int) {
	byID, all := *byIDOf(g), g.AllNodes()
	clear(byID)
	for i, n := range all {
		byID[n.ID()] = i
	}
	for i := range coming {
		byID[int64(*nextIDOf(g))+int64(i)] = len(all) + i
	}
}

func newHashes(salt int) *rand.Rand { return rand.New(rand.NewPCG(uint64(salt), 0)) }

// file enters n in g's table under the given hash, or the next one that is free.
func file(g *G.ExprGraph, n *G.Node, hash uint32) {
	byHash := *byHashOf(g)
	for {
		if holder, taken := byHash[hash]; !taken || holder == n {
			break
		}
		hash++
	}
	*hashOf(n), *hashedOf(n), byHash[hash] = hash, true, n
}

func forgetDerivatives(n *G.Node) { *derivOf(n), *derivOfOf(n) = nil, nil }
