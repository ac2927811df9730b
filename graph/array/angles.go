package array

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/kernel"
)

// Sin returns the sine of x.
func Sin(x *G.Node) *G.Node { return op.Sin.Of(x) }

// Cos returns the cosine of x.
func Cos(x *G.Node) *G.Node { return op.Cos.Of(x) }

// Tan returns the tangent of x.
func Tan(x *G.Node) *G.Node { return tan.Of(x) }

// Asin returns the inverse sine of x.
func Asin(x *G.Node) *G.Node { return asin.Of(x) }

// Acos returns the inverse cosine of x.
func Acos(x *G.Node) *G.Node { return acos.Of(x) }

// Atan returns the inverse tangent of x.
func Atan(x *G.Node) *G.Node { return atan.Of(x) }

// Sinh returns the hyperbolic sine of x.
func Sinh(x *G.Node) *G.Node { return sinh.Of(x) }

// Cosh returns the hyperbolic cosine of x.
func Cosh(x *G.Node) *G.Node { return cosh.Of(x) }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x *G.Node) *G.Node { return op.Tanh.Of(x) }

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x *G.Node) *G.Node { return asinh.Of(x) }

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh(x *G.Node) *G.Node { return atanh.Of(x) }

// LogCosh returns the logarithm of [Cosh], without overflow.
func LogCosh(x *G.Node) *G.Node { return logCosh.Of(x) }

var (
	tan, asin, acos, atan             = new(op.Kind), new(op.Kind), new(op.Kind), new(op.Kind)
	sinh, cosh, asinh, atanh, logCosh = new(op.Kind), new(op.Kind), new(op.Kind), new(op.Kind), new(op.Kind)
)

func init() {
	tan.Define(smooth("tan", math.Tan, func(x *G.Node) *G.Node { return Add(1, Square(Tan(x))) }))
	asin.Define(smooth("arcsin", math.Asin, func(x *G.Node) *G.Node { return Div(1, Sqrt(Sub(1, Square(x)))) }))
	acos.Define(smooth("arccos", math.Acos, func(x *G.Node) *G.Node { return Div(-1, Sqrt(Sub(1, Square(x)))) }))
	atan.Define(smooth("arctan", math.Atan, func(x *G.Node) *G.Node { return Div(1, Add(1, Square(x))) }))
	sinh.Define(smooth("sinh", math.Sinh, Cosh))
	cosh.Define(smooth("cosh", math.Cosh, Sinh))
	asinh.Define(smooth("arcsinh", math.Asinh, func(x *G.Node) *G.Node { return Div(1, Sqrt(Add(1, Square(x)))) }))
	atanh.Define(smooth("arctanh", math.Atanh, func(x *G.Node) *G.Node { return Div(1, Sub(1, Square(x))) }))
	logCosh.Define(smooth("logcosh", logOfCosh, Tanh))
}

// smooth returns the kind of a function of each element, given its slope.
func smooth(name string, f func(float64) float64, slope func(x *G.Node) *G.Node) op.Kind {
	return op.Kind{Name: name, Signature: "x", Kernel: kernel.Unary(f), Derive: op.Slope(func(x, _ *G.Node) *G.Node { return slope(x) })}
}

func logOfCosh(x float64) float64 {
	const far = 20 // beyond this, cosh(x) is exp(|x|)/2 to the last digit
	if math.Abs(x) > far {
		return math.Abs(x) - math.Ln2
	}
	half := math.Sinh(x / 2)
	return math.Log1p(2 * half * half)
}
