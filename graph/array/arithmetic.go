package array

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// Add returns a + b.
func Add[A, B Operand](a A, b B) *G.Node { return op.Add.Of(pair(a, b)) }

// Sub returns a − b.
func Sub[A, B Operand](a A, b B) *G.Node { return op.Sub.Of(pair(a, b)) }

// Mul returns the product of each pair of elements. For the matrix product, see [MatMul].
func Mul[A, B Operand](a A, b B) *G.Node { return op.Mul.Of(pair(a, b)) }

// Div returns a / b.
func Div[A, B Operand](a A, b B) *G.Node { return op.Div.Of(pair(a, b)) }

// Neg returns −x.
func Neg(x *G.Node) *G.Node { return op.Neg.Of(x) }

// Pow returns xᵖ. The slope of x⁰ in x is 0, even at x = 0, and so is that of 0ᵖ in p.
func Pow[X, P Operand](x X, p P) *G.Node {
	base, exponent := pair(x, p)
	op.CheckTogether(base, exponent)
	switch fixed, _ := op.NumberOf(exponent); fixed {
	case 0.5:
		return Sqrt(base)
	case 1:
		return base
	case 2:
		return Square(base)
	case 3:
		return op.Cube.Of(base)
	}
	return op.Pow.Of(base, exponent)
}

// Square returns x².
func Square(x *G.Node) *G.Node { return op.Square.Of(x) }

// Sqrt returns the square root of x.
func Sqrt(x *G.Node) *G.Node { return op.Sqrt.Of(x) }

// Abs returns the absolute value of x. Its slope at 0 is 0.
func Abs(x *G.Node) *G.Node { return op.Abs.Of(x) }

// Sign returns −1, 0 or 1, as x is negative, zero or positive.
func Sign(x *G.Node) *G.Node { return op.Sign.Of(x) }

// Floor rounds x down to a whole number.
func Floor(x *G.Node) *G.Node { return op.Floor.Of(x) }

// Ceil rounds x up to a whole number.
func Ceil(x *G.Node) *G.Node { return op.Ceil.Of(x) }
