package fused

import (
	"cmp"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

// A lowering translates gorgonia's nodes into values. It takes only what the outputs
// need, so the gradients that nobody asked for are never visited.
type lowering struct {
	*builder
	*options
	uses    map[*G.Node]int
	lowered map[*G.Node]tensorOrSum
	calls   map[*G.Node]*value // of the ops that have no kernel
	gated   map[*G.Node]view   // x·(x > 0), for each x that has it
	layers

	before, after []step        // in each run
	assumptions   []func() bool // the graph must be compiled again if one fails
}

// A tensorOrSum is what a node lowers to. The zero one stands for an op without a kernel.
type tensorOrSum struct {
	view
	sum *sum
}

func tensorOf(v view) tensorOrSum { return tensorOrSum{view: v} }

func pending(s *sum) tensorOrSum { return tensorOrSum{sum: s} }

// newLowering lowers all that the outputs need, in the first type of float among it.
func newLowering(o *options, outputs G.Nodes) *lowering {
	const usualNodes = 48
	l := &lowering{options: o, uses: make(map[*G.Node]int, usualNodes), calls: map[*G.Node]*value{}}
	l.gated = map[*G.Node]view{}
	l.poolings, l.norms = map[pooled]pooling{}, map[*G.BatchNormOp]normalised{}
	var nodes G.Nodes
	var visit func(n *G.Node)
	visit = func(n *G.Node) {
		if l.uses[n]++; l.uses[n] > 1 {
			return
		}
		nodes = append(nodes, n)
		if substitute := o.substitutes[n]; substitute != nil {
			visit(substitute)
		}
		for _, operand := range node.Inputs(n) {
			visit(operand)
		}
	}
	for _, n := range outputs {
		visit(n)
	}
	l.builder, l.lowered = newBuilder(precisionOf(nodes)), make(map[*G.Node]tensorOrSum, len(nodes))
	// In the order of their making, tensors get their layouts before their gradients do.
	slices.SortStableFunc(nodes, func(a, b *G.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	for _, n := range nodes {
		l.lower(n)
	}
	return l
}

func (l *lowering) lower(n *G.Node) tensorOrSum {
	t, ok := l.lowered[n]
	if ok {
		return t
	}
	switch op := node.Decode(n); {
	case l.substitutes[n] != nil:
		t.view = l.stretch(l.view(l.substitutes[n]), size(n))
	case (op.Kind == node.Number || op.Kind == node.Size) && n.Dtype() == l.dtype():
		t.view = l.number(op.Number)
	case op.Kind == node.Input:
		t.view = l.input(n, slices.Contains(l.fixed, n))
	case op.Kind == node.Number, op.Kind == node.Constant:
		t.view = l.input(n, true)
	case l.canTranslate(n, op):
		t = l.translate(n, op)
	}
	if t.of == nil && t.sum == nil {
		t.view = whole(l.call(n))
	}
	if t.sum != nil {
		l.findModel(t.sum, n)
	}
	l.lowered[n] = t
	return t
}

// view returns n's numbers.
func (l *lowering) view(n *G.Node) view {
	t := l.lower(n)
	if t.sum != nil {
		t = tensorOf(l.store(t.sum))
		l.lowered[n] = t
	}
	t.of.borrowed = t.of.borrowed || t.of.node != nil
	return t.view
}

// findModel gives s the tensor that n is the gradient of, if that has a layout.
func (l *lowering) findModel(s *sum, n *G.Node) {
	for _, primal := range node.Primals(n) {
		if v := l.lowered[primal].view; v.of != nil && v.size() == s.size {
			s.model = v
		}
	}
}

// claim returns n as a sum that its one user may add to, or nil.
func (l *lowering) claim(n *G.Node) *sum {
	if s := l.lower(n).sum; l.uses[n] == 1 {
		return s
	}
	return nil
}

// canTranslate reports whether n's types suit the machine, which holds everything as
// floats: truth values too, and the integers that serve as indices.
func (l *lowering) canTranslate(n *G.Node, op node.Op) bool {
	for _, x := range op.Operands {
		if dtype := x.Dtype(); size(x) == 0 || dtype != l.dtype() && (dtype != G.Int || op.Kind == node.Binary) {
			return false
		}
	}
	switch n.Dtype() {
	case l.dtype():
		return size(n) > 0
	case G.Bool:
		return op.Kind == node.Binary
	case G.Int:
		return op.Kind == node.Reshape || node.DecodeLayer(n).Name == "slice"
	}
	return false
}

func (l *lowering) translate(n *G.Node, op node.Op) tensorOrSum {
	switch x := op.Operands; op.Kind {
	case node.Unary:
		return tensorOf(l.lowerUnary(op))
	case node.Binary:
		return l.lowerBinary(n, op)
	case node.MatMul, node.BatchedMatMul, node.Dot, node.Outer:
		return pending(l.lowerProduct(n, op))
	case node.Sum, node.Max:
		return pending(l.lowerReduction(n, op))
	case node.Repeat:
		outer, length, inner := around(node.Shape(x[0]), op.Axes[0])
		return tensorOf(l.pick(l.view(x[0]), 0, axis{outer * length, inner}, axis{size(n) / size(x[0]), 0}, axis{inner, 1}))
	case node.Reshape:
		if s := l.claim(x[0]); s != nil {
			return pending(s)
		}
		return tensorOf(l.view(x[0]))
	case node.Transpose:
		return tensorOf(l.transpose(l.view(x[0]), node.Shape(x[0]), op.Axes...))
	case node.Take:
		return l.take(l.view(x[0]), l.listed(node.Shape(x[0]), op.Axes[0], op.Indices))
	case node.Spread:
		return l.spread(x[0], l.listed(node.Shape(n), op.Axes[0], op.Indices))
	}
	return l.lowerLayer(n, node.DecodeLayer(n))
}

// powers holds the unary ops that need no kernel of their own.
var powers = map[string]float64{"square": 2, "cube": 3, "inv": -1, "invSqrt": -0.5}

// kernelOf returns nil for a function that has none.
func kernelOf(op node.Op) *kernel.Op { return cmp.Or(op.Kernel, kernel.Lookup(op.Function)) }

func (l *lowering) lowerUnary(op node.Op) view {
	x := op.Operands[0]
	if p, ok := powers[op.Function]; ok {
		return l.power(l.view(x), p)
	}
	if op.Function == "neg" {
		return l.scale(l.view(x), -1)
	}
	if k := kernelOf(op); k != nil {
		return l.unary(k, l.view(x))
	}
	return view{}
}

func (l *lowering) lowerBinary(n *G.Node, op node.Op) tensorOrSum {
	k, a, b := kernelOf(op), op.Operands[0], op.Operands[1]
	switch fits := func(x *G.Node) bool { return size(x) == 1 || size(x) == size(n) }; {
	case op.Function == "gate": // it changes only a gradient
		return tensorOf(l.stretch(l.view(b), size(n)))
	case k == nil || !fits(a) || !fits(b):
		return tensorOrSum{}
	case k == times && size(a) == size(b):
		if v := cmp.Or(l.idiom(a, b), l.idiom(b, a)); v != nil {
			return tensorOf(*v)
		}
	case k == plus:
		if s := l.joinSums(size(n), a, b); s != nil {
			return pending(s)
		}
	}
	x, y := l.view(a), l.view(b)
	if p, ok := y.known(); ok && op.Function == "^" && byMultiplying(p) {
		return tensorOf(l.stretch(l.power(x, p), size(n)))
	}
	return tensorOf(l.apply(k, x, y))
}

// joinSums returns a + b as one sum, or nil unless one of them is a sum to add to.
func (l *lowering) joinSums(size int, a, b *G.Node) *sum {
	open := func(n *G.Node) *sum {
		if s := l.claim(n); s != nil && s.size == size && s.start == 0 && s.factor == 0 {
			return s
		}
		return nil
	}
	first, second := open(a), open(b)
	if first == nil || second != nil && len(second.terms) > len(first.terms) {
		first, second, b = second, first, a
	}
	switch {
	case second != nil:
		first.terms = append(first.terms, second.terms...)
	case first != nil:
		l.add(first, l.view(b))
	}
	return first
}

func size(n *G.Node) int { return ops.Size(node.Shape(n)) }

// around returns a shape as three axes, with the given one in the middle.
func around(shape []int, axis int) (outer, length, inner int) {
	if axis >= len(shape) {
		return ops.Size(shape), 1, 1
	}
	return ops.Size(shape[:axis]), shape[axis], ops.Size(shape[axis+1:])
}
