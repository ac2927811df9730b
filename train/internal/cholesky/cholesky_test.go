package cholesky_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
)

func normals(r *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = r.NormFloat64()
	}
	return v
}

// gram returns an n×n matrix of the given rank, and the wildly different units
// of its columns.
func gram(r *rand.Rand, n, rank int) (a *mat.SymDense, units []float64) {
	x, units := mat.NewDense(n, rank, normals(r, n*rank)), normals(r, n)
	for j := range units {
		units[j] = math.Pow(10, 5*units[j])
		floats.Scale(1/units[j], x.RawRowView(j))
	}
	a = new(mat.SymDense)
	a.SymOuterK(1, x)
	return a, units
}

func times(a mat.Matrix, v []float64) []float64 {
	var product mat.VecDense
	product.MulVec(a, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

func TestSolvesWhatCanBeSolvedInAnyUnits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{1, 1}, {5, 9}, {5, 2}, {33, 64}, {100, 70}, {300, 400}} {
		n := size[0]
		a, units := gram(r, n, size[1])
		f := cholesky.New(a, 0, nil)
		if f.Rank != min(n, size[1]) {
			t.Fatalf("%v: rank %d", size, f.Rank)
		}
		seed := floats.MulTo(make([]float64, n), normals(r, n), units)
		b := times(a, seed)
		x, rows := slices.Clone(b), kernel.New(70, n)
		for j := range n {
			rows.Col(j)[69] = b[j]
		}
		unmet := f.Solve(x)
		f.SolveRows(&rows)
		for j, got := range times(a, x) {
			if math.Abs(got-b[j])*units[j] > 1e-8 || math.Abs(rows.Col(j)[69]-x[j]) > 1e-8*units[j] || unmet > 1e-16 {
				t.Fatalf("%v: equation %d gives %v, want %v; unmet %v", size, j, got, b[j], unmet)
			}
		}
		if f.Rank == n {
			continue
		}
		if null := f.Weak(seed); floats.Norm(null, 2) == 0 || math.Abs(floats.Dot(null, times(a, null))) > 1e-8 {
			t.Errorf("%v: the weak direction is not null", size)
		}
		if f.Solve(floats.DivTo(b, normals(r, n), units)) < 1e-6 {
			t.Errorf("%v: equations without a solution were met", size)
		}
	}
}

func TestFindsANegativeDirection(t *testing.T) {
	for _, data := range [][]float64{{1, 0, 0, -1e-9}, {0, 1, 1, 0}, {1, -2, -2, 1}} {
		a := mat.NewSymDense(2, data)
		f := cholesky.New(a, 0, nil)
		if v := f.Weak([]float64{1, 1}); floats.Dot(v, times(a, v)) >= 0 {
			t.Errorf("%v: direction %v", data, v)
		}
		if shifted := cholesky.New(a, 2, nil); shifted.Rank != 2 {
			t.Errorf("%v: rank %d when shifted", data, shifted.Rank)
		}
	}
}
