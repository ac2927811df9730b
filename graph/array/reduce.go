package array

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// Sum adds up x along some axes, or along all if none is given. Like the other reductions, it
// removes those axes. [ExpandDims] puts them back, as NumPy's keepdims does.
func Sum(x *G.Node, axes ...int) *G.Node { return op.Sum.Along(x, reducedAxes(x, axes)) }

// Mean is like [Sum], for the mean.
func Mean(x *G.Node, axes ...int) *G.Node {
	return Div(Sum(x, axes...), op.Count(x, reducedAxes(x, axes)))
}

// Max is like [Sum], for the largest element. A tie shares the gradient evenly.
func Max(x *G.Node, axes ...int) *G.Node { return op.Max.Along(x, reducedAxes(x, axes)) }

// Min is like [Max], for the smallest element.
func Min(x *G.Node, axes ...int) *G.Node { return Neg(Max(Neg(x), axes...)) }

// LogSumExp is like [Sum], for log Σ eˣ. It does not overflow.
func LogSumExp(x *G.Node, axes ...int) *G.Node { return op.LogSumExp.Along(x, reducedAxes(x, axes)) }

// Prod is like [Sum], for the product. Its derivatives are right where a factor is 0.
func Prod(x *G.Node, axes ...int) *G.Node {
	axes = reducedAxes(x, axes)
	for _, axis := range axes { // multiply halves until one is left
		var odd G.Nodes
		for n := x.Shape()[axis]; n > 1; n /= 2 {
			if n%2 == 1 {
				odd = append(odd, Slice(x, axis, n-1, n))
			}
			x = Mul(Slice(x, axis, 0, n/2), Slice(x, axis, n/2, n/2*2))
		}
		for _, factor := range odd {
			x = Mul(x, factor)
		}
	}
	return op.Reshaped(x, tensors.Without(x.Shape(), axes))
}

// Var is like [Sum], for the variance. Before the axes comes ddof: it divides by the number of
// elements less that, which is 0 by default in NumPy and 1 in PyTorch.
func Var(x *G.Node, ddof float64, axes ...int) *G.Node {
	along := reducedAxes(x, axes)
	if count := tensors.Size(x.Shape()) / tensors.Size(tensors.Without(x.Shape(), along)); !(ddof <= float64(count)) {
		op.Refuse("ddof is %v, and the shape %v has only %d elements along those axes: make it 0 or 1", ddof, x.Shape(), count)
	}
	squares := Square(Sub(x, op.Restored(Mean(x, axes...), x, along)))
	if ddof == 0 {
		return Mean(squares, axes...)
	}
	return Div(Sum(squares, axes...), Sub(op.Count(x, along), ddof))
}

// Std returns the root of [Var]. Where it is 0, so is its gradient.
func Std(x *G.Node, ddof float64, axes ...int) *G.Node { return op.Root.Of(Var(x, ddof, axes...)) }

// Norm is like [Sum], for (Σ |x|ᵖ)^(1/p). The order p is positive, and may be infinite. Where a
// norm of order 1 or more is 0, so is its gradient. It has no second derivative there, and gets a finite one.
func Norm(x *G.Node, p float64, axes ...int) *G.Node {
	switch {
	case !(p > 0):
		op.Refuse("the order is %v: make it positive, such as 1, 2 or math.Inf(1)", p)
	case p == 1:
		return Sum(Abs(x), axes...)
	case p == 2:
		return op.Root.Of(Sum(Square(x), axes...))
	case math.IsInf(p, 1):
		return Max(Abs(x), axes...)
	}
	powers := Sum(Pow(Abs(x), p), axes...)
	isZero := Equal(powers, 0)
	return Sub(Pow(Add(powers, isZero), 1/p), isZero) // the root of 0 has no slope
}
