package node

import (
	"errors"
	"hash/maphash"
	"slices"

	G "gorgonia.org/gorgonia"
)

// When gorgonia is asked for a node that it has made before, it returns the old
// one. It judges that by the op, the shape and a 32-bit hash, and never looks at
// the operands, so now and then it returns the wrong node: for a vector w of 3,
// 64.631·w comes back as 84.008·w. There is no hook through which to stop it.
//
// Most graphs can be shown at once to have been spared: see [mayHaveMerged]. The
// others are built again. Every hash derives from those of the leaves, and we
// can choose those. With another choice, here called a salt, other nodes collide
// or none do. So a graph that comes out the same under two salts has lost nothing.

// maxSalts suffices for some 100,000 nodes of one op and one shape.
const maxSalts = 64

// Build calls start for a graph that has at most some inputs, and build to fill
// it, and repeats both until it is sure that gorgonia has merged no nodes that
// differ. The last graph is the one to use. If its hashes had to be changed, its
// inputs hold the values that the first call of build gave them.
func Build(start func() *G.ExprGraph, build func() error) error {
	first := start()
	if err := build(); err != nil {
		return err
	}
	differentiated := slices.ContainsFunc(first.AllNodes(), func(n *G.Node) bool { return n.Deriv() != nil })
	if !differentiated && !mayHaveMerged(first) {
		return nil
	}
	repeatable := true
	try := func(salt int) (fingerprint, error) {
		g := start()
		if salt > 0 {
			plantLeaves(g, first, salt)
		}
		if !differentiated { // a Grad needs an index that is exact
			index(g, len(first.AllNodes()))
			defer index(g, 0)
		}
		if err := build(); err != nil {
			return fingerprint{}, err
		}
		return fingerprintOf(g).keeping(repeatable), nil
	}
	salted, err := try(1)
	if err != nil {
		return err
	}
	plain, err := try(0) // again, so that the last graph has inputs of its own
	if err != nil {
		return err
	}
	repeatable = plain == fingerprintOf(first)
	plain, salted = plain.keeping(repeatable), salted.keeping(repeatable)
	if plain == salted {
		return nil
	}
	return untilTwoAgree(try, plain, salted)
}

// gradientNodes is more than the nodes that Grad usually adds for each that it finds.
const gradientNodes = 4

// Grad is [G.Grad], repeated until it is sure that gorgonia has merged no nodes
// that differ. The nodes that the graph already has stay in it.
func Grad(cost *G.Node, params ...*G.Node) (derivatives G.Nodes, err error) {
	g := cost.Graph()
	forward := len(g.AllNodes())
	defer index(g, 0)
	index(g, gradientNodes*forward)
	derivatives, err = G.Grad(cost, params...)
	if err != nil || !mayHaveMerged(g) {
		return derivatives, err
	}
	try := func(salt int) (f fingerprint, err error) {
		added := len(g.AllNodes()) - forward
		rewind(g, forward, salt)
		index(g, added)
		derivatives, err = G.Grad(cost, params...)
		return fingerprintOf(g), err
	}
	err = untilTwoAgree(try, fingerprintOf(g))
	if err != nil {
		return nil, err
	}
	return derivatives, nil
}

// untilTwoAgree tries further salts. seen holds what the first few gave.
func untilTwoAgree(try func(salt int) (fingerprint, error), seen ...fingerprint) error {
	for salt := len(seen); salt < maxSalts; salt++ {
		f, err := try(salt)
		if err != nil || slices.Contains(seen, f) {
			return err
		}
		seen = append(seen, f)
	}
	return errors.New("the graph never comes out the same twice: build it alike each time, and with fewer nodes if it has over 100,000")
}

// A fingerprint sums up the distinct operations in a graph, whatever its salt.
type fingerprint struct {
	count int
	sum   uint64
}

var seed = maphash.MakeSeed()

func fingerprintOf(g *G.ExprGraph) (f fingerprint) {
	nodes := g.AllNodes()
	hashes := make(map[*G.Node]uint64, len(nodes))
	counted := make(map[uint64]bool, len(nodes))
	for _, n := range nodes {
		var h maphash.Hash
		h.SetSeed(seed)
		for _, length := range Shape(n) {
			maphash.WriteComparable(&h, length)
		}
		if isLeaf(n) {
			h.WriteString(n.Name())
		} else {
			n.Op().WriteHash(&h)
		}
		for _, operand := range Children(n) {
			maphash.WriteComparable(&h, hashes[operand])
		}
		sum := h.Sum64()
		hashes[n] = sum
		if !isLeaf(n) && !counted[sum] {
			counted[sum] = true
			f.count++
			f.sum += sum
		}
	}
	return f
}

// keeping drops the sum unless the build is repeatable. One that draws random
// constants, or ranges over a map, still has fewer nodes when it has lost one.
func (f fingerprint) keeping(repeatable bool) fingerprint {
	if !repeatable {
		f.sum = 0
	}
	return f
}

func isLeaf(n *G.Node) bool { return len(Children(n)) == 0 }
