package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// A build makes a node from those of its operands, by way of package array.
type build func(operands ...*G.Node) *G.Node

// derived returns the primitive that f makes of the operands. Its numbers come from the same
// function, applied to nodes that are in no graph.
func (b *builder) derived(s shape, f build, operands ...*expr) *expr {
	var inputs G.Nodes
	var result *G.Node
	compute := func(values ...[]float64) []float64 {
		if result == nil {
			inputs = each(operands, (*expr).standIn)
			result = f(inputs...)
		}
		known := map[*G.Node][]float64{}
		for i, n := range inputs {
			known[n] = values[i]
		}
		return op.Evaluate(result, known)
	}
	return b.primitive(expr{shape: s, compute: compute, emit: func(_ *emitter, nodes ...*G.Node) *G.Node { return f(nodes...) }}, operands...)
}

// standIn returns a node that is in no graph, and has e's shape or is its number.
func (e *expr) standIn() *G.Node {
	input := op.Input(e.shape.lengths(), G.Float64, nil)
	if e.number != nil {
		return op.Number(input, *e.number)
	}
	return input
}

// onEach is like derived, for a function of each element. The operands are known to fit together.
func (b *builder) onEach(f build, operands ...*expr) *expr {
	var s shape
	for _, x := range operands {
		var ok bool
		if s, ok = broadcast(s, x.shape); !ok { // a size without a symbol has met two different ones
			panic(b.mismatch("", operands[0], x))
		}
	}
	return b.derived(s, func(nodes ...*G.Node) *G.Node {
		stretched := slices.Clone(nodes)
		for i, x := range operands {
			if len(x.shape) > 0 {
				stretched[i] = x.shape.stretch(nodes[i], s)
			}
		}
		return f(stretched...)
	}, operands...)
}

// stretch repeats a node of the shape s to fill another. It goes by the symbols, so the graph
// has the same ops if N, d or K happens to be 1.
func (s shape) stretch(n *G.Node, to shape) *G.Node {
	var axes []int
	for axis, size := range s.padded(len(to)) {
		if axis < len(to)-len(s) || size == unit && to[axis] != unit {
			axes = append(axes, axis)
		}
	}
	return op.Stretched(n, to.lengths(), axes)
}

// apply is like onEach, for a kind from the table of ops.
func (b *builder) apply(kind *op.Kind, operands ...*expr) *expr {
	e := b.onEach(kind.Of, operands...)
	e.differentiable = false
	for i, x := range operands {
		e.differentiable = e.differentiable || x.differentiable && kind.Passes(i)
	}
	e.fragile = kind.Derive != nil && (e.fragile || !kind.Finite)
	return e
}

// fromTable returns the function for a kind that has a signature.
func fromTable(kind *op.Kind) function {
	if kind.Kernel != nil {
		return function{kind.Signature, func(b *builder, x ...*expr) *expr { return b.apply(kind, x...) }, true}
	}
	return function{signature: kind.Signature, define: func(b *builder, args ...*expr) *expr {
		x, axis := args[0], 0
		if args[1].isNone() {
			x = b.call("ravel", x)
		} else {
			axis = b.axis(x, args[1])
		}
		e := b.within(kind, x, []int{axis})
		e.stored = axis == 0
		return e
	}}
}

// within returns the primitive for a kind that works along some axes of x, and keeps its shape.
func (b *builder) within(kind *op.Kind, x *expr, axes []int) *expr {
	e := b.derived(x.shape, func(n ...*G.Node) *G.Node { return kind.Within(n[0], axes) }, x)
	e.fragile = e.fragile || !kind.Finite
	return e
}

// fromArray returns the function for one of package array's on each element.
func fromArray(f func(*G.Node) *G.Node, finite bool) function {
	return function{"x", func(b *builder, x ...*expr) *expr {
		e := b.onEach(func(n ...*G.Node) *G.Node { return f(n[0]) }, x...)
		e.fragile = e.fragile || !finite
		return e
	}, true}
}

// marked returns what stands for e, with other facts. It is a function's whole result.
func marked(e *expr, mark func(*facts)) *expr {
	changed := *e
	changed.function, changed.args, changed.body = "", nil, e
	mark(&changed.facts)
	return &changed
}

// asBoolean returns e as True and False if the condition holds, and else as numbers.
func asBoolean(e *expr, condition bool) *expr {
	return marked(e, func(f *facts) { f.boolean = condition })
}

// writtenForEach is like [written], for a function of each element of x.
func writtenForEach(formula string) function {
	f := written("x", formula)
	f.elementwise = true
	return f
}
