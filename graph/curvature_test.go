package graph_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

// wavy builds a model at weights that are not all alike.
func wavy(t *testing.T, m graph.Model, d graph.Data) *graph.Graph {
	t.Helper()
	g := build(t, m, d)
	for i := range g.Weights {
		g.Weights[i] = math.Sin(float64(1+i)) / math.Sqrt(float64(len(g.Weights)))
	}
	return g
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sameMatrix(t *testing.T, got, want mat.Matrix) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	if off, size := mat.Norm(&difference, 1), mat.Norm(want, 1); !(off <= 1e-12*size) {
		t.Errorf("off by %v in a matrix of size %v", off, size)
	}
}

// These have one row, ragged tiles, many chunks, and more columns than one block.
var curvatureSizes = [][2]int{{1, 1}, {3, 3}, {37, 9}, {20_011, 5}, {301, 103}}

func classesFor(m graph.Model) int { return map[bool]int{true: 3, false: 2}[m.Name == "softmax"] }

func TestTheWholeHessianEqualsItsProducts(t *testing.T) {
	for i, m := range []graph.Model{
		graph.Logistic(), graph.Softmax(), graph.Huber(0.5), transposed, biasFirst,
		typed("z = X @ w; mean(exp(z) - y*z) + sum(w**4) + sum(w)**2"),
		typed("z = X @ w; sum(exp(z)) - 2 * y @ z + mean(z**4)"),
		typed("mean(abs(X @ w - y)) + w @ w"),
		typed("mean((X @ w - y + sum(w))**4)"),
		typed("mean((X @ w - y)**4 + (X**2 @ w)**2)"),
	} {
		for _, size := range curvatureSizes {
			for _, m.L2 = range []float64{0, 0.3} {
				t.Run(fmt.Sprint(i, size, m.L2), func(t *testing.T) {
					d := randomData(size[0], size[1], classesFor(m))
					d.Intercept = true
					g := wavy(t, m, d)
					must(g.Hessian(t.Context())) // nothing of these weights may linger
					g.Weights[0] = 0.25
					sameMatrix(t, must(g.Hessian(t.Context())), hessianRows(t, g))
				})
			}
		}
	}
}

func TestRowSlopesAreThoseOfEachRowAlone(t *testing.T) {
	for i, m := range []graph.Model{
		graph.Logistic(), graph.Softmax(), typed("z = X @ w; 3 * mean(exp(z)) - y @ z / N"), // through X·W
		biasFirst, transposed, graph.MLP(graph.Tanh, 2), // by products
	} {
		for _, size := range [][2]int{{1, 2}, {3, 3}, {21, 9}} {
			t.Run(fmt.Sprint(i, size), func(t *testing.T) {
				rows, cols := size[0], size[1]
				d := randomData(rows, cols, classesFor(m))
				g := wavy(t, m, d)
				direction := slices.Clone(g.Weights)
				slices.Reverse(direction)
				got := must(must(g.RowSlopes())(direction))
				for row := range rows {
					one := d
					one.X = tensor.New(tensor.WithShape(1, cols), tensor.WithBacking(d.X.Float64s()[row*cols:][:cols]))
					one.Y = column(d.Y.Float64s()[row])
					alone := wavy(t, m, one)
					backward(t, alone)
					if want := floats.Dot(alone.Gradient, direction) / float64(rows); !(math.Abs(got[row]-want) < 1e-10*(1+math.Abs(want))) {
						t.Errorf("row %d has the slope %v, want %v", row, got[row], want)
					}
				}
			})
		}
	}
	if _, err := build(t, typed("sqrt(mean((X @ w - y)**2))"), randomData(5, 2, 2)).RowSlopes(); err == nil {
		t.Error("a loss that pools its rows has slopes for them")
	}
}

func TestGramIsTheMeanProductOfTheColumns(t *testing.T) {
	for _, size := range curvatureSizes {
		d := randomData(size[0], size[1], 2)
		var want mat.SymDense
		want.SymOuterK(1/float64(size[0]), denseOf(d.X).T())
		sameMatrix(t, must(build(t, graph.Linear(), d).Gram(t.Context())), &want)
	}
}

func TestTypicalLossIgnoresZerosAndOutliers(t *testing.T) {
	d := graph.Data{X: column(1, 1, 1, 1, 1, 1, 1, 1, 1), Y: column(0, 0, 0, 0, 1e-9, 3, -5, 40, 1e37)}
	for loss, want := range map[string]float64{"mean(abs(X @ w - y))": 5, "-2 * sum(abs(X @ w - y)) + 1e9": 90} {
		if got := must(build(t, typed(loss), d).TypicalLoss()); !(want/2 < got && got < 2*want) {
			t.Errorf("%s: got %v, want about %v", loss, got, want)
		}
	}
}

func TestCurvatureIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	d := randomData(30_011, 12, 3)
	on := func(cores int) []*mat.SymDense {
		runtime.GOMAXPROCS(cores)
		g := wavy(t, graph.Softmax(), d)
		return []*mat.SymDense{must(g.Hessian(t.Context())), must(g.Gram(t.Context()))}
	}
	want := on(1)
	for _, cores := range []int{2, 5} {
		for i, got := range on(cores) {
			if !mat.Equal(got, want[i]) {
				t.Errorf("matrix %d differs on %d cores", i, cores)
			}
		}
	}
}
