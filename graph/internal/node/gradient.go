package node

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// Gradient returns a node, in y's own graph, for the gradient in x of the sum of y's elements.
// x may be any node. Since a graph can take only one Grad, gorgonia differentiates a copy of
// what lies between the two, and the result is copied back. Like a model's Build, it may panic.
func Gradient(y, x *G.Node) (*G.Node, error) {
	cost := op.Total(y)
	path := GradientPath(cost, G.Nodes{x})
	if len(path) == 0 {
		return op.BroadcastTo(op.Number(x, 0), x.Shape()), nil
	}
	onPath := map[*G.Node]bool{}
	for _, n := range path {
		onPath[n] = true
	}
	cuts, originals := map[*G.Node]G.Value{x: nil}, slices.Clone(path)
	for _, n := range path[1:] { // the first is x
		for _, child := range Children(n) {
			if !onPath[child] && Decode(child).Kind != Number {
				cuts[child], originals = nil, append(originals, child)
			}
		}
	}
	copies, err := (&replay{verbatim: true}).run(G.Nodes{cost}, cuts)
	if err != nil {
		return nil, err
	}
	gradients, err := Grad(copies[cost], copies[x])
	if err != nil {
		return nil, err
	}
	if err := checkSecondDerivatives(gradients[0], G.Nodes{copies[x]}, copies[cost]); err != nil {
		return nil, err
	}
	back := map[*G.Node]*G.Node{}
	for _, n := range slices.Backward(originals) {
		back[copies[n]] = n
	}
	gradient, err := Transplant(gradients[0], y.Graph(), back)
	if err != nil {
		return nil, err
	}
	return op.Reshaped(gradient, x.Shape()), nil
}

// Transplant builds n again in another graph. copies has the nodes there that stand for all the
// inputs behind n, or for nodes on the way to them, and is given the new ones.
func Transplant(n *G.Node, to *G.ExprGraph, copies map[*G.Node]*G.Node) (*G.Node, error) {
	err := (&replay{verbatim: true, graph: to, copies: copies}).copy(G.Nodes{n}, nil)
	return copies[n], err
}
