package array

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/kernel"
)

// Erf returns the error function of x.
func Erf(x *G.Node) *G.Node { return erf.Of(x) }

// Erfc returns 1 − erf(x), with all its digits where x is large.
func Erfc(x *G.Node) *G.Node { return erfc.Of(x) }

// Gammaln returns the logarithm of the absolute value of the gamma function.
func Gammaln(x *G.Node) *G.Node { return gammaln.Of(x) }

// Digamma returns the derivative of [Gammaln].
func Digamma(x *G.Node) *G.Node { return digamma.Of(x) }

// polygamma, of n and x, is the n-th derivative of digamma.
var erf, erfc, gammaln, digamma, polygamma = new(op.Kind), new(op.Kind), new(op.Kind), new(op.Kind), new(op.Kind)

func init() {
	bell := func(height float64) func(x *G.Node) *G.Node {
		return func(x *G.Node) *G.Node {
			return Mul(Div(height, Sqrt(op.Number(x, math.Pi))), Exp(Neg(Square(x))))
		}
	}
	erf.Define(smooth("erf", math.Erf, bell(2)))
	erfc.Define(smooth("erfc", math.Erfc, bell(-2)))
	gammaln.Define(smooth("gammaln", logOfGamma, Digamma))
	digamma.Define(smooth("digamma", digammaOf, func(x *G.Node) *G.Node { return polygamma.Of(pair(1, x)) }))
	polygamma.Define(op.Kind{
		Name: "polygamma", Signature: "n, x", Kernel: kernel.Binary(polygammaOf), Flat: []int{0},
		Derive: func(o op.Op, _ int, _, gradient *G.Node) *G.Node {
			return Mul(polygamma.Of(Add(o.Operands[0], 1), o.Operands[1]), gradient)
		},
	})
}

func logOfGamma(x float64) float64 {
	logarithm, _ := math.Lgamma(x)
	return logarithm
}

// digammaOf moves x out to where gonum's series has all its digits.
func digammaOf(x float64) float64 {
	const far = 30
	steps := 0.0
	for ; -far < x && x < far; x++ {
		steps += 1 / x
	}
	return mathext.Digamma(x) - steps
}

func polygammaOf(n, x float64) float64 {
	const lowest = -1e6 // the series takes a step for each unit below zero
	switch {
	case n == 0:
		return digammaOf(x)
	case n < 0 || n != math.Trunc(n) || !(x > lowest) || x <= 0 && x == math.Trunc(x):
		return math.NaN()
	}
	return math.Pow(-1, n+1) * math.Gamma(n+1) * mathext.Zeta(n+1, x)
}
