package node

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// Replay copies the outputs and all that they need onto a fresh graph, and
// returns the copy of each node. That is the way to differentiate a gradient: a
// second Grad on one graph is silently wrong.
//
// A node that is in cuts becomes an input with that value, or none, and what
// lies behind it is left out. Every other input shares the original's memory.
// gorgonia's ops become the table's where they can, since those have derivatives of
// every order. Like a model's Build, Replay may panic.
func Replay(outputs G.Nodes, cuts map[*G.Node]G.Value) (map[*G.Node]*G.Node, error) {
	return new(replay).run(outputs, cuts)
}

type replay struct {
	verbatim bool // leave out [forCurvature]

	graph  *G.ExprGraph
	copies map[*G.Node]*G.Node
	inputs int
}

func (r *replay) run(outputs G.Nodes, cuts map[*G.Node]G.Value) (map[*G.Node]*G.Node, error) {
	err := Build(r.start, func() error { return r.copy(outputs, cuts) })
	return r.copies, err
}

func (r *replay) start() *G.ExprGraph {
	r.graph, r.copies, r.inputs = G.NewGraph(), map[*G.Node]*G.Node{}, 0
	return r.graph
}

func (r *replay) copy(nodes G.Nodes, cuts map[*G.Node]G.Value) (err error) {
	for _, n := range nodes {
		if r.copies[n] != nil {
			continue
		}
		if r.copies[n], err = r.node(n, cuts); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) node(n *G.Node, cuts map[*G.Node]G.Value) (*G.Node, error) {
	o := Decode(n)
	_, hasMode := n.Op().(G.TrainModeOp)
	switch value, cut := cuts[n]; {
	case cut:
		return r.input(n, value)
	case o.Kind == Input:
		return r.input(n, n.Value())
	case o.Kind == Number, o.Kind == Literal:
		// A new constant, since gorgonia deletes nodes that it finds near its own 1.
		return r.graph.AddNode(G.NewConstant(n.Value(), G.WithName(n.Name()))), nil
	case isRandom(n) || hasMode:
		return nil, fmt.Errorf("the op %q is random or keeps a state, so the loss is no fixed function of the weights: leave it out", n.Op())
	}
	if err := r.copy(Children(n), cuts); err != nil {
		return nil, err
	}
	floats := n.Dtype() == G.Float32 || n.Dtype() == G.Float64
	if floats && IsSlice(n) {
		s := sliceOf(n)
		return op.Reshaped(op.Taken(r.copies[s.source], s.axis, s.indices()), o.Shape), nil
	}
	if !floats || o.Value == nil {
		return G.ApplyOp(n.Op(), copiesOf(Children(n), r.copies)...)
	}
	originals := o.Operands
	o.Operands, o.Like = copiesOf(originals, r.copies), r.copies[o.Like]
	if o.Kernel == nil {
		return o.Node(), nil
	}
	for i, x := range originals { // gorgonia pairs a vector with a column, and takes one element for a scalar
		if sizeOf(x) < sizeOf(n) {
			o.Operands[i] = r.reshaped(x, nil)
		} else if !x.IsScalar() {
			o.Operands[i] = r.reshaped(x, o.Shape)
		}
	}
	if !r.verbatim {
		return forCurvature(o), nil
	}
	return o.Of(o.Operands...), nil
}

// reshaped returns the copy of x, in another shape unless x has that already.
func (r *replay) reshaped(x *G.Node, shape []int) *G.Node {
	if slices.Equal(Shape(x), shape) {
		return r.copies[x]
	}
	return op.Reshaped(r.copies[x], shape)
}

// forCurvature returns a node for an op on each element, whose second derivative at 0 suits a Hessian.
func forCurvature(o op.Op) *G.Node {
	x := o.Operands[0]
	if o.Kind == op.Abs {
		return op.SidedAbs.Of(x)
	}
	// For 1 < p < 2, that of xᵖ is infinite, and would make a NaN of every row that a hinge has set to 0.
	if p, _ := op.NumberOf(o.Operands[len(o.Operands)-1]); o.Kind == op.Pow && 1 < p && p < 2 {
		zero := op.Number(x, 0)
		return op.Mul.Of(op.Pow.Of(op.Add.Of(x, op.Equal.Of(x, zero)), o.Operands[1]), op.NotEqual.Of(x, zero))
	}
	return o.Of(o.Operands...)
}

// input returns a new input with the type and the shape of another node.
func (r *replay) input(like *G.Node, value G.Value) (*G.Node, error) {
	r.inputs++
	name := fmt.Sprintf("%s #%d", like.Name(), r.inputs) // inputs of one name would merge
	n := G.NewUniqueNode(G.In(r.graph), G.WithName(name), G.WithType(like.Type()), G.WithShape(Shape(like)...))
	if value == nil {
		return n, nil
	}
	return n, G.Let(n, value)
}
