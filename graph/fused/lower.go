package fused

import (
	"cmp"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/kernel"
)

// A lowering translates gorgonia's nodes into values. It starts from the
// outputs, so the gradients that nobody asked for are never visited.
type lowering struct {
	algebra
	options
	values map[*G.Node]*value
}

// lower returns n as a matrix if its op has a kernel, and otherwise as a
// gorgonia value. A matrix may have one row or column where n repeats it.
func (l *lowering) lower(n *G.Node) *value {
	if l.values[n] != nil {
		return l.values[n]
	}
	var v *value
	op := node.Decode(n)
	switch {
	case l.substitutes[n] != nil:
		v = l.lower(l.substitutes[n])
	case op.Kind == node.Number && isMatrix(n):
		v = l.number(op.Number)
	case op.Kind == node.Input:
		v = &value{recipe: recipe{kind: input}, node: n, invariant: slices.Contains(l.fixed, n)}
	case op.Kind == node.Constant || op.Kind == node.Number:
		v = &value{recipe: recipe{kind: input}, node: n, invariant: true}
	case isMatrix(n) && !slices.ContainsFunc(op.Operands, func(arg *G.Node) bool { return !isMatrix(arg) }):
		v = l.translate(n, op)
	}
	if v == nil {
		v = &value{recipe: recipe{kind: call}, node: n} // never invariant: the op may be random
		for _, arg := range op.Operands {
			v.args = append(v.args, l.boxed(arg))
		}
	}
	l.values[n] = v
	return v
}

// matrix returns n as a matrix that may have a lone row or column to repeat.
func (l *lowering) matrix(n *G.Node) *value {
	v := l.lower(n)
	if v.kind != input && v.kind != call {
		return v
	}
	rows, cols := dims(v.node) // which is not n if it is a substitute
	return l.transpose(l.make(recipe{kind: unbox, rows: cols, cols: rows, a: v}))
}

// full returns n as a matrix of its own size.
func (l *lowering) full(n *G.Node) *value {
	rows, cols := dims(n)
	return l.expand(l.matrix(n), rows, cols)
}

// boxed returns n as a gorgonia value.
func (l *lowering) boxed(n *G.Node) *value {
	if v := l.lower(n); v.kind == input || v.kind == call {
		return v
	}
	return l.result(n)
}

// result is like boxed, but gives a matrix exactly n's shape, which op.Do does not.
func (l *lowering) result(n *G.Node) *value {
	if !isMatrix(n) {
		return l.lower(n)
	}
	v := l.full(n)
	if min(v.rows, v.cols) > 1 {
		v = l.transpose(v)
	}
	return &value{recipe: recipe{kind: box, a: v}, node: n, invariant: v.invariant}
}

// translate returns nil for an op, or a use of one, that has no kernel.
func (l *lowering) translate(n *G.Node, op node.Op) *value {
	switch args := op.Operands; op.Kind {
	case node.Unary:
		return l.unary(op)
	case node.Binary:
		return l.binary(n, op)
	case node.MatMul, node.Dot, node.Outer:
		return l.shaped(n, l.product(op))
	case node.Sum:
		return l.shaped(n, reduce(op.Axes, l.full(args[0]), l.sums, func(a *value) *value { return l.mul(a, l.ones(a.cols)) }))
	case node.Max:
		return l.shaped(n, reduce(op.Axes, l.full(args[0]), l.maxima, l.rowMaxima))
	case node.Size:
		return l.number(op.Number)
	case node.Repeat:
		rows, cols := dims(n)
		if r, c := dims(args[0]); (r == rows || r == 1) && (c == cols || c == 1) {
			return l.matrix(args[0])
		}
	case node.Reshape:
		rows, cols := dims(n)
		if r, c := dims(args[0]); r == rows && c == cols {
			return l.matrix(args[0])
		} else if r == cols && c == rows && min(r, c) == 1 {
			return l.transpose(l.matrix(args[0]))
		}
	case node.Take:
		return l.pick(take, n, op)
	case node.Spread:
		return l.pick(spread, n, op)
	case node.Transpose:
		if slices.Equal(op.Axes, []int{1, 0}) {
			return l.shaped(n, l.transpose(l.full(args[0])))
		}
	}
	return nil
}

// powers holds the unary ops that need no kernel of their own.
var powers = map[string]float64{"square": 2, "cube": 3, "inv": -1, "invSqrt": -0.5}

// kernelOf returns nil for a function that has none.
func kernelOf(op node.Op) *kernel.Op { return cmp.Or(op.Kernel, kernel.Lookup(op.Function)) }

func (l *lowering) unary(op node.Op) *value {
	x := l.matrix(op.Operands[0])
	if p, ok := powers[op.Function]; ok {
		return l.power(x, p)
	}
	if op.Function == "neg" {
		return l.apply(times, x, l.number(-1))
	}
	if k := kernelOf(op); k != nil {
		return l.apply(k, x, nil)
	}
	return nil
}

func (l *lowering) binary(n *G.Node, op node.Op) *value {
	if op.Function == "gate" { // it changes only a gradient
		return l.matrix(op.Operands[1])
	}
	k := kernelOf(op)
	rows, cols := dims(n)
	for _, arg := range op.Operands {
		if r, c := dims(arg); k == nil || r*c > 1 && (r != rows || c != cols) {
			return nil
		}
	}
	a, b := l.matrix(op.Operands[0]), l.matrix(op.Operands[1])
	if p, ok := b.known(); ok && op.Function == "^" {
		if v := l.power(a, p); v != nil {
			return v
		}
	}
	return l.apply(k, a, b)
}

// pick lowers a take or a spread. Of columns, it stays within a tile.
func (l *lowering) pick(kind kind, n *G.Node, op node.Op) *value {
	rows, cols := dims(n)
	a := l.full(op.Operands[0])
	if op.Axes[0] == 1 {
		return l.make(recipe{kind: kind, rows: rows, cols: cols, a: a, columns: &op.Indices})
	}
	return l.transpose(l.make(recipe{kind: kind, rows: cols, cols: rows, a: l.transpose(a), columns: &op.Indices}))
}

func (l *lowering) product(op node.Op) *value {
	a, b := l.factor(op.Operands[0]), l.factor(op.Operands[1])
	if op.Kind == node.Outer || op.Transposed[1] {
		b = l.transpose(b)
	}
	switch transposed := op.Kind == node.Dot || op.Transposed[0]; {
	case transposed && a.rows == b.rows:
		return l.dots(a, b)
	case !transposed && a.cols == b.rows:
		return l.mul(a, b)
	}
	return nil
}

// factor is like full, but any vector counts as a column.
func (l *lowering) factor(n *G.Node) *value {
	v := l.full(n)
	if n.IsVector() && v.rows == 1 {
		return l.transpose(v)
	}
	return v
}

func reduce(axes []int, a *value, down, across func(*value) *value) *value {
	switch {
	case slices.Equal(axes, []int{0}):
		return down(a)
	case slices.Equal(axes, []int{1}):
		return across(a)
	case slices.Equal(axes, []int{0, 1}), slices.Equal(axes, []int{1, 0}):
		return down(across(a))
	}
	return nil
}

// shaped turns a vector the way that n has it. It returns nil if v is not n's size.
func (l *lowering) shaped(n *G.Node, v *value) *value {
	switch rows, cols := dims(n); {
	case v == nil || v.rows == rows && v.cols == cols:
		return v
	case v.rows == cols && v.cols == rows && min(rows, cols) == 1:
		return l.transpose(v)
	}
	return nil
}

func isMatrix(n *G.Node) bool {
	rows, cols := dims(n)
	return n.Dtype() == tensor.Float64 && len(node.Shape(n)) <= 2 && rows*cols > 0
}

// dims returns n's size as a matrix, a vector being a column.
func dims(n *G.Node) (rows, cols int) {
	shape := [2]int{1, 1}
	copy(shape[:], node.Shape(n))
	return shape[0], shape[1]
}
