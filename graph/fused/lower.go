package fused

import (
	"cmp"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// A lowering describes a graph's nodes to the compiler. It takes only what the outputs
// need, so the gradients that nobody asked for are never visited.
type lowering struct {
	*compiler.Builder
	*options
	nodes map[*G.Node]*lowered
}

// lowered is what is known of a node.
type lowered struct {
	op.Op
	uses   int
	result *compiler.Array
	call   *compiler.Array // the result of its op's own Do, if that is needed
	gated  *compiler.Array // its ReLU, if the graph has that
}

// newLowering lowers all that the outputs need, in the first type of float among it.
func (m *Machine) newLowering(outputs G.Nodes) *lowering {
	const usualNodes = 48
	l := &lowering{options: &m.options, nodes: make(map[*G.Node]*lowered, usualNodes)}
	var nodes G.Nodes
	var visit func(n *G.Node)
	visit = func(n *G.Node) {
		if l.nodes[n] != nil {
			l.nodes[n].uses++
			return
		}
		l.nodes[n], nodes = &lowered{Op: node.Decode(n), uses: 1}, append(nodes, n)
		for _, operand := range l.inputs(n) {
			visit(operand)
		}
	}
	for _, n := range outputs {
		visit(n)
	}
	dtype := G.Float64
	if i := slices.IndexFunc(nodes, holdsFloats); i >= 0 {
		dtype = nodes[i].Dtype()
	}
	l.Builder = compiler.NewBuilder(dtype, m.program)
	// In the order of their making, arrays get their layouts before their gradients do.
	slices.SortStableFunc(nodes, func(a, b *G.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	for _, n := range nodes {
		l.array(n)
	}
	return l
}

func holdsFloats(n *G.Node) bool { return n.Dtype() == G.Float32 || n.Dtype() == G.Float64 }

// inputs returns the nodes whose numbers n may need.
func (l *lowering) inputs(n *G.Node) G.Nodes {
	if substitute := l.substitutes[n]; substitute != nil {
		return G.Nodes{substitute}
	}
	if _, own := op.Of(n); own || l.nodes[n].Kind == op.Size && holdsFloats(n) {
		return l.nodes[n].Operands
	}
	return node.Children(n)
}

// array returns n's numbers.
func (l *lowering) array(n *G.Node) *compiler.Array {
	known := l.nodes[n]
	if known.result != nil {
		return known.result
	}
	known.result = l.translate(n, known.Op)
	if known.result == nil {
		known.result = l.call(n)
	}
	known.result.Sole = known.uses == 1
	for _, primal := range node.Primals(n) {
		if model := l.nodes[primal]; model != nil {
			known.result.Follow(model.result)
		}
	}
	return known.result
}

// translate returns nil for an op that the machine has no kernels for.
func (l *lowering) translate(n *G.Node, o op.Op) *compiler.Array {
	switch {
	case l.substitutes[n] != nil:
		return l.Stretch(l.array(l.substitutes[n]), size(n))
	case o.Kind == node.Number && n.Dtype() == l.Dtype():
		return l.Number(o.Numbers[0])
	case o.Kind == node.Input:
		return l.Input(n, slices.Contains(l.fixed, n))
	case o.Kind == node.Number, o.Kind == node.Literal:
		return l.Input(n, true)
	case o.Lower == nil || !l.suitsTypes(n, o):
		return nil
	}
	operands := make([]*compiler.Array, len(o.Operands))
	for i, x := range o.Operands {
		operands[i] = l.array(x)
	}
	if result := l.idiom(o); result != nil {
		return result
	}
	result := o.Lower(l.Builder, o, operands...)
	if o.Kind == op.ReLU {
		l.nodes[o.Operands[0]].gated = result
	}
	return result
}

// suitsTypes reports whether n's types suit the machine, which holds everything as
// floats: truth values too, and the integers that serve as indices.
func (l *lowering) suitsTypes(n *G.Node, o op.Op) bool {
	for _, x := range o.Operands {
		if dtype := x.Dtype(); size(x) == 0 || dtype != l.Dtype() && (dtype != G.Int || o.Kernel != nil) {
			return false
		}
	}
	switch n.Dtype() {
	case l.Dtype():
		return size(n) > 0
	case G.Bool:
		return o.Compares()
	case G.Int:
		return o.Kind == op.Reshape || node.IsSlice(n)
	}
	return false
}

func size(n *G.Node) int { return tensors.Size(node.Shape(n)) }
