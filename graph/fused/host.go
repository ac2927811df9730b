package fused

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
)

// This file holds the values that steps give: gorgonia's own, and generated numbers.

// input returns a leaf of the graph.
func (l *lowering) input(n *G.Node, invariant bool) view {
	v := l.hosted(size(n), func(v *value) step { return l.fetch(v, n.Value) })
	v.node, v.invariant = n, invariant
	return whole(v)
}

// constant returns the numbers that a tensor has at each run.
func (l *lowering) constant(t G.Value) view {
	v := l.hosted(t.Size(), func(v *value) step { return l.fetch(v, func() G.Value { return t }) })
	v.borrowed = true
	return whole(v)
}

// generated returns numbers that a function gives afresh in each run.
func (b *builder) generated(size int, each func(i int) float64) view {
	return whole(b.hosted(size, func(v *value) step { return b.generate(v, each) }))
}

// call returns what n's own op gives. It is never invariant: the op may be random.
func (l *lowering) call(n *G.Node) *value {
	if l.calls[n] != nil {
		return l.calls[n]
	}
	var operands []*value
	for _, x := range node.Operands(n) {
		operands = append(operands, l.boxed(x))
	}
	v := l.hosted(size(n), func(v *value) step {
		var outcome G.Value
		fetch := l.fetch(v, func() G.Value { return outcome })
		return func() (err error) {
			if outcome, err = do(n, operands); err != nil {
				return fmt.Errorf("op %v: %w", n.Op(), err)
			}
			return fetch()
		}
	}, operands...)
	v.node, l.calls[n] = n, v
	return v
}

var errIop = errors.New("it takes a gorgonia.Iop to write into, and this machine gives a custom op copies: compute that value by an op of its own")

func do(n *G.Node, operands []*value) (outcome G.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	custom, args := node.IsCustom(n), make([]G.Value, len(operands))
	for i, x := range operands {
		if args[i] = x.boxed; !custom {
			continue
		}
		if _, ok := node.Operands(n)[i].Op().(G.Iop); ok {
			return nil, errIop
		}
		if args[i], err = G.CloneValue(x.boxed); err != nil { // it may write into them
			return nil, err
		}
	}
	return n.Op().Do(args...)
}

// boxed returns n as a gorgonia value, which may be an input's own.
func (l *lowering) boxed(n *G.Node) *value {
	switch v := l.lower(n).of; {
	case v != nil && v.node == n:
		return v
	case n.Dtype() == G.Int: // floats may not hold it exactly
		return l.call(n)
	}
	return l.box(l.view(n), node.Shape(n), n.Dtype())
}

// box returns x as a gorgonia value in the machine's own memory.
func (b *builder) box(x view, shape []int, dtype tensor.Dtype) *value {
	numbers := b.dense(x).of
	if !numbers.computed() {
		numbers = b.shared(b.copyOf(x))
	}
	if numbers.borrowed { // it is a gradient, and so the solver's
		numbers = b.value(x.size(), b.copyOf(x))
	}
	v := b.hosted(x.size(), func(v *value) step { return b.wrap(v, numbers, shape, dtype) }, numbers)
	v.invariant, numbers.shown = numbers.invariant, true
	return v
}

// rowMajor returns v, or a copy if its numbers do not lie row by row in its memory:
// much of gorgonia ignores strides.
func rowMajor(v G.Value) G.Value {
	t, ok := v.(*tensor.Dense)
	switch {
	case !ok || isRowMajor(t):
		return v
	case t.IsMaterializable() && !t.DataOrder().IsColMajor():
		return t.Materialize()
	}
	ordered, it := tensor.New(tensor.Of(t.Dtype()), tensor.WithShape(t.Shape()...)), t.Iterator()
	for to := range t.Size() {
		from, _ := it.Next()
		ordered.Set(to, t.Get(from))
	}
	return ordered
}

func isRowMajor(t *tensor.Dense) bool {
	shape, strides, size := t.Shape(), t.Strides(), 1
	for i, length := range slices.Backward(shape) {
		if len(strides) == len(shape) && length > 1 && strides[i] != size {
			return false
		}
		size *= length
	}
	return size == 1 || t.DataSize() == size
}
