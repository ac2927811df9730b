// Package node reads and mends what gorgonia does not export about a node. That
// depends on private names, which the tests pin down: when gorgonia's version
// changes, this is the one package to check.
//
// Start reading at [Decode], which gives any node's entry in the table of ops.
package node

import (
	"reflect"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

var (
	childrenOf = field[G.Node, G.Nodes]("children")
	opOf       = field[G.Node, G.Op]("op")
	shapeOf    = field[G.Node, tensor.Shape]("shape")
)

// field returns an accessor for a private field of S. It panics, as the program
// starts, unless S has a field of that name and type.
func field[S, F any](name string) func(*S) *F {
	f, ok := reflect.TypeFor[S]().FieldByName(name)
	if !ok || f.Type != reflect.TypeFor[F]() {
		panic("descent needs gorgonia v0.9.18: " + reflect.TypeFor[S]().Name() + "." + name + " has changed")
	}
	offset := f.Offset
	return func(s *S) *F { return (*F)(unsafe.Add(unsafe.Pointer(s), offset)) }
}

// Children returns the nodes that n's op is applied to, in order. The slice is
// n's own, and must not be changed.
func Children(n *G.Node) G.Nodes {
	// ExprGraph.From would be the public way, but answers for the wrong node once
	// gorgonia has removed one, as BinaryXent makes it do.
	return *childrenOf(n)
}

// Shape is like n.Shape, without the copy. The result must not be changed.
func Shape(n *G.Node) tensor.Shape { return *shapeOf(n) }

// Sorted returns the outputs and all that they need, each once and after its
// operands. The order depends only on what the outputs compute.
func Sorted(outputs ...*G.Node) G.Nodes { return SortedAbove(nil, outputs...) }

// SortedAbove is like Sorted, without the given nodes and what only they need.
func SortedAbove(given G.Nodes, outputs ...*G.Node) G.Nodes {
	var sorted G.Nodes
	seen := map[*G.Node]bool{}
	for _, n := range given {
		seen[n] = true
	}
	var visit func(G.Nodes)
	visit = func(nodes G.Nodes) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				visit(Children(n))
				sorted = append(sorted, n)
			}
		}
	}
	visit(outputs)
	return sorted
}
