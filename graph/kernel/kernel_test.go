package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/descent/descent/graph/basic/memtest"
)

const sentinel = 12345.678

// inBothTypes runs the two instances of a generic test.
func inBothTypes(t *testing.T, test32, test64 func(*testing.T)) {
	t.Run("float32", test32)
	t.Run("float64", test64)
}

// padded returns a random matrix at a random alignment, with sentinels around
// and between its columns, and a check that they are still there.
func padded[T Float](t *testing.T, r *rand.Rand, rows, cols int) (m *Dense[T], intact func()) {
	stride, before := rows+r.IntN(2)*r.IntN(5), 16+r.IntN(16)
	all := slices.Repeat([]T{sentinel}, before+stride*cols+32)
	m = &Dense[T]{Data: all[before:], Rows: rows, Cols: cols, Stride: stride}
	for j := range cols {
		for i := range rows {
			m.Col(j)[i] = T(r.IntN(17)-8) / 4 // small, so that every sum is exact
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
func (m *Dense[T]) at(i, j int) float64 { return float64(m.Col(min(j, m.Cols-1))[min(i, m.Rows-1)]) }

// check runs a kernel that writes to c, and compares each element with want.
func check[T Float](t *testing.T, name string, c *Dense[T], run func(), want func(i, j int) float64) {
	t.Helper()
	var wanted []T
	for j := range c.Cols {
		for i := range c.Rows {
			wanted = append(wanted, T(want(i, j)))
		}
	}
	run()
	for k, w := range wanted {
		if got := T(c.at(k%c.Rows, k/c.Rows)); ulps(got, w) > 4 {
			t.Fatalf("%s, %d×%d: element %d is %v, want %v", name, c.Rows, c.Cols, k, got, w)
		}
	}
}

func ulps[T Float](got, want T) float64 {
	if got == want || math.IsNaN(float64(got)) && math.IsNaN(float64(want)) {
		return 0
	}
	size := math.Abs(float64(want))
	next := math.Nextafter(size, math.Inf(1))
	if sizeOf[T]() == 4 {
		next = float64(math.Nextafter32(float32(size), float32(math.Inf(1))))
	}
	if distance := math.Abs(float64(got-want)) / (next - size); !math.IsNaN(distance) {
		return distance
	}
	return math.Inf(1)
}

func TestNewDenseStartsOnACacheLine(t *testing.T) {
	for rows := 1; rows < 40; rows++ {
		single, double := NewDense[float32](rows, 3), New(rows, 3)
		if uintptr(unsafe.Pointer(single.first()))%line != 0 || uintptr(unsafe.Pointer(double.first()))%line != 0 {
			t.Fatalf("%d rows start at %p and %p", rows, single.Data, double.Data)
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	inBothTypes(t, testAllocations[float32], testAllocations[float64])
}

func testAllocations[T Float](t *testing.T) {
	m := NewDense[T](9, 9)
	memtest.NoAllocations(t, "a kernel", func() {
		a, b, c := m.Block(0, 0, 3, 3), m.Block(3, 3, 3, 3), m.Block(6, 6, 3, 3)
		var onStack [3]T
		Mul(Row(onStack[:]), Row(m.Data[:3]), &b)
		Mul(&c, &a, &b)
		DotsAdd(&c, &a, &b)
		Product(&c, &a, &b, TransposeA|TransposeB)
		Transpose(&c, &a)
		Apply(ops["+"], &c, &a, &b)
	})
}
