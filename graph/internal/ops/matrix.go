package ops

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	G "gorgonia.org/gorgonia"
)

// Solve gives A⁻¹B, for an n×n matrix A and an n×cols matrix B. It is NaN if A is singular.
func Solve(n, cols int) *Op {
	return &Op{
		Name: "solve", Shape: []int{n, cols}, differentiable: []bool{true, true},
		Compute: func(x ...[]float64) []float64 { return factor(n, x[0]).solve(slices.Clone(x[1])) },
		derive: func(x G.Nodes, result, gradient *G.Node) G.Nodes {
			b := Solve(n, cols).Apply(transposed(x[0]), gradient)
			return G.Nodes{G.Must(G.Neg(product(b, transposed(result)))), b}
		},
	}
}

// Inverse gives that of an n×n matrix. It is NaN if the matrix is singular.
func Inverse(n int) *Op {
	return &Op{
		Name: "inv", Shape: []int{n, n}, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			identity := make([]float64, n*n)
			for i := range n {
				identity[i*n+i] = 1
			}
			return factor(n, x[0]).solve(identity)
		},
		derive: func(_ G.Nodes, result, gradient *G.Node) G.Nodes {
			t := transposed(result)
			return G.Nodes{G.Must(G.Neg(product(product(t, gradient), t)))}
		},
	}
}

// Det gives the determinant of an n×n matrix.
func Det(n int) *Op {
	return &Op{
		Name: "det", differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			fraction, exponent := factor(n, x[0]).det()
			return []float64{math.Ldexp(fraction, exponent)}
		},
		derive: func(x G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{product(gradient, cofactors(n).Apply(x[0]))}
		},
	}
}

// LogDet gives the logarithm of the determinant's size.
func LogDet(n int) *Op {
	return &Op{
		Name: "logdet", differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			fraction, exponent := factor(n, x[0]).det()
			return []float64{math.Log(math.Abs(fraction)) + float64(exponent)*math.Ln2}
		},
		derive: func(x G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{product(gradient, transposed(Inverse(n).Apply(x[0])))}
		},
	}
}

// DetSign gives the determinant's sign, even where its size underflows.
func DetSign(n int) *Op {
	return &Op{
		Name: "detsign", differentiable: []bool{false},
		Compute: func(x ...[]float64) []float64 {
			fraction, _ := factor(n, x[0]).det()
			if fraction != 0 {
				fraction /= math.Abs(fraction)
			}
			return []float64{fraction}
		},
	}
}

func transposed(a *G.Node) *G.Node { return G.Must(G.Transpose(a)) }

func product(a, b *G.Node) *G.Node { return G.Must(G.Mul(a, b)) }

// An lu is a factored square matrix.
type lu struct {
	blas64.General
	pivots     []int
	invertible bool
}

func factor(n int, a []float64) lu {
	f := lu{General: blas64.General{Rows: n, Cols: n, Stride: n, Data: slices.Clone(a)}, pivots: make([]int, n)}
	f.invertible = lapack64.Getrf(f.General, f.pivots)
	return f
}

// solve overwrites b.
func (f lu) solve(b []float64) []float64 {
	if !f.invertible {
		return undefined(len(b))
	}
	cols := len(b) / f.Rows
	lapack64.Getrs(blas.NoTrans, f.General, blas64.General{Rows: f.Rows, Cols: cols, Stride: cols, Data: b}, f.pivots)
	return b
}

// det returns the determinant as fraction·2^exponent, which cannot overflow.
func (f lu) det() (fraction float64, exponent int) {
	fraction = 1
	for i, pivot := range f.pivots {
		if pivot != i {
			fraction = -fraction
		}
		var shift int
		fraction, shift = math.Frexp(fraction * f.Data[i*f.Stride+i])
		exponent += shift
	}
	return fraction, exponent
}

func undefined(count int) []float64 { return slices.Repeat([]float64{math.NaN()}, count) }
