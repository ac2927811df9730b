package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

const sentinel = 12345.678

// padded returns a random matrix at a random alignment, with sentinels around
// and between its columns, and a check that they are still there.
func padded(t *testing.T, r *rand.Rand, rows, cols int) (m *Matrix, intact func()) {
	stride, before := rows+r.IntN(2)*r.IntN(5), 8+r.IntN(8)
	all := slices.Repeat([]float64{sentinel}, before+stride*cols+16)
	m = &Matrix{Data: all[before:], Rows: rows, Cols: cols, Stride: stride}
	for j := range cols {
		for i := range rows {
			m.Col(j)[i] = float64(r.IntN(17)-8) / 4 // small, so that every sum is exact
		}
	}
	return m, func() {
		t.Helper()
		for i, v := range all {
			if at := i - before; v != sentinel && (at < 0 || at >= stride*cols || at%stride >= rows) {
				t.Fatalf("%d×%d with stride %d: stray write at %d", rows, cols, stride, at)
			}
		}
	}
}

// at repeats a lone row or column.
func (m *Dense[T]) at(i, j int) T { return m.Col(min(j, m.Cols-1))[min(i, m.Rows-1)] }

// check runs a kernel that writes to c, and compares each element with want.
func check(t *testing.T, name string, c *Matrix, run func(), want func(i, j int) float64) {
	t.Helper()
	var wanted []float64
	for j := range c.Cols {
		for i := range c.Rows {
			wanted = append(wanted, want(i, j))
		}
	}
	run()
	for k, w := range wanted {
		if got := c.at(k%c.Rows, k/c.Rows); ulps(got, w) > 4 {
			t.Fatalf("%s, %d×%d: element %d is %v, want %v", name, c.Rows, c.Cols, k, got, w)
		}
	}
}

func ulps(got, want float64) float64 {
	if got == want || math.IsNaN(got) && math.IsNaN(want) {
		return 0
	}
	size := math.Abs(want)
	if distance := math.Abs(got-want) / (math.Nextafter(size, math.Inf(1)) - size); !math.IsNaN(distance) {
		return distance
	}
	return math.Inf(1)
}

func TestProducts(t *testing.T) {
	t.Log("kernels:", Set())
	r := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		rows, cols, depth := 1+r.IntN(140), 1+r.IntN(14), 1+r.IntN(14)
		a, _ := padded(t, r, rows, depth)
		b, _ := padded(t, r, depth, cols)
		c, cIntact := padded(t, r, rows, cols)
		d, dIntact := padded(t, r, depth, cols)
		e, eIntact := padded(t, r, depth, rows)
		product := func(i, j int) (sum float64) {
			for k := range depth {
				sum += a.at(i, k) * b.at(k, j)
			}
			return sum
		}
		check(t, "MulAdd", c, func() { MulAdd(c, a, b) }, func(i, j int) float64 { return c.at(i, j) + product(i, j) })
		check(t, "Mul", c, func() { Mul(c, a, b) }, product)
		check(t, "DotsAdd", d, func() { DotsAdd(d, a, c) }, func(i, j int) float64 {
			sum := d.at(i, j)
			for k := range rows {
				sum += a.at(k, i) * c.at(k, j)
			}
			return sum
		})
		check(t, "Transpose", e, func() { Transpose(e, a) }, func(i, j int) float64 { return a.at(j, i) })
		cIntact()
		dIntact()
		eIntact()
	}
}

func TestCompensatedMulAddKeepsTwiceThePrecision(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for rows := 1; rows < 20; rows++ {
		a, x := New(rows, 30), make([]float64, 30)
		for i := range a.Data {
			a.Data[i], x[i/rows] = r.NormFloat64(), r.NormFloat64()
		}
		hi, lo := make([]float64, rows), make([]float64, rows)
		CompensatedMulAdd(hi, lo, &a, x)
		exact := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
		for i := range rows {
			miss := new(big.Rat).Add(exact(hi[i]), exact(lo[i]))
			for j, s := range x {
				miss.Sub(miss, new(big.Rat).Mul(exact(a.at(i, j)), exact(s)))
			}
			if size, _ := miss.Float64(); math.Abs(size) > 1e-28 {
				t.Fatalf("row %d of %d is off by %v", i, rows, size)
			}
		}
	}
}

func truth(b bool) float64 { return map[bool]float64{true: 1}[b] }

var references = map[string]func(x, y float64) float64{
	"+":  func(x, y float64) float64 { return x + y },
	"-":  func(x, y float64) float64 { return x - y },
	"⊙":  func(x, y float64) float64 { return x * y },
	"÷":  func(x, y float64) float64 { return x / y },
	"<":  func(x, y float64) float64 { return truth(x < y) },
	"<=": func(x, y float64) float64 { return truth(x <= y) },
	">":  func(x, y float64) float64 { return truth(x > y) },
	">=": func(x, y float64) float64 { return truth(x >= y) },
	"==": func(x, y float64) float64 { return truth(x == y) },
	"!=": func(x, y float64) float64 { return truth(x != y) },
	"^":  math.Pow,
	"keep": func(share, x float64) float64 {
		if share != 0 {
			return share * x
		}
		return 0
	},
	"max": func(x, y float64) float64 {
		if x > y || math.IsNaN(x) {
			return x
		}
		return y
	},
}

var unaryReferences = map[string]func(x float64) float64{
	"abs": math.Abs, "sqrt": math.Sqrt, "expm1": math.Expm1, "log1p": math.Log1p, "tanh": math.Tanh,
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
	r := rand.New(rand.NewPCG(3, 3))
	for range 400 {
		rows, cols := 1+r.IntN(80), 1+r.IntN(4)
		operand := func() *Matrix {
			m, _ := padded(t, r, []int{1, rows, rows}[r.IntN(3)], []int{1, cols, cols}[r.IntN(3)])
			return m
		}
		a, b := operand(), operand()
		c, intact := padded(t, r, rows, cols)
		for name, f := range references {
			check(t, name, c, func() { Lookup(name).Apply(c, a, b) }, func(i, j int) float64 { return f(a.at(i, j), b.at(i, j)) })
		}
		for name, f := range unaryReferences {
			check(t, name, c, func() { Lookup(name).Apply(c, a, nil) }, func(i, j int) float64 { return f(a.at(i, j)) })
		}
		intact()
	}
}

func TestFunctionsAreRightToFourUlpsEverywhere(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	edges := []float64{0, 1, 5e-324, 1e-310, 1e-17, 19, 40, 709.7, 710, 745, 746, 1000, math.MaxFloat64, math.Inf(1), math.NaN()}
	var xs []float64
	for _, x := range edges {
		xs = append(xs, x, -x)
	}
	special := &Matrix{Data: xs, Rows: len(xs), Cols: 1, Stride: len(xs)}
	across := &Matrix{Data: xs, Rows: 1, Cols: len(xs), Stride: 1}
	pairs := New(len(xs), len(xs))
	for name, f := range references {
		check(t, name, &pairs, func() { Lookup(name).Apply(&pairs, special, across) }, func(i, j int) float64 { return f(xs[i], xs[j]) })
	}

	for range 20000 {
		xs = append(xs, r.NormFloat64(), 20*r.NormFloat64(), 1500*r.Float64()-750, math.Float64frombits(r.Uint64()))
	}
	a, c := &Matrix{Data: xs, Rows: len(xs), Cols: 1, Stride: len(xs)}, New(len(xs), 1)
	for name, f := range unaryReferences {
		Lookup(name).Apply(&c, a, nil)
		for i, x := range xs {
			if ulps(c.Data[i], f(x)) > 4 {
				t.Errorf("%s(%v) = %v, want %v", name, x, c.Data[i], f(x))
				break
			}
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	m := New(9, 9)
	allocations := testing.AllocsPerRun(10, func() {
		a, b, c := m.Block(0, 0, 3, 3), m.Block(3, 3, 3, 3), m.Block(6, 6, 3, 3)
		Mul(&c, &a, &b)
		DotsAdd(&c, &a, &b)
		Transpose(&c, &a)
		Lookup("+").Apply(&c, &a, &b)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkProducts(b *testing.B) {
	for _, size := range [][3]int{{32, 101, 1}, {256, 9, 1}, {32, 9, 64}, {64, 9, 64}, {64, 256, 256}, {96, 256, 256}, {160, 256, 256}} {
		x, w, y := New(size[0], size[1]), New(size[1], size[2]), New(size[0], size[2])
		clear(x.Data) // untouched pages would all be one page, which defeats the cache
		clear(w.Data)
		for name, run := range map[string]func(){"Mul": func() { Mul(&y, &x, &w) }, "Dots": func() { DotsAdd(&w, &x, &y) }} {
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(2*float64(size[0]*size[1]*size[2]*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}

func BenchmarkApply(b *testing.B) {
	a, c := New(1024, 1), New(1024, 1)
	for i := range a.Data {
		a.Data[i] = float64(i+1) / 200
	}
	for _, name := range []string{"+", ">=", "exp", "tanh", "sigmoid", "softplus", "ln", "log1p"} {
		b.Run(name, func(b *testing.B) {
			for op := Lookup(name); b.Loop(); {
				op.Apply(&c, &a, nil)
			}
		})
	}
}
