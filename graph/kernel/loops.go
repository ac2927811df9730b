package kernel

import (
	"math"

	"github.com/descent/descent/graph/basic"
)

// A loop sets each c[i] from a[i] and b[i]. One of the two may be a single number,
// which is repeated. A loop with one operand ignores b, and repeats nothing.
type loop[T Float] func(c, a, b []T)

// portableLoops lists the element-wise operations. The list in _gen/elementwise.go
// gives the hot ones a vector form too.
func portableLoops[T Float]() map[string]loop[T] {
	return map[string]loop[T]{
		"+":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return x + y }) },
		"-":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return x - y }) },
		"⊙":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return x * y }) },
		"÷":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return x / y }) },
		"<":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x < y)) }) },
		"<=":   func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x <= y)) }) },
		">":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x > y)) }) },
		">=":   func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x >= y)) }) },
		"==":   func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x == y)) }) },
		"!=":   func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x != y)) }) },
		"max":  func(c, a, b []T) { each(c, a, b, func(x, y T) T { return max(x, y) }) },
		"min":  func(c, a, b []T) { each(c, a, b, func(x, y T) T { return min(x, y) }) },
		"keep": func(c, a, b []T) { binary(c, a, b, keep) },
		"^":    func(c, a, b []T) { binary(c, a, b, math.Pow) },

		// These multiply y by the slope of a ReLU at x, and by those of tanh and
		// of the sigmoid where their value is x.
		"if>0":     func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x > 0)) * y }) },
		"if>=0":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return T(indicator(x >= 0)) * y }) },
		"dtanh":    func(c, a, b []T) { each(c, a, b, func(x, y T) T { return (1 - x*x) * y }) },
		"dsigmoid": func(c, a, b []T) { each(c, a, b, func(x, y T) T { return (1 - x) * x * y }) },

		"copy":     func(c, a, _ []T) { copy(c, a) },
		"abs":      func(c, a, _ []T) { unary(c, a, math.Abs) },
		"sign":     func(c, a, _ []T) { unary(c, a, sign) },
		"ceil":     func(c, a, _ []T) { unary(c, a, math.Ceil) },
		"floor":    func(c, a, _ []T) { unary(c, a, math.Floor) },
		"sqrt":     func(c, a, _ []T) { unary(c, a, math.Sqrt) },
		"sin":      func(c, a, _ []T) { unary(c, a, math.Sin) },
		"cos":      func(c, a, _ []T) { unary(c, a, math.Cos) },
		"exp":      exps[T],
		"expm1":    func(c, a, _ []T) { unary(c, a, math.Expm1) },
		"ln":       logs[T],
		"log2":     func(c, a, _ []T) { unary(c, a, math.Log2) },
		"log1p":    func(c, a, _ []T) { unary(c, a, math.Log1p) },
		"tanh":     tanhs[T],
		"sigmoid":  sigmoids[T],
		"softplus": softpluses[T],
	}
}

// each, binary and unary apply f to each element. The compiler inlines them, and
// then f. A mask of 0 repeats an operand.
func each[T Float](c, a, b []T, f func(x, y T) T) {
	aMask, bMask := -min(len(a)-1, 1), -min(len(b)-1, 1)
	for i := range c {
		c[i] = f(a[i&aMask], b[i&bMask])
	}
}

func binary[T Float](c, a, b []T, f func(x, y float64) float64) {
	aMask, bMask := -min(len(a)-1, 1), -min(len(b)-1, 1)
	for i := range c {
		c[i] = T(f(float64(a[i&aMask]), float64(b[i&bMask])))
	}
}

func unary[T Float](c, a []T, f func(x float64) float64) {
	for i, x := range a[:len(c)] {
		c[i] = T(f(float64(x)))
	}
}

func indicator(holds bool) float64 { return float64(basic.OneIf(holds)) }

// keep is a product in which a share of 0 cancels even an infinity or a NaN.
func keep(share, x float64) float64 {
	if share == 0 {
		return 0
	}
	return share * x
}

func sign(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return indicator(x > 0) - indicator(x < 0)
}
