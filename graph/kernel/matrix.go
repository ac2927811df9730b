// Package kernel holds the vector loops that the fused machine and the
// least-squares solver spend their time in. Each has a portable Go form and, on
// amd64, generated AVX2 and AVX-512 forms. None allocates or starts a
// goroutine, and all panic on operands whose sizes do not fit.
//
// Build with the tag noasm, or set GODEBUG=cpu.avx512f=off or cpu.avx2=off, to
// run a lesser set.
package kernel

import "unsafe"

//go:generate go run -C _gen . -out ../kernel_gen_amd64.s -stubs ../kernel_gen_amd64.go -pkg kernel

// A Matrix is stored column by column: element (i, j) is Data[i+j*Stride].
// Loops run down the columns, so they are fastest when columns are long.
type Matrix struct {
	Data               []float64
	Rows, Cols, Stride int
}

// New returns a matrix of zeros that starts on a cache line.
func New(rows, cols int) Matrix {
	const line = 64
	data := make([]float64, rows*cols+line/8-1)
	preferHugePages(data)
	start := -uintptr(unsafe.Pointer(&data[0])) % line / 8
	return Matrix{Data: data[start:][: rows*cols : rows*cols], Rows: rows, Cols: cols, Stride: rows}
}

// Column views v as a matrix of one column.
func Column(v []float64) *Matrix { return &Matrix{Data: v, Rows: len(v), Cols: 1, Stride: len(v)} }

// Row views v as a matrix of one row.
func Row(v []float64) *Matrix { return &Matrix{Data: v, Rows: 1, Cols: len(v), Stride: 1} }

// Col returns column j, which shares m's memory.
func (m *Matrix) Col(j int) []float64 { return m.Data[j*m.Stride:][:m.Rows] }

// Block returns the rows×cols part that starts at (i, j) and shares m's memory.
func (m *Matrix) Block(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	return Matrix{Data: m.Data[i+j*m.Stride:], Rows: rows, Cols: cols, Stride: m.Stride}
}

// first returns the address of the first element, having checked on the
// assembly's behalf that the last is in range too.
func (m *Matrix) first() *float64 {
	_ = m.Data[(m.Cols-1)*m.Stride:][m.Rows-1]
	return &m.Data[0]
}

func (m *Matrix) empty() bool { return m.Rows == 0 || m.Cols == 0 }

func mustFit(ok bool) {
	if !ok {
		panic("kernel: the operands' sizes do not fit")
	}
}
