package node

import (
	"fmt"

	G "gorgonia.org/gorgonia"
)

// Replay copies the outputs and all that they need onto a fresh graph, and
// returns the copy of each node. That is the way to differentiate a gradient: a
// second Grad on one graph is silently wrong.
//
// A node that is in cuts becomes an input with that value, or none, and what
// lies behind it is left out. Every other input shares the original's memory.
// Ops that gorgonia would differentiate wrongly are spelled another way: see
// [mend]. Like a model's Build, Replay may panic.
func Replay(outputs G.Nodes, cuts map[*G.Node]G.Value) (map[*G.Node]*G.Node, error) {
	var r replay
	err := Build(r.start, func() error { return r.copy(outputs, cuts) })
	return r.copies, err
}

type replay struct {
	graph  *G.ExprGraph
	copies map[*G.Node]*G.Node
	inputs int
	widens bool // some scalars have been replaced by vectors
}

func (r *replay) start() *G.ExprGraph {
	*r = replay{graph: G.NewGraph(), copies: map[*G.Node]*G.Node{}}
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
	op := Decode(n)
	switch value, cut := cuts[n]; {
	case cut:
		return r.input(n, value)
	case op.Kind == Input:
		return r.input(n, n.Value())
	case op.Kind == Number:
		// A new constant, since gorgonia deletes nodes that it finds near its own 1.
		return r.graph.AddNode(constant(n, op.Number)), nil
	case op.Kind == Constant:
		return r.graph.AddNode(G.NewConstant(n.Value(), G.WithName(n.Name()))), nil
	case op.Random || op.TrainMode:
		return nil, fmt.Errorf("the op %q is random or keeps a state, so the loss is no fixed function of the weights: leave it out", n.Op())
	}
	if err := r.copy(op.Operands, cuts); err != nil {
		return nil, err
	}
	operands := make(G.Nodes, len(op.Operands))
	for i, operand := range op.Operands {
		operands[i] = r.copies[operand]
	}
	op.Operands = operands
	if mended := mend(n.Op(), op); mended != nil {
		return mended, nil
	}
	if rebuild := arithmetic[op.Function]; r.widens && rebuild != nil { // the op knows its operands' types
		return rebuild(operands[0], operands[1])
	}
	return G.ApplyOp(n.Op(), operands...)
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
