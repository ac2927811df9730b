package minimize

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A testCase is a function whose least loss is known.
type testCase struct {
	Function
	start []float64
	least float64
}

func plain(f func(gradient, w []float64) float64) Function {
	return Function{Eval: func(gradient, w []float64) (float64, error) { return f(gradient, w), nil }}
}

// scalar returns the function of one weight with the given value and slope.
func scalar(f func(x float64) (value, slope float64)) Function {
	return plain(func(gradient, w []float64) (value float64) {
		value, gradient[0] = f(w[0])
		return value
	})
}

// sum returns the sum of a function of each weight.
func sum(parts ...func(x float64) (value, slope float64)) Function {
	return plain(func(gradient, w []float64) (loss float64) {
		for i, part := range parts {
			value, slope := part(w[i])
			loss, gradient[i] = loss+value, slope
		}
		return loss
	})
}

func bowl(x float64) (value, slope float64) { return 1 + x*x, 2 * x }
func tail(x float64) (value, slope float64) { return math.Exp(-x), -math.Exp(-x) }

// curved gives a sum the second derivative of each of its parts.
func curved(f Function, parts ...func(x float64) float64) Function {
	f.HessianTimes = func(product, w, v []float64) error {
		for i, part := range parts {
			product[i] = part(w[i]) * v[i]
		}
		return nil
	}
	return f
}

func constant(c float64) func(float64) float64 { return func(float64) float64 { return c } }

// counted returns f, and the number of times that it has been evaluated.
func counted(f Function) (Function, *int) {
	eval, calls := f.Eval, new(int)
	f.Eval = func(gradient, w []float64) (float64, error) {
		*calls++
		return eval(gradient, w)
	}
	return f, calls
}

// withHessian gives f the whole Hessian, from its products.
func withHessian(t *testing.T, f Function) Function {
	products := f
	f.Hessian = func(w []float64) (*mat.SymDense, error) {
		n, s := len(w), NewState(t.Context(), products, w)
		h := mat.NewSymDense(n, nil)
		for i, row := range slices.Collect(slices.Chunk(h.RawSymmetric().Data, n)) {
			unit := make([]float64, n)
			unit[i] = 1
			s.hessianTimes(row, unit)
		}
		return h, nil
	}
	return f
}

func rosenbrock() testCase {
	return testCase{plain(func(gradient, w []float64) float64 {
		x, valley := w[0], w[1]-w[0]*w[0]
		gradient[0], gradient[1] = -2*(1-x)-400*x*valley, 200*valley
		return 1 + (1-x)*(1-x) + 100*valley*valley
	}), []float64{-1.2, 1}, 1}
}

// quadratic returns 1 + ‖A·(w − 1)‖²/2, whose Hessian has the given condition
// number and random axes.
func quadratic(n int, condition float64) testCase {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	a := mat.NewDense(n, n, nil)
	a.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, a)
	var qr mat.QR
	qr.Factorize(a)
	qr.QTo(a)
	a.Apply(func(i, _ int, v float64) float64 { return v * math.Pow(condition, -float64(i)/float64(2*n-2)) }, a)
	times := func(product, v []float64) float64 {
		var image mat.VecDense
		image.MulVec(a, mat.NewVecDense(n, v))
		mat.NewVecDense(n, product).MulVec(a.T(), &image)
		return mat.Dot(&image, &image)
	}
	f := plain(func(gradient, w []float64) float64 {
		offset := slices.Clone(w)
		floats.AddConst(-1, offset)
		return 1 + times(gradient, offset)/2
	})
	f.HessianTimes = func(product, _, v []float64) error { times(product, v); return nil }
	return testCase{f, make([]float64, n), 1}
}

// pyramid returns 1 plus the sum of |aᵢ·(w − 1)| for 3n random vectors aᵢ.
func pyramid(n int) testCase { return testCase{absoluteErrors(n, 0), make([]float64, n), 1} }

// absoluteErrors is like pyramid, with its kinks moved apart by about noise.
func absoluteErrors(n int, noise float64) Function {
	r := rand.New(rand.NewPCG(uint64(n), 2))
	a := make([]float64, 3*n*n)
	for i := range a {
		a[i] = r.NormFloat64()
	}
	f := plain(func(gradient, w []float64) float64 {
		clear(gradient)
		loss := 1.0
		for row := range slices.Chunk(a, n) {
			z := floats.Dot(row, w) - floats.Sum(row) + noise*math.Sin(1000*row[0])
			loss += math.Abs(z)
			floats.AddScaled(gradient, math.Copysign(1, z), row)
		}
		return loss
	})
	f.HessianTimes = func(product, _, _ []float64) error { clear(product); return nil }
	f.Piecewise = true
	return f
}
