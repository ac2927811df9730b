package array_test

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

// These cases have twins in testdata/pytorch.py, which must ask for their inputs in the same order.

// An expression asks for its inputs, and returns what it makes of them.
type expression func(in *inputs) *G.Node

func unary(f func(*G.Node) *G.Node) expression {
	return func(in *inputs) *G.Node { return f(in.x(2, 3)) }
}

func unaryAt(f func(*G.Node) *G.Node, numbers ...float64) expression {
	return func(in *inputs) *G.Node { return f(in.given(numbers, len(numbers))) }
}

// flat adds x to a function that has no slope, since G.Grad refuses an input that nothing reaches.
func flat(f func(*G.Node) *G.Node) expression {
	return unaryAt(func(x *G.Node) *G.Node { return array.Add(f(x), x) }, -1.5, -1, -0.25, 0, 0.25, 1, 1.5)
}

// condition is like flat, for each pair of -1, 0 and 2.
func condition(f func(a, b *G.Node) *G.Node) expression {
	return func(in *inputs) *G.Node {
		a, b := in.given([]float64{-1, 0, 2}, 3, 1), in.given([]float64{-1, 0, 2}, 3)
		return array.Add(f(a, b), array.Mul(a, b))
	}
}

func einsum(subscripts string, shapes ...[]int) expression {
	return func(in *inputs) *G.Node {
		var operands G.Nodes
		for _, shape := range shapes {
			operands = append(operands, in.x(shape...))
		}
		return array.Einsum(subscripts, operands...)
	}
}

func list(numbers ...int) []int { return numbers }

var cases = map[string]expression{
	// Arithmetic.
	"Add of scalars":               func(in *inputs) *G.Node { return array.Add(in.x(), in.x()) },
	"Add of a scalar and a matrix": func(in *inputs) *G.Node { return array.Add(in.x(), in.x(2, 3)) },
	"Add that broadcasts both":     func(in *inputs) *G.Node { return array.Add(in.x(2, 1, 3), in.x(2, 1)) },
	"Add of a column and a vector": func(in *inputs) *G.Node { return array.Add(in.x(3, 1), in.x(3)) },
	"Add of single elements":       func(in *inputs) *G.Node { return array.Add(in.x(1), in.x(1, 1, 1)) },
	"Add of numbers":               func(in *inputs) *G.Node { return array.Add(2, array.Add(in.x(3), 0.25)) },
	"Sub of rank 4":                func(in *inputs) *G.Node { return array.Sub(in.x(2, 1, 3, 1), in.x(1, 2, 1, 2)) },
	"Sub of numbers":               func(in *inputs) *G.Node { return array.Sub(0.5, array.Sub(in.x(1, 3), 2)) },
	"Mul that broadcasts both":     func(in *inputs) *G.Node { return array.Mul(in.x(3), in.x(2, 2, 1)) },
	"Mul by a scalar":              func(in *inputs) *G.Node { return array.Mul(in.x(2, 1), in.x()) },
	"Mul of a node by itself":      unary(func(x *G.Node) *G.Node { return array.Mul(x, x) }),
	"Div that broadcasts both":     func(in *inputs) *G.Node { return array.Div(in.x(2, 1), in.positive(1, 3)) },
	"Div of numbers":               func(in *inputs) *G.Node { return array.Div(array.Div(3, in.positive(3)), 2.5) },
	"Neg":                          unary(array.Neg),
	"Pow that broadcasts both":     func(in *inputs) *G.Node { return array.Pow(in.positive(2, 1), in.x(3)) },
	"Pow of a number":              func(in *inputs) *G.Node { return array.Pow(2, in.x(3)) },
	"Pow with whole exponents": func(in *inputs) *G.Node {
		x := in.x(3)
		return array.Stack(0, array.Pow(x, 1), array.Pow(x, 2), array.Pow(x, 3), array.Pow(x, 4), array.Pow(x, 7))
	},
	"Pow with other exponents": func(in *inputs) *G.Node {
		x := in.positive(3)
		return array.Stack(0, array.Pow(x, 0.5), array.Pow(x, -0.5), array.Pow(x, -1), array.Pow(x, -2), array.Pow(x, 1.7))
	},
	"Pow with exponent 0 at 0": unaryAt(func(x *G.Node) *G.Node { return array.Pow(x, 0) }, 0, -1, 2),
	"Pow with an array of exponents at 0": func(in *inputs) *G.Node {
		x := in.given([]float64{0, -2}, 2, 1)
		return array.Pow(x, array.Arange(x, 4))
	},
	"Pow of 0": func(in *inputs) *G.Node { return array.Pow(0, in.positive(3)) },
	"Square":   unary(array.Square),
	"Sqrt":     func(in *inputs) *G.Node { return array.Sqrt(in.positive(2, 3)) },
	"Abs":      unaryAt(array.Abs, -2, 0, 0.5),
	"Sign":     flat(array.Sign),
	"Floor":    flat(array.Floor),
	"Ceil":     flat(array.Ceil),

	// Angles.
	"Sin":     unary(array.Sin),
	"Cos":     unary(array.Cos),
	"Tan":     unary(array.Tan),
	"Asin":    unary(array.Asin),
	"Acos":    unary(array.Acos),
	"Atan":    unary(array.Atan),
	"Sinh":    unary(array.Sinh),
	"Cosh":    unary(array.Cosh),
	"Tanh":    unaryAt(array.Tanh, -800, -0.5, 0, 2, 800),
	"Asinh":   unary(array.Asinh),
	"Atanh":   unary(array.Atanh),
	"LogCosh": unaryAt(array.LogCosh, -100, -0.5, 0, 2, 19, 21),

	// Exponentials and special functions.
	"Exp":                                unary(array.Exp),
	"Exp of a scalar":                    func(in *inputs) *G.Node { return array.Exp(in.x()) },
	"Expm1":                              unary(array.Expm1),
	"Expm1 of small numbers":             func(in *inputs) *G.Node { return array.Mul(array.Expm1(array.Mul(in.x(3), 1e-12)), 1e12) },
	"Log":                                func(in *inputs) *G.Node { return array.Log(in.positive(2, 3)) },
	"Log1p":                              unary(array.Log1p),
	"Log1p of small numbers":             func(in *inputs) *G.Node { return array.Mul(array.Log1p(array.Mul(in.x(3), 1e-12)), 1e12) },
	"Log2":                               func(in *inputs) *G.Node { return array.Log2(in.positive(3)) },
	"Log10":                              func(in *inputs) *G.Node { return array.Log10(in.positive(3)) },
	"Sigmoid":                            unaryAt(array.Sigmoid, -800, -0.5, 0, 2, 800),
	"Softplus":                           unaryAt(array.Softplus, -800, -0.5, 0, 2, 800),
	"LogSigmoid":                         unaryAt(array.LogSigmoid, -800, -0.5, 0, 2, 800),
	"LogAddExp that broadcasts both":     func(in *inputs) *G.Node { return array.LogAddExp(in.x(2, 1), in.x(3)) },
	"LogAddExp with a tie and far apart": unaryAt(func(x *G.Node) *G.Node { return array.LogAddExp(2, x) }, -100, 2, 100),
	"Softmax on the first axis":          func(in *inputs) *G.Node { return array.Softmax(in.x(3, 2), 0) },
	"Softmax on a middle axis":           func(in *inputs) *G.Node { return array.Softmax(in.x(2, 3, 2), -2) },
	"Softmax on an axis of length 1":     func(in *inputs) *G.Node { return array.Softmax(in.x(3, 1), 1) },
	"Softmax of large numbers":           func(in *inputs) *G.Node { return array.Softmax(in.given([]float64{800, 801, -800}, 3), 0) },
	"LogSoftmax on the last axis":        func(in *inputs) *G.Node { return array.LogSoftmax(in.x(2, 1, 3), -1) },
	"LogSoftmax on the first axis":       func(in *inputs) *G.Node { return array.LogSoftmax(in.x(3, 2), 0) },
	"LogSoftmax of large numbers":        func(in *inputs) *G.Node { return array.LogSoftmax(in.given([]float64{800, 801, 700}, 3), 0) },
	"Erf":                                unary(array.Erf),
	"Erfc":                               unary(array.Erfc),
	"Erfc of a large number":             func(in *inputs) *G.Node { return array.Log(array.Erfc(in.given([]float64{6}, 1))) },
	"Gammaln":                            unaryAt(array.Gammaln, 0.25, 1, 2, 3.5, 12),
	"Gammaln of negative numbers":        unaryAt(array.Gammaln, -0.5, -1.25, -2.75, -10.375),
	"Digamma":                            unaryAt(array.Digamma, 0.25, 1, 3.5, 40, -0.375, -2.75),

	// Conditions and choices.
	"Less":                           condition(array.Less),
	"LessEqual":                      condition(array.LessEqual),
	"Greater":                        condition(array.Greater),
	"GreaterEqual":                   condition(array.GreaterEqual),
	"Equal":                          condition(array.Equal),
	"NotEqual":                       condition(array.NotEqual),
	"And":                            condition(array.And),
	"Or":                             condition(array.Or),
	"Not":                            flat(array.Not),
	"Or of comparisons with numbers": flat(func(x *G.Node) *G.Node { return array.Or(array.Less(x, -1), array.LessEqual(0.25, x)) }),
	"Where that broadcasts all three": func(in *inputs) *G.Node {
		a := in.x(2, 1, 1)
		return array.Where(array.Greater(a, 0), array.Mul(a, in.x(3)), in.x(2, 1))
	},
	"Where between numbers":        flat(func(x *G.Node) *G.Node { return array.Where(x, 2, -0.5) }),
	"Where beside a NaN":           unary(func(x *G.Node) *G.Node { return array.Where(array.Greater(x, 0), array.Log(x), x) }),
	"Maximum that broadcasts both": func(in *inputs) *G.Node { return array.Maximum(in.x(2, 1), in.x(3)) },
	"Maximum with ties":            condition(array.Maximum),
	"Maximum with a number":        flat(func(x *G.Node) *G.Node { return array.Maximum(0, x) }),
	"Minimum that broadcasts both": func(in *inputs) *G.Node { return array.Minimum(in.x(3), in.x(2, 1)) },
	"Minimum with ties":            condition(array.Minimum),
	"Clip between arrays": func(in *inputs) *G.Node {
		return array.Clip(in.x(2, 3), array.Neg(array.Square(in.x(3))), array.Square(in.x(2, 1)))
	},
	"Clip at its bounds": flat(func(x *G.Node) *G.Node { return array.Clip(x, -1, 0.25) }),
	"ReLU":               unaryAt(array.ReLU, -2, 0, 0.5),

	// Constants.
	"Constant": func(in *inputs) *G.Node {
		x := in.x(3)
		return array.Mul(x, array.Constant(x, []float64{1, -2, 0.5, 3, 0, -1}, 2, 3))
	},
	"Constant vectors that look alike": func(in *inputs) *G.Node {
		x := in.x(2)
		return array.Add(array.Mul(x, array.Constant(x, []float64{1, 2})), array.Constant(x, []float64{1, 2.000001}))
	},
	"Full": func(in *inputs) *G.Node {
		x := in.x(3)
		return array.Add(array.Mul(x, array.Full(x, 1.5, 2, 1)), array.Full(x, 2))
	},
	"Arange": func(in *inputs) *G.Node {
		x := in.x(2, 1)
		return array.Mul(x, array.Arange(x, 3))
	},
	"Eye": func(in *inputs) *G.Node {
		x := in.x(3)
		return array.Add(x, array.Concat(0, array.Eye(x, 2, 3), array.Eye(x, 4, 3)))
	},
	"OneHot":             func(in *inputs) *G.Node { return array.Mul(in.x(3), array.OneHot(in.ids(3, 2, 2), 3)) },
	"OneHot of a scalar": func(in *inputs) *G.Node { return array.Mul(in.x(3), array.OneHot(in.ids(3), 3)) },
	"OneHot out of range": func(in *inputs) *G.Node {
		x := in.x(2)
		return array.Add(x, array.OneHot(array.Constant(x, []float64{-1, 1, 2}), 2))
	},

	// Reductions.
	"Sum of all":                       func(in *inputs) *G.Node { return array.Sum(in.x(2, 3)) },
	"Sum of a scalar":                  func(in *inputs) *G.Node { return array.Sum(in.x()) },
	"Sum on the first axis":            func(in *inputs) *G.Node { return array.Sum(in.x(3, 2), 0) },
	"Sum on an axis of length 1":       func(in *inputs) *G.Node { return array.Sum(in.x(2, 1, 3), 1) },
	"Sum that leaves axes of length 1": func(in *inputs) *G.Node { return array.Sum(in.x(1, 3, 1), -2) },
	"Sum on axes apart":                func(in *inputs) *G.Node { return array.Sum(in.x(2, 2, 3, 2), -1, 1) },
	"Mean of all":                      func(in *inputs) *G.Node { return array.Mean(in.x(2, 3)) },
	"Mean of a scalar":                 func(in *inputs) *G.Node { return array.Mean(in.x()) },
	"Mean on axes apart":               func(in *inputs) *G.Node { return array.Mean(in.x(2, 2, 3), 0, -1) },
	"Max of all":                       func(in *inputs) *G.Node { return array.Max(in.x(2, 3)) },
	"Max on a middle axis":             func(in *inputs) *G.Node { return array.Max(in.x(2, 3, 2), 1) },
	"Max on an axis of length 1":       func(in *inputs) *G.Node { return array.Max(in.x(3, 1), -1) },
	"Max with ties":                    func(in *inputs) *G.Node { return array.Max(in.tied(3, 4), -1) },
	"Max with ties on axes apart":      func(in *inputs) *G.Node { return array.Max(in.tied(2, 2, 3), 0, 2) },
	"Min on axes apart":                func(in *inputs) *G.Node { return array.Min(in.x(2, 2, 1, 2), -1, 0) },
	"Min with ties":                    func(in *inputs) *G.Node { return array.Min(in.tied(4, 3), 0) },
	"LogSumExp of all":                 func(in *inputs) *G.Node { return array.LogSumExp(in.x(2, 3)) },
	"LogSumExp of a scalar":            func(in *inputs) *G.Node { return array.LogSumExp(in.x()) },
	"LogSumExp on axes apart":          func(in *inputs) *G.Node { return array.LogSumExp(in.x(2, 3, 2), 0, -1) },
	"LogSumExp of large numbers": func(in *inputs) *G.Node {
		return array.Sub(array.LogSumExp(in.given([]float64{800, 801, -800}, 3)), 800)
	},
	"Prod of all":          func(in *inputs) *G.Node { return array.Prod(in.x(7)) },
	"Prod of a scalar":     func(in *inputs) *G.Node { return array.Prod(in.x()) },
	"Prod on several axes": func(in *inputs) *G.Node { return array.Prod(in.x(2, 2, 1, 3), 0, 2, -1) },
	"Prod with zeros": func(in *inputs) *G.Node {
		return array.Prod(in.given([]float64{2, 0, 3, 0, -1, 0, 0, 0, 0, 1, 2, -1}, 4, 3), 1)
	},
	"Var of all":                               func(in *inputs) *G.Node { return array.Var(in.x(2, 3), 0) },
	"Var on axes apart":                        func(in *inputs) *G.Node { return array.Var(in.x(2, 2, 3), 1, -1, 0) },
	"Var on an axis of length 1":               func(in *inputs) *G.Node { return array.Var(in.x(2, 1), 0, 1) },
	"Std":                                      func(in *inputs) *G.Node { return array.Std(in.x(3, 2), 1, 0) },
	"Std of equal numbers":                     func(in *inputs) *G.Node { return array.Std(in.given([]float64{2, 2, 1, 3}, 2, 2), 0, 1) },
	"Norm of order 1":                          func(in *inputs) *G.Node { return array.Norm(in.x(2, 3), 1, -1) },
	"Norm of order 2":                          func(in *inputs) *G.Node { return array.Norm(in.x(2, 2, 2), 2, 0, 2) },
	"Norm of order 3":                          func(in *inputs) *G.Node { return array.Norm(in.x(2, 3), 3) },
	"Norm of order one half":                   func(in *inputs) *G.Node { return array.Norm(in.x(2, 3), 0.5, 0) },
	"Norm of infinite order":                   func(in *inputs) *G.Node { return array.Norm(in.x(2, 3), math.Inf(1), 1) },
	"Norm of order 1 at 0":                     func(in *inputs) *G.Node { return array.Norm(in.given([]float64{0, 0, 0, -2}, 2, 2), 1, 1) },
	"Norm of order 2 at 0":                     func(in *inputs) *G.Node { return array.Norm(in.given([]float64{0, 0, 0, -2}, 2, 2), 2, 1) },
	"Norm of infinite order at 0 and at a tie": func(in *inputs) *G.Node { return array.Norm(in.given([]float64{0, 0, 2, -2}, 2, 2), math.Inf(1), 1) },
	"CumSum of a vector":                       func(in *inputs) *G.Node { return array.CumSum(in.x(11), 0) },
	"CumSum of one element":                    func(in *inputs) *G.Node { return array.CumSum(in.x(1), 0) },
	"CumSum on an odd first axis":              func(in *inputs) *G.Node { return array.CumSum(in.x(3, 2, 2), 0) },
	"CumSum on an even first axis":             func(in *inputs) *G.Node { return array.CumSum(in.x(4, 2), -2) },
	"CumSum on a first axis of length 1":       func(in *inputs) *G.Node { return array.CumSum(in.x(1, 3), 0) },
	"CumSum on an odd middle axis":             func(in *inputs) *G.Node { return array.CumSum(in.x(2, 5, 2), 1) },
	"CumSum on an even middle axis":            func(in *inputs) *G.Node { return array.CumSum(in.x(2, 2, 1, 2), 1) },
	"CumSum on a middle axis of length 1":      func(in *inputs) *G.Node { return array.CumSum(in.x(2, 1, 2), 1) },
	"CumSum on an odd last axis":               func(in *inputs) *G.Node { return array.CumSum(in.x(2, 1, 3), 2) },
	"CumSum on an even last axis":              func(in *inputs) *G.Node { return array.CumSum(in.x(2, 6), -1) },
	"CumSum on a last axis of length 1":        func(in *inputs) *G.Node { return array.CumSum(in.x(3, 1), -1) },

	// Shapes.
	"Reshape":                  func(in *inputs) *G.Node { return array.Reshape(in.x(2, 3, 2), 3, -1, 1) },
	"Reshape to a scalar":      func(in *inputs) *G.Node { return array.Reshape(in.x(1, 1)) },
	"Reshape of a scalar":      func(in *inputs) *G.Node { return array.Reshape(in.x(), 1, -1) },
	"Ravel of a transpose":     func(in *inputs) *G.Node { return array.Ravel(array.Transpose(in.x(2, 3))) },
	"ExpandDims":               func(in *inputs) *G.Node { return array.ExpandDims(in.x(2, 3), -1, 1) },
	"ExpandDims of a scalar":   func(in *inputs) *G.Node { return array.ExpandDims(in.x(), 0) },
	"Squeeze of all":           func(in *inputs) *G.Node { return array.Squeeze(in.x(1, 3, 1, 2)) },
	"Squeeze of some":          func(in *inputs) *G.Node { return array.Squeeze(in.x(1, 3, 1, 1), -1, 0) },
	"Transpose in reverse":     func(in *inputs) *G.Node { return array.Transpose(in.x(2, 3, 2)) },
	"Transpose in an order":    func(in *inputs) *G.Node { return array.Transpose(in.x(2, 3, 1, 2), 1, -1, 0, 2) },
	"Transpose of a column":    func(in *inputs) *G.Node { return array.Transpose(in.x(3, 1)) },
	"Transpose of a scalar":    func(in *inputs) *G.Node { return array.Transpose(in.x()) },
	"SwapAxes":                 func(in *inputs) *G.Node { return array.SwapAxes(in.x(2, 2, 3), -1, 0) },
	"SwapAxes of one axis":     func(in *inputs) *G.Node { return array.SwapAxes(in.x(2, 3), 1, -1) },
	"BroadcastTo":              func(in *inputs) *G.Node { return array.BroadcastTo(in.x(3, 1), 2, 3, 2) },
	"BroadcastTo of a scalar":  func(in *inputs) *G.Node { return array.BroadcastTo(in.x(), 2, 1) },
	"Concat on the first axis": func(in *inputs) *G.Node { return array.Concat(0, in.x(1, 2), in.x(2, 2)) },
	"Concat on a middle axis":  func(in *inputs) *G.Node { return array.Concat(-2, in.x(2, 1, 2), in.x(2, 2, 2)) },
	"Concat of one part":       func(in *inputs) *G.Node { return array.Concat(1, in.x(2, 2)) },
	"Concat of a part twice": func(in *inputs) *G.Node {
		a := in.x(2, 1)
		return array.Concat(1, a, in.x(2, 2), a)
	},
	"Stack of scalars":       func(in *inputs) *G.Node { return array.Stack(0, in.x(), in.x(), in.x()) },
	"Stack on the last axis": func(in *inputs) *G.Node { return array.Stack(-1, in.x(2, 2), in.x(2, 2)) },

	// Slices and padding.
	"Slice":                          func(in *inputs) *G.Node { return array.Slice(in.x(2, 4, 2), 1, 1, 3) },
	"Slice of one place":             func(in *inputs) *G.Node { return array.Slice(in.x(3, 2), 0, 1, 2) },
	"Slice from the end":             func(in *inputs) *G.Node { return array.Slice(in.x(2, 4), -1, -3, array.End) },
	"Slice with bounds out of range": func(in *inputs) *G.Node { return array.Slice(in.x(4), 0, -9, 9) },
	"Slice with bounds 256 apart": func(in *inputs) *G.Node {
		x := in.x(260)
		return array.Mul(array.Slice(x, 0, 0, 3), array.Slice(x, 0, 256, 259))
	},
	"SliceStep 1:6:2":             func(in *inputs) *G.Node { return array.SliceStep(in.x(7, 2), 0, 1, 6, 2) },
	"SliceStep 0:7:2":             func(in *inputs) *G.Node { return array.SliceStep(in.x(2, 7), 1, 0, 7, 2) },
	"SliceStep 0:7:2 of a vector": func(in *inputs) *G.Node { return array.SliceStep(in.x(8), 0, 0, 7, 2) },
	"SliceStep past the end":      func(in *inputs) *G.Node { return array.SliceStep(in.x(4), 0, 1, 4, 9) },
	"SliceStep with steps 256 apart": func(in *inputs) *G.Node {
		x := in.x(300)
		return array.Mul(array.SliceStep(x, 0, 1, 300, 257), array.SliceStep(x, 0, 1, 3, 1))
	},
	"SliceStep backwards":                 func(in *inputs) *G.Node { return array.SliceStep(in.x(2, 6, 2), -2, 5, 0, -2) },
	"SliceStep backwards to the start":    func(in *inputs) *G.Node { return array.SliceStep(in.x(7), 0, array.End, -array.End, -3) },
	"SliceStep backwards from beyond 256": func(in *inputs) *G.Node { return array.SliceStep(in.x(300), 0, -2, 256, -20) },
	"Flip of the first axis":              func(in *inputs) *G.Node { return array.Flip(in.x(3, 2), 0) },
	"Flip of the last axis":               func(in *inputs) *G.Node { return array.Flip(in.x(2, 1, 3), -1) },
	"Flip of an axis of length 1":         func(in *inputs) *G.Node { return array.Flip(in.x(2, 1), 1) },
	"Select":                              func(in *inputs) *G.Node { return array.Select(in.x(2, 3, 1), 1, -1) },
	"Select of a scalar":                  func(in *inputs) *G.Node { return array.Select(in.x(3), 0, 1) },
	"Take with repeats":                   func(in *inputs) *G.Node { return array.Take(in.x(2, 3), -1, 2, 0, -1, 2) },
	"Take of one place throughout":        func(in *inputs) *G.Node { return array.Take(in.x(3, 2), 0, 1, 1, 1) },
	"Pad of the first axis":               func(in *inputs) *G.Node { return array.Pad(in.x(2, 2), 0, 1, 2) },
	"Pad of a middle axis":                func(in *inputs) *G.Node { return array.Pad(in.x(2, 1, 2), -2, 0, 2) },
	"Pad of the last axis":                func(in *inputs) *G.Node { return array.Pad(in.x(2, 3), -1, 2, 0) },
	"Pad with nothing":                    func(in *inputs) *G.Node { return array.Pad(in.x(3), 0, 0, 0) },

	// Ids. There are mostly more of them than places, so some must repeat.
	"Gather on the first axis":      func(in *inputs) *G.Node { return array.Gather(in.x(3, 2, 2), 0, in.ids(3, 4)) },
	"Gather on a middle axis":       func(in *inputs) *G.Node { return array.Gather(in.x(2, 3, 2), 1, in.ids(3, 2, 2)) },
	"Gather on the last axis":       func(in *inputs) *G.Node { return array.Gather(in.x(2, 2, 3), -1, in.ids(3, 4)) },
	"Gather on an axis of length 1": func(in *inputs) *G.Node { return array.Gather(in.x(2, 1), 1, in.ids(1, 3)) },
	"Gather by a scalar":            func(in *inputs) *G.Node { return array.Gather(in.x(2, 3), 1, in.ids(3)) },
	"Gather by ints":                func(in *inputs) *G.Node { return array.Gather(in.x(3, 2), 0, in.intIDs(3, 2, 2)) },
	"Gather by computed ids": func(in *inputs) *G.Node {
		x := in.x(4)
		return array.Gather(x, 0, array.Floor(array.Add(array.Mul(x, 2), 2)))
	},
	"ScatterAdd on the first axis":         func(in *inputs) *G.Node { return array.ScatterAdd(in.x(3, 2), 0, in.ids(3, 4), in.x(4, 2)) },
	"ScatterAdd on a middle axis":          func(in *inputs) *G.Node { return array.ScatterAdd(in.x(2, 3, 2), 1, in.ids(3, 2, 2), in.x(2, 2, 2, 2)) },
	"ScatterAdd on the last axis":          func(in *inputs) *G.Node { return array.ScatterAdd(in.x(2, 3), -1, in.ids(3, 4), in.x(2, 4)) },
	"ScatterAdd that broadcasts":           func(in *inputs) *G.Node { return array.ScatterAdd(in.x(3, 2), 0, in.ids(3, 4), in.x(2)) },
	"ScatterAdd of a scalar by ints":       func(in *inputs) *G.Node { return array.ScatterAdd(in.x(3), 0, in.intIDs(3, 5), in.x()) },
	"GatherElements on the first axis":     func(in *inputs) *G.Node { return array.GatherElements(in.x(2, 2, 2), 0, in.ids(2, 3, 2, 2)) },
	"GatherElements on a middle axis":      func(in *inputs) *G.Node { return array.GatherElements(in.x(2, 3, 2), 1, in.ids(3, 2, 4, 2)) },
	"GatherElements on the last axis":      func(in *inputs) *G.Node { return array.GatherElements(in.x(2, 1, 3), -1, in.ids(3, 2, 1, 4)) },
	"GatherElements by an int a row":       func(in *inputs) *G.Node { return array.GatherElements(in.x(4, 3), 1, in.intIDs(3, 4, 1)) },
	"ScatterAddElements on the first axis": func(in *inputs) *G.Node { return array.ScatterAddElements(in.x(2, 3), 0, in.ids(2, 3, 3), in.x(3, 3)) },
	"ScatterAddElements on a middle axis": func(in *inputs) *G.Node {
		return array.ScatterAddElements(in.x(2, 2, 2), 1, in.ids(2, 2, 3, 2), in.x(2, 3, 2))
	},
	"ScatterAddElements on the last axis": func(in *inputs) *G.Node { return array.ScatterAddElements(in.x(2, 3), -1, in.ids(3, 2, 4), in.x(2, 4)) },
	"ScatterAddElements that broadcasts by ints": func(in *inputs) *G.Node {
		return array.ScatterAddElements(in.x(2, 3), 1, in.intIDs(3, 2, 4), in.x(2, 1))
	},

	// Products.
	"MatMul of vectors":                             func(in *inputs) *G.Node { return array.MatMul(in.x(3), in.x(3)) },
	"MatMul of a matrix and a vector":               func(in *inputs) *G.Node { return array.MatMul(in.x(2, 3), in.x(3)) },
	"MatMul of a vector and a batch":                func(in *inputs) *G.Node { return array.MatMul(in.x(3), in.x(2, 3, 2)) },
	"MatMul of matrices":                            func(in *inputs) *G.Node { return array.MatMul(in.x(2, 3), in.x(3, 4)) },
	"MatMul of a column and a row":                  func(in *inputs) *G.Node { return array.MatMul(in.x(3, 1), in.x(1, 2)) },
	"MatMul of a row and a column":                  func(in *inputs) *G.Node { return array.MatMul(in.x(1, 3), in.x(3, 1)) },
	"MatMul of a batch and a matrix":                func(in *inputs) *G.Node { return array.MatMul(in.x(2, 2, 3), in.x(3, 2)) },
	"MatMul that broadcasts both":                   func(in *inputs) *G.Node { return array.MatMul(in.x(2, 1, 2, 2), in.x(3, 2, 1)) },
	"Outer":                                         func(in *inputs) *G.Node { return array.Outer(in.x(2, 2), in.x(3)) },
	"Einsum of batches":                             einsum("bij,bjk->bik", list(2, 2, 3), list(2, 3, 2)),
	"Einsum with the batch last":                    einsum("ijb,kjb->kbi", list(2, 3, 2), list(1, 3, 2)),
	"Einsum over two letters":                       einsum("ijk,kjl->li", list(2, 2, 3), list(3, 2, 2)),
	"Einsum with dots":                              einsum("...ij,...j->...i", list(2, 1, 2, 3), list(2, 3)),
	"Einsum with dots in the middle":                einsum("i...j,j->...i", list(2, 3, 2), list(2)),
	"Einsum with dots for no axis":                  einsum("...i,i...->...", list(3), list(3)),
	"Einsum of a diagonal":                          einsum("ii->i", list(3, 3)),
	"Einsum of a trace":                             einsum("ii", list(3, 3)),
	"Einsum with a letter three times":              einsum("iii->i", list(2, 2, 2)),
	"Einsum with a repeated letter and a product":   einsum("iji,jk->ki", list(2, 3, 2), list(3, 2)),
	"Einsum with a repeated letter that broadcasts": einsum("ii,i->i", list(1, 1), list(3)),
	"Einsum of a chain of three":                    einsum("ij,jk,kl->il", list(2, 3), list(3, 2), list(2, 1)),
	"Einsum of three with a shared letter":          einsum("bi,bj,bij->b", list(2, 3), list(2, 2), list(2, 3, 2)),
	"Einsum of four":                                einsum("i,j,ij,k->kj", list(2), list(3), list(2, 3), list(2)),
	"Einsum with an implicit result":                einsum("kj,ji", list(2, 3), list(3, 4)),
	"Einsum with an implicit result and dots":       einsum("b...,...A", list(2, 3), list(3, 4)),
	"Einsum that broadcasts a letter":               einsum("ij,ij->ij", list(2, 1), list(1, 3)),
	"Einsum that broadcasts a summed letter":        einsum("ij,jk->ik", list(2, 1), list(3, 2)),
	"Einsum that sums a letter of one operand":      einsum("ij,k->i", list(2, 3), list(2)),
	"Einsum with a scalar":                          einsum(",ij->ji", list(), list(2, 3)),
	"Einsum that transposes":                        einsum("ijk->kij", list(2, 3, 2)),

	// Matrices.
	"Diag":                      func(in *inputs) *G.Node { return array.Diag(in.x(3)) },
	"Diag of a batch":           func(in *inputs) *G.Node { return array.Diag(in.x(3, 2)) },
	"Diagonal of wide matrices": func(in *inputs) *G.Node { return array.Diagonal(in.x(2, 2, 3)) },
	"Diagonal of a tall matrix": func(in *inputs) *G.Node { return array.Diagonal(in.x(3, 2)) },
	"Trace":                     func(in *inputs) *G.Node { return array.Trace(in.x(3, 3)) },
	"Trace of a batch":          func(in *inputs) *G.Node { return array.Trace(in.x(2, 3, 2)) },
	"Det":                       func(in *inputs) *G.Node { return array.Det(in.x(4, 4)) },
	"Det of a batch":            func(in *inputs) *G.Node { return array.Det(in.x(2, 1, 3, 3)) },
	"Det of single elements":    func(in *inputs) *G.Node { return array.Det(in.x(2, 1, 1)) },
	"Det of rank 2":             func(in *inputs) *G.Node { return array.Det(in.given([]float64{1, 2, 3, 2, 4, 6, 1, 0, 1}, 3, 3)) },
	"Det of rank 1":             func(in *inputs) *G.Node { return array.Det(in.given([]float64{1, 2, 3, 2, 4, 6, 0, 0, 0}, 3, 3)) },
	"SlogDet": func(in *inputs) *G.Node {
		sign, logarithm := array.SlogDet(in.invertible(3, 3))
		return array.Stack(0, sign, logarithm)
	},
	"SlogDet of a batch": func(in *inputs) *G.Node {
		sign, logarithm := array.SlogDet(in.x(2, 2, 2, 2))
		return array.Stack(0, sign, logarithm)
	},
	"Inv":                           func(in *inputs) *G.Node { return array.Inv(in.invertible(3, 3)) },
	"Inv of a batch":                func(in *inputs) *G.Node { return array.Inv(in.invertible(2, 1, 2, 2)) },
	"Solve for a vector":            func(in *inputs) *G.Node { return array.Solve(in.invertible(3, 3), in.x(3)) },
	"Solve of a batch for a vector": func(in *inputs) *G.Node { return array.Solve(in.invertible(3, 2, 2), in.x(2)) },
	"Solve of batches":              func(in *inputs) *G.Node { return array.Solve(in.invertible(2, 3, 3), in.x(2, 3, 2)) },
	"Solve that broadcasts both":    func(in *inputs) *G.Node { return array.Solve(in.invertible(2, 1, 2, 2), in.x(3, 2, 1)) },
	"Solve of a batch for a matrix": func(in *inputs) *G.Node { return array.Solve(in.invertible(2, 2, 2), in.x(2, 2)) },

	// Windows.
	"Conv in 1D": func(in *inputs) *G.Node { return array.Conv(in.x(2, 2, 5), in.x(3, 2, 2), array.Window{}) },
	"Conv in 1D with every setting": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 4, 7), in.x(2, 2, 3), array.Window{Stride: list(2), Dilation: list(2), Pad: list(1), Groups: 2})
	},
	"Conv in 1D with causal padding": func(in *inputs) *G.Node {
		return array.Conv(in.x(2, 1, 4), in.x(1, 1, 3), array.Window{Pad: list(2), PadAfter: list(0)})
	},
	"Conv in 1D with more padding than filter": func(in *inputs) *G.Node { return array.Conv(in.x(1, 1, 3), in.x(2, 1, 2), array.Window{Pad: list(3)}) },
	"Conv in 1D with channels last": func(in *inputs) *G.Node {
		return array.Conv(in.x(2, 4, 2), in.x(2, 2, 3), array.Window{ChannelsLast: true})
	},
	"Conv in 2D with unequal sides": func(in *inputs) *G.Node { return array.Conv(in.x(2, 2, 3, 4), in.x(2, 2, 2, 3), array.Window{}) },
	"Conv in 2D with unequal settings": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 1, 5, 5), in.x(2, 1, 2, 2), array.Window{Stride: list(2, 1), Dilation: list(1, 3), Pad: list(1, 0)})
	},
	"Conv in 2D with unequal padding": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 1, 3, 3), in.x(1, 1, 2, 3), array.Window{Pad: list(0, 2), PadAfter: list(1, 0)})
	},
	"Conv in 2D with groups": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 4, 2, 3), in.x(6, 2, 2, 1), array.Window{Groups: 2})
	},
	"Conv in 2D depthwise": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 3, 3, 3), in.x(3, 1, 2, 2), array.Window{Groups: 3, Pad: list(1), Stride: list(2)})
	},
	"Conv in 2D of single pixels": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 2, 3, 3), in.x(2, 2, 1, 1), array.Window{Stride: list(2)})
	},
	"Conv in 2D over the whole image": func(in *inputs) *G.Node { return array.Conv(in.x(2, 1, 2, 3), in.x(1, 1, 2, 3), array.Window{}) },
	"Conv in 2D with channels last and groups": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 3, 2, 4), in.x(2, 1, 2, 6), array.Window{ChannelsLast: true, Groups: 2, Stride: list(1, 2), Pad: list(0, 1)})
	},
	"Conv in 3D": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 2, 3, 2, 3), in.x(2, 2, 2, 1, 2), array.Window{Pad: list(0, 0, 1), Stride: list(1, 1, 2)})
	},
	"Conv in 3D depthwise with channels last": func(in *inputs) *G.Node {
		return array.Conv(in.x(1, 3, 2, 3, 2), in.x(2, 2, 1, 1, 4), array.Window{ChannelsLast: true, Groups: 2, Dilation: list(2, 1, 1)})
	},
	"Fold": func(in *inputs) *G.Node {
		return array.Fold(in.x(1, 2, 2, 3, 3, 2), array.Window{Size: list(3, 2), Stride: list(2, 1), Pad: list(1, 0)}, 1, 2, 3, 4)
	},
	"Windows in 1D": func(in *inputs) *G.Node {
		return array.Windows(in.x(2, 1, 6), array.Window{Size: list(3), Stride: list(2)})
	},
	"Windows in 2D with channels last": func(in *inputs) *G.Node {
		return array.Windows(in.x(1, 3, 2, 2), array.Window{Size: list(2, 1), Pad: list(1, 0), ChannelsLast: true})
	},
	"MaxPool in 1D with dilation": func(in *inputs) *G.Node {
		return array.MaxPool(in.x(2, 1, 7), array.Window{Size: list(2), Stride: list(1), Dilation: list(2), Pad: list(1)})
	},
	"MaxPool in 2D that leaves a rest": func(in *inputs) *G.Node { return array.MaxPool(in.x(1, 2, 3, 5), array.Window{Size: list(2)}) },
	"MaxPool of negative numbers with padding": func(in *inputs) *G.Node {
		return array.MaxPool(array.Neg(in.positive(1, 1, 4, 4)), array.Window{Size: list(3, 2), Stride: list(2), Pad: list(1)})
	},
	"MaxPool with unequal padding": func(in *inputs) *G.Node {
		return array.MaxPool(array.Neg(in.positive(1, 2, 4)), array.Window{Size: list(3), PadAfter: list(2)})
	},
	"MaxPool with ties": func(in *inputs) *G.Node {
		return array.MaxPool(in.tied(1, 1, 4, 4), array.Window{Size: list(2), Stride: list(1)})
	},
	"MaxPool with channels last": func(in *inputs) *G.Node {
		return array.MaxPool(in.x(1, 3, 3, 2), array.Window{Size: list(2), Pad: list(1), ChannelsLast: true})
	},
	"MaxPool in 3D": func(in *inputs) *G.Node { return array.MaxPool(in.x(1, 1, 2, 3, 4), array.Window{Size: list(2, 1, 2)}) },
	"MaxPool with an empty list of strides": func(in *inputs) *G.Node {
		return array.MaxPool(in.x(1, 1, 4), array.Window{Size: list(2), Stride: []int{}})
	},
	"MeanPool in 1D": func(in *inputs) *G.Node { return array.MeanPool(in.x(2, 1, 5), array.Window{Size: list(2)}) },
	"MeanPool in 2D with padding": func(in *inputs) *G.Node {
		return array.MeanPool(in.x(1, 2, 3, 4), array.Window{Size: list(3, 2), Stride: list(1, 2), Pad: list(1)})
	},
	"MeanPool in 3D with channels last": func(in *inputs) *G.Node {
		return array.MeanPool(in.x(1, 2, 2, 3, 2), array.Window{Size: list(2), Pad: list(0, 0, 1), ChannelsLast: true})
	},

	// Losses.
	"Huber":                         unaryAt(func(x *G.Node) *G.Node { return array.Huber(x, 0.5) }, -2, -0.25, 0, 0.25, 3),
	"Huber with an array of deltas": func(in *inputs) *G.Node { return array.Huber(array.Mul(in.x(2, 3), 3), in.positive(3)) },
	"BinaryCrossEntropy":            func(in *inputs) *G.Node { return array.BinaryCrossEntropy(in.x(2, 3), array.Square(in.x(2, 3))) },
	"BinaryCrossEntropy of large logits": func(in *inputs) *G.Node {
		x := in.given([]float64{-800, 0, 800}, 3)
		return array.BinaryCrossEntropy(x, array.Full(x, 0.25, 3))
	},
	"CrossEntropy of classes":       func(in *inputs) *G.Node { return array.CrossEntropy(in.x(4, 3), array.OneHot(in.ids(3, 4), 3), -1) },
	"CrossEntropy of probabilities": func(in *inputs) *G.Node { return array.CrossEntropy(in.x(2, 3, 2), array.Softmax(in.x(2, 3, 2), 1), 1) },
	"CrossEntropy with an impossible class": func(in *inputs) *G.Node {
		x := in.given([]float64{1, math.Inf(-1), 2}, 3)
		return array.CrossEntropy(x, array.Constant(x, []float64{1, 0, 0}), 0)
	},

	// Gradients.
	"Detach": unary(func(x *G.Node) *G.Node { return array.Mul(x, array.Detach(array.Exp(x))) }),
	"Detach of a scalar": func(in *inputs) *G.Node {
		x := in.x()
		return array.Mul(x, array.Detach(x))
	},
	"Grad in an input": func(in *inputs) *G.Node {
		x := in.x(3, 2)
		return array.Grad(network(x, in.x(2, 2)), x)
	},
	"Grad in a scalar": func(in *inputs) *G.Node {
		x := in.x()
		return array.Grad(array.Sin(array.Mul(x, in.x(3))), x)
	},
	"Grad in an intermediate node": func(in *inputs) *G.Node {
		x := in.x(3, 2)
		h := array.Sin(x)
		return array.Grad(array.Mul(network(h, in.x(2, 2)), array.Sum(x, 1)), h)
	},
	"Grad in the result itself": flat(func(x *G.Node) *G.Node { return array.Grad(x, x) }),
	"Grad in an unused node":    flat(func(x *G.Node) *G.Node { return array.Grad(array.Sin(x), array.Cos(x)) }),
	"Grad of a linear function": flat(func(x *G.Node) *G.Node { return array.Grad(array.Mul(3, x), x) }),
	"Grad of Grad": func(in *inputs) *G.Node {
		x := in.x(3, 2)
		return array.Grad(array.Square(array.Grad(network(x, in.x(2, 2)), x)), x)
	},
	"Grad of Grad in another input": func(in *inputs) *G.Node {
		x, w := in.x(3, 2), in.x(2, 2)
		return array.Grad(array.Square(array.Grad(network(x, w), x)), w)
	},
	"Grad through Detach": unary(func(x *G.Node) *G.Node { return array.Grad(array.Mul(array.Sin(x), array.Detach(x)), x) }),
	"Grad through Gather by ints": func(in *inputs) *G.Node {
		x := in.x(3)
		return array.Grad(array.Sin(array.Gather(x, 0, in.intIDs(3, 4))), x)
	},
	"Grad through Custom": func(in *inputs) *G.Node {
		x := in.x(2, 3)
		return array.Grad(array.Sin(scaledExp(x, in.x(3))), x)
	},
	"Custom": func(in *inputs) *G.Node { return scaledExp(in.x(2, 3), in.x(3)) },
	"Custom used twice": func(in *inputs) *G.Node {
		b := in.x(2)
		return scaledExp(array.Sin(scaledExp(in.x(2, 2), b)), b)
	},
	"Custom with an operand that has no gradient": func(in *inputs) *G.Node { return roundedProduct(in.x(4), in.positive(4)) },
	"Custom that returns its operand":             unary(func(x *G.Node) *G.Node { return array.Mul(reversed(x), array.Exp(x)) }),

	// Among gorgonia's own functions.
	"Add between gorgonia's ops": func(in *inputs) *G.Node {
		return G.Must(G.Tanh(array.Add(G.Must(G.Mul(in.x(2, 3), in.x(3, 2))), in.x(2))))
	},
	"Grad through gorgonia's ops": func(in *inputs) *G.Node {
		x := in.x(2, 3)
		return array.Grad(G.Must(G.Tanh(G.Must(G.Mul(x, in.x(3))))), x)
	},
}

// network has one output for each row of x.
func network(x, w *G.Node) *G.Node { return array.Sum(array.Tanh(array.MatMul(x, w)), 1) }

// The gradients of these ops are wrong on purpose, so that autodiff through forward would show.
var (
	scaledExp = array.Custom("scaled exp",
		func(x ...*G.Node) *G.Node { return array.Mul(array.Exp(x[0]), x[1]) },
		func(x G.Nodes, y, dy *G.Node) G.Nodes {
			return G.Nodes{array.Mul(2, array.Mul(y, dy)), array.Sum(array.Mul(x[0], dy), 0)}
		})
	roundedProduct = array.Custom("rounded product",
		func(x ...*G.Node) *G.Node { return array.Floor(array.Mul(x[0], x[1])) },
		func(x G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{array.Mul(x[1], dy), nil} })
	reversed = array.Custom("reversed",
		func(x ...*G.Node) *G.Node { return x[0] },
		func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{array.Neg(dy)} })
)
