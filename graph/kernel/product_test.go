package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// checkProduct compares one form of product with three plain loops.
func checkProduct[T Float](t *testing.T, r *rand.Rand, rows, cols, depth int, form Form) {
	operand := func(rows, cols int, transposed bool) (*Dense[T], func(i, j int) float64) {
		if transposed {
			m, _ := padded[T](t, r, cols, rows)
			return m, func(i, j int) float64 { return m.at(j, i) }
		}
		m, _ := padded[T](t, r, rows, cols)
		return m, m.at
	}
	a, left := operand(rows, depth, form&TransposeA != 0)
	b, right := operand(depth, cols, form&TransposeB != 0)
	dot := func(i, j int) (sum float64) {
		for k := range depth {
			sum += left(i, k) * right(k, j)
		}
		return sum
	}
	c, intact := padded[T](t, r, rows, cols)
	check(t, fmt.Sprintf("form %03b, depth %d", form, depth), c, func() { Product(c, a, b, form) }, func(i, j int) (sum float64) {
		if form&Add != 0 {
			sum = c.at(i, j)
		}
		return sum + dot(i, j)
	})
	bias, _ := padded[T](t, r, rows, 1)
	check(t, fmt.Sprintf("with a bias, form %03b, depth %d", form, depth), c, func() { SumProducts(c, a, b, bias, Series{Count: 1}, form&^Add) },
		func(i, j int) float64 { return bias.at(i, 0) + dot(i, j) })

	// A series over equal parts of the depth is the whole product.
	if count := 2 + r.IntN(2); rows*cols*depth > 0 && depth%count == 0 {
		x, y := a.blockOf(form.has(TransposeA), 0, 0, rows, depth/count), b.blockOf(form.has(TransposeB), 0, 0, depth/count, cols)
		x.Data, y.Data = a.Data, b.Data
		_, across := a.steps(form.has(TransposeA))
		down, _ := b.steps(form.has(TransposeB))
		series := Series{count, across * depth / count, down * depth / count}
		check(t, fmt.Sprintf("in %d parts, form %03b, depth %d", count, form, depth), c, func() { SumProducts(c, &x, &y, &Dense[T]{}, series, form) },
			func(i, j int) (sum float64) {
				if form&Add != 0 {
					sum = c.at(i, j)
				}
				return sum + dot(i, j)
			})
	}
	intact()
}

func TestProducts(t *testing.T) {
	t.Log("kernels:", Set())
	inBothTypes(t, testProducts[float32], testProducts[float64])
}

func testProducts[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for form := range 2 * TransposeB {
		for range 120 {
			checkProduct[T](t, r, r.IntN(280), r.IntN(15), r.IntN(15), form)
			checkProduct[T](t, r, r.IntN(20), r.IntN(15), r.IntN(150), form)
			checkProduct[T](t, r, 1, r.IntN(40), r.IntN(40), form)
		}
		// These take several panels in each direction.
		for _, size := range [][3]int{{150, 7, 450}, {20, 90, 300}, {70, panelUses + 3, 5}} {
			checkProduct[T](t, r, size[0], size[1], size[2], form)
		}
	}
	checkProduct[T](t, r, 3, panelUses+3, 600, TransposeA|TransposeB)
}

func TestPortableProductsForOtherProcessors(t *testing.T) {
	if Set() != "portable" {
		t.Skip("the vector kernels are in use")
	}
	fewRegisters = !fewRegisters
	defer func() { fewRegisters = !fewRegisters }()
	TestProducts(t)
}

func TestTranspose(t *testing.T) { inBothTypes(t, testTranspose[float32], testTranspose[float64]) }

func testTranspose[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 1000 {
		a, _ := padded[T](t, r, r.IntN(40), r.IntN(40))
		c, intact := padded[T](t, r, a.Cols, a.Rows)
		check(t, "Transpose", c, func() { Transpose(c, a) }, func(i, j int) float64 { return a.at(j, i) })
		intact()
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

func BenchmarkProducts(b *testing.B) {
	b.Run("float32", benchmarkProducts[float32])
	b.Run("float64", benchmarkProducts[float64])
}

// benchmarkProducts times the three products of a layer y = w·x.
func benchmarkProducts[T Float](b *testing.B) {
	for _, size := range [][3]int{{32, 101, 1}, {96, 256, 256}, {256, 784, 128}, {1000, 784, 1}, {512, 128, 32}, {32, 144, 196}, {16, 64, 64}, {32, 32, 1}} {
		w, x, y := NewDense[T](size[0], size[1]), NewDense[T](size[1], size[2]), NewDense[T](size[0], size[2])
		w.clear() // untouched pages would all be one page, which defeats the cache
		x.clear()
		for form, operands := range map[Form][3]*Dense[T]{0: {&y, &w, &x}, TransposeB: {&w, &y, &x}, TransposeA: {&x, &w, &y}} {
			b.Run(fmt.Sprint(size, "form", form), func(b *testing.B) {
				for b.Loop() {
					Product(operands[0], operands[1], operands[2], form)
				}
				b.ReportMetric(2*float64(size[0]*size[1]*size[2])*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
