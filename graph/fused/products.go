package fused

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
)

// lowerProduct returns nil if the shapes do not fit.
func (l *lowering) lowerProduct(n *G.Node, op node.Op) *sum {
	const batch, rows, cols, depth = 0, 1, 2, 3
	transposed := [...]bool{op.Transposed[0] || op.Kind == node.Dot, op.Transposed[1] || op.Kind == node.Outer}
	order := [...][]int{{batch, rows, depth}, {batch, depth, cols}}
	loops := grid(0, 0, 0, 0)
	for i, x := range op.Operands {
		if transposed[i] {
			slices.Reverse(order[i][1:])
		}
		for j, length := range matrices(x, op.Kind) {
			if old := loops[order[i][j]].size; old != 0 && old != length {
				return nil
			}
			loops[order[i][j]].size = length
		}
	}
	loops.spanning(result, batch, rows, cols).spanning(left, order[0]...).spanning(right, order[1]...)
	if loops.touched(result) != size(n) {
		return nil
	}
	return l.multiply(loops, l.view(op.Operands[0]), l.view(op.Operands[1]))
}

// matrices returns the number of matrices in a factor, and their rows and columns. A
// vector is a column.
func matrices(x *G.Node, kind node.Kind) [3]int {
	shape := node.Shape(x)
	if len(shape) < 2 || x.IsVector() || kind == node.Dot || kind == node.Outer {
		return [...]int{1, size(x), 1}
	}
	batch, rows, cols := around(shape, len(shape)-2)
	return [...]int{batch, rows, cols}
}

// lowerReduction returns nil if the axes are not the operand's.
func (l *lowering) lowerReduction(n *G.Node, op node.Op) *sum {
	loops := grid(node.Shape(op.Operands[0])...)
	var kept []int
	for i := range loops {
		if !slices.Contains(op.Axes, i) {
			kept = append(kept, i)
		}
	}
	switch loops.spanning(result, kept...); {
	case loops.touched(result) != size(n):
		return nil
	case op.Kind == node.Max:
		return l.maximum(loops, l.view(op.Operands[0]))
	}
	return l.total(loops, l.view(op.Operands[0]))
}
