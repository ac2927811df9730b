package op

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
)

// The kinds that factor the square matrices on the last two axes of their first operand. The
// machine has no kernels for them.
var (
	// Solve gives A⁻¹B, and Inverse A⁻¹. Both are NaN if A is singular.
	Solve   = new(Kind)
	Inverse = new(Kind)
	// LogDet is the logarithm of the determinant's size, and DetSign its sign.
	Det     = new(Kind)
	LogDet  = new(Kind)
	DetSign = new(Kind)
	// Cofactors is the gradient of Det. CofactorSlope, of A and a direction, is its Hessian times that.
	Cofactors     = new(Kind)
	CofactorSlope = new(Kind)
)

func init() {
	Solve.Define(ofMatrices("solve",
		func(n int, x ...[]float64) []float64 { return factor(n, x[0]).solve(slices.Clone(x[1])) },
		func(o Op, i int, solution, gradient *G.Node) *G.Node {
			b := o.as(Solve, o.Shape, flipped(o.Operands[0]), gradient)
			if i == 1 {
				return b
			}
			return Neg.Of(matrixProduct(b, flipped(solution)))
		}))
	Inverse.Define(ofMatrices("inv",
		func(n int, x ...[]float64) []float64 { return factor(n, x[0]).inverse() },
		func(_ Op, _ int, inverse, gradient *G.Node) *G.Node {
			return Neg.Of(matrixProduct(matrixProduct(flipped(inverse), gradient), flipped(inverse)))
		}))
	Det.Define(ofMatrices("det",
		func(n int, x ...[]float64) []float64 { return []float64{math.Ldexp(factor(n, x[0]).det())} },
		func(o Op, _ int, _, gradient *G.Node) *G.Node {
			return timesEach(gradient, o.as(Cofactors, o.from(), o.Operands[0]))
		}))
	LogDet.Define(ofMatrices("logdet",
		func(n int, x ...[]float64) []float64 {
			fraction, exponent := factor(n, x[0]).det()
			return []float64{math.Log(math.Abs(fraction)) + float64(exponent)*math.Ln2}
		},
		func(o Op, _ int, _, gradient *G.Node) *G.Node {
			return timesEach(gradient, flipped(o.as(Inverse, o.from(), o.Operands[0])))
		}))
	DetSign.Define(ofMatrices("detsign",
		func(n int, x ...[]float64) []float64 {
			fraction, _ := factor(n, x[0]).det()
			if fraction != 0 {
				fraction /= math.Abs(fraction)
			}
			return []float64{fraction}
		}, nil))
	Cofactors.Define(ofMatrices("cofactors", cofactors, func(o Op, _ int, _, gradient *G.Node) *G.Node {
		return o.as(CofactorSlope, o.Shape, o.Operands[0], gradient)
	}))
	CofactorSlope.Define(ofMatrices("cofactor_slope", cofactorSlope, func(o Op, i int, _, gradient *G.Node) *G.Node {
		if i == 0 {
			Refuse("a determinant has only two derivatives: use its logarithm, from array.SlogDet")
		}
		return o.as(CofactorSlope, o.Shape, o.Operands[0], gradient) // a Hessian is symmetric
	}))

	LogDet.Spell = func(Op, string) string { return "slogdet(%s)[1]" }
	DetSign.Spell = func(Op, string) string { return "slogdet(%s)[0]" }
}

// ofMatrices returns a kind that applies a function to each n×n matrix of a batch.
func ofMatrices(name string, value func(n int, x ...[]float64) []float64, derive Derivative) Kind {
	return Kind{
		Name: name, Derive: derive,
		Value: func(o Op, x ...[]float64) (results []float64) {
			shape := o.from()
			count := tensors.Size(shape[:len(shape)-2])
			matrices := make([][]float64, len(x))
			for i := range count {
				for j, all := range x {
					matrices[j] = all[i*len(all)/count:][:len(all)/count]
				}
				results = append(results, value(shape[len(shape)-1], matrices...)...)
			}
			return results
		},
		Links: func(o Op, i int) []int {
			return append(basic.Range(0, o.Operands[i].Dims()-2), Unlinked, Unlinked)
		},
	}
}

// flipped transposes each matrix of a batch.
func flipped(a *G.Node) *G.Node {
	rank := a.Dims()
	return Transposed(a, append(basic.Range(0, rank-2), rank-1, rank-2))
}

// timesEach multiplies each matrix of a batch by a number of its own.
func timesEach(factors, matrices *G.Node) *G.Node {
	if rank := matrices.Dims(); rank > 2 {
		factors = Restored(factors, matrices, []int{rank - 2, rank - 1})
	}
	return Mul.Of(factors, matrices)
}
