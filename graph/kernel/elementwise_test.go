package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func truth(b bool) float64 { return map[bool]float64{true: 1}[b] }

var references = map[string]func(x, y float64) float64{
	"+":     func(x, y float64) float64 { return x + y },
	"-":     func(x, y float64) float64 { return x - y },
	"⊙":     func(x, y float64) float64 { return x * y },
	"÷":     func(x, y float64) float64 { return x / y },
	"<":     func(x, y float64) float64 { return truth(x < y) },
	"<=":    func(x, y float64) float64 { return truth(x <= y) },
	">":     func(x, y float64) float64 { return truth(x > y) },
	">=":    func(x, y float64) float64 { return truth(x >= y) },
	"==":    func(x, y float64) float64 { return truth(x == y) },
	"!=":    func(x, y float64) float64 { return truth(x != y) },
	"^":     math.Pow,
	"if>0":  func(x, y float64) float64 { return truth(x > 0) * y },
	"if>=0": func(x, y float64) float64 { return truth(x >= 0) * y },
	"keep": func(share, x float64) float64 {
		if share != 0 {
			return share * x
		}
		return 0
	},
	"min": func(x, y float64) float64 {
		if x < y || math.IsNaN(x) {
			return x
		}
		return y
	},
	"max": func(x, y float64) float64 {
		if x > y || math.IsNaN(x) {
			return x
		}
		return y
	},
}

var unaryReferences = map[string]func(x float64) float64{
	"sin": math.Sin, "cos": math.Cos,
	"copy": func(x float64) float64 { return x },
	"abs":  math.Abs, "sqrt": math.Sqrt, "expm1": math.Expm1, "log1p": math.Log1p, "tanh": math.Tanh,
	"exp": func(x float64) float64 {
		if x > 40 {
			return math.Expm1(x)
		}
		return math.Exp(x)
	},
	"ln": func(x float64) float64 {
		if x > 0 && x < 1e-300 {
			return math.Log2(x) * math.Ln2
		}
		return math.Log(x)
	},
	"sign": func(x float64) float64 {
		if x == 0 || math.IsNaN(x) {
			return x
		}
		return math.Copysign(1, x)
	},
	"sigmoid": func(x float64) float64 {
		if x < -40 {
			return math.Exp(x)
		}
		return 1 / (1 + math.Exp(-x))
	},
	"softplus": func(x float64) float64 {
		if x > 40 {
			return x
		}
		return math.Log1p(math.Exp(x))
	},
}

func TestApplyRepeatsRowsAndColumns(t *testing.T) {
	inBothTypes(t, testRepeats[float32], testRepeats[float64])
}

func testRepeats[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		rows, cols := 1+r.IntN(160), 1+r.IntN(4)
		operand := func() *Dense[T] {
			m, _ := padded[T](t, r, []int{1, rows, rows}[r.IntN(3)], []int{1, cols, cols}[r.IntN(3)])
			return m
		}
		a, b := operand(), operand()
		c, intact := padded[T](t, r, rows, cols)
		for name, f := range references {
			check(t, name, c, func() { Apply(ops[name], c, a, b) }, func(i, j int) float64 { return f(a.at(i, j), b.at(i, j)) })
		}
		for name, f := range unaryReferences {
			check(t, name, c, func() { Apply(ops[name], c, a, nil) }, func(i, j int) float64 { return f(a.at(i, j)) })
		}
		// These are exact on the small numbers here, and overflow on the way for large ones.
		check(t, "dtanh", c, func() { Apply(ops["dtanh"], c, a, b) }, func(i, j int) float64 { return b.at(i, j) * (1 - a.at(i, j)*a.at(i, j)) })
		check(t, "dsigmoid", c, func() { Apply(ops["dsigmoid"], c, a, b) }, func(i, j int) float64 { return b.at(i, j) * a.at(i, j) * (1 - a.at(i, j)) })
		intact()
	}
}

func TestApplyFoldsOverlappingColumns(t *testing.T) {
	inBothTypes(t, testFolds[float32], testFolds[float64])
}

func testFolds[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 300 {
		b, _ := padded[T](t, r, 1+r.IntN(80), 1+r.IntN(6))
		stride := r.IntN(2) * r.IntN(b.Rows)
		all, intact := padded[T](t, r, b.Rows+stride*(b.Cols-1), 1)
		c := &Dense[T]{all.Data, b.Rows, b.Cols, stride}
		check(t, "+", all, func() { Apply(ops["+"], c, c, b) }, func(i, _ int) float64 {
			sum := all.at(i, 0)
			for j := range b.Cols {
				if row := i - j*stride; row >= 0 && row < b.Rows {
					sum += b.at(row, j)
				}
			}
			return sum
		})
		intact()
	}
}

func TestColumnMax(t *testing.T) { inBothTypes(t, testColumnMax[float32], testColumnMax[float64]) }

func testColumnMax[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 1000 {
		a, _ := padded[T](t, r, 1+r.IntN(70), 1+r.IntN(5))
		c, intact := padded[T](t, r, a.Cols, 1)
		for j := range a.Cols {
			c.Data[j] -= 5
			for i := range a.Rows {
				a.Col(j)[i] = T(r.NormFloat64() - 5) // below the zeros of a masked load
			}
		}
		[]*Dense[T]{a, c}[r.IntN(2)].Col(0)[0] = T([]float64{-5, -5, math.NaN()}[r.IntN(3)])
		a.Col(a.Cols - 1)[r.IntN(a.Rows)] = T([]float64{-5, math.Inf(-1), math.NaN()}[r.IntN(3)])
		check(t, "ColumnMax", c, func() { ColumnMax(c.Col(0), a) }, func(j, _ int) float64 {
			return max(c.at(j, 0), float64(slices.Max(a.Col(j))))
		})
		intact()
	}
}

func TestFunctionsAreRightToFourUlpsEverywhere(t *testing.T) {
	inBothTypes(t, testFunctions[float32], testFunctions[float64])
}

func testFunctions[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	edges := []float64{0, 1, 5e-324, 1e-310, 1e-17, 19, 40, 709.7, 710, 745, 746, 1000, math.MaxFloat64, math.Inf(1), math.NaN()}
	edges = append(edges, 1e-45, 1e-40, 9, 17, 88.7, 88.8, 103, 104, math.MaxFloat32)
	var xs []T
	for _, x := range edges {
		xs = append(xs, T(x), T(-x))
	}
	special := Column(xs)
	across := Row(xs)
	pairs := NewDense[T](len(xs), len(xs))
	for name, f := range references {
		check(t, name, &pairs, func() { Apply(ops[name], &pairs, special, across) }, func(i, j int) float64 { return f(float64(xs[i]), float64(xs[j])) })
	}

	for range 20000 {
		xs = append(xs, T(r.NormFloat64()), T(20*r.NormFloat64()), T(1500*r.Float64()-750))
		xs = append(xs, T(math.Float64frombits(r.Uint64())), T(math.Float32frombits(r.Uint32())))
	}
	a, c := Column(xs), NewDense[T](len(xs), 1)
	for name, f := range unaryReferences {
		Apply(ops[name], &c, a, nil)
		for i, x := range xs {
			if want := T(f(float64(x))); ulps(c.Data[i], want) > 4 {
				t.Errorf("%s(%v) = %v, want %v", name, x, c.Data[i], want)
				break
			}
		}
	}
}

// exactPower returns x to the power of sixteenths/16, by roots and products.
func exactPower(x float64, sixteenths int) float64 {
	root, power := big.NewFloat(x).SetPrec(200), big.NewFloat(1).SetPrec(200)
	for range 4 {
		root.Sqrt(root)
	}
	if sixteenths < 0 {
		root.Quo(power, root)
	}
	for n := max(sixteenths, -sixteenths); n > 0; n /= 2 {
		if n%2 == 1 {
			power.Mul(power, root)
		}
		root.Mul(root, root)
	}
	rounded, _ := power.Float64()
	return rounded
}

func TestVectorPowersAreRightToFourUlps(t *testing.T) {
	if Set() == "portable" {
		t.Skip("math.Pow is less accurate")
	}
	inBothTypes(t, testPowers[float32], testPowers[float64])
}

func testPowers[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	const n = 5000
	x, y := NewDense[T](n, 1), NewDense[T](n, 1)
	for i := range n {
		x.Data[i] = T(math.Exp(r.NormFloat64() * []float64{0.01, 0.3, 10}[i%3]))
		most := min(39/math.Abs(math.Log(float64(x.Data[i]))), 1e4)
		y.Data[i] = T(2*int(8*most*(2*r.Float64()-1))|1) / 16
	}
	check(t, "^", &x, func() { Apply(ops["^"], &x, &x, &y) }, func(i, _ int) float64 {
		return exactPower(x.at(i, 0), int(16*y.Data[i]))
	})
}

func TestWholePowersAndRightAnglesAreExact(t *testing.T) {
	for _, c := range []struct {
		name       string
		x, y, want float64
	}{{"^", 3, 2, 9}, {"^", 10, 15, 1e15}, {"^", -2, 3, -8}, {"^", 49, 0.5, 7}, {"^", 1, 0.3, 1}, {"^", 0, 0.3, 0}, {"cos", 0, 0, 1}, {"cos", math.Pi, 0, -1}, {"sin", math.Pi / 2, 0, 1}} {
		x := Column([]float64{c.x})
		if ops[c.name].Apply(x, x, Column([]float64{c.y})); x.Data[0] != c.want {
			t.Errorf("%+v: got %v", c, x.Data[0])
		}
	}
}

func BenchmarkApply(b *testing.B) {
	b.Run("float32", benchmarkApply[float32])
	b.Run("float64", benchmarkApply[float64])
}

func benchmarkApply[T Float](b *testing.B) {
	a, c := NewDense[T](1024, 1), NewDense[T](1024, 1)
	for i := range a.Data {
		a.Data[i] = T(i+1) / 200
	}
	for _, name := range []string{"+", ">=", "exp", "tanh", "sigmoid", "softplus", "ln", "log1p", "sin", "^"} {
		b.Run(name, func(b *testing.B) {
			for op := ops[name]; b.Loop(); {
				Apply(op, &c, &a, nil)
			}
		})
	}
}
